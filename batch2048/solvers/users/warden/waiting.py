"""All of the warden's waiting. Meanwhile it reaps children, and exits if it is told to or its owner is gone."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import FileIO
from resource import struct_rusage
from select import select
from typing import IO, Protocol, TypeVar

Reader = TypeVar("Reader", bound=IO[bytes])


class Process(Protocol):
    def has_exited(self) -> None: ...

    def was_reaped(self, status: int, usage: struct_rusage) -> None: ...

    def end(self) -> None: ...


def pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading), FileIO(writing, "w")


running: dict[int, Process] = {}  # each `Child` by its process id, until it is reaped
_OWNER = os.getppid()
_signals, _wakeup = pipe()


def heed_signals() -> None:
    """Python writes the number of each to a pipe, and so ends a wait."""
    os.set_blocking(_wakeup.fileno(), False)
    signal.set_wakeup_fd(_wakeup.fileno(), warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def wait(readers: Sequence[Reader], writers: Sequence[IO[bytes]], seconds: float) -> list[Reader]:
    """Returns those of the readers that have something to read."""
    watched: list[IO[bytes]] = [*readers, _signals]
    readable = select(watched, writers, [], seconds)[0]
    if os.getppid() != _OWNER:
        sys.exit()
    if _signals in readable:
        if signal.SIGTERM in _signals.read(4096):
            sys.exit()
        reap()
    return [reader for reader in readers if reader in readable]


def reap() -> bool:
    """Returns whether any child is left, of ours or adopted."""
    with suppress(ChildProcessError):
        while next_one := _next_to_reap():
            pid, status, usage = os.wait4(next_one, os.WNOHANG)
            if not pid:
                break
            if pid in running:
                running[pid].was_reaped(status, usage)
        return True
    return False


def _next_to_reap() -> int | None:
    """A child that has exited, or -1 for any where we can't look before we reap."""
    if sys.platform != "linux":
        return -1
    exited = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if exited and exited.si_pid in running:
        running[exited.si_pid].has_exited()
    return exited.si_pid if exited else None
