"""The memory that a compiled search works in: one record, which the code calls `search`.

It is large, but the system hands out the pages only as a search touches them. It is kept from call to call, and lent
to one thread at a time.
"""

import hashlib

import numpy as np

from batch2048.board.boards import Array
from batch2048.solvers.built_in.common.entries import LONGEST_PATH
from batch2048.solvers.built_in.common.mass import CODES
from batch2048.solvers.built_in.fast.beam import LONGEST_BEAM, MOST_ORIGINS
from batch2048.solvers.built_in.fast.depth_first import KEPT_PLAYS
from batch2048.solvers.built_in.fast.grid import BLOCK, GRID, ROW
from batch2048.solvers.built_in.fast.plan import WIDEST_BEAM
from batch2048.solvers.built_in.fast.play import PLAY
from batch2048.solvers.built_in.fast.seen import MOST_SLOTS, SLOT
from batch2048.solvers.built_in.fast.small import MOST_CHILDREN
from batch2048.solvers.built_in.fast.small_moves import CELLS

_PLAYS = KEPT_PLAYS + LONGEST_PATH
_PLAIN_LEVELS = 64  # more than the `max_depth` of those solvers
_CACHE_LINE = 64

_NUMBERS = (
    # clock.py, in nanoseconds:
    "timer",
    "stop",  # the address of the flag
    "per_board",
    "board_began",
    "next_look",
    "nodes",
    # entries.py:
    "written",  # where this board's solution starts in the text
    # seen.py:
    "slots",  # how much of the table is in use
    "look_ups",  # in it, on this board
    "salt",
    "prefix",
    "question",  # counts up over all boards
    # depth_first.py:
    "limit_mattered",  # whether more moves might have changed the answer
    # beam.py:
    "offered",  # how many offers the latest level has made
)
SEARCH = np.dtype(
    [
        # What vectors work on comes first, so that none lies across two lines of the cache.
        ("grids", np.uint8, (2 * _PLAYS, 2, BLOCK // ROW, ROW)),  # each play's own, and its turned one
        ("scratch", np.uint8, 3 * GRID),
        ("small_boards", np.uint8, (MOST_CHILDREN, CELLS)),
        ("small_slacks", np.int32, MOST_CHILDREN),
        ("small_demands", np.int32, MOST_CHILDREN),
        ("small_queue", np.uint16, MOST_CHILDREN),
        *((name, np.int64) for name in _NUMBERS),
        ("masses", np.int64, CODES),
        ("constants", np.int64, GRID // 8),  # of the table's hash
        ("path", np.int8, LONGEST_PATH + 1),
        ("text", np.uint8, 2**22),  # the solutions, a line for each board
        ("plays", PLAY, _PLAYS),
        ("copies", np.uint8, (_PLAIN_LEVELS, BLOCK)),  # of the board, for each level of a plain search
        ("seen", SLOT, MOST_SLOTS),
        # The beam's. It writes to the next place of a list before it knows whether that is needed.
        ("beam_plays", PLAY, (2, WIDEST_BEAM)),
        ("offers", np.int32, 4 * WIDEST_BEAM + 1),
        ("scores", np.int32, 4 * WIDEST_BEAM + 1),
        ("picked_scores", np.int32, WIDEST_BEAM + 1),
        ("origins", np.int32, MOST_ORIGINS + 1),
        ("level_starts", np.int64, LONGEST_BEAM + 1),  # among the origins
    ],
    align=True,
)

spare: list[Array] = []


def borrow() -> Array:
    """Put it in `spare` afterwards."""
    try:
        return spare.pop()
    except IndexError:
        memory = np.zeros(SEARCH.itemsize + _CACHE_LINE, np.uint8)
        search = np.frombuffer(memory, SEARCH, 1, -memory.ctypes.data % _CACHE_LINE)
        search["constants"] = np.frombuffer(hashlib.shake_128(b"2048").digest(GRID), np.int64)
        for name in ("grids", "scratch", "plays", "seen"):  # the first touch of a page is slow; bill no board for it
            search[name][0, 0] = 0
        return search
