"""Whole commands, from file to file."""

import json
import sys
from pathlib import Path
from statistics import median

import make_sets
import numpy as np

import batch2048
from batch2048.cli import main
from batch2048.runner.jobs import backlog
from benchmarks.harness import COMMAND, Bench, check, header, parent_seconds, row, spread

LONG_DATASET_BOARDS = 6000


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


def cost_in_parent(bench: Bench, file: Path, depth: int) -> tuple[float, float]:
    command = ["solve", str(file), "--depth", str(depth), "--jobs", "2", "--quiet", "-o", str(bench.folder / "out.csv")]
    return parent_seconds(lambda: main(command))[0], bench.results("seconds")["seconds"].sum()


PARTS = [bulk, parallel, start, feeding]
