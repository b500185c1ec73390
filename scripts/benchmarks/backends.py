"""joblib's backends beside our own workers."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.commands import files_of
from benchmarks.harness import Bench, header, row, spread

WAYS = {
    "one job": (1, []),
    "two of our own": (2, []),
    "`--backend loky`": (2, ["--backend", "loky"]),
    "`--backend threading`": (2, ["--backend", "threading"]),
}


def backends(bench: Bench) -> None:
    header("whole command, seconds", *WAYS)
    _measure(bench, "A million 4 × 4 boards", files_of(bench, "bulk-classic4")["csv"], depth=5)
    full = bench.boards("easy-dense20")
    _measure(bench, "3,000 full 20 × 20 boards at depth 10", bench.judge_file(full[:3000]), depth=10)
    _measure(bench, "One such board at depth 17", bench.judge_file(full[:1]), depth=17)


def _measure(bench: Bench, title: str, file: Path, depth: int) -> None:
    seconds: dict[str, list[float]] = {way: [] for way in WAYS}
    first_answers = None
    for _ in range(bench.rounds):
        for way, (jobs, options) in WAYS.items():
            seconds[way].append(bench.solve(file, jobs, "--depth", depth, "--quiet", *options).wall)
            answers = bench.results("max_tile", "moves").to_numpy()
            if first_answers is None:
                first_answers = answers
            elif not np.array_equal(answers, first_answers):
                sys.exit(f"the answers with {way} differ from those with one job")
    row(title, *(spread(each, 2) for each in seconds.values()))


PARTS: list[Callable[[Bench], None]] = [backends]
