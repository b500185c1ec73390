"""Measuring, and printing tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import make_sets
import numpy as np
import pandas as pd

import batch2048
from batch2048.board import rules

COMMAND = [sys.executable, "-m", "batch2048"]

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
    def __init__(self, folder: Path, seed: int, rounds: int, other_python: str | None) -> None:
        self.other_python = other_python
        self.folder, self.seed, self.rounds = folder, seed, rounds
        self.contest = folder / "contest"
        subprocess.run(["g++", "-O2", Path(__file__).parent.with_name("contest.cpp"), "-o", self.contest], check=True)

    def run(
        self,
        *command: object,
        stdin: Path | str = os.devnull,
        env: dict[str, str] | None = None,
        folder: Path | None = None,
        status: int = 0,
    ) -> Cost:
        """Ends the benchmark unless the command exits with that status."""
        environment = os.environ | (env or {})
        with open(stdin) as text, tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-S", "-c", LAUNCHER, figures.name, *map(str, command)]
            done = subprocess.run(launch, stdin=text, capture_output=True, text=True, env=environment, cwd=folder)
            if done.returncode != status:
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


def replay(boards: Any, frame: Any) -> None:
    for board, moves, tile in zip(boards.tolist(), frame["moves"], frame["max_tile"]):
        if rules.largest_tile(rules.replay(board, moves)[-1]) != tile:
            sys.exit(f"the moves {moves} don't make {tile}")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def spread(values: list[float], digits: int = 1) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def parent_seconds(action: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = action()
    return time.process_time() - began, result
