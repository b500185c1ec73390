"""A verdict is about the solver, and not about what else the machine does."""

import os
import subprocess

import pytest

from tests.solvers.users.direct import linux_only, misbehaving, run, write

pytestmark = linux_only

LIMIT = 0.3
WORK = f"end = time.thread_time() + {LIMIT / 3}\nwhile time.thread_time() < end: pass"
IN_A_THREAD = f"from threading import Thread\nthread = Thread(target=exec, args=({WORK!r}, {{'time': time}}))\n"
IN_A_THREAD += "thread.start(); thread.join()"
IN_A_CHILD = f"if not os.fork():\n  exec({WORK!r}); os._exit(0)\nos.wait()"


@pytest.fixture
def one_core():
    """What this thread starts has only that core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
def five_busy_loops(one_core):
    """Each has a session of its own, as the warden has, since Linux may share a core out by sessions."""
    loop = f"while kill -0 {os.getpid()}; do :; done"
    loops = [subprocess.Popen(["sh", "-c", loop], start_new_session=True) for _ in range(5)]
    yield
    for process in loops:
        process.kill()
        process.wait()


@pytest.mark.parametrize(
    ("kind", "work"),
    [("cmd", WORK), ("cmd", IN_A_THREAD), ("cmd", IN_A_CHILD), ("stream", WORK), ("py", WORK)],
    ids=["a command", "in a thread", "in a child", "a stream", "a function"],
)
def test_waiting_for_a_core_is_neither_counted_nor_reported(five_busy_loops, kind, work):
    [row] = run(misbehaving(kind, work), [[[4]]], time_limit=LIMIT)
    assert row.verdict == "AC"
    assert LIMIT / 6 < row.seconds <= LIMIT


@pytest.mark.parametrize("command", ["sleep 0.9; echo 2", "while :; do :; done"])
def test_sleeping_and_working_still_count(five_busy_loops, command):
    write({"a.sh": f"read size; read tile; [ $tile = 2 ] && echo 2 && exit\n{command}"})
    [row] = run("a=cmd:sh a.sh", [[[4]]], time_limit=0.15)
    assert (row.verdict, row.seconds >= 0.15) == ("TLE", True)


def test_waiting_for_its_own_processes_counts(one_core):
    """Together they need twice the limit."""
    work = f"for _ in range(6):\n  if not os.fork():\n    exec({WORK!r}); os._exit(0)\nfor _ in range(6): os.wait()"
    spec = misbehaving("cmd", work)
    assert run(spec, [[[4]]], time_limit=LIMIT)[0].verdict == "TLE"
