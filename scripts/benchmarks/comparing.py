"""How far a comparison of solvers can be trusted."""

import json
import subprocess
from pathlib import Path
from typing import Any

from batch2048.cli import main
from benchmarks.harness import Bench, header, row, spread

TRIALS_PER_ROUND, PERCENT = 10, 5

# The baseline as a stream that searches each board several times. Six times are 20% more work than five.
REPEATING = """
#define main contest_main
#include "contest.cpp"
#undef main

int main(int, char** argv) {
    while ((size = read_number()) > 0) {
        Board board;
        int top = 0;
        for (int cell = 0; cell < size * size; ++cell)
            top = std::max(top, board[cell / size][cell % size] = read_number());
        for (int time = std::atoi(argv[2]); time--;) {
            best = 0;
            search(board, top, std::atoi(argv[1]));
        }
        std::printf("%d\\n", best);
        std::fflush(stdout);
    }
}
"""
SEARCHES = {"first": 5, "its own copy": 5, "20% more work": 6}


def gate(bench: Bench) -> None:
    program = build_repeating(bench.folder)
    trials = TRIALS_PER_ROUND * bench.rounds
    show_trials([gate_trial(program, bench.seed * trials + trial) for trial in range(trials)])


def build_repeating(folder: Path) -> Path:
    command = ["g++", "-O2", "-w", "-I", Path(__file__).parent.parent, "-x", "c++", "-", "-o", folder / "repeating"]
    subprocess.run(list(map(str, command)), input=REPEATING, text=True, check=True)
    return folder / "repeating"


def gate_trial(program: Path, seed: int) -> dict[str, Any]:
    """One run of `compare`, on new boards of unequal cost. Returns its JSON."""
    boards, summary = str(program.with_name("gate.csv")), program.with_name("gate.json")
    main(["generate", "--count", "1600", "--size", "4-10", "--seed", str(seed), "-o", boards])
    solvers = [f"--solver={name}=stream:'{program}' {{depth}} {times}" for name, times in SEARCHES.items()]
    options = f"--depth 6 --fail-if-slower {PERCENT} --quiet".split()
    main(["compare", boards, *solvers, *options, "--json", str(summary)])
    trial = json.loads(summary.read_text())
    summary.unlink()
    if any(solver["right"] != solver["rows"] for solver in trial["solvers"]):
        raise SystemExit("the answers differ from the baseline's")
    return trial


def show_trials(trials: list[dict[str, Any]]) -> None:
    header(
        "solver", f"trips a {PERCENT}% gate", "faster, can't tell, slower", "time over the first's", "seconds a trial"
    )
    for place, name in list(enumerate(SEARCHES))[1:]:
        speeds = [trial["solvers"][place]["speed"] for trial in trials]
        verdicts = [speed["verdict"] for speed in speeds]
        row(
            name,
            f"{sum(name in trial['gate']['too_slow'] for trial in trials)} of {len(trials)}",
            ", ".join(str(verdicts.count(verdict)) for verdict in ("faster", "can't tell", "slower")),
            spread([1 / speed["ratio"] for speed in speeds], 2),
            spread([speed["seconds"] for speed in speeds], 2),
        )


PARTS = [gate]
