import functools
import subprocess
import sys
import threading

import pytest

import batch2048
from batch2048.errors import UserError
from batch2048.solvers.choosing.specs import prepared, solver_from, solvers_from
from tests.solvers.users.corner import corner
from tests.solvers.users.direct import run, tiles, write
from tests.support import ROOT, posix_only

pytestmark = posix_only

POOL = """
    import multiprocessing
    def double(tile): return 2 * tile
    def f(board, depth):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.map(double, board[0])[0]
    if __name__ == "__main__": raise SystemExit("run as a script")
    """


@pytest.mark.parametrize("file", ["sol/mine.py", "sol/json.py", "sol/mine.v2.py"])
def test_a_function_may_use_a_spawn_pool(file):
    write({file: POOL})
    assert tiles(f"p=py:{file}:f", [[[4]]]) == [8]


def test_lambdas_closures_and_partials():
    offset = 100
    assert tiles(corner) == [2, 4, 8]
    assert tiles(lambda board, depth: offset + depth + corner(board, depth)) == [107, 109, 113]
    assert tiles(functools.partial(corner, factor=3)) == [6, 12, 24]
    assert tiles(lambda board, depth: len(board[0]), [[[2, 2, 2]]]) == [3]


def test_pythons_own_modules_are_not_searched_for_a_version():
    assert prepared(solver_from(functools.partial(corner, factor=3))).files == prepared(solver_from(corner)).files
    assert [file.name for file in prepared(solver_from("p=py:statistics:mean")).files] == ["statistics.py"]


def test_compare_takes_functions():
    frame = batch2048.compare([[[2, 2], [0, 0]]], [lambda board, depth: 4, ("corner", corner)], jobs=2)
    assert dict(zip(frame["solver"], frame["correct"])) == {"<lambda>": True, "corner": False}


def test_a_plain_function_runs_under_the_limits():
    def spins(board, depth):
        while board == [[4]]:
            pass
        return 1

    assert [row.status for row in run(spins, time_limit=2)] == ["ok", "timeout", "ok"]


def test_functions_of_a_main_module_that_has_no_file():
    notebook = """if True:
        import functools
        from tests.solvers.users.direct import tiles
        @functools.cache
        def doubled(tile, times): return doubled(2 * tile, times - 1) if times else tile
        def mine(board, depth): return doubled(board[0][0], depth)
        print(tiles(mine, depth=2))
        """
    assert subprocess.check_output([sys.executable, "-c", notebook], cwd=ROOT, text=True) == "[8, 16, 32]\n"


def test_a_function_of_a_module_that_cannot_be_imported(monkeypatch):
    module = type(sys)("loaded_from_a_path")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec("def one(): return 1\ndef f(board, depth): return one()", vars(module))
    assert tiles(module.f) == [1, 1, 1]


def test_a_function_that_cannot_be_sent_is_refused():
    lock = threading.Lock()
    with pytest.raises(UserError, match="py:FILE:FUNCTION"):
        solver_from(lambda board, depth: lock)


def test_names_and_versions():
    specs = [corner, lambda b, d: 1, lambda b, d: 2, ("own", corner), ("quick", "fast"), ("e", "cmd:echo 2")]
    solvers = solvers_from(specs)
    assert [solver.name for solver in solvers] == ["corner", "<lambda>", "<lambda> 2", "own", "quick", "e"]
    first, second = (prepared(solver).version for solver in solvers[1:3])
    assert second != first == prepared(solvers[1]).version
    assert [solver.name for solver in solvers_from({"a": corner, "b": "fast"}.items())] == ["a", "b"]
    with pytest.raises(UserError, match="two solvers"):
        solvers_from(["fast", "fast"])
