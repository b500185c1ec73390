"""All four moves of two 4 x 4 boards at once.

A board is 16 bytes, row by row, and a vector holds two. A board has 16 lines, four for each move.
Each line gets a lane, so each move gets a *quad* of lanes, which can be read as one number. A line's cells lie in four
vectors, counted from the side that the tiles move toward:

                                L         R         U         D
    a b c d        first     a e i m   d h l p   a b c d   m n o p
    e f g h   ->   second    b f j n   c g k o   e f g h   i j k l
    i j k l        third     c g k o   b f j n   i j k l   e f g h
    m n o p        fourth    d h l p   a e i m   m n o p   a b c d

Sliding is then the same few steps in every lane, with no branch and no table, for tiles of any size.
"""

import numpy as np

from batch2048.compiling import inlined
from batch2048.compiling.vectors import Vector, as_numbers, larger, picking, where, zeros32, zipped

SIDE, CELLS = 4, 16
STILL, SLID, MERGED = range(3)  # a move's effect

# For each move, the board's cells line by line.
_ROWS = np.arange(CELLS).reshape(SIDE, SIDE)
_WALKS = [lines.ravel().tolist() for lines in (_ROWS, np.fliplr(_ROWS), _ROWS.T, np.fliplr(_ROWS.T))]
_first, _second, _third, _fourth = (
    picking([cell for walk in _WALKS for cell in walk[place::SIDE]]) for place in range(SIDE)
)

# The way back: zip the four vectors into whole lines again, and undo each move's walk.
_zip_rows, _zip_columns = picking(zipped(0)), picking(zipped(8))
_left, _right, _up, _down = (
    picking(
        [
            move % 2 * 8 + 2 * line + place % 2 + place // 2 * CELLS
            for line, place in (divmod(walk.index(cell), SIDE) for cell in range(CELLS))
        ]
    )
    for move, walk in enumerate(_WALKS)
)


@inlined
def play(
    boards: Vector, threshold: int
) -> tuple[tuple[Vector, Vector, Vector, Vector], Vector, Vector, Vector, Vector]:
    """Returns the boards after L, R, U and D, and four vectors with a quad for each move:

    - its effect, as a number;
    - for each line, its largest tile, if that is new;
    - for each line, how many tiles of the code `threshold` it left unmerged;
    - a mask of whether it has a twin: the opposite move leaves the same tiles in the same order.
    """
    before = first, second, third, fourth = _first(boards), _second(boards), _third(boards), _fourth(boards)

    # 1. Close the gaps, from the back.
    gap = third == 0
    third, fourth = third | (fourth & gap), fourth & ~gap
    gap = second == 0
    second, third, fourth = second | (third & gap), where(gap, fourth, third), fourth & ~gap
    gap = first == 0
    first, second = first | (second & gap), where(gap, third, second)
    third, fourth = where(gap, fourth, third), fourth & ~gap

    # 2. Find the pairs. Only a run of exactly three merges in another way from the other side.
    front = (first == second) & (second > 0)
    middle = (second == third) & (third > 0)
    back = (third == fourth) & (fourth > 0)
    run_of_three = middle & (front ^ back)
    middle = middle & ~front
    back = back & ~middle
    unmerged = zeros32() - ((first | front) == threshold) - ((second | front | middle) == threshold)
    unmerged = unmerged - ((third | middle | back) == threshold) - ((fourth | back) == threshold)

    # 3. Merge, from the back. A mask is -1, so taking it away doubles the tile.
    third, fourth = third - back, fourth & ~back
    second, third, fourth = second - middle, where(middle, fourth, third), fourth & ~middle
    first, second = first - front, where(front, third, second)
    third, fourth = where(front, fourth, third), fourth & ~front

    largest = larger(larger(first, second), third)

    # A line keeps its sum, so if three of its cells are the same, the fourth is too.
    still = as_numbers((first == before[0]) & (second == before[1]) & (third == before[2])) == -1
    effect = (as_numbers(front | middle | back) == 0) + still + MERGED

    near, far = _zip_rows(first, second), _zip_rows(third, fourth)
    left, right = _left(near, far), _right(near, far)
    near, far = _zip_columns(first, second), _zip_columns(third, fourth)
    return (left, right, _up(near, far), _down(near, far)), effect, largest, unmerged, as_numbers(run_of_three) == 0
