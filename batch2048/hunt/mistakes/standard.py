"""The standard set: small boards that fail every known mistake and searches that are cut short, and the extremes.

The small boards are stored, since they take minutes to find. scripts/make_standard_set.py says what makes them hard.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes import DEEPEST, JUDGES_MAX_SIZE, JUDGES_MAX_TILE
from batch2048.hunt.mistakes.draw import Draw

STORED = Path(__file__).with_name("standard_boards.txt")  # each line holds a depth and a board, as in `5 2 0/4 2`


def standard_set(depth: int, max_size: int = JUDGES_MAX_SIZE, max_tile: int = JUDGES_MAX_TILE) -> list[Grid]:
    """The small boards come first. Other limits leave out those that don't fit, and have extremes of their own."""
    draw = Draw(0, max_size, max_tile)
    small = filter(draw.allows, small_boards(depth))
    return list(dict.fromkeys([*small, *draw.extremes(depth)]))


def small_boards(depth: int) -> list[Grid]:
    """A depth that has none of its own gets those of the nearest."""
    return _stored_boards()[min(max(depth, 1), DEEPEST)]


@cache
def _stored_boards() -> dict[int, list[Grid]]:
    boards = defaultdict(list)
    for line in STORED.read_text("ascii").splitlines():
        depth, board = line.split(maxsplit=1)
        boards[int(depth)].append(tuple(tuple(map(int, row.split())) for row in board.split("/")))
    return boards
