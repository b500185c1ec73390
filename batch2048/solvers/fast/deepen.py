"""Solves boards by asking, for one depth after another, whether twice the best tile is reachable.

One more move at most doubles the best tile, so no tile is passed over. Each "yes" comes at the
least depth that allows it, so its path is the shortest, and the search finds the first of those.
"""

import threading

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, int64
from batch2048.solvers.clock import Record
from batch2048.solvers.entries import LONGEST_PATH, close_entry, keep_solution, may_start, open_entry
from batch2048.solvers.fast.depth_first import NO_PATH, NODE, OUT_OF_TIME, STATE, ask
from batch2048.solvers.fast.grid import GRID, ROW
from batch2048.solvers.fast.seen import FEWEST_SLOTS, MOST_SLOTS, SLOT
from batch2048.solvers.fast.vectors import store, zeros32
from batch2048.solvers.mass import slack_for

_HASH_CONSTANTS = np.random.default_rng(2048).integers(256, size=GRID, dtype=np.uint8)
_QUESTIONS_BEFORE_RESET = 2**30  # a slot numbers them in 32 bits
_FIRST_SLOT_BITS = 13
_kept = threading.local()


def workspace(levels: int, _side: int) -> tuple[Array, ...]:
    """Kept from call to call. The system hands out its pages only as a search touches them."""
    if getattr(_kept, "levels", -1) < levels or _kept.state["question"] > _QUESTIONS_BEFORE_RESET:
        memory = np.zeros((2 * levels + 7) * GRID, np.uint8)
        grids = memory[-memory.ctypes.data % 64 :]
        grids[GRID : 2 * GRID] = _HASH_CONSTANTS
        state = np.zeros(1, STATE)
        for name, grid in (("constants", 1), ("scratch", 2), ("children", 6)):  # grid 0 is the root
            state[name] = grids.ctypes.data + grid * GRID
        _kept.levels, _kept.grids, _kept.state = levels, grids, state
        _kept.nodes, _kept.seen = np.zeros(levels + 1, NODE), np.zeros(MOST_SLOTS, SLOT)
    _kept.seen[: 1 << _FIRST_SLOT_BITS : 128] = 0  # the first touch of a page is slow; bill no board for it
    return _kept.grids, _kept.nodes, _kept.seen, _kept.state


@entry_point
def solve_boards(
    cells: Array,
    entries: Array,
    text: Array,
    clocks: Array,
    stop: Array,
    masses: Array,
    path: Array,
    grids: Array,
    nodes: Array,
    seen: Array,
    states: Array,
) -> int:
    clock, state = clocks[0], states[0]
    written = 0
    for index in range(len(entries)):
        if not may_start(clock, stop, len(text) - written, path):
            return index
        entry, board = entries[index], cells[index]
        open_entry(entry, board, written, masses)
        _place_root(board, entry.size, grids, nodes[0])
        state.first_question, state.slots = state.question + 1, FEWEST_SLOTS
        state.first_moves, entry.shortest = entry.first_moves, True

        while entry.searched < min(entry.depth, LONGEST_PATH) and entry.tile < entry.bound:
            target, limit = entry.tile + 1, entry.searched + 1
            slack = slack_for(masses, target, limit)
            if slack >= 0:
                # The table grows with the search, because a small one stays in the CPU's cache.
                while state.slots < min(max(clock.nodes, 1 << min(limit, _FIRST_SLOT_BITS)), MOST_SLOTS):
                    state.slots *= 8
                length = ask(target, limit, slack, path, nodes, seen, state, clock, stop)
                if length == OUT_OF_TIME:
                    break
                if length != NO_PATH:
                    keep_solution(entry, target, path, length, text)
                elif not state.limit_mattered:  # every reachable board was seen
                    entry.bound = entry.tile
            entry.searched = limit

        # The best tile in `searched` moves can at most double with each move after those.
        entry.bound = min(entry.bound, entry.tile + entry.depth - entry.searched)
        if entry.tile >= entry.bound:
            entry.searched = entry.depth
        written = close_entry(entry, clock, text)
    return len(entries)


@compiled
def _place_root(board: Array, size: int, grids: Array, root: Record) -> None:
    root.grid = int64(grids.ctypes.data)
    root.height = root.width = size
    root.up, root.left = 2, 0
    for row in range(size):
        store(root.grid + row * ROW, zeros32())
        for column in range(size):
            grids[row * ROW + column] = board[row, column]
