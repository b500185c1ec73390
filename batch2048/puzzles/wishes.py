"""What a generated set is to hold."""

import math
from typing import Any

from batch2048.board.boards import depth_number
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.errors import UserError, notice

Span = tuple[int, int]  # both ends count

_DEEPEST_TRICKY = 10
_OF_TILES = {"fill", "min_tile", "max_tile"}
_OF_PUZZLES = {"length", "distinct", "unique_first_move", "exclude"}
_CHOOSING = {"count", "size", "shape", "seed", "played"} | _OF_TILES | _OF_PUZZLES


class Wishes:
    """The options of `generate`, with their defaults."""

    count = 100
    size: Span = (4, 4)
    shape: tuple[int, int] | None = None
    seed = 0
    fill = 0.7
    min_tile = 2
    max_tile = 1024
    played: int | None = None
    length: Span | None = None
    depth: float | None = None
    distinct = unique_first_move = tricky = answers = prompt = quiet = False
    id_prefix = "b"
    jobs: int | None = None

    def __init__(self, **options: Any) -> None:
        """An option that was not given is None or False. Raises UserError if the others contradict each other."""
        given = {name: value for name, value in options.items() if value is not None and value is not False}
        vars(self).update((name, value) for name, value in given.items() if hasattr(self, name))
        self.excluding = "exclude" in given
        shortest, longest = self.length or (math.inf, 0)
        self.moves = max(DEFAULT_DEPTH, longest) if self.depth is None else self.depth  # the depth of the puzzles
        self.answers |= self.tricky or "length" in given
        self.search_depth = depth_number(self.moves) if self.answers or self.unique_first_move else 0
        self.codes = self.min_tile.bit_length(), self.max_tile.bit_length()
        if self.shape:
            self.size = (max(self.shape),) * 2

        if self.tricky and (others := _CHOOSING & set(given)):
            raise UserError("--tricky makes one fixed set for each depth; drop --" + min(others).replace("_", "-"))
        if self.tricky and not 1 <= self.moves <= _DEEPEST_TRICKY:
            raise UserError(f"--tricky has sets for --depth 1 to {_DEEPEST_TRICKY}")
        if "played" in given and _OF_TILES & set(given):
            notice("--played takes its tiles from the game, so --fill, --min-tile and --max-tile have no effect")
        if self.min_tile > self.max_tile:
            raise UserError("--min-tile is larger than --max-tile")
        if longest > self.moves:
            raise UserError(
                f"no solution at --depth {self.moves} has {longest} moves; lower --length, or raise --depth"
            )
        # Opposite moves merge the same tiles, so the last move of a solution always has a twin.
        if self.unique_first_move and min(shortest, self.moves) < 2:
            advice = "start --length at 2" if shortest < 2 else "raise --depth"
            raise UserError("no puzzle of fewer than 2 moves has a unique first move; " + advice)
