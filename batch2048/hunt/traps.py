"""The boards that follow the standard set, for mistakes that nobody has seen yet.

A run of a user's program costs as much as solving a thousand small boards here. So most are picked from large pools.
"""

from collections.abc import Iterator

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.draw import POOL, Draw, frozen, tightest


def traps(draw: Draw, depth: int, standard: list[Grid]) -> Iterator[Grid]:
    """No board comes twice. They end when every board within the limits has come."""
    seen = set(standard)

    def is_new(board: Grid) -> bool:
        if board in seen:
            return False
        seen.add(board)
        return True

    count_before = 0
    while len(seen) > count_before:
        count_before = len(seen)
        yield from filter(is_new, _round(draw, depth))
    # Chance brings nothing new only where the limits leave few boards.
    yield from filter(is_new, draw.every_board())


def _round(draw: Draw, depth: int) -> Iterator[Grid]:
    """The smallest come first: a failure there needs little shrinking."""
    for size in range(2, 7):
        yield from map(frozen, draw.random(5, size))
        yield from tightest(draw.random(POOL, size, least_fill=0.15), depth, 10)
    for size in (int(draw.rng.integers(7, 20)), draw.max_size):
        yield from map(frozen, draw.random(3, size, least_fill=0))
