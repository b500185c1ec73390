"""Real processes, really killed."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import pytest
from joblib.externals.loky import get_reusable_executor

from batch2048 import solve_many
from batch2048.solvers.built_in.solvers import BUILT_IN, BuiltIn
from tests.support import (
    ENDLESS,
    ROOT,
    SAMPLE,
    busy_children,
    is_running,
    posix_only,
    random_board,
    start,
    wait_until,
    write_jsonl,
)  # fmt: skip

pytestmark = posix_only


class Deadly(BuiltIn):
    """Kills its worker on any task that holds a 7 × 7 board."""

    def solve(self, work, stop):
        if 7 in work.boards.sizes:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().solve(work, stop)


def test_a_board_that_always_kills_its_worker_is_one_crashed_row(monkeypatch):
    monkeypatch.setitem(BUILT_IN, "fast", Deadly(**vars(BUILT_IN["fast"])))
    frame = solve_many([SAMPLE] * 20 + [random_board(1, 7)] + [SAMPLE] * 20, jobs=2, split="always")
    assert list(frame["status"]) == ["ok"] * 20 + ["crashed"] + ["ok"] * 20
    assert "died" in frame["error"][20]


def test_a_killed_workers_tasks_are_run_again(tmp_path):
    dataset = write_jsonl(
        tmp_path / "in.jsonl", [{"board": random_board(seed, 20), "depth": 13} for seed in range(200)]
    )
    with start("solve", dataset, "--jobs", 2, "--quiet") as run:
        os.kill(busy_children(run.pid, 2, 0.1)[0], signal.SIGKILL)
        out, err = run.communicate()
    assert (run.returncode, out.count(",ok,"), err) == (0, 200, "")


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("blow", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_deep_search_ends_with_its_parent(tmp_path, jobs, blow, status):
    dataset = write_jsonl(tmp_path / "in.jsonl", [{"board": SAMPLE}, ENDLESS])
    with start("solve", dataset, "--jobs", jobs, "-o", tmp_path / "out.csv") as run:
        wait_until((tmp_path / "out.csv.partial").exists)
        workers = busy_children(run.pid, 2) if jobs > 1 else []
        spent = psutil.Process(run.pid).cpu_times().user
        wait_until(lambda: workers or psutil.Process(run.pid).cpu_times().user > spent + 1)
        (os.killpg if blow == "SIGINT" else os.kill)(run.pid, getattr(signal, blow))
        err = run.communicate(timeout=60)[1]
    assert run.returncode == status
    wait_until(lambda: not any(map(is_running, workers)), 20)
    assert "Traceback" not in err
    assert blow == "SIGKILL" or "1 board finished; repeat the command with --resume" in err


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("kill", ["kill", "killpg"], ids=["parent", "group"])
def test_a_users_program_and_its_children_end_with_the_parent(jobs, kill):
    with start(
        "solve", ROOT / "data/sample.csv", "--jobs", jobs, "--solver", "s=cmd:sh -c 'sleep 999 & sleep 999'"
    ) as run:

        def sleeping():
            with suppress(psutil.Error):
                family = psutil.Process(run.pid).children(recursive=True)
                if sum(child.name() == "sleep" for child in family) == 2 * jobs:
                    return [child.pid for child in family]

        family = wait_until(sleeping)
        getattr(os, kill)(run.pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, family)), 20)


def test_ctrl_c_reaches_a_program_that_calls_solve():
    script = f"import batch2048; batch2048.solve([[2]]); print(flush=True); batch2048.solve({ENDLESS['board']}, 30)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        wait_until(lambda: psutil.Process(run.pid).cpu_times().user > 3)
        run.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in run.communicate(timeout=60)[1]


def test_a_slow_reader_holds_the_input_back_and_a_closed_pipe_is_quiet():
    with start("generate", "--count", 10**9) as boards, start("solve", "-", "--jobs", 2, stdin=boards.stdout) as run:
        boards.stdout.close()
        assert run.stdout.readline().startswith("id,")
        assert run.stdout.readline().startswith("b1,")
        generator = psutil.Process(boards.pid)
        wait_until(lambda: generator.cpu_percent(1) == 0)
        run.stdout.close()
        assert (run.stderr.read(), boards.stderr.read()) == ("", "")


def test_stray_modules_in_the_working_folder_do_no_harm(tmp_path):
    for name in ("signal", "typing", "json", "select", "numpy"):
        Path(tmp_path, f"{name}.py").write_text("raise SystemExit('imported from the working folder')")
    Path(tmp_path, "mine.py").write_text("def f(board, depth): return 16")
    solvers = ["--solver", "fast", "--solver", "mine=py:mine:f"]
    with start("compare", "-", *solvers, "--jobs", 2, "--quiet", stdin=subprocess.PIPE, cwd=tmp_path) as run:
        assert run.communicate("3\n2 2 2\n4 4 4\n8 8 8\n") == ("", "")
    assert run.returncode == 0


def test_solve_many_inside_another_pool():
    def tiles(jobs):
        return list(solve_many([SAMPLE] * 9, jobs=jobs, split="always")["max_tile"])

    with joblib.Parallel(2) as parallel:
        assert parallel(joblib.delayed(tiles)(jobs) for jobs in (None, 2)) == [[16] * 9] * 2
    get_reusable_executor().shutdown()


@pytest.mark.parametrize(("files", "said"), [(128, "allows only"), (256, "")])
def test_more_jobs_than_open_files(cli, files, said):
    import resource

    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))  # noqa: E731
    solvers = ["--solver", "fast", "--solver", "backtrack", "--split", "always", "-o", "-"]
    write_jsonl("in.jsonl", [{"board": SAMPLE}] * 6)
    with start("compare", "in.jsonl", *solvers, "--repeat", 32, "--jobs", 64, "--quiet", preexec_fn=limit) as run:
        out, err = run.communicate()
    assert (run.returncode, out.count(",ok,16,L,")) == (0, 12), err
    assert said in err if said else err == ""


def test_workers_start_where_standard_error_is_no_file():
    script = "import io, sys, batch2048; sys.stderr = io.StringIO()\n"
    script += "print(*batch2048.solve_many([[[2]]], jobs=2, split='always').status)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "ok\n"
