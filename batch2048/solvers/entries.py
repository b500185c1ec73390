"""What a compiled search is told about each board, and how it writes its answer down."""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined
from batch2048.solvers.clock import Record, board_time, start_board
from batch2048.solvers.mass import ceiling, weigh

LONGEST_PATH = 2**15  # where a search with no depth limit gives up
NO_GOAL = 63

# Tiles are codes here. `tile` and `searched` are also inputs: a search may skip what they rule out.
ENTRY = np.dtype(
    [
        (name, np.int64)
        for name in (
            "size",
            "depth",
            "goal",  # no search goes past this tile
            "first_moves",  # a bit for each that is allowed
            "tile",  # the best so far
            "searched",  # no larger tile is reachable in this many moves
            "length",  # of the solution
            "shortest",  # whether the solution is proven to be the shortest and first
            "written",  # where the solution starts in the text of all solutions
            "bound",
            "nodes",
            "nanoseconds",
        )
    ]
)

_LETTERS = int.from_bytes(b"LRUD", "little")


@compiled
def keep_solution(entry: Record, tile: int, path: Array, length: int, text: Array) -> None:
    entry.tile = tile
    entry.length = length
    for step in range(length):
        text[entry.written + step] = _LETTERS >> 8 * path[step]


@inlined
def keep_if_better(entry: Record, made: int, path: Array, length: int, text: Array) -> None:
    """For a search in L, R, U, D order, where the first solution of a length is the one to keep."""
    if made > entry.tile or (made == entry.tile and length < entry.length):
        keep_solution(entry, made, path, length, text)


@inlined
def longest_useful(entry: Record) -> int:
    """For such a search: once it has the goal, only a shorter path can do better."""
    return entry.length - 1 if entry.tile == entry.goal else entry.depth


@compiled
def close_entry(entry: Record, clock: Record, text: Array) -> int:
    """Returns where the next solution starts in the text."""
    if entry.searched >= entry.depth:
        entry.bound = entry.tile
    entry.nodes = clock.nodes
    entry.nanoseconds = board_time(clock)
    text[entry.written + entry.length] = ord("\n")
    return entry.written + entry.length + 1


@compiled
def may_start(clock: Record, stop: Array, room: int, path: Array) -> bool:
    """Whether there is time for another board, and room in the text for its longest solution."""
    return start_board(clock, stop) and len(path) <= room


@compiled
def open_entry(entry: Record, board: Array, written: int, masses: Array) -> int:
    """Starts from the unmoved board, and returns its largest code."""
    top = weigh(board, entry.size, masses)
    entry.written = written
    entry.tile, entry.goal = max(entry.tile, top), max(entry.goal, top)
    entry.bound = min(ceiling(masses, top, entry.depth), entry.goal)
    return top
