"""Every command and function that works in bulk, against `solve` on the same boards.

The unit is `solve` from CSV to CSV, of the other release if there is one. All work has two jobs.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.commands import files_of
from benchmarks.harness import Bench, Cost, header, row, spread

SIZES = (1_000_000, 1000)

# It prints the seconds of a call, after a first one that loads the code and starts the workers.
IN_PYTHON = """
import sys, time, batch2048, pandas as pd
for _ in range(2):
    began = time.perf_counter()
    eval(sys.argv[1])
print(time.perf_counter() - began)
"""


class Work(NamedTuple):
    name: str
    command: str  # {count} stands for the number of boards, and {jobs} for the option, where a release has it
    call: str | None = None
    status: int = 0


WORK = [
    Work("`solve`, with its summary", "solve boards.csv -o out.csv --jobs 2", "solve_many('boards.csv', jobs=2)"),
    Work("`solve` of invalid rows", "solve invalid.csv -o out.csv --jobs 2", "solve_many('invalid.csv', jobs=2)", 1),
    Work("`solve` of a `.json` array", "solve boards.json -o out.csv --jobs 2", "solve_many('boards.json', jobs=2)"),
    Work("`verify`", "verify results.csv {jobs}"),
    Work("`report` of CSV", "report results.csv {jobs}", "report('results.csv')"),
    Work("`report` of JSON Lines", "report results.jsonl {jobs}", "report('results.jsonl')"),
    Work("`diff`", "diff results.csv results.csv {jobs}"),
    Work("`diff` of shuffled rows", "diff results.csv shuffled.csv {jobs}"),
    Work("`grade`", "grade boards.csv answers.csv --jobs 2", "grade('boards.csv', 'answers.csv', jobs=2)"),
    Work(
        "`generate --distinct --answers`",
        "generate --count {count} --distinct --answers -o made.csv --jobs 2",
        "generate({count}, distinct=True, answers=True, jobs=2)",
    ),
]


def write_files(bench: Bench, count: int) -> Path:
    folder = bench.folder / f"everyday-{count}"
    folder.mkdir()
    boards = pd.read_csv(files_of(bench, "bulk-classic4")["csv"], nrows=count)
    boards.to_csv(folder / "boards.csv", index=False)
    boards.assign(board="100 " + boards["board"].str.partition(" ")[2]).to_csv(folder / "invalid.csv", index=False)
    with files_of(bench, "bulk-classic4")["jsonl"].open() as lines:
        (folder / "boards.json").write_text(json.dumps([json.loads(next(lines)) for _ in range(count)]))
    for kind in ("csv", "jsonl"):
        bench.run(sys.executable, "-m", "batch2048", "solve", folder / "boards.csv", "-o", folder / f"results.{kind}")
    results = pd.read_csv(folder / "results.csv", dtype=str, keep_default_na=False)
    results[["id", "moves", "max_tile"]].to_csv(folder / "answers.csv", index=False)
    results.sample(frac=1, random_state=bench.seed).to_csv(folder / "shuffled.csv", index=False)
    return folder


def measured(bench: Bench, python: str, work: Work, folder: Path, count: int) -> Cost:
    jobs = "--jobs 2" if python == sys.executable else ""
    words = work.command.format(count=count, jobs=jobs).split()
    return bench.run(python, "-I", "-m", "batch2048", *words, folder=folder, status=work.status)


def everyday(bench: Bench) -> None:
    """Wall time of the whole command, and the peak memory of its largest process."""
    pythons = [bench.other_python, sys.executable] if bench.other_python else [sys.executable]
    for count in SIZES:
        folder = write_files(bench, count)
        costs: dict[tuple[str, str], list[Cost]] = defaultdict(list)
        for _ in range(bench.rounds):
            for work in WORK:
                for python in pythons:
                    costs[work.name, python].append(measured(bench, python, work, folder, count))
        units = [cost.wall for cost in costs[WORK[0].name, pythons[0]]]

        header(f"{count:,} boards", "wall, s", "units", "peak MB", "the other release: units, MB", "a warm call, s")
        for work in WORK:
            own, other = costs[work.name, sys.executable], costs[work.name, pythons[0]]
            row(
                work.name,
                f"{median(cost.wall for cost in own):.2f}",
                spread(list(np.divide([cost.wall for cost in own], units)), 2),
                f"{median(cost.megabytes for cost in own):.0f}",
                _in_units(other, units) if bench.other_python else "",
                _call_seconds(bench, work, folder, count),
            )


def _in_units(costs: list[Cost], units: list[float]) -> str:
    ratio = median(cost.wall / unit for cost, unit in zip(costs, units))
    return f"{ratio:.2f}, {median(cost.megabytes for cost in costs):.0f}"


def _call_seconds(bench: Bench, work: Work, folder: Path, count: int) -> str:
    if work.call is None:
        return ""
    call = "batch2048." + work.call.format(count=count)
    return f"{float(bench.run(sys.executable, '-c', IN_PYTHON, call, folder=folder).output):.3f}"


PARTS = [everyday]
