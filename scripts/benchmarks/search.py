"""The search, in a warm process."""

import itertools
import math
import sys
import time
from functools import cache
from statistics import geometric_mean, mean, median
from typing import Any

import make_sets
import numpy as np

import batch2048
from benchmarks.harness import Bench, Cost, check, header, replay, row, spread, timed_solve

HARD = [name for name in make_sets.SETS if name.startswith("hard-")]
DEEP = {"deep-dense20": ("hard-dense20", 8), "deep-dense10": ("hard-dense10", 20)}
DEPTHS = (10, 14, 16, 18, 20, 25, 30, 35, 40, 50, 100, math.inf)
PLAIN_SOLVER_SECONDS = 0.6


@cache
def baseline_on(bench: Bench, name: str, turn: int) -> Cost:
    """Once in each round. The parts that need only its order of size share the runs of `search`."""
    return bench.baseline(bench.judge_file(bench.boards(name)), make_sets.SETS[name].depth)


def random_boards(bench: Bench, count: int, size: int, top: int, fill: float = 1) -> Any:
    """Tiles from 2 to 2^top."""
    rng, shape = np.random.default_rng(bench.seed), (count, size, size)
    return (2 << rng.integers(top, size=shape)) * (rng.random(shape) < fill)


def barely_enough(boards: Any) -> Any:
    """The boards less some tiles, so that each sums to a power of two or just over: nearly every tile must merge."""
    boards, rng = boards.copy(), np.random.default_rng(0)
    for cells in boards.reshape(len(boards), -1):
        power = 1 << int(cells.sum()).bit_length() - 1
        for cell in rng.permutation(len(cells)):
            if cells.sum() - cells[cell] >= power:
                cells[cell] = 0
    return boards


def search(bench: Bench) -> None:
    """CPU time of a warm solve_many(array, jobs=1)."""
    header(
        *("set", "depth", "baseline, ms a board", "fast, ms a board", "nodes a board"),
        *("times as fast", "with --moves any"),
    )
    ratios: dict[tuple[str, str], list[float]] = {}
    for name in [*HARD, "easy-dense20"]:
        boards, depth = bench.boards(name), make_sets.SETS[name].depth
        frames = {moves: timed_solve(boards, depth, moves=moves)[1] for moves in ("shortest", "any")}
        ours: dict[str, list[float]] = {moves: [] for moves in frames}
        for frame in frames.values():
            replay(boards, frame)
        for turn in range(bench.rounds):
            before = {moves: [timed_solve(boards, depth, moves=moves)[0] for _ in range(3)] for moves in frames}
            baseline = baseline_on(bench, name, turn)
            for moves, frame in frames.items():
                check(frame["max_tile"], baseline)
                ours[moves].append(mean(before[moves] + [timed_solve(boards, depth, moves=moves)[0] for _ in range(3)]))
                ratios.setdefault((name, moves), []).append(baseline.cpu / ours[moves][-1])
        theirs = [baseline_on(bench, name, turn).cpu for turn in range(bench.rounds)]
        times = (f"{1000 * median(seconds) / len(boards):.3g}" for seconds in (theirs, ours["shortest"]))
        nodes = f"{frames['shortest']['nodes'].mean():,.0f}"
        shortest, any_moves = (spread(ratios[name, moves], 0) for moves in frames)
        row(name, depth, *times, nodes, shortest, any_moves)
    means = [f"{geometric_mean(median(ratios[name, moves]) for name in HARD):.0f}" for moves in frames]
    row("geometric mean of hard-*", 10, "", "", "", *means)


def far(bench: Bench) -> None:
    """Depths that only the beam reaches. No baseline finishes these, so the moves are replayed."""
    header("depth inf, --moves any", "proven in 2 s", "mean, ms", "worst, ms", "nodes a board", "longest moves")
    kinds = {name: bench.boards(name) for name in HARD if name != "hard-classic4"}
    kinds["full 32 × 32"] = random_boards(bench, 10, 32, 10)
    for size in (20, 32):
        kinds[f"{size} × {size} of 2s and 4s"] = random_boards(bench, 10, size, 2)
    for size in (10, 20, 32):
        kinds[f"{size} × {size}, just over a power of two"] = barely_enough(random_boards(bench, 10, size, 10))
    each = {}
    for name, boards in kinds.items():
        timed_solve(boards[:1], math.inf, moves="any", time_limit=0.05)
        seconds, frame = timed_solve(boards, math.inf, moves="any", time_limit=2)
        replay(boards, frame)
        each[name], proven = seconds / len(boards), f"{(frame['status'] == 'ok').sum()} of {len(boards)}"
        # Both from the rows: the call's own time includes a fixed cost that no board's does.
        times = f"{1000 * frame['seconds'].mean():.1f}", f"{1000 * frame['seconds'].max():.1f}"
        row(name, proven, *times, f"{frame['nodes'].mean():,.0f}", frame["moves"].str.len().max())

    header("hard-dense20", "measured", "target")
    boards = kinds["hard-dense20"]
    share = each["hard-dense20"] * len(boards) / baseline_on(bench, "hard-dense20", 0).cpu
    row("depth inf, --moves any: share of the baseline's time at depth 10", f"{share:.3f}", "at most 0.25")
    frame = timed_solve(boards[:10], 35, time_limit=1)[1]
    replay(boards, frame)
    least = (frame["max_tile"] / frame["upper_bound"]).min()
    row(f"depth 35, --time-limit 1: least max_tile / upper_bound of {len(frame)} boards", least, "at least 0.5")


