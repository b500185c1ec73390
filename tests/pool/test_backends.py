"""Tasks through `joblib.Parallel`."""

import itertools
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import pytest
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import BACKENDS, ThreadingBackend

from batch2048 import compare, read_results, solve_batches, solve_many
from batch2048.pool.choice import scheduler_for, workers_for
from batch2048.pool.in_order import in_order
from batch2048.pool.tasks import Task
from scripts.chaos import saved_seconds
from tests.support import (
    ENDLESS,
    MEASUREMENTS,
    SAMPLE,
    answers,
    is_running,
    posix_only,
    random_board,
    start,
    wait_until,
    write_jsonl,
)  # fmt: skip

BOARDS = [{"board": random_board(seed, 2 + seed % 9), "depth": 7} for seed in range(12)]
BOARDS += [{"board": random_board(1, 20), "depth": 15}, {"board": "x"}]  # one with subtrees, and a fault


class Counting(ThreadingBackend):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.tasks, self.job_counts = 0, set()

    def configure(self, n_jobs=1, **settings):
        self.job_counts.add(n_jobs)
        return super().configure(n_jobs, **settings)

    def submit(self, func, callback=None):
        self.tasks += 1
        return super().submit(func, callback)


class CountingInLists(Counting):
    """As the backends of multiprocessing and Ray. It gets no naps, so its count is that of the tasks."""

    supports_return_generator = False


@pytest.fixture(scope="module", autouse=True)
def no_loky_workers_stay():
    yield
    get_reusable_executor().shutdown()


def rows(**options):
    return solve_many(BOARDS, **options).drop(columns=MEASUREMENTS)


def results_of(tasks, backend):
    def job(task):
        return (yield task)

    return scheduler_for(map(job, tasks), workers_for(2, backend), 0).results()


@pytest.mark.parametrize("backend", ["loky", "threading"])
@pytest.mark.parametrize("split", ["auto", "always"])
def test_the_rows_are_the_same(backend, split):
    assert rows(backend=backend, jobs=2, split=split).equals(rows(jobs=1))


@pytest.mark.parametrize("backend", ["threading", pytest.param("multiprocessing", marks=posix_only)])
def test_a_command_writes_shards(cli, backend):
    shards = [write_jsonl(f"{name}.jsonl", BOARDS[:-1]) for name in "ab"]
    with start("solve", *shards, "-o", "out/", "--backend", backend, "-j", 2, "-q") as run:
        assert (run.communicate(), run.returncode) == (("", ""), 0)
    assert answers(read_results("out")) == answers(rows(jobs=1)[:-1]) * 2


def test_dask_on_loopback():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(**options, silence_logs=60) as cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            assert rows().equals(rows(jobs=1))
        assert answers(solve_many([SAMPLE], backend="dask", split="always")) == [(16, "L")]
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("kind", [Counting, CountingInLists])
def test_a_configured_backend_gets_blocks_and_subtrees(kind):
    backend = kind()
    with joblib.parallel_config(backend=backend, n_jobs=3):
        assert answers(solve_many([SAMPLE])) == [(16, "L")]
        for_a_block = backend.tasks
        assert rows(split="always").equals(rows(jobs=1))
    assert (for_a_block >= 1, backend.job_counts) == (True, {3})
    assert backend.tasks - for_a_block > 4


def test_what_the_call_names_goes_before_the_configuration(monkeypatch):
    configured, named = CountingInLists(), CountingInLists()
    monkeypatch.setitem(BACKENDS, "counting", lambda **_: named)
    with joblib.parallel_config(backend=configured, n_jobs=3):
        solve_many([SAMPLE], jobs=2)
        solve_many([SAMPLE], backend="counting")
    assert [(each.tasks, each.job_counts) for each in (configured, named)] == [(1, {2}), (1, {3})]


@pytest.mark.parametrize("settings", [{}, {"backend": "loky"}], ids=str)
def test_our_own_workers_stand_in_for_the_default_backend(settings):
    with joblib.parallel_config(n_jobs=3, **settings):
        assert (workers_for(None).jobs, workers_for(2).jobs, workers_for(None).backend) == (3, 2, None)


def test_a_reader_keeps_the_configuration_of_its_call_and_two_may_share_it():
    backend = CountingInLists()
    with joblib.parallel_config(backend=backend, n_jobs=2):
        readers = [solve_batches([SAMPLE]) for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda reader: reader.read_all()["moves"].to_pylist(), readers)) == [["L"], ["L"]]
    assert backend.tasks == 2


def test_other_work_than_solving_follows_the_configuration():
    backend = CountingInLists()
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert list(in_order(abs, range(-9, 0), None)) == list(range(9, 0, -1))
    assert backend.tasks == 9


