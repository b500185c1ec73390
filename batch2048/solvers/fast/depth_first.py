"""One question, asked depth-first: which is the first path of at most `limit` moves to this tile?

With r moves left, only tiles of target / 2^r or more can become part of the target (the mass
bound, proven in mass.py). That tile is a node's *threshold*, and the next move doubles it. A node's
*spare* is the sum of its tiles above the threshold, less the target. Two things follow:

- If the spare is below 0, the next move must make up for it by merging tiles at the threshold.
- The children's spare is the node's, less the tiles at their threshold that the move leaves unmerged.
"""

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import unsigned
from batch2048.solvers.clock import Record, out_of_time
from batch2048.solvers.entries import prefix_move
from batch2048.solvers.fast.axis_test import count_merges, holds, look_ahead, merges_vertically
from batch2048.solvers.fast.node import ALL_MOVES, View, facing, play_axis, step_down
from batch2048.solvers.fast.plan import NO_PATH, OUT_OF_TIME
from batch2048.solvers.fast.seen import met_before

TABLE_FROM_MOVES_LEFT = 9  # the twin cut leaves few repeats, so nearer the leaves a look-up costs more than it saves

# Every question on a board starts with the same moves, so the plays of its first levels are kept: one
# for each place and axis, with a height of 0 until it is made. A deeper level's nodes use one play in turn.
_KEPT_LEVELS = 3
KEPT_PLAYS = 2 * (4**_KEPT_LEVELS - 1) // 3
_ALL_ONWARD = ALL_MOVES << 4 | ALL_MOVES


@compiled
def ask(
    entry: Record,
    target: int,
    spare: int,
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
    to_visit = ALL_MOVES
    while True:
        # 1. Enter a node. `to_visit` holds the moves that passed the axis test.
        node = nodes[unsigned(level)]
        moves_left = limit - level
        if level > entry.searched and spare >= 0 and holds(node.grid, node.height, node.width, target):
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
            to_visit &= ALL_MOVES << path[unsigned(level)]
        node.to_visit, node.unplayed, node.spare = to_visit, 3, spare

        # 4. Find the next child, here or further up.
        while True:
            while not node.to_visit:
                if level == 0:
                    return NO_PATH
                level -= 1
                node = nodes[unsigned(level)]
            axis = int64(node.to_visit & 3 == 0)
            kept = level < _KEPT_LEVELS
            play = plays[unsigned(2 * node.place + axis if kept else KEPT_PLAYS + level)]
            if not node.unplayed >> axis & 1:
                break

            # 5. Test a new axis and its two children, and make them only if one could go on.
            #    A move that changes nothing only wastes a move.
            view = facing(node, axis, state.scratch)
            play.onward = 0
            if _merges_enough(view, target - limit + level, node.spare):
                made = kept and play.height
                clock.nodes += 0 if made else 2
                if out_of_time(clock, stop):
                    return OUT_OF_TIME
                play.spare, play.onward = _test_children(view, target, limit - level - 1, node.spare)
                if play.onward and not made:
                    play_axis(view, play, state.scratch)
            state.limit_mattered |= play.onward != _ALL_ONWARD
            node.to_visit &= ~(play.still if play.onward else 3 << 2 * axis)
            node.unplayed &= ~(1 << axis)
        second = ~node.to_visit >> 2 * axis & 1
        move = 2 * axis + second
        retrace, path[unsigned(level)] = retrace if move == path[unsigned(level)] else 0, move
        node.to_visit &= ~(1 << move)

        # 6. Step down to the child.
        child = nodes[unsigned(level + 1)]
        step_down(node, move, play, child)
        child.place = 4 * node.place + 1 + move
        spare = play.spare
        to_visit = play.onward >> 4 * second & ALL_MOVES
        twins, second_twin = play.twins != 0, second != 0
        level += 1
        if level == limit:  # the last move merged enough, which is to make the target
            return level


@inlined
def forget_plays(plays: Array) -> None:
    for index in range(KEPT_PLAYS):
        plays[index].height = 0


@inlined
def _merges_enough(view: View, threshold: int, spare: int) -> bool:
    """Exact, so it catches the plays that the axis test let through in doubt."""
    grid, height, width, _ = view
    return spare >= 0 or (count_merges(grid, height, width, threshold) << threshold) + spare >= 0


@inlined
def _test_children(view: View, target: int, moves_left: int, spare: int) -> tuple[int, int]:
    """Returns a play's `spare` and `onward`. `moves_left` is the children's, and `spare` the parent's."""
    grid, height, width, up = view
    threshold = target - moves_left
    if threshold <= 0 or moves_left == 0:
        return spare, _ALL_ONWARD
    spare, (in_columns, in_rows_up, in_rows_down) = look_ahead(grid, height, width, threshold, spare)
    if spare >= 0:
        return spare, _ALL_ONWARD
    needed = -(spare >> threshold)  # merges, rounded up
    vertical_moves, horizontal_moves = 0b0011 << (up & 2), 0b1100 >> (up & 2)
    after_both = vertical_moves * (in_columns >= needed)
    after_up = after_both | horizontal_moves * (in_rows_up >= needed)
    after_down = after_both | horizontal_moves * (in_rows_down >= needed)
    return spare, after_up << 4 | after_down if up & 1 else after_down << 4 | after_up
