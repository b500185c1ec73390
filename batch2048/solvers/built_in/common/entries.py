"""What a compiled search is told about each board, and how it writes its answer down."""

import numpy as np

from batch2048.board.boards import Array
from batch2048.compiling import inlined
from batch2048.solvers.built_in.common.clock import NODES_PER_LOOK, Record
from batch2048.solvers.built_in.common.mass import CODES, ceiling, count_tiles, weigh

LONGEST_PATH = 2**15  # where a search with no depth limit gives up
LONGEST_PREFIX = 6  # moves

_FIELDS = (  # tiles are codes here
    # What is asked:
    "size",
    "depth",
    "goal",  # no search goes past this tile; 0 if there is none
    "any_moves",
    "prefix",  # the moves that every path starts with, as digits in base 4
    "prefix_length",
    # What is known. A search that is taken up again starts from it.
    "tile",  # the best so far
    "shortest",  # whether its moves are proven to be the shortest and first
    "searched",  # no path of this many moves or fewer improves on that
    "bound",  # 0 if none is known
    # For a solver that deepens (fast/plan.py). It starts with the step planned here, if there is one.
    # Given a `salt` for its table, it takes only that step.
    "target",  # the tile that the question asks for
    "limit",  # of the question, or 0 for a beam
    "beam",  # the latest width
    "first_within",  # the solution is the first path to its tile of at most this many moves; 0 if that is not known
    "length",  # of that solution
    "passed",  # if the question was cut off, the prefix that it had come to
    "hurry",  # the nodes from which the time limit may end the search; 0 if there is none
)
ENTRY = np.dtype([(name, np.int32) for name in _FIELDS] + [("salt", np.int64), ("nodes", np.int64)], align=True)

_LETTERS = int.from_bytes(b"LRUD", "little")


@inlined
def open_entry(entry: Record, board: Array, search: Record) -> None:
    """Starts from the unmoved board."""
    search.nodes = 0
    search.next_look = NODES_PER_LOOK
    search.masses[:] = 0
    top = count_tiles(board, entry.size, entry.size, search.masses)
    weigh(search.masses, top)
    entry.tile = max(entry.tile, top)
    entry.goal = max(entry.goal or CODES, top)
    entry.bound = min(ceiling(search.masses, top, entry.depth), entry.goal, entry.bound or CODES)


@inlined
def prefix_of(path: Array, length: int) -> int:
    """Of the longest kind. A shorter path goes on with L, so that no path after it has a smaller prefix."""
    prefix = 0
    for step in range(LONGEST_PREFIX):
        prefix = 4 * prefix + (path[step] if step < length else 0)
    return prefix


@inlined
def keep_solution(entry: Record, tile: int, length: int, search: Record) -> None:
    """The first moves of the search's path."""
    entry.tile = tile
    entry.length = length
    entry.first_within = 0
    for step in range(length):
        search.text[search.written + step] = _LETTERS >> 8 * search.path[step]
