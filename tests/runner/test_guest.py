"""The API is a guest in its caller's process. Each script starts cold, in a process of its own."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import ENDLESS, busy_children, is_running, posix_only, start, wait_until

THREADS = """
import numpy as np, batch2048
from concurrent.futures import ThreadPoolExecutor

def work(number):
    boards = np.full((70_000, 2, 2), 2 << number)
    if number % 2:
        return set(batch2048.solve_many(boards, jobs=2, split="always" if number == 1 else "auto")["max_tile"])
    return set(batch2048.compare(boards[:3000], ["fast", "backtrack"], jobs=2)["max_tile"])

assert list(ThreadPoolExecutor(4).map(work, range(4))) == [{8}, {16}, {32}, {64}]
"""

SETTINGS = """
import gc, logging, multiprocessing, os, resource, signal, sys, threading, warnings
import numpy, pandas, pyarrow.compute, batch2048

def settings():
    return [
        dict(os.environ), list(warnings.filters), list(sys.path), os.getcwd(), gc.get_threshold(),
        gc.get_freeze_count(), resource.getrlimit(resource.RLIMIT_NOFILE), threading.enumerate(),
        multiprocessing.get_start_method(allow_none=True), signal.pthread_sigmask(signal.SIG_BLOCK, []),
        signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), list(logging.getLogger().handlers),
    ]

resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
os.environ.pop("KMP_INIT_AT_FORK", None)
os.register_at_fork(before=lambda: print("it forked"))
before = settings()
batch2048.solve_many([[[2]]], jobs=99, split="always")
batch2048.compare([[[2]]], {"a": "cmd:echo 2", "b": "cmd:echo 2"}, jobs=2)
assert not (changed := [(old, new) for old, new in zip(before, settings()) if old != new]), changed
"""

ON_A_TERMINAL = """
import io, multiprocessing, sys, batch2048

class Terminal(io.StringIO):
    def isatty(self): return True

sys.stderr = Terminal()
batch2048.solve_many([[[2]]])
shown, sys.stderr = sys.stderr.getvalue(), sys.__stderr__
assert "boards" in shown
multiprocessing.set_start_method("spawn")
"""

A_FORKED_CHILD_EXITS = """
import os, sys, psutil, batch2048

batch2048.solve_many([[[2]]], jobs=2, split="always")
before = psutil.Process().children()
if not os.fork():
    sys.exit()
assert os.wait()[1] == 0
batch2048.solve_many([[[2]]], jobs=2, split="always")
assert all(child.is_running() and child.status() != "zombie" for child in before)
"""

WITHOUT_LOKY = """
import os; os.environ["JOBLIB_MULTIPROCESSING"] = "0"
import batch2048

for _ in range(2):  # the second time, joblib has been imported
    assert list(batch2048.solve_many([[[2]]], jobs=2, split="always")["status"]) == ["ok"]
"""

CTRL_C_AS_WORKERS_START = """
import os, signal, sys, time, psutil, batch2048

moments = [("import", "joblib.parallel"), ("import", "joblib.externals.loky.backend.fork_exec")]

def interrupt(event, arguments):
    if moments and event == moments[0][0] and arguments[0] == moments[0][1]:
        del moments[0]
        os.kill(os.getpid(), signal.SIGINT)

sys.addaudithook(interrupt)
for _ in range(2):
    try:
        batch2048.solve_many([[[2]]], jobs=2, split="always")
    except KeyboardInterrupt:
        assert not [child for child in psutil.Process().children() if "--process-name" in child.cmdline()]
    else:
        sys.exit("it was not interrupted")
assert list(batch2048.solve_many([[[2]]], jobs=2, split="always")["status"]) == ["ok"]
"""

SCRIPTS = [
    pytest.param(THREADS, id="threads"),
    pytest.param(SETTINGS, id="settings", marks=posix_only),
    pytest.param(ON_A_TERMINAL, id="terminal"),
    pytest.param(A_FORKED_CHILD_EXITS, id="fork", marks=posix_only),
    pytest.param(WITHOUT_LOKY, id="no-loky"),
    pytest.param(CTRL_C_AS_WORKERS_START, id="ctrl-c", marks=posix_only),
]

SLOW = f"import batch2048, threading; work = lambda: batch2048.solve_many([{ENDLESS}], jobs=2, split='always'); "


@pytest.mark.parametrize("script", SCRIPTS)
def test_it_ends_well(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=250)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Traceback" not in done.stderr


@posix_only
@pytest.mark.parametrize(
    "ending", ["work()", "threading.Thread(target=work, daemon=True).start(); input()"], ids=["ctrl-c", "exit"]
)
def test_nothing_hangs_or_stays_when_the_caller_ends_in_mid_search(ending):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SLOW + ending], **pipes) as run:
        try:
            workers = busy_children(run.pid, 2)
            if ending == "work()":
                run.send_signal(signal.SIGINT)
            err = run.communicate("\n", timeout=120)[1]
        finally:
            run.kill()
    assert "KeyboardInterrupt" in err if ending == "work()" else run.returncode == 0
    wait_until(lambda: not any(map(is_running, workers)), 60)


@posix_only
@pytest.mark.parametrize("blow", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("moment", ["before", "after_in_parent"])
@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_a_signal_while_a_commands_worker_starts(blow, moment):
    script = f"import os, signal, sys; os.register_at_fork({moment}=lambda: os.kill(os.getpid(), signal.{blow}))\n"
    script += "from batch2048.cli import main; sys.exit(main('solve - --jobs 2 --split always'.split()))"
    done = subprocess.run([sys.executable, "-c", script], input="[[2]]\n", capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (128 + getattr(signal, blow), False), done.stderr


@posix_only
def test_ctrl_c_reaches_a_search_for_a_puzzle():
    with start("generate", "--size", 20, "--fill", 1, "--depth", 30, "--answers", "--jobs", 1) as run:
        try:
            wait_until(lambda: psutil.Process(run.pid).cpu_times().user > 2.5)
            run.send_signal(signal.SIGINT)
            assert (run.communicate(timeout=60)[1], run.returncode) == ("batch2048: interrupted\n", 130)
        finally:
            run.kill()
