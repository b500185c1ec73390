"""The plain searches: depth first, each move on a fresh copy of the board.

`exhaustive`, the reference, plays all 4^depth sequences. `backtrack` turns back at a move that changes nothing.
"""

from contextlib import nullcontext
from typing import Annotated

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, reads, writes
from batch2048.solvers.clock import CLOCK, Record, out_of_time
from batch2048.solvers.entries import ENTRY, close_entry, keep_solution, may_start, open_entry, prefix_move
from batch2048.solvers.scalar import UNCHANGED, slide_in_place


def workspace(levels: int, side: int) -> nullcontext[tuple[Array, ...]]:
    return nullcontext((np.zeros((levels + 1, side * side), np.uint8),))


@entry_point
def solve_boards(
    cells: Annotated[Array, reads(np.uint8, 3)],
    entries: Annotated[Array, writes(ENTRY)],
    text: Annotated[Array, writes(np.uint8)],
    clocks: Annotated[Array, writes(CLOCK)],
    stop: Annotated[Array, writes(np.bool_)],
    masses: Annotated[Array, writes(np.int64)],
    path: Annotated[Array, writes(np.int64)],
    copies: Annotated[Array, writes(np.uint8, 2)],
    backtracks: bool,
) -> int:
    clock = clocks[0]
    written = 0
    for index, entry in enumerate(entries):
        if not may_start(clock, stop, len(text) - written, path):
            return index
        open_entry(entry, cells[index], written, masses)
        for row in range(entry.size):
            for column in range(entry.size):
                copies[0, row * entry.size + column] = cells[index, row, column]
        _search(entry, backtracks, copies, path, text, clock, stop)
        written = close_entry(entry, clock, text)
    return len(entries)


@compiled
def _search(
    entry: Record, backtracks: bool, copies: Array, path: Array, text: Array, clock: Record, stop: Array
) -> None:
    level = 0
    path[0] = -1
    while level >= 0:
        path[level] += 1
        longest = entry.length - 1 if entry.tile == entry.goal else entry.depth  # only a shorter path beats the goal
        if level >= longest or path[level] == 4:
            level -= 1
            continue
        # Every path starts with the prefix.
        if level < entry.prefix_length and path[level] != prefix_move(entry, level):
            continue
        before, board = copies[level], copies[level + 1]
        for cell in range(entry.size * entry.size):
            board[cell] = before[cell]
        made = slide_in_place(board, entry.size, entry.size, path[level])
        clock.nodes += 1
        # Without a move that changes nothing, a sequence ends on the same board and is shorter.
        if made != UNCHANGED or not backtracks:
            level += 1
            # In L, R, U, D order, the first solution of a length is the one to keep.
            if made > entry.tile or (made == entry.tile and level < entry.length):
                keep_solution(entry, made, path, level, text)
            path[level] = -1
        if out_of_time(clock, stop):
            return
    entry.searched = entry.depth
    entry.shortest = True
    entry.bound = entry.tile
