"""What a compiled search is told about each board, and how it writes its answer down."""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import inlined, int64
from batch2048.solvers.clock import Record, end_board, start_board
from batch2048.solvers.mass import ceiling, count_tiles, weigh

LONGEST_PATH = 2**15  # where a search with no depth limit gives up

_FIELDS = (  # tiles are codes here
    # What is asked:
    "size",
    "depth",
    "goal",  # no search goes past this tile
    "any_moves",
    "prefix",  # the moves that every path starts with, as digits in base 4
    "prefix_length",
    # What is known. A search that is taken up again starts from it.
    "tile",  # the best so far
    "shortest",  # whether its moves are proven to be the shortest and first
    "searched",  # no path of this many moves or fewer improves on that
    "bound",
    # For a solver that deepens (fast/plan.py). Given a `salt` for its table, it takes only the step planned here.
    "limit",  # of the question, or 0 for a beam
    "beam",  # the latest width
    "first_within",  # the solution is the first path to its tile of at most this many moves; 0 if that is not known
    # The answer and its cost:
    "length",
    "written",  # where the solution starts in the text of all solutions
)
ENTRY = np.dtype(
    [(name, np.int32) for name in _FIELDS] + [(name, np.int64) for name in ("salt", "nodes", "nanoseconds")], align=True
)

_LETTERS = int.from_bytes(b"LRUD", "little")


@inlined
def prefix_move(entry: Record, level: int) -> int:
    return entry.prefix >> 2 * (entry.prefix_length - 1 - level) & 3


@inlined
def keep_solution(entry: Record, tile: int, path: Array, length: int, text: Array) -> None:
    entry.tile = tile
    entry.length, entry.first_within = length, 0
    for step in range(length):
        text[entry.written + step] = _LETTERS >> 8 * path[step]


@inlined
def close_entry(entry: Record, clock: Record, text: Array) -> int:
    """Returns where the next solution starts in the text."""
    entry.nodes = clock.nodes
    entry.nanoseconds = end_board(clock)
    text[entry.written + entry.length] = ord("\n")
    return entry.written + entry.length + 1


@inlined
def may_start(clock: Record, stop: Array, room: int, path: Array) -> bool:
    """Whether there is time for another board, and room in the text for its longest solution."""
    return start_board(clock, stop) and len(path) <= room


@inlined
def open_entry(entry: Record, board: Array, written: int, masses: Array) -> int:
    """Starts from the unmoved board, and returns its largest code."""
    masses[:] = 0
    top = count_tiles(board, int64(entry.size), int64(entry.size), masses)
    weigh(masses, top)
    entry.written = written
    entry.tile, entry.goal = max(entry.tile, top), max(entry.goal, top)
    entry.bound = min(ceiling(masses, top, int64(entry.depth)), entry.goal, entry.bound)
    return top
