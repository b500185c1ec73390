"""Boards as text, a whole column at a time."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from batch2048.boards import TILE_OF_CODE, Array, Boards
from batch2048.compiling import entry_point, reads, writes

_SPELLINGS = np.array([str(tile) for tile in TILE_OF_CODE], "S24").view(np.uint8).reshape(-1, 24)
_LENGTHS = (_SPELLINGS > 0).sum(axis=1)


def format_boards(boards: Boards) -> pa.Array:
    """Each board as `2 2/4 0`, or null where its size is 0."""
    cells = np.ascontiguousarray(boards.cells)
    sizes = boards.sizes
    room = (sizes**2).sum() * (_LENGTHS[cells.max(initial=0)] + 1) + 8
    data = np.empty(room, np.uint8)
    offsets = np.zeros(len(sizes) + 1, np.int32)
    _spell(cells, boards.rows_and_columns(), _SPELLINGS, _LENGTHS, data, offsets)
    present = pa.py_buffer(np.packbits(sizes > 0, bitorder="little"))
    return pa.StringArray.from_buffers(len(sizes), pa.py_buffer(offsets), pa.py_buffer(data[: offsets[-1]]), present)


@entry_point
def _spell(
    cells: Annotated[Array, reads(np.uint8, 3)],
    shapes: Annotated[Array, reads(np.int64, 2)],
    spellings: Annotated[Array, reads(np.uint8, 2)],
    lengths: Annotated[Array, reads(np.int64)],
    data: Annotated[Array, writes(np.uint8)],
    offsets: Annotated[Array, writes(np.int32)],
) -> None:
    at = np.uint64(0)  # unsigned, so that numba checks for no negative index
    for index in range(len(shapes)):
        height = shapes[index, 0]
        for row in range(height):
            for column in range(shapes[index, 1]):
                code = cells[index, row, column]
                for digit in range(4):  # with no branch for the usual tile
                    data[at + np.uint64(digit)] = spellings[code, digit]
                for digit in range(4, lengths[code]):
                    data[at + np.uint64(digit)] = spellings[code, digit]
                at += np.uint64(lengths[code] + 1)
                data[at - np.uint64(1)] = ord(" ")
            data[at - np.uint64(1)] = ord("/")
        at -= np.uint64(height > 0)
        offsets[index + 1] = at
