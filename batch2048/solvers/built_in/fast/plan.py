"""What `fast` does next on a board, and what it learns from each step.

A *question* asks whether the `wanted` tile can be made within `limit` moves. It is asked for one limit
after another. One more move at most doubles the best tile, so no tile is passed over, and each "yes"
comes at the least limit that allows it: its path is the shortest, and the search finds the first of those.

Once a board proves slow, a *beam* runs between the questions, and is widened as their cost grows. It may
find a larger tile, by moves that need not be the shortest. Smaller tiles are then of no interest. The same
holds for a "yes" to a question whose limit has leapt ahead.

These functions work on an entry. The kernel runs them compiled, and the runner as they are, for a board
whose steps it spreads over several workers.
"""

from batch2048.compiling import inlined
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.common.entries import LONGEST_PATH

NO_PATH, OUT_OF_TIME = -1, -2  # what a question returns instead of a length

WIDEST_BEAM = 2**13
_USUAL_BEAM_LENGTH = 64
_SHALLOW = 12  # moves; up to here, any moves are found fastest by asking for the whole depth at once


@inlined
def wanted(entry: Record) -> int:
    """The smallest tile that is still of interest. No path of `entry.searched` moves or fewer makes it."""
    return entry.tile + 1 if entry.shortest or entry.any_moves else entry.tile


@inlined
def is_open(entry: Record) -> bool:
    return wanted(entry) <= entry.bound and entry.searched < LONGEST_PATH


@inlined
def plan_step(entry: Record, nodes: int) -> None:
    """Sets the next question's `limit`; or that to 0, and a wider `beam`. `nodes` is the cost so far."""
    if entry.any_moves and entry.depth <= _SHALLOW:
        entry.limit = entry.depth
        return

    # A beam costs up to 4 nodes for each move and unit of width. Where any moves will do, it may well end
    # the search, and gets half the nodes. Elsewhere it gets a sixteenth, and only on a slow board.
    nodes_per_width, narrowest = (4, 2) if entry.any_moves else (64, 32)
    width = min(nodes // (nodes_per_width * min(max(entry.depth, _SHALLOW), _USUAL_BEAM_LENGTH)), WIDEST_BEAM)
    if width >= max(2 * entry.beam, narrowest) and entry.tile < entry.bound:
        entry.limit, entry.beam = 0, width
        return

    # The last answer is most often a "no", and that implies the ones before it.
    leap = min(4, entry.depth // 3)
    leaps = entry.depth - entry.searched <= leap and wanted(entry) > entry.tile
    entry.limit = entry.depth if leaps else entry.searched + 1


@inlined
def resumes(entry: Record) -> bool:
    """Whether the planned question can skip all paths before the best solution so far.

    A path to twice its tile has made that tile a move earlier. If that is within `first_within` moves, the
    path can't come before the first such.
    """
    return entry.limit - (wanted(entry) - entry.tile) <= entry.first_within


@inlined
def tighten(entry: Record) -> None:
    """The best tile in `searched` moves can at most double with each move after those."""
    entry.bound = min(entry.bound, wanted(entry) - 1 + entry.depth - entry.searched)
