"""All four moves of two 4 x 4 boards at once.

A board is 16 bytes, row by row, and a vector holds two. A board has 16 lines, four for each move.
Each line gets a lane, so each move gets a quad. A line's cells lie in four vectors, counted from the
side that the tiles move toward:

                                L         R         U         D
    a b c d        first     a e i m   d h l p   a b c d   m n o p
    e f g h   ->   second    b f j n   c g k o   e f g h   i j k l
    i j k l        third     c g k o   b f j n   i j k l   e f g h
    m n o p        fourth    d h l p   a e i m   m n o p   a b c d

Sliding is then the same few steps in every lane, with no branch and no table, for tiles of any size.
"""

from batch2048.compiling import inlined
from batch2048.compiling.vectors import Vector, larger, splat, where
from batch2048.solvers.fast.quads import in_all, in_none, picking

SIDE, CELLS = 4, 16
STILL, SLID, MERGED = range(3)  # a move's effect

# For each move, the board's cells line by line.
_WALKS = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12],
    [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
    [12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3],
]
_first, _second, _third, _fourth = (
    picking([cell for walk in _WALKS for cell in walk[place::SIDE]]) for place in range(SIDE)
)

# The way back: zip the four vectors into whole lines again, and undo each move's walk.
_zip_rows, _zip_columns = (picking([start + lane // 2 + lane % 2 * CELLS for lane in range(CELLS)]) for start in (0, 8))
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
    boards: Vector, threshold: Vector
) -> tuple[tuple[Vector, Vector, Vector, Vector], Vector, Vector, Vector, Vector]:
    """Returns the boards after L, R, U and D, and four vectors with a quad for each move:

    - its effect, in every lane;
    - for each line, its largest tile, if that is new;
    - for each line, how many tiles of the code `threshold` it left unmerged;
    - a mask of whether it has a twin: the opposite move leaves the same tiles in the same order.
    """
    zero = splat(boards, 0)
    before = first, second, third, fourth = _first(boards), _second(boards), _third(boards), _fourth(boards)

    # 1. Close the gaps, from the back.
    gap = third == zero
    third, fourth = third | (fourth & gap), fourth & ~gap
    gap = second == zero
    second, third, fourth = second | (third & gap), where(gap, fourth, third), fourth & ~gap
    gap = first == zero
    first, second = first | (second & gap), where(gap, third, second)
    third, fourth = where(gap, fourth, third), fourth & ~gap

    # 2. Find the pairs. Only a run of exactly three merges in another way from the other side.
    front = (first == second) & (second > zero)
    middle = (second == third) & (third > zero)
    back = (third == fourth) & (fourth > zero)
    run_of_three = middle & (front ^ back)
    middle = middle & ~front
    back = back & ~middle
    unmerged = zero - ((first | front) == threshold) - ((second | front | middle) == threshold)
    unmerged = unmerged - ((third | middle | back) == threshold) - ((fourth | back) == threshold)

    # 3. Merge, from the back. A mask is -1, so taking it away doubles the tile.
    third, fourth = third - back, fourth & ~back
    second, third, fourth = second - middle, where(middle, fourth, third), fourth & ~middle
    first, second = first - front, where(front, third, second)
    third, fourth = where(front, fourth, third), fourth & ~front

    largest = larger(larger(first, second), third)

    # A line keeps its sum, so if three of its cells are the same, the fourth is too.
    still = in_all((first == before[0]) & (second == before[1]) & (third == before[2]))
    effect = splat(zero, MERGED) + in_none(front | middle | back) + still

    near, far = _zip_rows(first, second), _zip_rows(third, fourth)
    left, right = _left(near, far), _right(near, far)
    near, far = _zip_columns(first, second), _zip_columns(third, fourth)
    return (left, right, _up(near, far), _down(near, far)), effect, largest, unmerged, in_none(run_of_three)