def depths(bench: Bench) -> None:
    """What one second on one core tells about a full 20 x 20 board."""
    boards = bench.boards("hard-dense20")[:3]
    header(f"depth, on {len(boards)} full 20 × 20 boards", "ok", "ok with --moves any", "max_tile", "upper_bound")
    for depth in DEPTHS:
        exact, quick = (timed_solve(boards, depth, moves=moves, time_limit=1)[1] for moves in ("shortest", "any"))
        replay(boards, exact)
        replay(boards, quick)
        solved = ((frame["status"] == "ok").sum() for frame in (exact, quick))
        row(depth, *solved, *(", ".join(map(str, quick[column])) for column in ("max_tile", "upper_bound")))


def deep(bench: Bench) -> None:
    header("set", "depth", "fast, s a board", "nodes a board", "times the baseline's board at depth 10", "at most")
    for name, (shallow, target) in DEEP.items():
        boards, depth = bench.boards(name), make_sets.SETS[name].depth
        timed_solve(boards, 1)
        ratios, times = [], []
        for turn in range(bench.rounds):
            seconds, frame = timed_solve(boards, depth)
            replay(boards, frame)
            times.append(seconds / len(boards))
            ratios.append(times[-1] * make_sets.SETS[shallow].board_count / baseline_on(bench, shallow, turn).cpu)
        row(name, depth, f"{median(times):.3g}", f"{frame['nodes'].mean():,.0f}", spread(ratios), target)


def plain(bench: Bench) -> None:
    """The other two solvers, on as many of each set's first boards as they finish in a moment."""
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
    for size in (4, 5, 6):
        boards = random_boards(bench, 1000, size, 10, fill=0.9)
        frame = timed_solve(boards, math.inf)[1]
        replay(boards, frame)
        seconds = frame["seconds"]
        row(f"{size} × {size}", f"{1000 * seconds.median():.2g}", f"{1000 * seconds.max():,.1f}")


def split(bench: Bench) -> None:
    """Wall time of a warm solve_many on one board."""
    header("one board", "depth", "one job, s", "speed-up with two", "nodes with two")
    candidates = random_boards(bench, 60, 8, 10)
    slow = candidates[timed_solve(candidates, 40, time_limit=0.3)[1]["status"] != "ok"][:6]
    slow = slow[timed_solve(slow, 40, time_limit=2)[1]["status"] == "ok"] if len(slow) else slow
    cases = [*itertools.product(bench.boards("deep-dense20")[:2], (15, 17)), *((board, 40) for board in slow[:2])]
    batch2048.solve_many(cases[0][0][None], 16, jobs=2, split="always", quiet=True)  # starts the workers
    for board, depth in cases:
        wall, nodes, answers = np.zeros((2, bench.rounds)), np.zeros((2, bench.rounds)), set()
        for turn, jobs in itertools.product(range(bench.rounds), (1, 2)):
            began = time.perf_counter()
            frame = batch2048.solve_many([board], depth, jobs=jobs, quiet=True)
            wall[jobs - 1, turn], nodes[jobs - 1, turn] = time.perf_counter() - began, frame["nodes"][0]
            answers.add(frame["moves"][0])
            replay(board[None], frame)
        if len(answers) > 1:
            sys.exit("splitting changed the answer")
        ratios = spread(list(wall[0] / wall[1]), 2), spread(list(nodes[1] / nodes[0]), 2)
        row(f"{len(board)} × {len(board)}", depth, f"{median(wall[0]):.2f}", *ratios)


PARTS = [search, far, depths, deep, plain, unlimited, split]
