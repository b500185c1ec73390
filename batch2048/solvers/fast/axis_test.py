"""What the next move would merge, read off a grid without playing it."""

from batch2048.compiling import inlined
from batch2048.solvers.fast.grid import BLOCK, ROW
from batch2048.solvers.fast.vectors import Vector, bit_count, bits, load, splat, zeros16, zeros32


@inlined
def unmerged(grid: int, height: int, width: int, code: int) -> tuple[int, int]:
    """How many tiles of that code a vertical move leaves unmerged, and how many a horizontal one.

    A run of n equal tiles gives n // 2 merges from either end, so the direction does not matter.
    Each row becomes bit sets. Along the row, a carry runs through the gaps to the next tile:

        lane                     0 1 2 3 4 5
        cells                    8 . . 8 2 8
        ours << 1                . 1 . . 1 .
        gaps                     . 1 1 . . .
        their sum, and ours      . . . 1 . .     the 8 that follows an 8
    """
    if width <= BLOCK:
        return _unmerged(zeros16(), grid, height, code)
    return _unmerged(zeros32(), grid, height, code)


@inlined
def _unmerged(zero: Vector, grid: int, height: int, code: int) -> tuple[int, int]:
    wanted = splat(zero, code)
    count = firsts = horizontal = waiting = 0
    row, end = grid, grid + height * ROW
    while row < end:
        cells = load(zero, row)
        ours, gaps = bits(cells == wanted), bits(cells == zero)
        first_of_pair = ours & ~waiting
        waiting = first_of_pair | (waiting & gaps)
        followers = ((ours << 1) + gaps) & ours
        count, firsts = count + bit_count(ours), firsts + bit_count(first_of_pair)
        horizontal += bit_count(followers)
        if ((followers << 1) + gaps) & ours:  # in a run of three or more, only every second follower merges
            horizontal -= bit_count(followers)
            while followers:
                merging = followers & -followers
                followers &= ~(merging | (((merging << 1) + gaps) & ~gaps))
                horizontal += 1
        row += ROW
    return 2 * firsts - count, count - 2 * horizontal


@inlined
def merges_vertically(grid: int, height: int, width: int) -> bool:
    """For a grid whose columns have no gaps."""
    found = zero = zeros32()
    for row in range(grid + ROW, grid + height * ROW, ROW):
        cells = load(zero, row)
        found = found | ((cells == load(zero, row - ROW)) & (cells > zero))
    return bits(found) & ((1 << width) - 1) != 0


@inlined
def holds(grid: int, height: int, width: int, code: int) -> bool:
    found = zero = zeros32()
    for row in range(grid, grid + height * ROW, ROW):
        found = found | (load(zero, row) == splat(zero, code))
    return bits(found) & ((1 << width) - 1) != 0
