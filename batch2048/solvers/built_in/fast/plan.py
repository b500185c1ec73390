"""What `fast` does next on a board, and what it learns from each step.

A *question* asks whether the `target` can be made within `limit` moves. It is asked for the `wanted` tile, and for
one limit after another. One more move at most doubles the best tile, so no tile is passed over, and each "yes"
comes at the least limit that allows it: its path is the shortest, and the search finds the first of those.

Once a board proves slow, a *beam* runs between the questions, and is widened as their cost grows. It may
find a larger tile, by moves that need not be the shortest. Smaller tiles are then of no interest. The same
holds for a "yes" to a question whose limit has leapt ahead, or whose `target` is a larger tile than the wanted one.

These functions work on an entry. The kernel runs them compiled, and the runner as they are, for a board
whose steps it spreads over several workers.
"""

from batch2048.compiling import inlined, int64
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.common.entries import LONGEST_PATH

NO_PATH, OUT_OF_TIME = -1, -2  # what a question returns instead of a length

WIDEST_BEAM = 2**16
NODES_PER_PLAY = 4  # of a beam; so a node takes about as long there as in a question
_USUAL_BEAM_LENGTH = 64
_SHALLOW = 12  # moves; up to here, any moves are found fastest by asking for the whole depth at once
_HURRY_PER_SECOND = 100_000  # nodes. A core does some 25 million
_MOST_HURRY = 2**31 - 1  # that an entry holds


@inlined
def wanted(entry: Record) -> int:
    """The smallest tile that is still of interest. No path of `entry.searched` moves or fewer makes it."""
    return entry.tile + 1 if entry.shortest or entry.any_moves else entry.tile


@inlined
def is_open(entry: Record) -> bool:
    return wanted(entry) <= entry.bound and entry.searched < LONGEST_PATH


@inlined
def plan_step(entry: Record, nodes: int) -> None:
    """Sets a question's `target` and `limit`; or no limit, and a wider `beam`. `nodes` is the cost so far."""
    entry.target, entry.passed = wanted(entry), 0
    if entry.any_moves and entry.depth <= _SHALLOW:
        entry.limit = entry.depth
        return

    # A beam makes up to a play for each move and unit of width. Where any moves will do, it may well end the
    # search, and gets as many nodes as all before it. Elsewhere it gets a sixteenth, and only on a slow board.
    budget, narrowest = (nodes, 2) if entry.any_moves else (nodes // 16, 32)
    width = min(budget // (NODES_PER_PLAY * _beam_length(entry)), WIDEST_BEAM)
    if width >= max(2 * entry.beam, narrowest) and entry.tile < entry.bound:
        entry.limit, entry.beam = 0, width
        return

    # The last answer is most often a "no", and that implies the ones before it.
    leap = min(4, entry.depth // 3)
    leaps = entry.depth - entry.searched <= leap and wanted(entry) > entry.tile
    entry.limit = entry.depth if leaps else entry.searched + 1

    # If time may run out before that answer, ask for the bound first. That costs far less, and a "no" halves it.
    if leaps and 0 < entry.hurry <= nodes:
        entry.target = entry.bound


@inlined
def width_at(entry: Record, level: int) -> int:
    """A beam's early moves matter least, and cost most."""
    return entry.beam // 4 + 1 if level < _beam_length(entry) // 3 else int64(entry.beam)


@inlined
def _beam_length(entry: Record) -> int:
    return min(max(entry.depth, _SHALLOW), _USUAL_BEAM_LENGTH)


def hurry_for(time_limit: float) -> int:
    """The nodes from which a leap, which costs some fifty times all before it, may outlast that limit."""
    return int(min(1 + time_limit * _HURRY_PER_SECOND, _MOST_HURRY))


@inlined
def resumes(entry: Record) -> bool:
    """Whether the planned question can skip all paths before the best solution so far.

    A path to twice its tile has made that tile a move earlier. If that is within `first_within` moves, the
    path can't come before the first such.
    """
    return entry.limit - (entry.target - entry.tile) <= entry.first_within


@inlined
def note_no(entry: Record) -> None:
    """A path to a larger tile would have made the target on its way, so at the whole depth that is the new bound."""
    if entry.target == wanted(entry):
        entry.searched = entry.limit
    if entry.limit == entry.depth:
        entry.bound = min(entry.bound, entry.target - 1)


@inlined
def tighten(entry: Record) -> None:
    """The best tile in `searched` moves can at most double with each move after those."""
    entry.bound = min(entry.bound, wanted(entry) - 1 + entry.depth - entry.searched)
