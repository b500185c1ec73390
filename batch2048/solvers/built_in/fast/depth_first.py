"""One question, asked depth-first: which is the first path of at most `limit` moves to this tile?

With r moves left, only tiles of target / 2^r or more can become part of the target (the mass
bound, proven in mass.py). That tile is a board's *threshold*, and the next move doubles it. A board's
*spare* is the sum of its tiles above the threshold, less the target. Two things follow:

- If the spare is below 0, the next move must make up for it by merging tiles at the threshold.
- The spare after a move is the one before, less the tiles at the new threshold that the move leaves unmerged.

The two boards of a play hold the same tiles, so they have the same spare, and make the target together.
"""

from batch2048.board.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import address_of, bit_count, lowest_bit, unsigned
from batch2048.solvers.built_in.common.clock import Record, out_of_time
from batch2048.solvers.built_in.common.entries import prefix_of
from batch2048.solvers.built_in.common.mass import slack_for
from batch2048.solvers.built_in.fast.axis_test import look_ahead, merges_vertically
from batch2048.solvers.built_in.fast.grid import GRID
from batch2048.solvers.built_in.fast.marks import by_kind, count_pairs
from batch2048.solvers.built_in.fast.plan import NO_PATH, OUT_OF_TIME
from batch2048.solvers.built_in.fast.play import ALL_BRANCHES, FIRST_AXIS, FIRST_SIDE, facing, take_branch, upward
from batch2048.solvers.built_in.fast.seen import met_before

_TABLE_FROM_MOVES_LEFT = 9  # the twin cut leaves few repeats, so nearer the leaves a look-up does not pay
_MOST_LEVELS_COUNTED = 20  # they would fill any table

# Every question on a board starts with the same moves, so the plays of its first levels are kept: the branches of
# place p lead to the places 4p + 1 to 4p + 4. The plays of a deeper level use one place in turn.
_KEPT_LEVELS = 3
KEPT_PLAYS = (4 ** (_KEPT_LEVELS + 1) - 1) // 3


@compiled
def ask(entry: Record, target: int, retrace: int, search: Record) -> int:
    """Returns the length of the path, NO_PATH or OUT_OF_TIME. The first play holds the board.

    Paths that come before the first `retrace` moves of the search's path may be left out.
    """
    plays, path, scratch = search.plays, search.path, address_of(search.scratch)
    search.question += 1
    search.limit_mattered = retrace > 0
    level, limit = int64(0), int64(entry.limit)
    place, to_visit = int64(0), int64(ALL_BRANCHES)
    spare = slack_for(search.masses, target, limit - 1)
    while True:
        # 1. Enter a play. `to_visit` holds the branches that passed the axis test.
        #    A move that changes nothing only wastes a move.
        play = plays[unsigned(place)]
        if play.made == target:
            _trace(plays, play, level, path)
            return level
        to_visit &= FIRST_SIDE * play.moved
        if level == limit:
            search.limit_mattered, to_visit = True, 0
        if level < retrace:
            to_visit &= ALL_BRANCHES << _branch_on(path, level)
        if level <= entry.prefix_length:
            branch = entry.prefix << 1 >> 2 * (entry.prefix_length - level) & 3
            to_visit &= (1 if level < entry.prefix_length else FIRST_SIDE) << branch

        # 2. Drop a move that gives the same boards as a better one.
        to_visit = without_twins(play, to_visit, spare)

        # 3. Drop a board that a better path has reached.
        if level >= entry.prefix_length and limit - level >= _TABLE_FROM_MOVES_LEFT:
            to_visit = without_repeats(play, to_visit, level, search)
        play.to_visit, play.untested = to_visit, ALL_BRANCHES
        play.spares[:], play.onward[:] = spare, ALL_BRANCHES  # until a test knows better

        # 4. Find the next branch, here or further up. Test each axis when its turn comes, for both boards at once.
        while True:
            while not play.to_visit:
                if level == 0:
                    return NO_PATH
                level, place = level - 1, play.origin >> 2
                play = plays[unsigned(place)]
            branch = lowest_bit(play.to_visit)
            if not play.untested >> branch & 1:
                break
            branches = play.to_visit & FIRST_AXIS << (branch & 1)
            search.nodes += 2 * bit_count(branches & ~play.kept)
            if out_of_time(search):
                _trace(plays, play, level, path)
                entry.passed = prefix_of(path, level)
                return OUT_OF_TIME
            threshold = target - limit + level + 1  # of the branches' boards
            if 0 < threshold < target:
                search.limit_mattered |= test_axis(play, branch & 1, threshold, scratch)
            play.untested -= branches

        # 5. Take it.
        play.to_visit -= 1 << branch
        if level >= retrace or branch != _branch_on(path, level):
            retrace = 0
        origin = 4 * place + branch
        place = origin + 1 if level < _KEPT_LEVELS else KEPT_PLAYS + level
        child = plays[unsigned(place)]
        if not play.kept >> branch & 1:
            child.grid = address_of(search.grids) + 2 * GRID * place
            child.turned = child.grid + GRID
            take_branch(play, branch, child, scratch)
            child.origin = origin
            play.kept |= (level < _KEPT_LEVELS) << branch
        spare, to_visit = play.spares[unsigned(branch)], play.onward[unsigned(branch)]
        level += 1


