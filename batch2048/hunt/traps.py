"""The boards that follow the standard set, for mistakes that nobody has seen yet.

A run of a user's program costs as much as solving a thousand small boards here. So most are picked from large pools.
"""

from collections.abc import Iterator

from batch2048.board.boards import Array
from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.draw import Draw, frozen, tightest
from batch2048.hunt.mistakes.standard import DEEPEST

POOL = 1000


def traps(draw: Draw, depth: int) -> Iterator[Grid]:
    """In rounds, the smallest first: a failure there needs little shrinking."""
    while True:
        for size in range(2, 7):
            yield from map(frozen, draw.random(5, size))
            yield from delicate(draw.random(POOL, size, least_fill=0.15), depth, 10)
        for size in (int(draw.rng.integers(7, 20)), draw.max_size):
            yield from map(frozen, draw.random(3, size, least_fill=0))


def delicate(tiles: Array, depth: int, count: int) -> list[Grid]:
    return [grid for grid, _ in tightest(tiles, min(depth, DEEPEST), count)]
