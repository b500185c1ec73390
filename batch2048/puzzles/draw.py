"""Boards from a seed: random ones, and positions from the real game."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from batch2048.boards import Array, Boards, on_board
from batch2048.rules import MOVES
from batch2048.solvers.scalar import after

Span = tuple[int, int]  # both ends count

_CELLS_AT_ONCE = 2**18  # part of what a seed means, as is the order of all draws here


@dataclass(frozen=True)
class Recipe:
    """What kind of boards to draw."""

    sizes: Span
    shape: tuple[int, int] | None  # rows and columns; both sizes are then the longer side
    fill: float
    codes: Span
    played: int | None  # if given, positions of games of up to so many moves, whatever `fill` and `codes` say
    depth: int

    def draw(self, rng: Generator, count: int) -> Boards:
        boards = random_boards(rng, count, self.sizes, self.fill if self.played is None else 0, self.codes, self.depth)
        inside = on_board(boards.sizes)
        if self.shape:
            rows, columns = self.shape
            inside[:, rows:] = inside[:, :, columns:] = False
            boards = replace(boards, cells=boards.cells * inside, shapes=np.tile(self.shape, (count, 1)))
        if self.played is not None:
            _play(rng, boards, inside, self.played)
        elif self.fill > 0:
            is_empty = ~boards.cells.any(axis=(1, 2))
            aside = Generator(rng.bit_generator.jumped())  # type: ignore[attr-defined]  # leaves `rng` as it is
            boards.cells[is_empty] = self._with_a_tile(aside, inside[is_empty])
        return boards

    def batches(self, seed: int, count: int) -> Iterator[Boards]:
        rng = np.random.default_rng(seed)
        at_once = _CELLS_AT_ONCE // self.sizes[1] ** 2
        for first in range(0, count, at_once):
            yield self.draw(rng, min(at_once, count - first))

    def _with_a_tile(self, rng: Generator, inside: Array) -> Array:
        """The cell with the lowest draw holds a tile in any case, so one try will do however low `fill` is."""
        draws = np.where(inside, rng.random(inside.shape), np.inf)
        holds_tile = (draws < self.fill) | (draws == draws.min(axis=(1, 2), keepdims=True))
        return uniform(rng, self.codes, inside.shape) * holds_tile


def uniform(rng: Generator, span: Span, shape: int | tuple[int, ...]) -> Array:
    """Built on `random` alone, the stream that NumPy is least likely to change."""
    return span[0] + (rng.random(shape) * (span[1] - span[0] + 1)).astype(np.int64)


def random_boards(rng: Generator, count: int, sizes: Span, fill: float | Array, codes: Span, depth: int) -> Boards:
    """Each cell holds a tile with the chance `fill`, and all codes are equally likely."""
    chosen = uniform(rng, sizes, count)
    inside = on_board(chosen)
    holds_tile = inside & (rng.random(inside.shape) < np.reshape(fill, (-1, 1, 1)))
    return Boards((uniform(rng, codes, inside.shape) * holds_tile).astype(np.uint8), chosen, np.full(count, depth))


def _play(rng: Generator, boards: Boards, inside: Array, most_moves: int) -> None:
    """Each empty board becomes a game of its own, with new tiles, stopped after up to `most_moves` key presses."""
    spawn = partial(_spawn, rng, boards.cells.reshape(len(boards), -1), inside.reshape(len(boards), -1))
    for tiles in range(2):
        spawn(np.flatnonzero(boards.sizes > tiles))  # a board of one cell has no room for a second
    lengths = uniform(rng, (0, most_moves), len(boards))
    for turn in range(lengths.max()):
        playing = np.flatnonzero(lengths > turn)
        before = Boards(boards.cells[playing], boards.sizes[playing], boards.depths[playing])
        moves = uniform(rng, (0, len(MOVES) - 1), len(playing))
        cells = after(before, moves)
        if boards.shapes is not None:  # the tiles went on to the far side of the square around the rectangle
            for move, axis, length in zip("DR", (1, 2), boards.shapes[0]):
                went = moves == MOVES.index(move)
                cells[went] = np.roll(cells[went], length, axis)
        boards.cells[playing] = cells
        spawn(playing[(cells != before.cells).any(axis=(1, 2))])


def _spawn(rng: Generator, cells: Array, inside: Array, rows: Array) -> None:
    """A 2, or one time in ten a 4, on a random empty cell. Here a board is one row of cells."""
    free = (cells[rows] == 0) & inside[rows]
    cell = np.where(free, rng.random(free.shape), -1).argmax(axis=1)
    cells[rows, cell] = np.where(rng.random(len(rows)) < 0.9, 2, 3)
