"""Boards as text, a whole column at a time."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from batch2048.board.boards import TILE_OF_CODE, Array, Boards
from batch2048.compiling import entry_point, reads, writes
from batch2048.compiling.vectors import load, store, unsigned, zeros32

_SPELLINGS = np.array([f"{tile} " for tile in TILE_OF_CODE], "S32")  # each is copied whole, as one vector
_LENGTHS = np.strings.str_len(_SPELLINGS)


def format_boards(boards: Boards) -> pa.Array:
    """Each board as `2 2/4 0`, or null where its size is 0."""
    sizes = boards.sizes
    data = np.empty((sizes**2).sum() * _LENGTHS[boards.cells.max(initial=0)] + _SPELLINGS.itemsize, np.uint8)
    offsets = np.zeros(len(sizes) + 1, np.int32)
    _spell(boards.cells, boards.rows_and_columns(), _SPELLINGS.ctypes.data, _LENGTHS, data, offsets)
    present = pa.py_buffer(np.packbits(sizes > 0, bitorder="little"))
    return pa.StringArray.from_buffers(len(sizes), pa.py_buffer(offsets), pa.py_buffer(data[: offsets[-1]]), present)


@entry_point
def _spell(
    cells: Annotated[Array, reads(np.uint8, 3)],
    shapes: Annotated[Array, reads(np.int64, 2)],
    spellings: int,
    lengths: Annotated[Array, reads(np.int64)],
    data: Annotated[Array, writes(np.uint8)],
    offsets: Annotated[Array, writes(np.int32)],
) -> None:
    """`spellings` is an address."""
    at = 0
    for index in range(len(shapes)):
        height, width = shapes[index, 0], shapes[index, 1]
        for row in range(height):
            for column in range(width):
                code = cells[index, row, column]
                store(data.ctypes.data + unsigned(at), load(zeros32(), spellings + 32 * code))
                at += lengths[code]
            data[unsigned(at - 1)] = ord("/")
        at -= height > 0
        offsets[index + 1] = at
