"""Plays answers on their boards."""

from typing import Annotated

import numpy as np

from batch2048.boards import TILE_OF_CODE, Array
from batch2048.compiling import entry_point, int64, reads, writes
from batch2048.rules import MAX_SIZE, MOVES
from batch2048.solvers.scalar import slide_in_place

_MOVE_NUMBERS = bytes.maketrans(MOVES.encode(), bytes(range(len(MOVES))))


def tiles_after(cells: Array, starts: Array, sizes: Array, moves: Array | list[str]) -> Array:
    """The largest tile on each board after its moves, which are letters. The boards lie end to end in `cells`."""
    played = np.frombuffer("".join(moves).encode().translate(_MOVE_NUMBERS), np.uint8)
    ends = np.fromiter(map(len, moves), np.int64, len(moves)).cumsum()
    codes = np.zeros(len(sizes), np.int64)
    _replay(cells, starts, sizes, played, ends, np.zeros(MAX_SIZE**2, np.uint8), codes)
    return TILE_OF_CODE[codes]


@entry_point
def _replay(
    cells: Annotated[Array, reads(np.uint8)],
    starts: Annotated[Array, reads(np.int64)],
    sizes: Annotated[Array, reads(np.int64)],
    moves: Annotated[Array, reads(np.uint8)],
    ends: Annotated[Array, reads(np.int64)],
    board: Annotated[Array, writes(np.uint8)],
    codes: Annotated[Array, writes(np.int64)],
) -> None:
    """A rectangle is played on the square around it, where the same tiles meet."""
    first = int64(0)
    for index in range(len(starts)):
        size = sizes[index]
        top = int64(0)
        for cell in range(size * size):
            board[cell] = cells[starts[index] + cell]
            top = max(top, int64(board[cell]))
        for step in range(first, ends[index]):
            top = max(top, slide_in_place(board, size, size, int64(moves[step])))
        codes[index] = top
        first = ends[index]
