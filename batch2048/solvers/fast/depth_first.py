"""One question, asked depth-first: which is the first path of at most `limit` moves to this tile?

With r moves left, only tiles of target / 2^r or more can become part of the target (the mass
bound, proven in mass.py). A node's *slack* is their sum less the target. The next move raises
the threshold, so it costs exactly the tiles at the threshold that it leaves unmerged.
"""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.solvers.clock import Record, out_of_time
from batch2048.solvers.fast.axis_test import merges_vertically, unmerged
from batch2048.solvers.fast.grid import GRID
from batch2048.solvers.fast.seen import met_before
from batch2048.solvers.fast.slide import TRIPLE, slide
from batch2048.solvers.fast.transpose import transpose

NO_PATH, OUT_OF_TIME = -1, -2
TABLE_FROM_MOVES_LEFT = 5  # nearer the leaves, a look-up costs more than it saves

# Moves are numbered L R U D = 0 1 2 3, so `move >> 1` is the axis and `move ^ 1` the opposite move.
NODE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "grid",
            "height",
            "width",
            "up",  # the move that goes toward the grid's row 0
            "left",  # the move that goes toward its lane 0
            "vertical_slack",  # after a move along the grid's columns
            "horizontal_slack",
            "to_visit",  # a bit for each move
            "unplayed",  # a bit for each axis whose two children are still to be made
            "child_height",
            "twins",  # whether those children hold the same lines, hung from opposite sides
        )
    ]
)
STATE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "scratch",  # the address of four grids
            "children",  # of two grids for each level
            "constants",  # of the hash's constants
            "first_moves",  # a bit for each that is allowed
            "slots",  # how much of the table is in use
            "question",  # counts up over all boards
            "first_question",  # of this board
            "limit_mattered",  # whether more moves might have changed the answer
        )
    ]
)


@compiled
def ask(
    target: int,
    limit: int,
    slack: int,
    path: Array,
    nodes: Array,
    seen: Array,
    state: Record,
    clock: Record,
    stop: Array,
) -> int:
    """Returns the length of the path, NO_PATH or OUT_OF_TIME. `nodes[0]` holds the board."""
    state.question += 1
    state.limit_mattered = False
    level = 0
    twins = second_twin = False
    while True:
        # 1. Enter a node: test both axes before playing any move.
        node = nodes[level]
        moves_left = limit - level
        to_visit = _axes_with_slack(node, target - moves_left, slack, state)
        vertical_moves = 3 << (node.up & 2)

        # 2. Twins give the same board after another move on their axis, so the second need not
        #    try one. If that move merges nothing, it gives one of the twins again, a move later.
        same_axis = to_visit & vertical_moves if twins else 0
        if same_axis and (second_twin or not merges_vertically(node.grid, node.height, node.width)):
            to_visit -= same_axis

        # 3. Drop a board that a better path has reached.
        worth_a_look = to_visit != 0 and moves_left >= TABLE_FROM_MOVES_LEFT
        if worth_a_look and met_before(seen, state, node.grid, node.height, node.width, level):
            to_visit = 0
        node.to_visit, node.unplayed = to_visit if level else to_visit & state.first_moves, 3

        # 4. Find the next child, here or further up. A move that changes nothing only wastes a move.
        while True:
            while not node.to_visit:
                if level == 0:
                    return NO_PATH
                level -= 1
                node = nodes[level]
            axis = int64(node.to_visit & 3 == 0)
            if not node.unplayed >> axis & 1:
                break
            _play_axis(node, axis, state.children + 2 * level * GRID, state.scratch)
            clock.nodes += 2
            if out_of_time(clock, stop):
                return OUT_OF_TIME
        second = ~node.to_visit >> 2 * axis & 1
        move = path[level] = 2 * axis + second
        node.to_visit &= ~(1 << move)

        # 5. Step down to it.
        child = nodes[level + 1]
        vertical = axis == node.up >> 1
        child.grid = state.children + (2 * level + second) * GRID
        child.height, child.width = node.child_height, node.width if vertical else node.height
        child.up, child.left = move, node.left if vertical else node.up
        slack = node.vertical_slack if vertical else node.horizontal_slack
        twins, second_twin = node.twins != 0, second != 0
        level += 1
        if level == limit:  # with no moves left, slack means that the target is on the board
            return level


@inlined
def _axes_with_slack(node: Record, threshold: int, slack: int, state: Record) -> int:
    """The moves after which the mass bound still holds, as bits."""
    node.vertical_slack = node.horizontal_slack = slack
    if threshold > 0:
        vertical, horizontal = unmerged(node.grid, node.height, node.width, threshold)
        node.vertical_slack -= vertical << (threshold - 1)
        node.horizontal_slack -= horizontal << (threshold - 1)
    moves = 3 * (node.vertical_slack >= 0) << (node.up & 2) | 3 * (node.horizontal_slack >= 0) << (node.left & 2)
    state.limit_mattered |= moves != 15
    return moves


@inlined
def _play_axis(node: Record, axis: int, children: int, scratch: int) -> None:
    grid, height, width, up = node.grid, node.height, node.width, node.up
    if axis != up >> 1:
        transpose(grid, height, width, scratch + 3 * GRID)
        grid, height, width, up = scratch + 3 * GRID, width, height, node.left
    side = up & 1
    node.child_height, flags = slide(grid, height, width, children + side * GRID, children + (side ^ 1) * GRID, scratch)
    node.twins = not flags & TRIPLE
    node.unplayed &= ~(1 << axis)
    node.to_visit &= ~((~flags & 1) << up | (~flags >> 1 & 1) << (up ^ 1))
