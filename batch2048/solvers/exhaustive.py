"""The reference solver: all 4^depth sequences, each move on a fresh copy of the board."""

from contextlib import nullcontext

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point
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
from batch2048.solvers.scalar import copy_cells, flatten, slide_in_place


def workspace(levels: int, side: int) -> nullcontext[tuple[Array, ...]]:
    return nullcontext((np.zeros((levels + 1, side * side), np.uint8),))


@entry_point
def solve_boards(
    cells: Array, entries: Array, text: Array, clocks: Array, stop: Array, masses: Array, path: Array, copies: Array
) -> int:
    clock, written = clocks[0], 0
    for index, entry in enumerate(entries):
        if not may_start(clock, stop, len(text) - written, path):
            return index
        open_entry(entry, cells[index], written, masses)
        flatten(cells[index], entry.size, copies[0])
        _search(entry, copies, path, text, clock, stop)
        written = close_entry(entry, clock, text)
    return len(entries)


@compiled
def _search(entry: Record, copies: Array, path: Array, text: Array, clock: Record, stop: Array) -> None:
    level, area = 0, entry.size**2
    path[0] = -1
    while level >= 0:
        path[level] += 1
        if level >= longest_useful(entry) or path[level] == 4:
            level -= 1
            continue
        if strays(entry, level, path[level]):
            continue
        copy_cells(copies[level], copies[level + 1], area)
        made = slide_in_place(copies[level + 1], entry.size, entry.size, path[level])
        level += 1
        keep_if_better(entry, made, path, level, text)
        path[level] = -1
        clock.nodes += 1
        if out_of_time(clock, stop):
            return
    close_search(entry)
