"""How far a comparison of solvers can be trusted, and what a history costs."""

import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from batch2048.cli import main
from batch2048.reports.tables import Record
from benchmarks.harness import COMMAND, Bench, header, row, spread

TRIALS_PER_ROUND = 10
PERCENT = 5
SCRIPTS = Path(__file__).parent.parent

# The baseline as a stream that searches each board several times, and a board of 11 × 11 as often as it is told.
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
        for (int time = std::atoi(argv[size == 11 ? 3 : 2]); time--;) {
            best = 0;
            search(board, top, std::atoi(argv[1]));
        }
        std::printf("%d\\n", best);
        std::fflush(stdout);
    }
}
"""


class Scenario(NamedTuple):
    boards: int  # of up to 10 × 10; one of 11 × 11 comes after them
    first: str  # how often the program searches each of the former, and the latter
    others: dict[str, str]


SCENARIOS = [
    Scenario(800, "5 5", {"its own copy": "5 5", "20% more work": "6 6"}),
    Scenario(50, "5 5", {"a copy, on 51 boards": "5 5", "one of 51 boards takes 200 times as long": "5 1000"}),
    Scenario(50, "5 1000", {"a copy, where one board takes most of the time": "5 1000", "20% more on it": "5 1200"}),
]


def gate(bench: Bench) -> None:
    program = bench.folder / "repeating"
    command = ["g++", "-O2", "-w", "-I", str(SCRIPTS), "-x", "c++", "-", "-o", str(program)]
    subprocess.run(command, input=REPEATING, text=True, check=True)
    header("solver", f"fails a {PERCENT}% gate", "measured again", "time over the first's", "seconds a command")
    for scenario in SCENARIOS:
        trials = [gate_trial(program, scenario, seed) for seed in seeds_of(bench)]
        for place, name in enumerate(scenario.others, 1):
            speeds = [trial["solvers"][place]["speed"] for trial in trials]
            row(
                name,
                f"{sum(name in trial['gate']['too_slow'] for trial in trials)} of {len(trials)}",
                sum(speed["rounds"] > 0 for speed in speeds),
                spread([1 / speed["ratio"] for speed in speeds], 2),
                spread([trial["command_seconds"] for trial in trials]),
            )


def gate_trial(program: Path, scenario: Scenario, seed: int) -> Record:
    """On new boards of unequal cost."""
    boards = generated(program.with_name("gate.csv"), scenario.boards, "4-10", seed)
    large = generated(program.with_name("large.csv"), 1, "11", seed)
    searches = {"first": scenario.first, **scenario.others}
    solvers = [f"--solver={name}=stream:'{program}' {{depth}} {times}" for name, times in searches.items()]
    return compared(program.parent, boards, large, *solvers, "--depth=6", f"--fail-if-slower={PERCENT}")


def history(bench: Bench) -> None:
    """Of revisions that differ only in a comment."""
    source = committed(bench.folder / "history", revisions=50)
    file = bench.folder / "history.csv"
    trials = []
    for seed in seeds_of(bench):
        trials.append(compared(bench.folder, generated(file, 100, "10-20", seed), f"--solver={source}@HEAD~9..HEAD"))
    alarms = sum(trial["history"]["first_slower"] is not None for trial in trials)
    header("ten equal revisions", "names a slower one", "seconds a command")
    row("100 boards", f"{alarms} of {len(trials)}", spread([trial["command_seconds"] for trial in trials]))

    header("revisions, once they are compiled", "wall, s", "peak MB")
    for revisions in 10, 50:
        command = [*COMMAND, "compare", file, f"--solver={source}@HEAD~{revisions - 1}..HEAD"]
        bench.run(*command)
        cost = bench.run(*command)
        row(revisions, f"{cost.wall:.1f}", f"{cost.megabytes:.0f}")


def committed(repository: Path, revisions: int) -> Path:
    git = ["git", "-C", str(repository), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    repository.mkdir()
    subprocess.run([*git, "init", "--quiet"], check=True)
    source = repository / "sol.cpp"
    for number in range(revisions):
        source.write_text((SCRIPTS / "contest.cpp").read_text() + f"// {number}\n")
        subprocess.run([*git, "add", source.name], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", f"Revision {number}"], check=True)
    return source


def seeds_of(bench: Bench) -> range:
    trials = TRIALS_PER_ROUND * bench.rounds
    return range(bench.seed * trials, (bench.seed + 1) * trials)


def generated(file: Path, count: int, sizes: str, seed: int) -> str:
    main(["generate", f"--count={count}", f"--size={sizes}", f"--seed={seed}", f"--output={file}"])
    return str(file)


def compared(folder: Path, *arguments: str) -> Record:
    """The JSON of one run of `compare`, with the seconds that the whole command took."""
    summary = folder / "compared.json"
    began = time.perf_counter()
    main(["compare", *arguments, "--quiet", f"--json={summary}"])
    trial = json.loads(summary.read_text()) | {"command_seconds": time.perf_counter() - began}
    summary.unlink()
    if any(solver["right"] != solver["rows"] for solver in trial["solvers"]):
        raise SystemExit("the answers differ from the baseline's")
    return trial


PARTS = [gate, history]
