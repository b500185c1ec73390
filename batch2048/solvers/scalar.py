"""Moves, one cell at a time, on a board whose rows lie end to end."""

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.compiling import entry_point, inlined


@inlined
def walk(move: int, size: int, side: int) -> tuple[int, int, int]:
    """Where the first line starts, the step to the next line, and the step along a line."""
    across, along = (side, 1) if move < 2 else (1, side)
    if move & 1:
        return (size - 1) * along, across, -along
    return 0, across, along


@inlined
def slide_in_place(board: Array, size: int, side: int, move: int) -> int:
    """Slides each line with a read and a write position. Returns the largest code made."""
    start, across, along = walk(move, size, side)
    top = 0
    for line in range(size):
        write = first = start + line * across
        for offset in range(1, size):
            read = first + offset * along
            code = board[read]
            if code == 0:
                continue
            board[read] = 0
            if board[write] == 0:
                board[write] = code
            elif board[write] == code:
                board[write] = code + 1
                top = max(top, code + 1)
                write += along
            else:
                write += along
                board[write] = code
    return top


@inlined
def copy_cells(source: Array, target: Array, count: int) -> None:
    for cell in range(count):
        target[cell] = source[cell]


@inlined
def flatten(board: Array, size: int, target: Array) -> None:
    for row in range(size):
        for column in range(size):
            target[row * size + column] = board[row, column]


@entry_point
def _play(cells: Array, sizes: Array, side: int, moves: Array) -> None:
    for index in range(len(cells)):
        slide_in_place(cells[index], sizes[index], side, moves[index])


def after(boards: Boards, moves: Array) -> Array:
    """The cells after each board's move, numbered as in `rules.MOVES`."""
    cells, side = boards.cells.copy(), boards.cells.shape[1]
    _play(cells.reshape(-1, side * side), boards.sizes.copy(), side, moves.astype(np.int64))
    return cells
