#!/usr/bin/env python3
"""Measure batch2048 against the C++ baseline, contest.cpp. Needs g++ and a POSIX system.

Every figure is a ratio of two measurements that alternate in this run, so that a busy machine slows
both. Answers are checked wherever the baseline finishes. Run nothing else meanwhile.
"""

import argparse
import itertools
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any, NamedTuple

import make_sets
import numpy as np
import pandas as pd

import batch2048
from batch2048.cli import main
from batch2048.runner import backlog

COMMAND = [sys.executable, "-m", "batch2048"]
HARD = [name for name in make_sets.SETS if name.startswith("hard-")]
DEEP = {"deep-dense20": ("hard-dense20", 8), "deep-dense10": ("hard-dense10", 20)}
PLAIN_SOLVER_SECONDS = 2
LONG_DATASET_BOARDS = 6000

# A child's peak memory starts from its parent's, so a small process does the starting.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[2:])
wall, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(wall, usage.ru_utime + usage.ru_stime, megabytes, file=open(sys.argv[1], "w"))
sys.exit(status)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


class Bench:
    def __init__(self, folder: Path, seed: int, rounds: int) -> None:
        self.folder, self.seed, self.rounds = folder, seed, rounds
        self.contest = folder / "contest"
        subprocess.run(["g++", "-O2", Path(__file__).with_name("contest.cpp"), "-o", self.contest], check=True)

    def run(self, *command: object, stdin: Path | str = os.devnull, env: dict[str, str] | None = None) -> Cost:
        with open(stdin) as text, tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-S", "-c", LAUNCHER, figures.name, *map(str, command)]
            done = subprocess.run(launch, stdin=text, capture_output=True, text=True, env=os.environ | (env or {}))
            if done.returncode:
                sys.exit(f"{command} failed:\n{done.stderr}")
            wall, cpu, megabytes = map(float, figures.read().split())
        return Cost(wall, cpu, megabytes, done.stdout)

    def solve(self, file: Path, jobs: int, *options: object, env: dict[str, str] | None = None) -> Cost:
        return self.run(*COMMAND, "solve", file, "-o", self.folder / "out.csv", "--jobs", jobs, *options, env=env)

    def results(self, *columns: str) -> Any:
        return pd.read_csv(self.folder / "out.csv", usecols=columns, keep_default_na=False)

    def boards(self, name: str) -> Any:
        return np.array(list(make_sets.boards(name, self.seed)))

    def judge_file(self, boards: Any) -> Path:
        file = self.folder / "boards.txt"
        file.write_text("".join(map(make_sets.judge_text, boards.tolist())))
        return file

    def baseline(self, file: Path, depth: int) -> Cost:
        return self.run(self.contest, depth, stdin=file)


def timed_solve(boards: Any, depth: float, **options: Any) -> tuple[float, Any]:
    return parent_seconds(lambda: batch2048.solve_many(boards, depth, jobs=1, quiet=True, **options))


def check(tiles: Any, baseline: Cost) -> None:
    if list(tiles) != list(map(int, baseline.output.split())):
        sys.exit("the answers differ from the baseline's")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def spread(values: list[float], digits: int = 1) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def search(bench: Bench) -> None:
    """CPU time of a warm solve_many(array, jobs=1)."""
    header("set", "depth", "baseline, ms a board", "fast, ms a board", "nodes a board", "times as fast", "target")
    medians = {}
    for name in [*HARD, "easy-dense20"]:
        boards, depth = bench.boards(name), make_sets.SETS[name].depth
        timed_solve(boards, depth)
        theirs, ours = [], []
        for _ in range(bench.rounds):
            before = [timed_solve(boards, depth)[0] for _ in range(3)]
            baseline = bench.baseline(bench.judge_file(boards), depth)
            after, frames = zip(*(timed_solve(boards, depth) for _ in range(3)))
            check(frames[0]["max_tile"], baseline)
            theirs.append(baseline.cpu)
            ours.append(mean([*before, *after]))
        ratios = [baseline / fast for baseline, fast in zip(theirs, ours)]
        medians[name] = median(ratios)
        times = (f"{1000 * median(seconds) / len(boards):.3g}" for seconds in (theirs, ours))
        row(name, depth, *times, f"{frames[0]['nodes'].mean():,.0f}", spread(ratios), 12)
    row("geometric mean of hard-*", 10, "", "", "", f"{geometric_mean(medians[name] for name in HARD):.1f}", 25)


