"""A worker's end of the pipe to its warden. Each thread has its own warden, started on first use."""

import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

import psutil

import batch2048
from batch2048.solvers.users.warden import folders
from batch2048.solvers.users.warden.messages import Ending, Limits, Program

_START = "import sys; sys.path.append(sys.argv[1]); from batch2048.solvers.users.warden.serve import main; main()"
# What Python and joblib put into the environment by themselves.
_NOT_THE_USERS = {"LC_CTYPE": ("C.UTF-8", "C.utf8", "UTF-8"), "KMP_INIT_AT_FORK": ("FALSE",)}
_thread = threading.local()


def run_once(program: Program, text: bytes, limits: Limits, is_stopped: Callable[[], bool] = lambda: False) -> Ending:
    return run_each([(program, text)], limits, math.inf, is_stopped)[0]


def run_each(
    runs: list[tuple[Program, bytes]], limits: Limits, time_slice: float, is_stopped: Callable[[], bool]
) -> list[Ending]:
    """At least one ending, and one for each run unless the time slice ran out.

    If the warden is killed or told to stop, that counts as the death of the first run.
    """
    try:
        if getattr(_thread, "owner", None) != os.getpid():
            _start_warden()
        _send((runs, limits, time_slice))
        while not is_stopped():
            if wait([_thread.warden.stdout], 0.1):
                return list(map(Ending._make, pickle.load(_thread.warden.stdout)))
    except (EOFError, pickle.UnpicklingError):
        _kill_session(_thread.warden.pid)
        folders.remove(_thread.run_folders)
    except BaseException:  # Ctrl-C: this reply must not be taken for that of the next request
        dismiss_warden()
        raise
    dismiss_warden()
    return [Ending("died", status=-signal.SIGKILL)]


def dismiss_warden() -> None:
    """Returns when this thread's warden and all that it started have ended."""
    if getattr(_thread, "owner", None) == os.getpid():
        _thread.owner = None
        # It waits for the process, and not for the end of its output: another thread's fork may hold that pipe.
        with suppress(BrokenPipeError), _thread.warden:
            _thread.warden.terminate()


def _start_warden() -> None:
    _thread.run_folders = os.path.join(tempfile.gettempdir(), f"batch2048-runs-{os.urandom(12).hex()}")
    _thread.warden = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _START, Path(batch2048.__file__).parent.parent, _thread.run_folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # so that it outlives a signal to our group, and can clean up
    )
    _thread.owner = os.getpid()
    _send(_users_environment())
    _thread.warden.stdout.readline()


def _send(message: object) -> None:
    with suppress(BrokenPipeError):
        _thread.warden.stdin.write(pickle.dumps(message))
        _thread.warden.stdin.flush()


def _users_environment() -> dict[str, str]:
    environment = dict(os.environ)
    at_start = psutil.Process().environ()
    for name, values in _NOT_THE_USERS.items():
        if environment.get(name) in values:
            del environment[name]
            if name in at_start:
                environment[name] = at_start[name]
    return environment


def _kill_session(leader: int) -> None:
    """What a killed warden left behind."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)
