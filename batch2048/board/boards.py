"""Many boards as arrays.

A cell is one byte, its *code*: 0 for empty, else the tile's exponent plus one.

    tile   0  1  2  4  8  ...  2^42
    code   0  1  2  3  4  ...  43
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batch2048.board.rules import Board, Grid

Array = NDArray[Any]

UNLIMITED = 2**30  # the depth `inf`
TILE_OF_CODE = np.array([0] + [1 << exponent for exponent in range(63)], np.int64)


@dataclass(frozen=True)
class Boards:
    """A rectangle is searched as the square of its longer side: empty lines change nothing about which tiles meet."""

    cells: Array  # uint8 (count, side, side); a smaller board lies in the top left corner
    sizes: Array  # int64; 0 where a record is no board
    depths: Array  # int64
    shapes: Array | None = None  # int64 (count, 2): rows and columns, if some boards may be rectangles
    targets: Array | None = None  # int64: the tile past which a search need not go, or 0

    @classmethod
    def from_lists(cls, boards: Sequence[Board | Grid], depth: int) -> "Boards":
        """The boards must be valid."""
        shapes = np.array([(len(board), len(board[0])) for board in boards], np.int64).reshape(-1, 2)
        side = shapes.max(initial=1)
        tiles = np.zeros((len(boards), side, side), np.int64)
        for padded, board in zip(tiles, boards):
            padded[: len(board), : len(board[0])] = board
        return cls(codes_of(tiles), shapes.max(axis=1), np.full(len(boards), depth, np.int64), shapes)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: Array | slice) -> "Boards":
        sizes = self.sizes[rows]
        side = sizes.max(initial=1)
        shapes, targets = (None if values is None else values[rows] for values in (self.shapes, self.targets))
        return Boards(np.ascontiguousarray(self.cells[rows, :side, :side]), sizes, self.depths[rows], shapes, targets)

    def rows_and_columns(self) -> Array:
        return np.stack([self.sizes, self.sizes], axis=1) if self.shapes is None else self.shapes

    def as_list(self, row: int) -> Board:
        height, width = (self.sizes[row],) * 2 if self.shapes is None else self.shapes[row]
        return TILE_OF_CODE[self.cells[row, :height, :width]].tolist()

    def aiming_at(self, targets: Array) -> "Boards":
        """A target that is no tile can't be reached, and so limits nothing."""
        return replace(self, targets=np.where((targets > 0) & (targets & (targets - 1) == 0), targets, 0))

    def tile_sums(self) -> Array:
        return TILE_OF_CODE[self.cells].sum(axis=(1, 2))

    def largest_tiles(self) -> Array:
        return TILE_OF_CODE[self.cells.max(axis=(1, 2))]


def depth_number(depth: float) -> int:
    return UNLIMITED if depth == math.inf else int(depth)


def codes_of(tiles: Array) -> Array:
    """Right for 0 and for powers of two."""
    return np.frexp(tiles)[1].astype(np.uint8)


def on_board(sizes: Array) -> Array:
    """Which cells of the padded array belong to boards of these sizes."""
    inside = np.arange(sizes.max(initial=1)) < sizes[:, None]
    return inside[:, :, None] & inside[:, None, :]
