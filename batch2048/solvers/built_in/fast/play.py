"""A *play*: the two boards that the moves of one axis make of one board. The searches go from play to play.

Moves are numbered L R U D = 0 1 2 3, which is 2 x axis + side. A play has four *branches*, which lead to the next
plays: one for each of its boards and each axis, numbered 2 x side + axis. In that order, paths come in the order of
their moves.
"""

import numpy as np

from batch2048.board.boards import Array
from batch2048.compiling import compiled, inlined
from batch2048.compiling.vectors import address_of, unsigned
from batch2048.solvers.built_in.common.clock import Record
from batch2048.solvers.built_in.fast.grid import COLUMNS, GRID, blocks_in
from batch2048.solvers.built_in.fast.slide import slide
from batch2048.solvers.built_in.fast.transpose import transpose

# Sets of branches, with a bit for each. Shifted by 2 x side, or by the axis, they give the other side or axis.
ALL_BRANCHES, FIRST_SIDE, FIRST_AXIS = 0b1111, 0b0011, 0b0101

_FIELDS = (
    "grid",
    "turned",  # the address of room for the transposed grid
    "is_turned",  # whether that has been filled
    "heights",
    "widths",
    "axis",
    "left",  # the side of the move that goes toward column 0
    "twins",  # whether the boards hold the same lines, hung from opposite sides
    "moved",  # bit 2 x side says that the move of that side changed the board
    "made",  # the largest code that a merge made
    "origin",  # 4 x the parent's place + the branch
    # For the depth-first search:
    "to_visit",  # branches
    "untested",  # branches
    "kept",  # the branches whose plays are made already
    # For the beam:
    "score",
)
# What the axis test found for each branch: its play's spare, and that play's branches that could go on.
PLAY = np.dtype(
    [(name, np.int64) for name in _FIELDS] + [(name, np.int64, 4) for name in ("spares", "onward")], align=True
)


@compiled
def place_root(board: Array, size: int, search: Record) -> None:
    """As side 0 of the first play. The other side is empty."""
    root, cells = search.plays[0], search.grids[0]
    root.grid = address_of(cells)
    root.turned = root.grid + GRID
    root.heights = root.widths = size | size << 8 if size > COLUMNS else size
    root.axis = root.moved = 1
    root.is_turned = root.kept = 0
    cells[:] = 0
    for block in range(blocks_in(root.heights)):
        first = block * COLUMNS
        for row in range(size):
            for column in range(min(size - first, COLUMNS)):
                cells[block, row, column] = board[row, unsigned(first + column)]


@inlined
def facing(play: Record, axis: int) -> tuple[int, int, int]:
    """The grid, its heights and its widths, turned so that the axis is vertical."""
    if axis == play.axis:
        return play.grid, play.heights, play.widths
    if not play.is_turned:
        transpose(play.grid, play.heights, play.widths, play.turned)
        play.is_turned = True
    return play.turned, play.widths, play.heights


@inlined
def upward(play: Record, branch: int) -> int:
    """The side of the move that goes toward row 0, when the board faces the branch's axis."""
    return branch >> 1 if branch & 1 == play.axis else play.left


@compiled
def take_branch(play: Record, branch: int, child: Record, scratch: int) -> None:
    side, axis = branch >> 1, branch & 1
    grid, heights, _ = facing(play, axis)
    slide(grid + side * COLUMNS, heights, upward(play, branch), child, scratch)
    child.axis = axis
    child.left = play.left if axis == play.axis else side
    child.is_turned = child.kept = 0
