"""Depth-first search on one board, saved before its moves and restored after each."""

from contextlib import nullcontext

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, inlined, int64
from batch2048.solvers.clock import Record, out_of_time
from batch2048.solvers.entries import (
    close_entry,
    close_search,
    keep_if_better,
    longest_useful,
    may_start,
    open_entry,
    strays,
)
from batch2048.solvers.scalar import copy_cells, flatten, walk

_UNCHANGED = -1


def workspace(levels: int, side: int) -> nullcontext[tuple[Array, ...]]:
    return nullcontext((np.zeros(side * side, np.uint8), np.zeros((levels + 1, side * side), np.uint8)))


@entry_point
def solve_boards(
    cells: Array,
    entries: Array,
    text: Array,
    clocks: Array,
    stop: Array,
    masses: Array,
    path: Array,
    board: Array,
    saved: Array,
) -> int:
    clock, written = clocks[0], 0
    for index, entry in enumerate(entries):
        if not may_start(clock, stop, len(text) - written, path):
            return index
        open_entry(entry, cells[index], written, masses)
        flatten(cells[index], entry.size, board)
        _search(entry, board, saved, path, text, clock, stop)
        written = close_entry(entry, clock, text)
    return len(entries)


@compiled
def _search(entry: Record, board: Array, saved: Array, path: Array, text: Array, clock: Record, stop: Array) -> None:
    level, area = 0, entry.size**2
    path[0] = -1
    while level >= 0:
        path[level] += 1
        if level >= longest_useful(entry) or path[level] == 4:
            level -= 1
            continue
        if path[level] == 0:
            copy_cells(board, saved[level], area)
        else:
            copy_cells(saved[level], board, area)
        if strays(entry, level, path[level]):
            continue
        made = _slide(board, entry.size, path[level])
        clock.nodes += 1
        # Without a move that changes nothing, a sequence ends on the same board and is shorter.
        if made != _UNCHANGED:
            level += 1
            keep_if_better(entry, made, path, level, text)
            path[level] = -1
        if out_of_time(clock, stop):
            return
    close_search(entry)


@inlined
def _slide(board: Array, size: int, move: int) -> int:
    """Merges with a stack of one tile. Returns the largest code made, or _UNCHANGED."""
    start, across, along = walk(move, size, size)
    made = _UNCHANGED
    for line in range(size):
        write = first = start + line * across
        held = 0
        for offset in range(size):
            read = first + offset * along
            code = int64(board[read])
            if code == 0:
                continue
            board[read] = 0
            if code == held:
                board[write - along] = code + 1
                made, held = max(made, code + 1), 0
            else:
                if write != read:
                    made = max(made, 0)
                board[write] = held = code
                write += along
    return made