def test_it_works_only_as_far_as_it_is_read_and_leaves_no_thread():
    taken, threads = itertools.count(), set(threading.enumerate())
    boards = ({"board": "2", "note": "x" * 2000} for _ in taken)
    with solve_batches(boards, keep="note", jobs=2, backend="threading") as reader:
        first = reader.read_next_batch()
    assert next(taken) < 50 * len(first)
    wait_until(lambda: set(threading.enumerate()) <= threads)


LAST_HAS_RUN = threading.Event()


def wait_for_the_last():
    return LAST_HAS_RUN.wait(120)


def be_the_last():
    LAST_HAS_RUN.set()


def test_a_long_task_holds_up_none_that_come_later():
    def long():
        return (yield Task(wait_for_the_last, ()))

    def one_after_another():
        for _ in range(5):
            yield Task(int, ())
        yield Task(be_the_last, ())

    assert list(scheduler_for([long(), one_after_another()], workers_for(2, "threading"), 0).results()) == [True, None]


def test_a_death_in_the_middle_of_a_wave_loses_no_task_and_doubles_none():
    class Breaking(Counting):
        def retrieve_result_callback(self, result):
            if next(replies) in (3, 20, 41):
                raise BrokenExecutor
            return super().retrieve_result_callback(result)

    replies = itertools.count()
    with joblib.parallel_config(backend=Breaking(), n_jobs=4):
        assert list(in_order(abs, range(-60, 0), None)) == list(range(60, 0, -1))


def test_a_task_that_kills_every_loky_worker_spares_the_others():
    tasks = [Task(abs, (-1,)), Task(os._exit, (1,), last_resort="crashed"), Task(bytes, (10**6,))]
    assert list(results_of(tasks, "loky")) == [1, "crashed", bytes(10**6)]


@posix_only
@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_users_programs_run_in_todays_folder_and_none_stays(backend, tmp_path, monkeypatch):
    list(results_of([Task(int, ())] * 2, backend))
    monkeypatch.chdir(tmp_path)
    Path("answer").write_text("16\n")
    frame = compare([SAMPLE] * 3, ["mine=cmd:cat answer"], backend=backend, jobs=2)
    assert list(frame["correct"]) == [True] * 3
    assert not [child for child in descendants(os.getpid()) if "warden" in command_of(child)]


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def command_of(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def loky_workers(pid):
    return [child for child in descendants(pid) if "LokyProcess" in command_of(child)]


@posix_only
def test_a_killed_loky_worker_and_ctrl_c_cost_no_row(cli):
    """The endless board keeps the run going, until a time limit is given."""
    quick = [{"board": random_board(seed, 20), "depth": 11} for seed in range(300)]
    command = ["solve", write_jsonl("in.jsonl", [ENDLESS, *quick]), "-o", "out.csv", "-j", 2, "-q", "--backend"]
    with start(*command, "loky") as run:
        try:
            wait_until(lambda: saved_seconds(Path("out.csv")))
            killed = loky_workers(run.pid)[0]
            killed.kill()
            wait_until(lambda: not is_running(killed.pid))
            wait_until(lambda: run.poll() is not None or len(saved_seconds(Path("out.csv"))) == len(quick))
            assert run.poll() is None, run.stderr.read()
            workers = wait_until(lambda: loky_workers(run.pid))
            os.killpg(run.pid, signal.SIGINT)
            said = [line for line in run.communicate(timeout=120)[1].splitlines() if "--time-limit" not in line]
        finally:
            run.kill()
    assert (run.returncode, len(said)) == (130, 2), said
    assert "300 boards finished; repeat the command with --resume" in said[1]
    wait_until(lambda: not any(is_running(each.pid) for each in workers), 20)

    saved = saved_seconds(Path("out.csv"))
    assert cli(*command, "threading", "--resume", "--time-limit", 0.5).status == 1
    frame = read_results("out.csv")
    assert answers(frame[1:]) == answers(solve_many(quick, jobs=1))
    assert list(frame["seconds"][list(saved)]) == list(saved.values())


@posix_only
def test_loky_workers_end_with_a_killed_parent(tmp_path):
    boards = write_jsonl(tmp_path / "in.jsonl", [{"board": SAMPLE}, ENDLESS])
    with start("solve", boards, "-o", tmp_path / "out.csv", "-j", 2, "--backend", "loky") as run:
        try:
            wait_until(lambda: sum(each.cpu_times().user > 1 for each in loky_workers(run.pid)) == 2)
            workers = loky_workers(run.pid)
        finally:
            run.kill()
    wait_until(lambda: not any(is_running(each.pid) for each in workers), 20)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--backend", "lokky"], "--backend lokky: Invalid backend: lokky, expected one of"),
        (["--backend", "loky", "--scheduler", "127.0.0.1:1"], "--backend and --scheduler both say where"),
    ],
    ids=["name", "both"],
)
def test_a_backend_that_cannot_be_is_refused(cli, options, said):
    ended = cli("solve", write_jsonl("in.jsonl", BOARDS), "-o", "out.csv", *options)
    assert (ended.status, os.listdir()) == (2, ["in.jsonl"])
    assert said in ended.err
