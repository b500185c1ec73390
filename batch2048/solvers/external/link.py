"""A worker's end of the pipe to its warden. Each thread has its own warden, started on first use."""

import json
import math
import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from batch2048.solvers.interface import Stop

Reply = dict[str, Any]  # see warden.py

_LOST: Reply = {"ended": "exit", "status": -9, "output": "", "errors": "", "seconds": math.nan, "peak_mb": math.nan}
_WARDEN = str(Path(__file__).with_name("warden.py"))
_thread = threading.local()


def ask_warden(request: dict[str, Any], stop: Stop) -> Reply:
    if getattr(_thread, "owner", None) != os.getpid():
        _thread.warden = subprocess.Popen(
            [sys.executable, "-I", "-S", _WARDEN, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # so that it outlives a signal to our group, and can clean up
        )
        _thread.owner = os.getpid()
    warden = _thread.warden
    with suppress(BrokenPipeError):
        warden.stdin.write(json.dumps(request).encode() + b"\n")
        warden.stdin.flush()
    answer = select.poll()
    answer.register(warden.stdout, select.POLLIN)
    while not stop.is_set():
        if answer.poll(100):
            if line := warden.stdout.readline():
                return json.loads(line)
            _kill_session(warden.pid)
            break
    dismiss_warden()
    return _LOST


def dismiss_warden() -> None:
    """Returns when this thread's warden and all that it started have ended."""
    if getattr(_thread, "owner", None) == os.getpid():
        _thread.owner = None
        _thread.warden.terminate()
        _thread.warden.communicate()


def _kill_session(leader: int) -> None:
    """What a killed warden left behind."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)
