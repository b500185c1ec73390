"""A node of a search: a grid, how it is turned, and how its children are made."""

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, inlined, int64
from batch2048.compiling.vectors import store, zeros32
from batch2048.solvers.clock import Record
from batch2048.solvers.fast.grid import BAND, GRID, ROW
from batch2048.solvers.fast.slide import TRIPLE, slide
from batch2048.solvers.fast.transpose import transpose

# Moves are numbered L R U D = 0 1 2 3, so `move >> 1` is the axis and `move ^ 1` the opposite move.
ALL_MOVES = 0b1111
_NODE_FIELDS = (
    "grid",
    "height",
    "width",
    "up",  # the move that goes toward the grid's row 0
    "left",  # the move that goes toward its lane 0
    # For the depth-first search:
    "place",  # in the whole tree: the children of place p are 4p + 1 to 4p + 4
    "to_visit",  # a bit for each move
    "unplayed",  # a bit for each axis whose two children are still to be made
    "spare",  # depth_first.py explains it
    # For the beam:
    "score",
    "origin",  # 4 x the parent's place in the beam + the move
)
NODE = np.dtype([(name, np.int64) for name in _NODE_FIELDS])

# A *play* is the two children of a node on one axis.
_PLAY_FIELDS = (
    "grids",  # the address of the two
    "height",
    "twins",  # whether they hold the same lines, hung from opposite sides
    "still",  # a bit for each of the two moves that changed nothing
    # For the depth-first search:
    "spare",
    "onward",  # the moves that pass the axis test: four bits for the first child, then four for the second
)
PLAY = np.dtype([(name, np.int64) for name in _PLAY_FIELDS])
SCRATCH_GRIDS = 5

View = tuple[int, int, int, int]  # a node's grid, height, width and up, turned so that a play is vertical


@compiled
def place_root(board: Array, size: int, grids: Array, root: Record) -> None:
    root.grid = int64(grids.ctypes.data)
    root.height = root.width = size
    root.up, root.left = 2, 0
    for row in range((size + BAND - 1) // BAND * BAND):
        store(root.grid + row * ROW, zeros32())
    for row in range(size):
        for column in range(size):
            grids[row * ROW + column] = board[row, column]


@inlined
def facing(node: Record, axis: int, scratch: int) -> View:
    """Valid until the next call."""
    if axis == node.up >> 1:
        return node.grid, node.height, node.width, node.up
    transpose(node.grid, node.height, node.width, scratch + 4 * GRID)
    return scratch + 4 * GRID, node.width, node.height, node.left


@compiled
def play_axis(view: View, play: Record, scratch: int) -> None:
    grid, height, width, up = view
    side = up & 1
    play.height, flags = slide(grid, height, width, play.grids + side * GRID, play.grids + (side ^ 1) * GRID, scratch)
    play.twins = not flags & TRIPLE
    play.still = (~flags & 1) << up | (~flags >> 1 & 1) << (up ^ 1)


@inlined
def step_down(node: Record, move: int, play: Record, child: Record) -> None:
    vertical = move >> 1 == node.up >> 1
    child.grid = play.grids + (move & 1) * GRID
    child.height, child.width = play.height, node.width if vertical else node.height
    child.up, child.left = move, node.left if vertical else node.up
