"""Boards from a seed: random ones, and positions from the real game."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from batch2048.board.boards import Array, Boards, on_board
from batch2048.board.rules import MOVES
from batch2048.puzzles.wishes import Span, Wishes
from batch2048.solvers.built_in.scalar import after

_CELLS_AT_ONCE = 2**18  # part of what a seed means, as is the order of all draws here


def batches(wishes: Wishes) -> Iterator[Boards]:
    rng = np.random.default_rng(wishes.seed)
    at_once = _CELLS_AT_ONCE // wishes.size[1] ** 2
    for first in range(0, wishes.count, at_once):
        yield draw(wishes, rng, min(at_once, wishes.count - first))


def draw(wishes: Wishes, rng: Generator, count: int) -> Boards:
    """Each cell holds a tile with the chance `fill`, and all codes are equally likely."""
    sizes = _uniform(rng, wishes.size, count)
    inside = on_board(sizes)
    shapes = None
    if wishes.shape:
        rows, columns = wishes.shape
        inside[:, rows:] = False
        inside[:, :, columns:] = False
        shapes = np.tile(wishes.shape, (count, 1))
    cells = _filled(wishes, rng, inside, at_least_one=False)
    boards = Boards(cells, sizes, np.full(count, wishes.search_depth), shapes)
    if wishes.played is not None:
        cells[:] = 0
        _play(rng, boards, inside, wishes.played)
    elif wishes.fill:
        is_empty = ~cells.any(axis=(1, 2))
        aside = Generator(rng.bit_generator.jumped())  # type: ignore[attr-defined]  # leaves `rng` as it is
        cells[is_empty] = _filled(wishes, aside, inside[is_empty], at_least_one=True)
    return boards


def _filled(wishes: Wishes, rng: Generator, inside: Array, at_least_one: bool) -> Array:
    draws = np.where(inside, rng.random(inside.shape), np.inf)
    holds_tile = draws < wishes.fill
    if at_least_one:  # the cell with the lowest draw, so one try will do however low `fill` is
        holds_tile |= draws == draws.min(axis=(1, 2), keepdims=True)
    return (_uniform(rng, wishes.codes, inside.shape) * holds_tile).astype(np.uint8)


def _uniform(rng: Generator, span: Span, shape: int | tuple[int, ...]) -> Array:
    """Built on `random` alone, the stream that NumPy is least likely to change."""
    least, most = span
    return least + (rng.random(shape) * (most - least + 1)).astype(np.int64)


def _play(rng: Generator, boards: Boards, inside: Array, most_moves: int) -> None:
    """Each empty board becomes a game of its own, with new tiles, stopped after up to `most_moves` key presses."""
    flat_cells = boards.cells.reshape(len(boards), -1)
    flat_inside = inside.reshape(len(boards), -1)

    def spawn(rows: Array) -> None:
        """A 2, or one time in ten a 4, on a random empty cell of each of those boards."""
        free = (flat_cells[rows] == 0) & flat_inside[rows]
        cell = np.where(free, rng.random(free.shape), -1).argmax(axis=1)
        flat_cells[rows, cell] = np.where(rng.random(len(rows)) < 0.9, 2, 3)

    for tiles in range(2):
        spawn(np.flatnonzero(boards.sizes > tiles))  # a board of one cell has no room for a second
    lengths = _uniform(rng, (0, most_moves), len(boards))
    for turn in range(lengths.max()):
        playing = np.flatnonzero(lengths > turn)
        before = Boards(boards.cells[playing], boards.sizes[playing], boards.depths[playing])
        moves = _uniform(rng, (0, len(MOVES) - 1), len(playing))
        cells = after(before, moves)
        if boards.shapes is not None:  # the tiles went on to the far side of the square around the rectangle
            for move, axis, length in zip("DR", (1, 2), boards.shapes[0]):
                went = moves == MOVES.index(move)
                cells[went] = np.roll(cells[went], length, axis)
        boards.cells[playing] = cells
        spawn(playing[(cells != before.cells).any(axis=(1, 2))])
