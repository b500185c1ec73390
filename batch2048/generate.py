"""Boards from a seed: random ones, and positions from the real game."""

import numpy as np
from numpy.random import Generator

from batch2048.boards import Array, Boards, on_board
from batch2048.rules import MOVES
from batch2048.solvers.scalar import after

Span = tuple[int, int]  # both ends count


def uniform(rng: Generator, span: Span, shape: int | tuple[int, ...]) -> Array:
    """Built on `random` alone, the stream that NumPy is least likely to change."""
    return span[0] + (rng.random(shape) * (span[1] - span[0] + 1)).astype(np.int64)


def random_boards(rng: Generator, count: int, sizes: Span, fill: float | Array, codes: Span, depth: int) -> Boards:
    """Each cell holds a tile with the chance `fill`, and all codes are equally likely."""
    chosen = uniform(rng, sizes, count)
    inside = on_board(chosen)
    holds_tile = inside & (rng.random(inside.shape) < np.reshape(fill, (-1, 1, 1)))
    return Boards((uniform(rng, codes, inside.shape) * holds_tile).astype(np.uint8), chosen, np.full(count, depth))


def played_boards(rng: Generator, count: int, sizes: Span, most_moves: int, depth: int) -> Boards:
    """Each is a game of its own, with new tiles, stopped after up to `most_moves` random key presses."""
    boards = random_boards(rng, count, sizes, 0, (0, 0), depth)
    for _ in range(2):
        _spawn(rng, boards, np.arange(count))
    lengths = uniform(rng, (0, most_moves), count)
    for turn in range(lengths.max()):
        playing = np.flatnonzero(lengths > turn)
        before = Boards(boards.cells[playing], boards.sizes[playing], boards.depths[playing])
        boards.cells[playing] = cells = after(before, uniform(rng, (0, len(MOVES) - 1), len(playing)))
        _spawn(rng, boards, playing[(cells != before.cells).any(axis=(1, 2))])
    return boards


def _spawn(rng: Generator, boards: Boards, rows: Array) -> None:
    """A 2, or one time in ten a 4, on a random empty cell."""
    side = boards.cells.shape[1]
    free = ((boards.cells[rows] == 0) & on_board(boards.sizes)[rows]).reshape(len(rows), side * side)
    rows, free = rows[free.any(axis=1)], free[free.any(axis=1)]
    cell = np.where(free, rng.random(free.shape), -1).argmax(axis=1)
    boards.cells[rows, cell // side, cell % side] = np.where(rng.random(len(rows)) < 0.9, 2, 3)
