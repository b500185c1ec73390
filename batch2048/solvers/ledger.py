"""What a compiled search is told about each board, and how it writes its answer down."""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.solvers.watch import Record, board_time, start_board

LONGEST_PATH = 2**15  # where a search with no depth limit gives up

# Tiles are codes here. `tile` and `searched` are also inputs: a search may skip what they rule out.
ENTRY = np.dtype(
    [
        (name, np.int64)
        for name in (
            "size",
            "depth",
            "first_moves",  # a bit for each that is allowed
            "tile",  # the best so far
            "searched",  # no larger tile is reachable in this many moves
            "length",  # of the solution
            "written",  # where the solution starts in the text of all solutions
            "bound",
            "nodes",
            "nanoseconds",
        )
    ]
)

_LETTERS = int.from_bytes(b"LRUD", "little")


@compiled
def count_tiles(board: Array, size: int, counts: Array) -> int:
    """Counts the tiles of each code, and returns the largest code."""
    for code in range(len(counts)):
        counts[code] = 0
    top = 0
    for row in range(size):
        for column in range(size):
            code = int64(board[row, column])
            counts[code] += 1
            top = max(top, code)
    return top


@compiled
def mass(counts: Array, smallest: int, largest: int) -> int:
    """The sum of the tiles with codes in that range."""
    total = 0
    for code in range(max(smallest, 1), largest + 1):
        total += counts[code] << (code - 1)
    return total


@compiled
def ceiling(counts: Array, top: int, depth: int) -> int:
    """The largest code that the mass bound allows.

    A move at most doubles a tile, so only tiles of T / 2^depth or more can become part of T, and
    merging keeps their sum. They must therefore sum to T or more.
    """
    code = top
    while mass(counts, code + 1 - depth, top) >> code:
        code += 1
    return code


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


@compiled
def close_entry(entry: Record, watch: Record, text: Array) -> int:
    """Returns where the next solution starts in the text."""
    if entry.searched >= entry.depth:
        entry.bound = entry.tile
    entry.nodes = watch.nodes
    entry.nanoseconds = board_time(watch)
    text[entry.written + entry.length] = ord("\n")
    return entry.written + entry.length + 1


@compiled
def may_start(watch: Record, stop: Array, room: int, path: Array) -> bool:
    """Whether there is time for another board, and room in the text for its longest solution."""
    return start_board(watch, stop) and len(path) <= room


@compiled
def open_entry(entry: Record, board: Array, written: int, counts: Array) -> int:
    """Starts from the unmoved board, and returns its largest code."""
    top = count_tiles(board, entry.size, counts)
    entry.written = written
    entry.tile = max(entry.tile, top)
    entry.bound = ceiling(counts, top, entry.depth)
    return top
