"""One question, asked depth-first: which is the first path of at most `limit` moves to this tile?

With r moves left, only tiles of target / 2^r or more can become part of the target (the mass
bound, proven in mass.py). A node's *slack* is their sum less the target. The next move raises
the threshold, so it costs exactly the tiles at the threshold that it leaves unmerged.
"""

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.solvers.clock import Record, out_of_time
from batch2048.solvers.entries import prefix_move
from batch2048.solvers.fast.axis_test import holds, merges_vertically, unmerged
from batch2048.solvers.fast.node import ALL_MOVES, play_axis, step_down
from batch2048.solvers.fast.plan import NO_PATH, OUT_OF_TIME
from batch2048.solvers.fast.seen import met_before

TABLE_FROM_MOVES_LEFT = 9  # the twin cut leaves few repeats, so nearer the leaves a look-up costs more than it saves

# Every question on a board starts with the same moves, so the plays of its first levels are kept: one
# for each place and axis, with a height of 0 until it is made. A deeper level's nodes use one play in turn.
_KEPT_LEVELS = 3
KEPT_PLAYS = 2 * (4**_KEPT_LEVELS - 1) // 3


@compiled
def ask(
    entry: Record,
    target: int,
    slack: int,
    path: Array,
    retrace: int,
    nodes: Array,
    plays: Array,
    seen: Array,
    state: Record,
    clock: Record,
    stop: Array,
) -> int:
    """Returns the length of the path, NO_PATH or OUT_OF_TIME. `nodes[0]` holds the board.

    Paths that come before the first `retrace` moves of `path` are left out.
    """
    state.question += 1
    state.limit_mattered = retrace > 0
    level, limit = int64(0), int64(entry.limit)
    twins = second_twin = False
    while True:
        # 1. Enter a node: test both axes before playing any move.
        node = nodes[level]
        moves_left = limit - level
        to_visit = _axes_with_slack(node, target - moves_left, slack, level == 0, state)
        if level > entry.searched and to_visit == ALL_MOVES and holds(node.grid, node.height, node.width, target):
            return level
        vertical_moves = 3 << (node.up & 2)

        # 2. Twins give the same board after another move on their axis, so the second need not
        #    try one. If that move merges nothing, it gives one of the twins again, a move later.
        same_axis = to_visit & vertical_moves if twins else 0
        if same_axis and (second_twin or not merges_vertically(node.grid, node.height, node.width)):
            to_visit -= same_axis

        # 3. Drop a board that a better path has reached.
        worth_a_look = to_visit != 0 and moves_left >= TABLE_FROM_MOVES_LEFT
        if level < entry.prefix_length:
            to_visit &= 1 << prefix_move(entry, level)
        elif worth_a_look and met_before(seen, state, node.grid, node.height, node.width, level):
            to_visit = 0
        if level < retrace:
            to_visit &= ALL_MOVES << path[level]
        node.to_visit, node.unplayed = to_visit, 3

        # 4. Find the next child, here or further up. A move that changes nothing only wastes a move.
        while True:
            while not node.to_visit:
                if level == 0:
                    return NO_PATH
                level -= 1
                node = nodes[level]
            axis = int64(node.to_visit & 3 == 0)
            kept = level < _KEPT_LEVELS
            play = plays[2 * node.place + axis if kept else KEPT_PLAYS + level]
            if not node.unplayed >> axis & 1:
                break
            if not (kept and play.height):
                play_axis(node, axis, play, state.scratch)
                clock.nodes += 2
                if out_of_time(clock, stop):
                    return OUT_OF_TIME
            node.unplayed &= ~(1 << axis)
            node.to_visit &= ~play.still
        second = ~node.to_visit >> 2 * axis & 1
        move = 2 * axis + second
        retrace, path[level] = retrace if move == path[level] else 0, move
        node.to_visit &= ~(1 << move)

        # 5. Step down to it.
        child = nodes[level + 1]
        step_down(node, move, play, child)
        child.place = 4 * node.place + 1 + move
        slack = node.vertical_slack if axis == node.up >> 1 else node.horizontal_slack
        twins, second_twin = play.twins != 0, second != 0
        level += 1
        if level == limit:  # with no moves left, slack means that the target is on the board
            return level


@inlined
def forget_plays(plays: Array) -> None:
    for index in range(KEPT_PLAYS):
        plays[index].height = 0


@inlined
def _axes_with_slack(node: Record, threshold: int, slack: int, is_root: bool, state: Record) -> int:
    """The moves after which the mass bound still holds, as bits."""
    node.vertical_slack = node.horizontal_slack = slack
    if threshold > 0:
        vertical, horizontal = unmerged(node.grid, node.height, node.width, threshold, is_root)
        node.vertical_slack -= vertical << (threshold - 1)
        node.horizontal_slack -= horizontal << (threshold - 1)
    moves = 3 * (node.vertical_slack >= 0) << (node.up & 2) | 3 * (node.horizontal_slack >= 0) << (node.left & 2)
    state.limit_mattered |= moves != ALL_MOVES
    return moves
