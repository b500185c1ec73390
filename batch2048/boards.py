"""Many boards as arrays.

A cell is one byte, its *code*: 0 for empty, else the tile's exponent plus one.

    tile   0  1  2  4  8  ...  2^42
    code   0  1  2  3  4  ...  43
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batch2048.rules import Board

Array = NDArray[Any]

UNLIMITED = 2**30  # the depth `inf`
TILE_OF_CODE = np.array([0] + [1 << exponent for exponent in range(63)], np.int64)


@dataclass(frozen=True)
class Boards:
    cells: Array  # uint8 (count, side, side); a smaller board lies in the top left corner
    sizes: Array  # int64; 0 where a record is no board
    depths: Array  # int64

    @classmethod
    def from_lists(cls, boards: Sequence[Board], depth: int) -> "Boards":
        """The boards must be valid."""
        sizes = np.array([len(board) for board in boards], np.int64)
        side = sizes.max(initial=1)
        tiles = np.zeros((len(boards), side, side), np.int64)
        for padded, board in zip(tiles, boards):
            padded[: len(board), : len(board)] = board
        return cls(codes_of(tiles), sizes, np.full(len(boards), depth, np.int64))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: Array | slice) -> "Boards":
        sizes = self.sizes[rows]
        side = sizes.max(initial=1)
        return Boards(np.ascontiguousarray(self.cells[rows, :side, :side]), sizes, self.depths[rows])

    def as_list(self, row: int) -> Board:
        size = self.sizes[row]
        return TILE_OF_CODE[self.cells[row, :size, :size]].tolist()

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