def deep(bench: Bench) -> None:
    header("set", "depth", "fast, s a board", "nodes a board", "times the baseline's board at depth 10", "at most")
    for name, (shallow_name, target) in DEEP.items():
        boards, shallow, depth = bench.boards(name), bench.boards(shallow_name), make_sets.SETS[name].depth
        timed_solve(boards, 1)
        ratios, times = [], []
        for _ in range(bench.rounds):
            seconds, frame = timed_solve(boards, depth)
            times.append(seconds / len(boards))
            ratios.append(times[-1] / (bench.baseline(bench.judge_file(shallow), 10).cpu / len(shallow)))
        row(name, depth, f"{median(times):.3g}", f"{frame['nodes'].mean():,.0f}", spread(ratios), target)


def plain(bench: Bench) -> None:
    """The other two solvers, on as many of each set's first boards as they finish in a few seconds."""
    header("set", "solver", "boards", "ms a board", "nodes a board", "times as fast as the baseline")
    for name in [*HARD, "easy-dense20"]:
        boards, depth = bench.boards(name), make_sets.SETS[name].depth
        for solver in ("backtrack", "exhaustive"):
            timed_solve(boards[:1], 1, solver=solver)
            seconds, frame = timed_solve(boards[:1], depth, solver=solver)
            while seconds < PLAIN_SOLVER_SECONDS / 3 and len(frame) < len(boards):
                seconds, frame = timed_solve(boards[: 3 * len(frame)], depth, solver=solver)
            baseline = bench.baseline(bench.judge_file(boards[: len(frame)]), depth)
            check(frame["max_tile"], baseline)
            if list(frame["moves"]) != list(timed_solve(boards[: len(frame)], depth)[1]["moves"]):
                sys.exit(f"the moves of {solver} and fast differ")
            each = f"{1000 * seconds / len(frame):,.2f}"
            row(name, solver, len(frame), each, f"{frame['nodes'].mean():,.0f}", f"{baseline.cpu / seconds:.2g}")


def unlimited(bench: Bench) -> None:
    header("1,000 random boards at depth inf", "median, ms", "worst, ms")
    rng = np.random.default_rng(bench.seed)
    for size in (4, 5, 6):
        tiles = (2 << rng.integers(10, size=(1000, size, size))) * (rng.random((1000, size, size)) < 0.9)
        seconds = timed_solve(tiles, float("inf"))[1]["seconds"]
        row(f"{size} × {size}", f"{1000 * seconds.median():.2g}", f"{1000 * seconds.max():,.0f}")


def bulk(bench: Bench) -> None:
    """Wall time and memory of the whole command, summary included, with two jobs."""
    make_sets.write_set("bulk-classic4", bench.seed, bench.folder)
    jsonl, text, csv = (bench.folder / f"bulk-classic4.{kind}" for kind in ("jsonl", "txt", "csv"))
    with jsonl.open() as lines, csv.open("w") as table:
        table.write("id,depth,board\n")
        for record in map(json.loads, lines):
            table.write(f"{record['id']},5,{'/'.join(' '.join(map(str, row)) for row in record['board'])}\n")
    header("bulk-classic4", "wall, s", "share of the baseline's (at most 0.75)", "peak MB", "at ten million")
    bench.solve(bench.judge_file(np.array([[[2]]])), 1)
    for file in (jsonl, csv):
        costs, ratios = [], []
        for _ in range(bench.rounds):
            costs.append(bench.solve(file, 2))
            baseline = bench.baseline(text, 5)
            ratios.append(costs[-1].wall / baseline.wall)
        check(bench.results("max_tile")["max_tile"], baseline)
        tenfold = file.with_stem("tenfold")
        with tenfold.open("wb") as copies:
            for _ in range(10):
                copies.write(file.read_bytes())
        wall, megabytes = median(cost.wall for cost in costs), median(cost.megabytes for cost in costs)
        at_ten = f"{bench.solve(tenfold, 2).megabytes:.0f}"
        tenfold.unlink()
        row(f"{file.suffix[1:]} to CSV", f"{wall:.1f}", spread(ratios, 2), f"{megabytes:.0f}", at_ten)


def parallel(bench: Bench) -> None:
    """Wall time of the whole command."""
    header("two jobs against one", "one job, s", "speed-up", "target")
    rng = np.random.default_rng(bench.seed)
    long = bench.judge_file(2 << rng.integers(10, size=(LONG_DATASET_BOARDS, 20, 20))).rename(bench.folder / "long.txt")
    copy = f"'{bench.contest}' 10 < '{bench.judge_file(bench.boards('hard-dense20'))}' > /dev/null"
    theirs, ours, alone = [], [], []
    for _ in range(bench.rounds):
        theirs.append(2 * bench.run("sh", "-c", copy).wall / bench.run("sh", "-c", f"{copy} & {copy}; wait").wall)
        alone.append(bench.solve(long, 1, "--depth", 10).wall)
        ours.append(alone[-1] / bench.solve(long, 2, "--depth", 10).wall)
    row("two copies of the baseline", "", spread(theirs, 2), "")
    row(
        f"{LONG_DATASET_BOARDS:,} full 20 × 20 boards, depth 10",
        f"{median(alone):.1f}",
        spread(ours, 2),
        f"{0.9 * median(theirs):.2f}",
    )


