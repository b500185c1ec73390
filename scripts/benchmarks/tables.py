"""A table of one's own: keeping its typed columns, and solving it again after a change."""

from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.commands import files_of
from benchmarks.harness import COMMAND, Bench, Cost, header, row, spread

SLOW_BOARDS = 30
SLOW_DEPTH = 15


def typed_table(bench: Bench) -> pd.DataFrame:
    """A million 4 × 4 boards, with five columns of other types."""
    frame = pd.read_csv(files_of(bench, "bulk-classic4")["csv"])
    random = np.random.default_rng(bench.seed)
    count = len(frame)
    return frame.assign(
        game=random.integers(0, 10**9, count),
        score=random.random(count),
        won=random.random(count) < 0.5,
        played=pd.to_datetime(random.integers(0, 10**15, count), unit="us"),
        player=pd.Categorical(random.choice(["greedy", "random", "search"], count)),
    )


def solve(bench: Bench, file: Path, output: Path, *options: str) -> Cost:
    return bench.run(*COMMAND, "solve", file, "-o", output, "--jobs", 2, *options)


def kept_columns(bench: Bench) -> None:
    """Wall time and memory of the whole command, with two jobs."""
    header("a million rows from Parquet", "wall, s", "with `--keep-all`, s", "times as long", "peak MB")
    file = bench.folder / "typed.parquet"
    typed_table(bench).to_parquet(file)
    for kind in ("parquet", "csv"):
        output = bench.folder / f"kept.{kind}"
        pairs = [(solve(bench, file, output), solve(bench, file, output, "--keep-all")) for _ in range(bench.rounds)]
        row(
            f"to {kind}",
            f"{median(plain.wall for plain, _ in pairs):.2f}",
            f"{median(kept.wall for _, kept in pairs):.2f}",
            spread([kept.wall / plain.wall for plain, kept in pairs], 2),
            f"{median(kept.megabytes for _, kept in pairs):.0f}",
        )


def rerun(bench: Bench) -> None:
    """`--update` after the rows were shuffled and one slow board was added."""
    header(f"a million quick rows and {SLOW_BOARDS} slow ones", "wall, s", "peak MB")
    quick = typed_table(bench)
    boards = bench.boards("hard-dense20")[: SLOW_BOARDS + 1].tolist()
    texts = ["/".join(" ".join(map(str, line)) for line in board) for board in boards]
    frame = quick.assign(depth=5)
    frame.loc[: len(texts) - 1, "board"] = texts
    frame.loc[: len(texts) - 1, "depth"] = SLOW_DEPTH
    file = bench.folder / "changing.parquet"
    output = bench.folder / "updated.parquet"
    costs: dict[str, list[Cost]] = {"first run": [], "`--update`": []}
    for _ in range(bench.rounds):
        output.unlink(missing_ok=True)
        frame[1:].to_parquet(file)
        costs["first run"].append(solve(bench, file, output, "--update"))
        frame.sample(frac=1, random_state=bench.seed).to_parquet(file)
        costs["`--update`"].append(solve(bench, file, output, "--update"))
    for name, runs in costs.items():
        row(name, spread([cost.wall for cost in runs], 2), f"{median(cost.megabytes for cost in runs):.0f}")


PARTS = [kept_columns, rerun]
