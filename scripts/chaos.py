#!/usr/bin/env python3
"""Kill a run's parent and workers at seeded random moments, resume it, and check its result file.

It fails if a row is lost, doubled or changed, if saved work is solved again, if a partial file
appears, or if a process outlives its parent by two seconds. Needs a POSIX system.
"""

import argparse
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pyarrow as pa

import batch2048
from batch2048.pool.worker import is_alive

COMMAND = [sys.executable, "-m", "batch2048"]
MEASUREMENTS = ["nodes", "seconds", "peak_mb"]
BLOWS = ("SIGKILL to the parent", "SIGKILL to all", "SIGTERM", "Ctrl-C", "SIGKILL to a worker")
JOBS = [
    ("out.csv", ["solve"]),
    ("out.parquet", ["compare", "--solver", "fast"]),
    ("out.jsonl", ["solve", "--keep", "depth"]),
    ("out/", ["solve"]),
]
SHARDS = [  # of each kind of board: the count, the size and the depth
    [(2, 20, 14), (130_000, 4, 5), (300, 20, 10)],
    [(200, 20, 10), (1, 20, 15)],
    [(10_000, 5, 6)],
]
MOST_WORKER_KILLS = 2  # in one run: a third on the same board would rightly make a crashed row


def make_dataset(folder: Path, seed: int) -> None:
    """Cheap boards around boards of a few milliseconds, and some that are slow enough to be split.

    The first shard is large enough to be cut into blocks.
    """
    folder.mkdir()
    for number, kinds in enumerate(SHARDS):
        with (folder / f"{number}.jsonl").open("wb") as stream:
            for count, size, depth in kinds:
                shape = ["--count", count, "--size", size, "--depth", depth, "--seed", seed, "--fill", 1]
                generate = [*COMMAND, "generate", "--format", "jsonl", *map(str, shape)]
                subprocess.run(generate, stdout=stream, check=True)


def work_folder(output: Path) -> Path:
    return Path(f"{output}.partial") if output.suffix else output / ".partial"


def saved_seconds(output: Path) -> dict[int, float]:
    """Each saved row's time, which tells later whether it was solved again."""
    saved: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as copy, suppress(FileNotFoundError, sqlite3.OperationalError):
        for file in work_folder(output).glob("run.sqlite*"):  # recovery is left to the run itself
            shutil.copy(file, copy)
        with closing(sqlite3.connect(Path(copy, "run.sqlite"))) as database:
            for _, _, _, _, piece, *later in database.execute("SELECT * FROM pieces"):
                before = sum(count for kinds in SHARDS[: later[0] if later else 0] for count, _, _ in kinds)
                table = pa.ipc.open_stream(piece).read_all()
                records = dict(zip((table["record"].to_numpy() + before).tolist(), table["seconds"].to_pylist()))
                require(saved.keys().isdisjoint(records), "a record was saved twice")
                saved |= records
    return saved


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


class Chaos:
    def __init__(self, dataset: Path, seed: int, kills: int, backend: str | None = None) -> None:
        self.dataset, self.rng, self.kills = dataset, random.Random(seed), kills
        self.backend_options = ["--backend", backend] if backend else []
        self.blows: Counter[str] = Counter()

    def start(self, output: Path, job: list[str], *options: str) -> subprocess.Popen[str]:
        name = str(output) if output.suffix else f"{output}/"
        command = [*COMMAND, *job, str(self.dataset), "-o", name, "--quiet", *self.backend_options, *options]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)

    def survive(self, output: Path, job: list[str]) -> None:
        """Resumes until the file is there, and compares it with an undisturbed run's."""
        reference = output.with_stem("undisturbed")
        if not reference.exists():
            require(self.start(reference, job).wait() == 0, "the undisturbed run failed")
        saved: dict[int, float] = {}
        is_whole = False
        while not is_whole:
            self.disturb(self.start(output, job, "--resume", "--jobs", str(self.rng.randint(2, 3))))
            now = saved_seconds(output)
            is_whole = output.is_file() or (not now and len(list(output.glob("*.csv"))) == len(SHARDS))
            require(is_whole or saved.items() <= now.items(), "saved work was lost")
            saved |= now
        shutil.rmtree(work_folder(output), ignore_errors=True)  # a kill may come just before it is removed
        result, expected = batch2048.read_results(output), batch2048.read_results(reference)
        require(result.drop(columns=MEASUREMENTS).equals(expected.drop(columns=MEASUREMENTS)), "the rows differ")
        require(result["seconds"][list(saved)].tolist() == list(saved.values()), "saved work was solved again")
        if output.is_dir():
            shutil.rmtree(output)
        else:
            output.unlink()

    def disturb(self, run: subprocess.Popen[str]) -> None:
        parent = psutil.Process(run.pid)
        family: list[psutil.Process] = []
        fatal, worker_kills = False, 0
        if self.rng.random() < 0.9:  # most blows are to land after the imports
            while run.poll() is None and not any("run.sqlite" in file.path for file in open_files(parent)):
                time.sleep(0.01)
        while self.blows.total() < self.kills and not fatal:
            time.sleep(self.rng.uniform(0.1, 1.5))
            if run.poll() is not None:
                break
            family = parent.children(recursive=True)
            workers = list(filter(is_worker, family))
            blow = self.rng.choice(BLOWS if workers and worker_kills < MOST_WORKER_KILLS else BLOWS[:-1])
            self.blows[blow] += 1
            fatal = blow != "SIGKILL to a worker"
            if not fatal:
                worker_kills += 1
            self.strike(blow, run.pid, workers)
        status, deadline = run.wait(timeout=300), time.monotonic() + 2
        while any(map(is_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.02)
        require(not any(map(is_alive, family)), "a worker outlived its parent")
        errors = run.communicate()[1]
        require("Traceback" not in errors, f"a traceback:\n{errors}")
        require(status == 0 or (fatal and status in (-9, -15, -2, 130, 143)), f"exit status {status}:\n{errors}")

    def strike(self, blow: str, parent: int, workers: list[psutil.Process]) -> None:
        with suppress(ProcessLookupError, psutil.Error):
            if blow == "SIGKILL to a worker":
                self.rng.choice(workers).kill()
            elif blow in ("SIGKILL to all", "Ctrl-C"):
                os.killpg(parent, signal.SIGINT if blow == "Ctrl-C" else signal.SIGKILL)
            else:
                os.kill(parent, signal.SIGTERM if blow == "SIGTERM" else signal.SIGKILL)


def is_worker(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return is_alive(process) and "resource_tracker" not in " ".join(process.cmdline())
    return False


def open_files(process: psutil.Process) -> list:
    with suppress(psutil.Error):
        return process.open_files()
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shards", action="store_true", help="only runs with -o DIR/")
    parser.add_argument("--backend", help="one of joblib's, in place of our own workers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chaos = Chaos(Path(folder, "boards"), arguments.seed, arguments.kills, arguments.backend)
        make_dataset(chaos.dataset, arguments.seed)
        for files, (name, job) in enumerate(itertools.cycle(JOBS[-1:] if arguments.shards else JOBS), 1):
            chaos.survive(Path(folder, name), job)
            print(f"{chaos.blows.total()} kills, {files} results whole and right", flush=True)
            if chaos.blows.total() >= arguments.kills:
                break
    print(dict(chaos.blows))


if __name__ == "__main__":
    main()
