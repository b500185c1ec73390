"""The options of a hunt. Those that it shares with a run are declared in runner/options.py."""

from dataclasses import dataclass, field

from batch2048.board.rules import MAX_SIZE
from batch2048.hunt.mistakes import JUDGES_MAX_SIZE, JUDGES_MAX_TILE
from batch2048.options import Declared, above_zero, option, text, tile, whole
from batch2048.runner.options import Options


@dataclass(frozen=True)
class HuntOptions(Declared):
    output: str = option("-o --output FILE|DIR/", "FILE gets judge format, and DIR/ a test set", text, default="-")
    seconds: float = option(
        "--seconds T",
        "how long to look; the standard set is always finished (default: 30)",
        above_zero("seconds"),
        default=30,
    )
    seed: int = option("--seed N", "the same seed gives the same boards (default: 0)", whole(0), default=0)
    max_size: int = option("--max-size N", "(default: the judge's 20)", whole(1, MAX_SIZE), default=JUDGES_MAX_SIZE)
    max_tile: int = option("--max-tile T", "(default: the judge's 1024)", tile, default=JUDGES_MAX_TILE)
    run: Options = field(default_factory=Options)  # the solvers, their limits, the depth, `jobs` and `quiet`
