"""The search, in a warm process."""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from statistics import geometric_mean, mean, median

import make_sets
import numpy as np
import pandas as pd

from batch2048.board.boards import Array
from benchmarks.harness import Bench, Cost, check, header, replay, row, spread, timed_solve

HARD = [name for name in make_sets.SETS if name.startswith("hard-")]
DEEP = {"deep-dense20": ("hard-dense20", 8), "deep-dense10": ("hard-dense10", 20)}
DEPTHS = (10, 16, 18, 20, 25, 30, 35, 40, 50, math.inf)
PLAIN_SOLVER_SECONDS = 0.6

Call = tuple[Array, int, Mapping[str, object] | None]  # a board, a depth, and the options of solve_many; None for solve

# It runs under either release's Python, and prints the wall time and the answer of each call.
CALLER = """
import json, sys, time, batch2048

batch2048.solve_many([[[2, 2], [2, 2]]], jobs=1)
for board, depth, options in json.load(sys.stdin):
    began = time.perf_counter()
    if options is None:
        answer = vars(batch2048.solve(board, depth))
    else:
        frame = batch2048.solve_many([board], depth, quiet=True, **options)
        [answer] = frame[["max_tile", "moves", "upper_bound"]].to_dict("records")
    print(json.dumps(answer | {"wall": time.perf_counter() - began}))
"""


@cache
def baseline_on(bench: Bench, name: str, turn: int) -> Cost:
    """Once in each round. The parts that need only its order of size share the runs of `search`."""
    return bench.baseline(bench.judge_file(bench.boards(name)), make_sets.SETS[name].depth)


def random_boards(bench: Bench, count: int, size: int, top: int, fill: float = 1) -> Array:
    """Tiles from 2 to 2^top."""
    rng, shape = np.random.default_rng(bench.seed), (count, size, size)
    return (2 << rng.integers(top, size=shape)) * (rng.random(shape) < fill)


def barely_enough(boards: Array) -> Array:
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


def further_moves(bench: Bench) -> None:
    """The time rises unevenly, since it falls back whenever a further move doubles the tile."""
    boards = bench.boards("hard-dense20")[:4]
    header(f"depth, on {len(boards)} full 20 × 20 boards", "ms a board", "nodes a board", "growth in nodes")
    timed_solve(boards, 1)
    earlier = math.nan
    for depth in range(10, 19):
        seconds, frame = timed_solve(boards, depth)
        replay(boards, frame)
        nodes = frame["nodes"].mean()
        growth = "" if math.isnan(earlier) else f"{nodes / earlier:.1f}"
        row(depth, f"{1000 * seconds / len(boards):,.1f}", f"{nodes:,.0f}", growth)
        earlier = nodes


def releases_of(bench: Bench) -> dict[str, str]:
    other = {"the other": bench.other_python} if bench.other_python else {}
    return other | {"this one": sys.executable}


def in_release(bench: Bench, python: str, calls: list[Call]) -> pd.DataFrame:
    """A row for each call. Its moves have been replayed."""
    file = bench.folder / "calls.json"
    file.write_text(json.dumps([(board.tolist(), depth, options) for board, depth, options in calls]))
    frame = pd.DataFrame(map(json.loads, bench.run(python, "-I", "-c", CALLER, stdin=file).output.splitlines()))
    replay(np.array([board for board, _, _ in calls]), frame)
    return frame


def gain_of_two_baselines(bench: Bench) -> float:
    """What this machine's second core is worth."""
    file = bench.judge_file(bench.boards("hard-dense20")[:8])
    alone = bench.baseline(file, 10).wall
    with ThreadPoolExecutor(2) as threads:
        together = max(cost.wall for cost in threads.map(bench.baseline, [file, file], [10, 10]))
    return 2 * alone / together


def slow_boards(bench: Bench) -> None:
    """Wall time of solve_many on one full 20 x 20 board, against that of solve. The workers are running."""
    cases = list(zip(bench.boards("deep-dense20"), (17, 17, 18, 18, 19)))
    starting: Call = cases[0][0], 30, {"jobs": 2, "time_limit": 2}
    calls = [(board, depth, way) for board, depth in cases for way in (None, {"jobs": 1}, {"jobs": 2})]
    walls: dict[str, list[Array]] = defaultdict(list)  # for each round, a row for each case
    baselines, answers = [], set()
    for _ in range(bench.rounds):
        baselines.append(gain_of_two_baselines(bench))
        for release, python in releases_of(bench).items():
            frame = in_release(bench, python, [starting, *calls])[1:]
            walls[release].append(frame["wall"].to_numpy().reshape(len(cases), -1))
            answers |= {tuple(frame["moves"][way::3]) for way in range(3)}
    if len(answers) > 1:
        sys.exit("the ways of solving a slow board differ in their moves")

    header("depth", "release", "solve, s", "one job, in the time of solve", "gain of two jobs over solve")
    for case, (_, depth) in enumerate(cases):
        for release, rounds in walls.items():
            direct, one_job, two_jobs = np.array(rounds)[:, case].T
            row(
                depth,
                release,
                f"{median(direct):.2f}",
                spread(list(one_job / direct), 2),
                spread(list(direct / two_jobs), 2),
            )
    row("two copies of the baseline", "", "", "", spread(baselines, 2))
    row("to reach", "", "", "at most 1.15", f"at least 1, and from a second on {0.8 * median(baselines):.2f}")


def middling(bench: Bench) -> None:
    """Full 20 x 20 boards that a time limit may end, with --moves any and one job."""
    header("depth", "limit, s", "release", "boards", "proven", "open with a gap of 2", "with a wider gap")
    for depth, time_limit, count in ((19, 2, 8), (40, 1, 40)):
        options = {"jobs": 1, "moves": "any", "time_limit": time_limit}
        calls: list[Call] = [(board, depth, options) for board in bench.boards("hard-dense20")[:count]]
        for release, python in releases_of(bench).items():
            frame = in_release(bench, python, calls)
            gaps = frame["upper_bound"] // frame["max_tile"]
            row(depth, time_limit, release, count, (gaps == 1).sum(), (gaps == 2).sum(), (gaps > 2).sum())


PARTS = [search, far, depths, deep, further_moves, plain, unlimited, slow_boards, middling]
