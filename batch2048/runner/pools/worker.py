"""What runs inside a worker process. It imports little, so that the watch on the parent starts early."""

import gc
import os
import pickle
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM)

_parent: socket.socket


def send(end: socket.socket, message: object) -> None:
    with end.makefile("wb") as stream:  # large buffers are not copied on the way
        pickle.dump(message, stream, 5)


def receive(end: socket.socket) -> Any:
    """Only one message is ever on its way, so reading ahead takes nothing of another."""
    with end.makefile("rb") as stream:
        return pickle.load(stream)


def start(end: socket.socket, parent: int, environment: dict[str, str]) -> None:
    global _parent
    _parent = end
    end.set_inheritable(False)
    end.setblocking(True)
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    # loky needs a real file here, which a notebook's stream is not.
    sys.stderr = sys.__stderr__ or open(os.devnull, "w")  # noqa: SIM115
    os.environ.clear()  # users' solvers get the user's own, without what starting this process needed
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if os.name == "posix":
        signal.set_wakeup_fd(-1)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def serve() -> None:
    """Whatever goes wrong here ends the process, so that the parent never waits in vain."""
    try:
        from batch2048.runner.pools.pool import perform
        from batch2048.solvers.interface import Stop

        send(_parent, os.getpid())
        while True:
            send(_parent, perform(Stop(), *receive(_parent)))
    finally:
        os._exit(1)


def is_alive(process: Any) -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _die_with(parent: int) -> None:
    """Searches release the GIL, so this runs in the middle of one too."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while is_alive(process):
            time.sleep(0.2)
    os._exit(1)
