"""What runs inside a worker. It imports little, so that a new process starts to watch its parent early."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    import psutil

    from batch2048.solvers.interface import Solver, Stop

SIGNALS = (signal.SIGINT, signal.SIGTERM)
IDLE_SECONDS = 60  # after which a process goes; another is started if it is missed


def as_thread(parent: "Connection", tray: list[Any], stop: "Stop", solvers: "Sequence[Solver]") -> None:
    """Calls and replies lie in the `tray`, and the pipe only says when."""
    from batch2048.pool.tasks import perform

    with parent, suppress(EOFError, ConnectionError):  # the parent has no more use for it
        while parent.recv_bytes():
            tray.append(perform(stop, *tray.pop()))
            if not stop.is_set():
                parent.send_bytes(b"done")
    for solver in solvers:
        solver.release()


def as_process(parent: "Connection", parent_id: int, environment: dict[str, str], warm_up: bytes) -> None:
    threading.Thread(target=_die_with, args=(parent_id,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
        os.set_inheritable(parent.fileno(), False)
    os.environ.clear()  # users' solvers get the user's own, without what starting this process needed
    os.environ.update(environment)

    # A worker is given no task until it has said that it is ready, so the slow imports come first.
    from batch2048.pool.tasks import perform_packed
    from batch2048.solvers.interface import Stop

    perform_packed(Stop(), warm_up)
    bytes(2**24)  # glibc now keeps twice that of freed memory; fetching it anew for each block is slow
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    with suppress(EOFError, ConnectionError):
        parent.send("ready")
        while parent.poll(IDLE_SECONDS):
            parent.send_bytes(perform_packed(Stop(), parent.recv_bytes()))


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _die_with(parent_id: int) -> None:
    """Searches release the GIL, so this runs in the middle of one too."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(parent_id)
        while is_alive(parent):
            time.sleep(0.2)
    os._exit(1)
