"""Solvers in a process that is somebody else's, and has several threads."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import pytest

from batch2048.board.boards import Boards
from batch2048.errors import UserError
from batch2048.solvers.choosing.specs import prepare_all, prepared, solver_from, solvers_from
from batch2048.solvers.on_the_spot import solve_now
from tests.solvers.users.direct import misbehaving, tiles, write
from tests.support import ROOT, posix_only

pytestmark = posix_only


def python(script):
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_thread_gets_its_own_answers():
    spec = misbehaving("stream", "pass")
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda tile: tiles(spec, [[[tile]]] * 50), [2, 4, 8, 16]))
    assert answers == [[tile] * 50 for tile in (2, 4, 8, 16)]


def test_threads_send_functions_of_one_module_that_cannot_be_imported(monkeypatch):
    module = type(sys)("loaded_from_a_path")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    source = """if True:
        import time
        class Slow:
            def __reduce__(self):
                time.sleep(0.02)
                return int, ()
        slow = Slow()
        def g(): return 1
        def f(board, depth, first=slow, second=g): return first + second()
        """
    exec(source, vars(module))
    with ThreadPoolExecutor(4) as threads:
        solvers = list(threads.map(solver_from, [module.f] * 8))
    monkeypatch.delitem(sys.modules, module.__name__)
    assert [pickle.loads(solver.pickled)([], 0) for solver in solvers] == [1] * 8
    assert not cloudpickle.list_registry_pickle_by_value()


def test_sources_are_built_side_by_side_with_no_cache_to_write_in(no_cache):
    write({f"{number}.py": f"print({number})" for number in range(4)})
    solvers = solvers_from([f"s{number}=src:{number}.py" for number in range(4)])
    prepare_all(solvers)
    assert [solver.failure for solver in solvers] == [None] * 4
    assert len(list(Path(no_cache[0].name).iterdir())) == 4


def test_a_solver_that_cannot_start_is_reported_from_any_thread():
    with pytest.raises(UserError, match="solver b: can't start"):
        prepare_all(solvers_from(["a=cmd:sleep 0.1", "b=cmd:./absent", "fast"]))


def test_equal_sources_in_two_folders_stay_apart(monkeypatch, tmp_path):
    solvers = []
    for name in ("2", "4"):
        write({str(tmp_path / name / "mine.py"): "print(__file__.split('/')[-2])"})
        monkeypatch.chdir(tmp_path / name)
        solvers.append(prepared(solver_from("m=src:mine.py")))
    answers = [solve_now(solver, Boards.from_lists([[[2]]], 0))["tile"][0] for solver in solvers]
    solvers[0].release()
    assert answers == [2, 4]


def test_solvers_change_nothing_in_the_callers_process():
    script = """if True:
        import logging, multiprocessing, os, resource, signal, sys, threading, warnings
        from batch2048.board.boards import Boards
        from batch2048.solvers.on_the_spot import solve_now
        from batch2048.solvers.choosing.specs import prepare_all, solvers_from

        def settings():
            return (
                dict(os.environ), os.getcwd(), list(sys.path), list(warnings.filters), threading.active_count(),
                [signal.getsignal(number) for number in signal.valid_signals()],
                [resource.getrlimit(limit) for limit in (resource.RLIMIT_AS, resource.RLIMIT_NOFILE)],
                list(logging.root.handlers), multiprocessing.get_start_method(allow_none=True),
            )

        before = settings()
        solvers = solvers_from(["a=cmd:echo 2", "b=py:scripts/faulty_solver.py:solve", lambda board, depth: 2], 500)
        prepare_all(solvers)
        for solver in solvers:
            print(solve_now(solver, Boards.from_lists([[[2]]], 1))["tile"][0])
            solver.release()
        assert settings() == before
        """
    assert python(script).split() == ["2"] * 3


def test_a_slow_board_in_a_thread_that_outlives_the_main_one():
    script = """if True:
        import threading
        from batch2048.board.boards import Boards
        from batch2048.solvers.built_in.solvers import BUILT_IN
        from batch2048.solvers.interface import STATUSES
        from batch2048.solvers.on_the_spot import solve_now

        def solve():
            threading.main_thread().join()
            endless = Boards.from_lists([[[2, 4], [8, 16]]], 24)
            print(STATUSES[solve_now(BUILT_IN["exhaustive"], endless, time_limit=0.1)["status"][0]])

        BUILT_IN["exhaustive"].prepare()
        threading.Thread(target=solve).start()
        """
    assert python(script) == "timeout\n"
