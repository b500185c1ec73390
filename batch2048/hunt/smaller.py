"""Smaller boards that may show the same mistake."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.random import Generator

from batch2048.board.boards import Array
from batch2048.board.rules import Grid, tile_count
from batch2048.hunt.mistakes.draw import frozen

SMALLEST_TILE = 2


def weight(board: Grid) -> tuple[int, int, int]:
    """What shrinking lowers."""
    return len(board) + tile_count(board), tile_count(board), sum(map(sum, board))


def simpler(board: Grid) -> Iterator[Grid]:
    """The boldest cuts come first."""
    return (frozen(tiles) for tiles in _cuts(np.array(board)) if tiles.any() and 1 not in tiles)


def _cuts(tiles: Array) -> Iterator[Array]:
    size = len(tiles)
    places = np.flatnonzero(tiles)
    values = tiles.flat[places]
    # A corner of the board, and all tiles lowered alike.
    for kept in (size // 2, size - 1):
        sides = slice(kept), slice(size - kept, size)
        for corner in product(sides, sides):
            yield tiles[corner]
    yield tiles // (values.min() // SMALLEST_TILE)

    # Half of the tiles go, then a quarter, and so on.
    length = len(places)
    while length > 1:
        length = (length + 1) // 2
        for start in range(0, len(places), length):
            yield _with(tiles, places[start : start + length], 0)

    # A row and a column go.
    emptiest_lines = (np.count_nonzero(tiles, axis).argsort(kind="stable")[:4] for axis in (1, 0))
    for row, column in product(*emptiest_lines):
        yield np.delete(np.delete(tiles, row, 0), column, 1)

    # Values get smaller: all from one value up, all of one value, and single ones.
    for value in np.unique(values):
        yield np.where(tiles >= value, tiles // 2, tiles)
        yield np.where(tiles == value, 0, tiles)
        yield np.where(tiles == value, SMALLEST_TILE, tiles)
    if len(places) <= 32:
        for place, value in zip(places.tolist(), values):
            yield _with(tiles, place, SMALLEST_TILE)
            for twin in places[(values == value) & (places != place)]:
                if 2 * value <= tiles.max():  # two tiles, merged beforehand
                    yield _with(_with(tiles, twin, 0), place, 2 * value)


def neighbour(board: Grid, rng: Generator) -> Array:
    """The board turned or mirrored, with some cells swapped and one tile less."""
    tiles = np.rot90(np.transpose(board) if rng.integers(2) else board, int(rng.integers(4))).copy()
    for _ in range(rng.integers(3)):
        pair = rng.integers(tiles.size, size=2)
        tiles.flat[pair] = tiles.flat[pair[::-1]]
    return _with(tiles, rng.choice(np.flatnonzero(tiles)), 0)


def _with(tiles: Array, places: Array | int, value: int) -> Array:
    changed = tiles.copy()
    changed.flat[places] = value
    return changed
