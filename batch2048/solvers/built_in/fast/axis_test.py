"""The axis test: after a vertical move, could the next move merge enough tiles? It plays neither.

One pass down a grid finds, in each column of both boards, which tiles *stay* (the others merge into the tile
before), and marks the places where a tile of the next threshold lands. marks.py counts the pairs among those.
With the threshold 8:

    column     up     down     marks
      8         8       8        1      an 8
      .
      2         2       2        0
      4         8       4        1      a run of three 4s leaves its 8 at either end,
      4                                 so both its places are marked
      4         4       8        1

The marks may be too many, but never too few. A run of n equal tiles leaves (n + 1) // 2 tiles from either
end, in the same places of the column's order. Only a run of the threshold or of half of it can leave a
threshold tile, and then all its places are marked, unless it is a single tile of the half.
"""

from batch2048.compiling import inlined
from batch2048.compiling.vectors import bits, half_totals, load, store, zeros32
from batch2048.solvers.built_in.fast.grid import BLOCK, ROW, of_block
from batch2048.solvers.built_in.fast.marks import ROWS_PER_BYTE, in_groups


@inlined
def look_ahead(grid: int, heights: int, threshold: int, found: int) -> tuple[int, int]:
    """Writes the marks to `found`. Returns for each side how many tiles of the threshold a move leaves unmerged."""
    zero = unmerged = zeros32()
    half = threshold - 1
    top = 0
    while heights:
        waiting = zero  # the latest tile, but 0 once it has merged
        whole_waits = after_half = zero  # masks: that tile is the threshold; the latest tile was its half
        row, end = top, top + of_block(heights, 0) * ROW
        while row < end:
            marks = staying = zero
            start, pause = row, min(row + ROWS_PER_BYTE * ROW, end)
            while row < pause:
                for _ in range(2):  # a row past an odd height is empty
                    cell = load(zero, grid + row)
                    filled = cell > 0
                    stays = filled & ~(cell == waiting)
                    unmerged = unmerged - (whole_waits & stays)
                    waiting = (waiting & ~stays) ^ cell  # a gap leaves it, and its equal cancels it
                    whole_waits, is_half = waiting == threshold, cell == half
                    marks = (marks + (marks & stays)) | ((whole_waits | (is_half & after_half)) & 1)
                    staying = staying - stays
                    after_half = is_half | (after_half & ~filled)
                    row += ROW
            store(found + start, in_groups(marks))
            store(found + start + ROW, in_groups(staying))
        unmerged = unmerged - whole_waits
        top, heights = top + BLOCK, heights >> 8
    return half_totals(unmerged)


@inlined
def merges_vertically(grid: int, heights: int) -> bool:
    """For a grid whose columns have no gaps."""
    zero = zeros32()
    while heights:
        row, end = grid + ROW, grid + of_block(heights, 0) * ROW
        while row < end:
            cells = load(zero, row)
            if bits((cells == load(zero, row - ROW)) & (cells > 0)):
                return True
            row += ROW
        grid, heights = grid + BLOCK, heights >> 8
    return False
