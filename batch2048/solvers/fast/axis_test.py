"""What the next move would merge, read off a grid without playing it."""

from batch2048.compiling import inlined, int64
from batch2048.compiling.vectors import bit_count, bits, load, load_halves, splat, zeros32
from batch2048.solvers.fast.grid import BLOCK, ROW

# Each row's last lane in a word, as a signed number.
_LAST_OF_16, _LAST_OF_32 = 0x8000_8000_8000_8000 - 2**64, 0x8000_0000_8000_0000 - 2**64


@inlined
def unmerged(grid: int, height: int, width: int, code: int, is_root: bool) -> tuple[int, int]:
    """How many tiles of that code a vertical move leaves unmerged, and how many a horizontal one.

    A run of n equal tiles gives n // 2 merges from either end, so the direction does not matter.
    Each row becomes bit sets. Along the row, a carry runs through the gaps to the next tile:

        lane                     0 1 2 3 4 5
        cells                    8 . . 8 2 8
        ours << 1                . 1 . . 1 .
        gaps                     . 1 1 . . .
        their sum, and ours      . . . 1 . .     the 8 that follows an 8

    A word holds two rows of 32 lanes, or four of 16. Only the root has gaps inside its columns.
    """
    if is_root:
        return _unmerged(grid, height, int64(ROW), code, int64(-1))
    if width <= BLOCK:
        return _unmerged(grid, height, int64(BLOCK), code, int64(0))
    return _unmerged(grid, height, int64(ROW), code, int64(0))


@inlined
def _unmerged(grid: int, height: int, lanes: int, code: int, may_gape: int) -> tuple[int, int]:
    zero, rows = zeros32(), 64 // lanes
    wanted, inside = splat(zero, code), ~_LAST_OF_16 if lanes == BLOCK else ~_LAST_OF_32
    count = firsts = horizontal = carried = 0
    row, end = grid, grid + height * ROW
    while row < end:
        if lanes == BLOCK:
            low, high = load_halves(zero, row, row + ROW), load_halves(zero, row + 2 * ROW, row + 3 * ROW)
        else:
            low, high = load(zero, row), load(zero, row + ROW)
        ours, gaps = bits(low == wanted) | bits(high == wanted) << 32, bits(low == zero) | bits(high == zero) << 32

        # Down a column, the first tile of a pair waits for the second. Each turn settles one more row.
        waiting = carried
        for _ in range(rows - 1):
            waiting = carried | ((ours & ~waiting) | (waiting & gaps & may_gape)) << lanes
        first_of_pair = ours & ~waiting
        carried = (first_of_pair | (waiting & gaps & may_gape)) >> 64 - lanes & (1 << lanes) - 1
        count, firsts = count + bit_count(ours), firsts + bit_count(first_of_pair)

        gaps &= inside  # no carry may reach the next row
        followers = (((ours & inside) << 1) + gaps) & ours
        if (((followers & inside) << 1) + gaps) & ours:  # in a run of three or more, only every second follower merges
            while followers:
                merging = followers & -followers
                followers &= ~(merging | ((((merging & inside) << 1) + gaps) & ~gaps))
                horizontal += 1
        horizontal += bit_count(followers)
        row += rows * ROW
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
