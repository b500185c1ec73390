"""The search, in a warm process."""

import itertools
import sys
import time
from statistics import geometric_mean, mean, median

import make_sets
import numpy as np

import batch2048
from benchmarks.harness import Bench, check, header, row, spread, timed_solve

HARD = [name for name in make_sets.SETS if name.startswith("hard-")]
DEEP = {"deep-dense20": ("hard-dense20", 8), "deep-dense10": ("hard-dense10", 20)}
PLAIN_SOLVER_SECONDS = 2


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


PARTS = [search, deep, plain, unlimited, split]