def split(bench: Bench) -> None:
    """Wall time on one board. The whole command also pays for its start, which no second core shortens."""
    header(
        "deep-dense20, depth 16", "warm solve_many, s", "with two jobs", "whole command, s", "with two jobs", "target"
    )
    for number, board in enumerate(bench.boards("deep-dense20"), 1):
        file = bench.judge_file(board[None])
        timed_solve(board[None], 1)
        warm, whole, answers = np.zeros((2, bench.rounds)), np.zeros((2, bench.rounds)), set()
        for turn, jobs in itertools.product(range(bench.rounds), (1, 2)):
            began = time.perf_counter()
            frame = batch2048.solve_many([board], 16, jobs=jobs, quiet=True)
            warm[jobs - 1, turn] = time.perf_counter() - began
            whole[jobs - 1, turn] = bench.solve(file, jobs, "--depth", 16).wall
            answers |= {frame["moves"][0], bench.results("moves")["moves"][0]}
        if len(answers) > 1:
            sys.exit("splitting changed the answer")
        cells = [(f"{median(one):.1f}", spread(list(one / two), 2)) for one, two in (warm, whole)]
        row(f"board {number}", *cells[0], *cells[1], 1.3)


def start(bench: Bench) -> None:
    header("one small board, whole command", "wall, s", "times `import numba, pandas`", "target")
    file = bench.judge_file(bench.boards("hard-classic4")[:1])
    bench.solve(file, 1)
    walls, ratios = [], []
    for _ in range(3 * bench.rounds):
        walls.append(bench.run(*COMMAND, "solve", file).wall)
        ratios.append(walls[-1] / bench.run(sys.executable, "-c", "import numba, pandas").wall)
    row("warm cache", f"{median(walls):.2f}", spread(ratios, 2), "at most 2")
    cold = bench.solve(file, 1, env={"NUMBA_CACHE_DIR": str(bench.folder / "empty-cache")})
    row("first run, compiling", f"{cold.wall:.1f}", "", "under 20 s")


def feeding(bench: Bench) -> None:
    """CPU time in the parent, which bounds how many workers it can keep busy."""
    header("work", "parent, µs", "worker, µs", "workers that one parent feeds")
    boards = np.repeat(bench.boards("hard-classic4")[:1], 2000, axis=0)
    usual, backlog.TASK_SECONDS = backlog.TASK_SECONDS, 1e-9  # one board to a task
    try:
        seconds = parent_seconds(lambda: batch2048.solve_many(boards, 1, jobs=2, split="always", quiet=True))[0]
    finally:
        backlog.TASK_SECONDS = usual
    each = seconds / (4 * len(boards))
    row("one task", f"{1e6 * each:.0f}", f"{1e6 * usual:,.0f}", f"{usual / each:.0f}")

    for name, counts in (("hard-classic4", (500_000, 500_000)), ("hard-dense20", (50_000, 5000))):
        for depth, count in zip((5, 10), counts):
            file, family = bench.folder / "feed.csv", make_sets.SETS[name]
            shape = ["--size", family.sizes[0], "--fill", family.fill, "--max-tile", 2**family.top]
            bench.run(*COMMAND, "generate", "--count", count, "--seed", bench.seed, *shape, "-o", file)
            parent, worker = (seconds / count for seconds in cost_in_parent(bench, file, depth))
            row(
                f"a board like {name[5:]}, depth {depth}",
                f"{1e6 * parent:.0f}",
                f"{1e6 * worker:,.0f}",
                f"{worker / parent:.1f}",
            )


def parent_seconds(action: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = action()
    return time.process_time() - began, result


def cost_in_parent(bench: Bench, file: Path, depth: int) -> tuple[float, float]:
    command = ["solve", str(file), "--depth", str(depth), "--jobs", "2", "--quiet", "-o", str(bench.folder / "out.csv")]
    return parent_seconds(lambda: main(command))[0], bench.results("seconds")["seconds"].sum()


PARTS = {part.__name__: part for part in (search, deep, plain, unlimited, bulk, parallel, split, start, feeding)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="figures are the median, with the range")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    print(f"batch2048 {batch2048.__version__}, Python {platform.python_version()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(Path(scratch), arguments.seed, arguments.rounds)
        for part_name in arguments.only:
            PARTS[part_name](shared)
