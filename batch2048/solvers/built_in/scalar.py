"""Moves, one cell at a time, on a board whose rows lie end to end."""

from typing import Annotated

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.compiling import entry_point, inlined, int64, reads, writes

UNCHANGED = -1


@inlined
def slide_in_place(board: Array, size: int, side: int, move: int) -> int:
    """Returns the largest code made, 0 if tiles only moved, or UNCHANGED."""
    # The step to the next line, and the step along a line.
    across, along = (side, 1) if move < 2 else (1, side)
    start = 0
    if move & 1:
        start = (size - 1) * along
        along = -along
    made = UNCHANGED
    for line in range(size):
        write = first = start + line * across
        held = 0  # the last tile written, while it may still merge
        for offset in range(size):
            read = first + offset * along
            code = int64(board[read])
            if code == 0:
                continue
            board[read] = 0
            if code == held:
                board[write - along] = code + 1
                made = max(made, code + 1)
                held = 0
            else:
                if write != read:
                    made = max(made, 0)
                board[write] = held = code
                write += along
    return made


@entry_point
def _play(
    cells: Annotated[Array, writes(np.uint8, 2)],
    sizes: Annotated[Array, reads(np.int64)],
    side: int,
    moves: Annotated[Array, reads(np.int64)],
) -> None:
    for index in range(len(cells)):
        slide_in_place(cells[index], sizes[index], side, moves[index])


def after(boards: Boards, moves: Array | int) -> Array:
    """The cells after each board's move, numbered as in `rules.MOVES`."""
    cells = boards.cells.copy()
    side = cells.shape[1]
    _play(cells.reshape(-1, side * side), boards.sizes, side, np.full(len(boards), moves, np.int64))
    return cells
