"""What running a user's solver costs on our side."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Bench, check, header, row, spread

BOARDS = {"stream": 50_000, "cmd": 2_000, "src": 2_000}


def users_solvers(bench: Bench) -> None:
    """The baseline as a user's solver, at depth 0, so that it does little but read a board and print."""
    source = bench.folder / "flushing.cpp"
    flushing = bench.folder / "flushing"
    contest = Path(__file__).parent.with_name("contest.cpp").read_text()
    contest = contest.replace("std::atoi(argv[1]) : 5", "std::atoi(argv[1]) : 0")
    source.write_text(contest.replace('std::printf("%d\\n", best);', 'std::printf("%d\\n", best), fflush(stdout);'))
    subprocess.run(["g++", "-O2", source, "-o", flushing], check=True)
    boards = bench.boards("bulk-classic4")

    def seconds(kind: str, count: int) -> float:
        file = bench.judge_file(boards[:count])
        spec = f"c={kind}:{source if kind == 'src' else flushing}"
        cost = bench.solve(file, 1, "--depth", 0, "--quiet", "--solver", spec)
        check(bench.results("max_tile")["max_tile"], bench.baseline(file, 0))
        return cost.wall

    header("4 × 4 boards, file to file, one job", "µs for each further board")
    for kind, count in BOARDS.items():
        further = [(seconds(kind, count + 100) - seconds(kind, 100)) / count * 1e6 for _ in range(bench.rounds)]
        row(f"`{kind}:`, {count:,} boards", spread(further, 0))


PARTS: list[Callable[[Bench], None]] = [users_solvers]
