"""What a generated set is to hold."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from batch2048 import options
from batch2048.board.rules import DEFAULT_DEPTH, MAX_DEPTH, MAX_SIZE
from batch2048.board.values.notation import parse_shape
from batch2048.errors import UsageError, UserError, excerpt, notice
from batch2048.options import Declared, option, spelled, tile, whole
from batch2048.runner.options import Options

ID_PREFIX = "b"

Span = tuple[int, int]  # both ends count

_DEEPEST_TRICKY = 10
_OF_TILES = {"fill", "min_tile", "max_tile"}
_OF_PUZZLES = {"length", "distinct", "unique_first_move", "exclude"}
_CHOOSING = {"count", "size", "shape", "seed", "played"} | _OF_TILES | _OF_PUZZLES


def _span(least: int, most: int) -> Callable[[object], Span]:
    def parse(given: object) -> Span:
        typed = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
        start, dash, end = typed.partition("-")
        first = whole(least, most)(start)
        last = whole(least, most)(end) if dash else first
        if first > last:
            raise ValueError(f"{excerpt(typed)} runs backwards")
        return first, last

    return parse


def _exact_shape(given: object) -> tuple[int, int]:
    sides = parse_shape(given)
    if not isinstance(sides, tuple):
        raise ValueError("give the rows and columns, as in 3x4")
    return sides


def _chance(given: object) -> float:
    chance = float(str(given))
    if not 0 <= chance <= 1:
        raise ValueError(f"{given} is not between 0 and 1")
    return chance


@dataclass(frozen=True)
class Wishes(Declared):
    """The options of `generate`."""

    count: int = option("--count N", "how many boards (default: 100)", whole(1), default=100)
    size: Span = option("--size N[-M]", "or a range of sizes (default: 4)", _span(1, MAX_SIZE), default=(4, 4))
    shape: tuple[int, int] | None = option("--shape RxC", "rectangles of R rows and C columns", _exact_shape)
    seed: int = option("--seed S", "the same seed gives the same boards (default: 0)", whole(0), default=0)
    fill: float = option("--fill P", "the chance that a cell holds a tile (default: 0.7)", _chance, default=0.7)
    min_tile: int = option("--min-tile T", "(default: 2)", tile, default=2)
    max_tile: int = option("--max-tile T", "(default: 1024)", tile, default=1024)
    played: int | None = option(
        "--played MOVES",
        "positions of the real game instead, after up to MOVES random moves (default: 150)",
        whole(0),
        bare=150,
    )
    depth: float | None = option("--depth K", "add a depth column", options.depth)
    answers: bool = option("--answers", "add the columns depth and expected")
    length: Span | None = option(
        "--length A[-B]",
        "equally many boards whose shortest solution has each of A to B moves, with their answers;"
        " the depth is B unless that is below 5 or --depth says otherwise",
        _span(0, MAX_DEPTH),
    )
    distinct: bool = option("--distinct", "no two boards are rotations or mirror images of each other")
    unique_first_move: bool = option("--unique-first-move", "only one first move starts a shortest solution")
    prompt: bool = option("--prompt", "add the column prompt, which asks a model for the solution")
    id_prefix: str = option(
        "--id-prefix TEXT", f"what stands before the number in an id (default: {ID_PREFIX})", str, default=ID_PREFIX
    )
    tricky: bool = option("--tricky", "the standard test set for the depth, which fails the known mistakes")
    excluding: bool = False
    jobs: int | None = None
    quiet: bool = False

    @classmethod
    def of(cls, given: Mapping[str, object], **checked: Any) -> Self:
        """Raises UserError if the options contradict each other."""
        given = {name: value for name, value in given.items() if value is not None and value is not False}
        if "size" in given and "shape" in given:
            raise UsageError(f"{spelled('size')} and {spelled('shape')} contradict each other; give one")
        if "tricky" in given and (others := _CHOOSING & set(given)):
            raise UserError(
                f"{spelled('tricky', True)} makes one fixed set for each depth; drop {spelled(min(others))}"
            )
        if "played" in given and _OF_TILES & set(given):
            unused = f"{spelled('fill')}, {spelled('min_tile')} and {spelled('max_tile')}"
            notice(f"{spelled('played')} takes its tiles from the game, so {unused} have no effect")
        if "tricky" in given or "length" in given:
            checked["answers"] = True
        if "shape" in given:
            side = max(cls.checked("shape", given["shape"]))
            checked["size"] = side, side
        run = Options.of(given)
        return super().of(given, excluding="exclude" in given, jobs=run.jobs, quiet=run.quiet, **checked)

    def __post_init__(self) -> None:
        shortest, longest = self.length or (math.inf, 0)
        if self.tricky and not 1 <= self.moves <= _DEEPEST_TRICKY:
            raise UserError(f"{spelled('tricky', True)} has sets for {spelled('depth', 1)} to {_DEEPEST_TRICKY}")
        if self.min_tile > self.max_tile:
            raise UserError(f"{spelled('min_tile')} is larger than {spelled('max_tile')}")
        if longest > self.moves:
            advice = f"lower {spelled('length')}, or raise {spelled('depth')}"
            raise UserError(f"no solution at depth {self.moves} has {longest} moves; {advice}")
        # Opposite moves merge the same tiles, so the last move of a solution always has a twin.
        if self.unique_first_move and min(shortest, self.moves) < 2:
            advice = f"start {spelled('length')} at 2" if shortest < 2 else f"raise {spelled('depth')}"
            raise UserError("no puzzle of fewer than 2 moves has a unique first move; " + advice)

    @property
    def moves(self) -> float:
        """The depth of the puzzles."""
        if self.depth is not None:
            return self.depth
        return max(DEFAULT_DEPTH, self.length[1]) if self.length else DEFAULT_DEPTH

    @property
    def search_depth(self) -> int:
        from batch2048.board.boards import depth_number  # --help needs no NumPy

        return depth_number(self.moves) if self.answers or self.unique_first_move else 0

    @property
    def codes(self) -> Span:
        return self.min_tile.bit_length(), self.max_tile.bit_length()
