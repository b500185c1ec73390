"""A real Dask cluster on loopback, started as the docs say."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from batch2048 import read_results, solve_many
from scripts.chaos import saved_seconds
from tests.support import (
    ENDLESS,
    MEASUREMENTS,
    ROOT,
    SAMPLE,
    answers,
    posix_only,
    random_board,
    start,
    wait_until,
    write_jsonl,
)  # fmt: skip

distributed = pytest.importorskip("distributed")
pytestmark = posix_only

BOARDS = [{"board": random_board(seed, 2 + seed % 19), "depth": 9} for seed in range(200)]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = folder, []
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")

        def address():
            with suppress(OSError, ValueError):
                return json.loads((folder / "scheduler.json").read_text())["address"]

        self.address = wait_until(address)

    def _dask(self, *arguments, **settings):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(command, cwd=self.folder, env=os.environ | settings, stderr=subprocess.DEVNULL)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def add_workers(self, count, **settings):
        self.workers += [
            self._dask("worker", self.address, "--nthreads", "1", "--no-nanny", **settings) for _ in range(count)
        ]
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(sum(worker.poll() is None for worker in self.workers), timeout=120)

    def executing(self):
        with distributed.Client(self.address, set_as_default=False) as client:
            return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def test_the_same_results_with_resume_and_after_losing_a_worker(cli, cluster):
    cluster.add_workers(2)
    expected = solve_many(BOARDS, per_move=True, jobs=1).drop(columns=MEASUREMENTS)
    for split in ("auto", "always"):
        frame = solve_many(BOARDS, per_move=True, split=split, scheduler=cluster.address)
        assert frame.drop(columns=MEASUREMENTS).equals(expected)
    assert list(solve_many([SAMPLE], solver="e=cmd:echo 16", scheduler=cluster.address)["max_tile"]) == [16]

    aimed = solve_many(BOARDS, target=2048, scheduler=cluster.address).drop(columns=MEASUREMENTS)
    assert aimed.equals(solve_many(BOARDS, target=2048).drop(columns=MEASUREMENTS))
    shards = [write_jsonl(f"{name}.jsonl", BOARDS) for name in "ab"]
    assert cli("solve", *shards, "-o", "out/", "--scheduler", cluster.address).status == 0
    assert answers(read_results("out")) == answers(expected) * 2

    # A search is stopped on the workers when its client dies.
    write_jsonl("endless.jsonl", [ENDLESS])
    with start("solve", "endless.jsonl", "--split", "never", "--scheduler", cluster.address) as run:
        wait_until(cluster.executing)
        run.kill()
    wait_until(lambda: not cluster.executing())

    heavy = [{"board": random_board(seed, 20), "depth": 11} for seed in range(300)]
    command = ["solve", write_jsonl("in.jsonl", [*heavy, ENDLESS]), "-o", "out.csv", "--scheduler", cluster.address]
    with start(*command) as run:  # it can't end by itself
        saved = wait_until(lambda: saved_seconds(Path("out.csv")))
        run.kill()
    wait_until(lambda: not cluster.executing())
    with start(*command, "--resume", "--time-limit", 3, "--quiet") as run:
        wait_until(lambda: cluster.executing() or run.poll() is not None)
        cluster.workers[0].kill()
        assert "Traceback" not in run.communicate(timeout=120)[1]
    frame = read_results("out.csv")
    assert list(frame["status"]) == ["ok"] * len(heavy) + ["timeout"]
    frame = frame[:-1]
    assert answers(frame) == answers(solve_many(heavy))
    assert list(frame["seconds"][list(saved)]) == list(saved.values())

    with start("solve", "endless.jsonl", "--scheduler", cluster.address) as run:
        wait_until(cluster.executing)
        cluster.scheduler.kill()
        err = run.communicate(timeout=120)[1]
    assert (run.returncode, err.count("\n")) == (2, 1), err
    assert "lost the Dask scheduler" in err


def test_a_cluster_that_starts_workers_only_for_waiting_tasks():
    options = {"n_workers": 0, "processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(**options, silence_logs=60) as local:
        local.adapt(minimum=0, maximum=1, interval="50ms", wait_count=1000)
        assert answers(solve_many([SAMPLE], scheduler=local.scheduler_address)) == [(16, "L")]


def test_a_board_that_kills_every_worker_is_a_crashed_row(tmp_path):
    killer = tmp_path / "killer.py"
    killer.write_text(
        "import psutil\ndef f(board, depth):\n"
        "  if board == [[4]]: psutil.Process().parent().parent().kill()\n  return 2\n"
    )
    options = {
        "n_workers": 1,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 60,
    }
    options["scheduler_kwargs"] = {"allowed_failures": 0, "dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(**options) as local:
        frame = solve_many([[[2]], [[4]]], solver=f"k=py:{killer}:f", scheduler=local.scheduler_address)
    assert list(frame["status"]) == ["ok", "crashed"]


@pytest.mark.parametrize(
    ("package", "said"), [("raise ImportError", "no usable batch2048"), ("__version__ = '0.0.1'", "0.0.1")]
)
def test_a_worker_with_another_batch2048(cli, cluster, package, said):
    Path("batch2048").mkdir()
    Path("batch2048/__init__.py").write_text(package)
    Path("batch2048/compiling.py").write_text("def source_digest(): return 'other'")
    cluster.add_workers(1, PYTHONPATH=str(Path.cwd()))
    ended = cli("solve", ROOT / "data/sample.csv", "--scheduler", cluster.address, "-o", "out.csv")
    assert (ended.status, Path("out.csv").exists()) == (2, False)
    assert said in ended.err


def test_a_worker_of_another_python_version_that_joins_later(cli, cluster):
    Path("sitecustomize.py").write_text(
        "import sys, batch2048.compiling, distributed.cli.dask_worker, collections\n"
        "sys.version_info = collections.namedtuple('V', 'major minor micro releaselevel serial')(3, 99, 0, 'final', 0)"
    )
    with start("solve", ROOT / "data/sample.csv", "--scheduler", cluster.address) as run:
        assert "no workers" in run.stderr.readline()
        cluster.add_workers(1, PYTHONPATH=f"{Path.cwd()}{os.pathsep}{ROOT}")
        out, err = run.communicate()
    assert (run.returncode, out, cluster.workers[0].poll()) == (2, "", None)
    assert "on Python 3.99, but this is" in err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_worker_that_cannot_see_the_shards(cli, cluster):
    cluster.add_workers(1)
    write_jsonl("in.jsonl", BOARDS[:3])  # under this name, each process sees its own folder
    ended = cli("solve", "/proc/self/cwd/in.jsonl", "-o", "out/", "--scheduler", cluster.address)
    assert ended.status == 2
    assert "can't see /proc/self/cwd/in.jsonl" in ended.err


def test_an_unreachable_scheduler(cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        ended = cli("solve", ROOT / "data/sample.csv", "--scheduler", f"127.0.0.1:{reserved.getsockname()[1]}")
    assert (ended.status, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert "can't reach" in ended.err
