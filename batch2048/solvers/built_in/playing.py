"""Plays given moves on their boards, a cell at a time. It shares no code with `fast`, whose moves it checks."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MOVES
from batch2048.compiling import entry_point, int64, reads, writes
from batch2048.solvers.built_in.scalar import slide_in_place

_END = len(MOVES)  # of one board's moves
_MOVE_NUMBERS = bytes.maketrans(f"{MOVES}.".encode(), bytes(range(_END + 1)))


def play(boards: Boards, moves: Iterable[str]) -> Array:
    """Changes each board by its moves, which are letters, and returns the largest tiles."""
    numbers = np.frombuffer(".".join(moves).encode().translate(_MOVE_NUMBERS), np.uint8)
    count, side, _ = boards.cells.shape
    _replay(boards.cells.reshape(count, side**2), boards.sizes, side, numbers)
    return boards.largest_tiles()


@entry_point
def _replay(
    cells: Annotated[Array, writes(np.uint8, 2)],
    sizes: Annotated[Array, reads(np.int64)],
    side: int,
    moves: Annotated[Array, reads(np.uint8)],
) -> None:
    """A rectangle is played on the square around it, where the same tiles meet."""
    board = int64(0)
    for move in moves:
        if move == _END:
            board += 1
        else:
            slide_in_place(cells[board], sizes[board], side, int64(move))
