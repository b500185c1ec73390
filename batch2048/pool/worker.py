"""What runs inside a worker process. It imports little, so that a new one starts to watch its parent early."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from batch2048.ownership import keep_freed_memory

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    import psutil

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
IDLE_SECONDS = 60  # after which a process goes; another is started if it is missed


def serve(parent: "Connection", parent_id: int, environment: dict[str, str], warm_up: bytes) -> None:
    """The whole life of one of our own processes."""
    belong_to(parent_id)
    if os.name == "posix":
        os.set_inheritable(parent.fileno(), False)
    os.environ.clear()  # users' solvers get the user's own, without what starting this process needed
    os.environ.update(environment)

    # A worker is given no task until it has said that it is ready, so the slow imports come first.
    from batch2048.pool.tasks import Reply, packed, perform_packed
    from batch2048.solvers.interface import Stop

    with suppress(Exception):  # the first task meets the same error, and reports it
        if function := pickle.loads(warm_up):
            function()
    keep_freed_memory()
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    with suppress(EOFError, ConnectionError):
        parent.send_bytes(packed(Reply("ready", {})))
        while parent.poll(IDLE_SECONDS):
            parent.send_bytes(perform_packed(Stop(), parent.recv_bytes()))


@contextmanager
def signals_held() -> Iterator[None]:
    """A process that this thread starts meanwhile inherits the mask, and takes no Ctrl-C before it can ignore it."""
    if os.name != "posix":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def belong_to(parent_id: int) -> None:
    """This process ends with its parent, which also decides what Ctrl-C means."""
    die_with(parent_id)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


@cache
def die_with(parent_id: int) -> None:
    """Searches release the GIL, so a thread can end this process in the middle of one too."""

    def watch() -> None:
        import psutil

        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while is_alive(parent):
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
