"""All of the warden's waiting. Meanwhile it reaps children, and exits if it is told to or its owner is gone."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import FileIO
from select import select
from typing import IO, Any


def pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading), FileIO(writing, "w")


running: dict[int, Any] = {}  # each `Child` by its process id, until it has exited
_OWNER = os.getppid()
_signals, _wakeup = pipe()


def heed_signals() -> None:
    """Python writes the number of each to a pipe, and so ends a wait."""
    os.set_blocking(_wakeup.fileno(), False)
    signal.set_wakeup_fd(_wakeup.fileno(), warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def wait(readers: Sequence[IO[bytes]], writers: Sequence[IO[bytes]], seconds: float) -> list[Any]:
    """Returns those of the readers that have something to read."""
    readable = select([*readers, _signals], writers, [], seconds)[0]
    if os.getppid() != _OWNER:
        sys.exit()
    if _signals in readable:
        readable.remove(_signals)
        if signal.SIGTERM in _signals.read(4096):
            sys.exit()
        reap()
    return readable


def reap() -> bool:
    """Returns whether any child is left, of ours or adopted."""
    with suppress(ChildProcessError):
        while (exited := os.wait4(-1, os.WNOHANG))[0]:
            if child := running.get(exited[0]):
                child.exited(*exited)
        return True
    return False
