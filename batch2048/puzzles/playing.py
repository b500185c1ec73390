"""Plays answers on their boards."""

from typing import Annotated

import numpy as np

from batch2048.boards import TILE_OF_CODE, Array
from batch2048.compiling import entry_point, int64, reads, writes
from batch2048.rules import MAX_SIZE, MOVES
from batch2048.solvers.scalar import slide_in_place

_END = len(MOVES)  # of one board's moves
_MOVE_NUMBERS = bytes.maketrans(f"{MOVES}.".encode(), bytes(range(_END + 1)))


def tiles_after(cells: Array, starts: Array, sizes: Array, moves: Array | list[str]) -> Array:
    """The largest tile on each board after its moves, which are letters. The boards lie end to end in `cells`."""
    played = np.frombuffer(f"{'.'.join(moves)}.".encode().translate(_MOVE_NUMBERS), np.uint8)
    codes = np.zeros(len(sizes), np.int64)
    _replay(cells, starts, sizes, played, np.zeros(MAX_SIZE**2, np.uint8), codes)
    return TILE_OF_CODE[codes]


@entry_point
def _replay(
    cells: Annotated[Array, reads(np.uint8)],
    starts: Annotated[Array, reads(np.int64)],
    sizes: Annotated[Array, reads(np.int64)],
    moves: Annotated[Array, reads(np.uint8)],
    board: Annotated[Array, writes(np.uint8)],
    codes: Annotated[Array, writes(np.int64)],
) -> None:
    """A rectangle is played on the square around it, where the same tiles meet."""
    step = int64(0)
    for index, size in enumerate(sizes):
        for cell in range(size * size):
            board[cell] = cells[starts[index] + cell]
            codes[index] = max(codes[index], board[cell])
        while moves[step] != _END:
            codes[index] = max(codes[index], slide_in_place(board, size, size, int64(moves[step])))
            step += 1
        step += 1