@inlined
def usual_look_ups(limit: int) -> int:
    """In the table, by a question in which the mass bound cuts late. A board has about three moves worth trying."""
    levels = limit - _TABLE_FROM_MOVES_LEFT + 1
    return 3 ** min(max(levels + 1, 0), _MOST_LEVELS_COUNTED)


@inlined
def without_twins(play: Record, branches: int, spare: int) -> int:
    """Twins give the same boards after another move on their axis, so the second need not try one.

    If that move merges nothing, it gives one of the twins again, a move later. With a spare below 0, the axis
    test has looked for merges already.
    """
    if play.twins:
        first_again = 1 << play.axis
        branches &= ~(first_again << 2)
        if branches & first_again and spare >= 0 and not merges_vertically(play.grid, play.heights):
            branches -= first_again
    return branches


@inlined
def without_repeats(play: Record, branches: int, level: int, search: Record) -> int:
    for side in range(2):
        if branches >> 2 * side & FIRST_SIDE and met_before(search, play, side, level):
            branches &= ~(FIRST_SIDE << 2 * side)
    return branches


@inlined
def test_axis(play: Record, axis: int, threshold: int, scratch: int) -> bool:
    """Sets `spares` and `onward` for the branches of this axis, and drops the dead ones.

    Returns whether any of their boards must merge tiles of the threshold.
    """
    grid, heights, widths = facing(play, axis)
    first, second = look_ahead(grid, heights, threshold, scratch)
    spare = play.spares[unsigned(axis)]
    spares = spare - (first << threshold - 1), spare - (second << threshold - 1)
    must_merge = min(spares) < 0
    pairs = count_pairs(scratch, heights, widths) if must_merge else (int64(0), int64(0))
    for side in range(2):
        branch = 2 * side + axis
        needed = -(spares[side] >> threshold)  # merges, rounded up
        in_columns, in_rows_up, in_rows_down = by_kind(pairs[side])
        up = 2 * upward(play, branch)
        across = (in_rows_up >= needed) << up | (in_rows_down >= needed) << (up ^ 2)
        onward = FIRST_AXIS * (in_columns >= needed) << axis | across << (axis ^ 1)
        play.to_visit &= ~((onward == 0) << branch)
        play.spares[unsigned(branch)], play.onward[unsigned(branch)] = spares[side], onward
    return must_merge


@inlined
def _branch_on(path: Array, level: int) -> int:
    """The side of one move, and the axis of the next."""
    side = path[level - 1] & 1 if level else 0
    return 2 * side + (path[level] >> 1)


@inlined
def _trace(plays: Array, play: Record, length: int, path: Array) -> None:
    side = 0  # the last move's opposite makes the target as well, but comes later
    for step in range(length - 1, -1, -1):
        path[step] = 2 * play.axis + side
        side = play.origin >> 1 & 1
        play = plays[play.origin >> 2]
