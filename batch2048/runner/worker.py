"""What runs inside a worker process. It imports little, so that the watch on the parent starts early."""

import gc
import os
import signal
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batch2048.solvers.interface import Outcomes, Solver, Work

SIGNALS = (signal.SIGINT, signal.SIGTERM)


def start(parent: int) -> None:
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if os.name == "posix":
        signal.set_wakeup_fd(-1)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def solve(solver: "Solver", work: "Work") -> "Outcomes":
    from batch2048.solvers.interface import Stop

    return solver.solve(work, Stop())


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
