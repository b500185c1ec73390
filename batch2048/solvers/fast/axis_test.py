"""The axis test: could the children of a vertical play merge enough tiles? It does not play them.

One pass down the grid finds, in each column, which tiles *stay* (the others merge into the tile before), and
marks the places where a tile of the children's threshold lands. marks.py counts the pairs among those.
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

from batch2048.compiling import inlined, int64
from batch2048.compiling.vectors import Vector, bit_count, bits, load, splat, where, zeros16, zeros32
from batch2048.solvers.fast.grid import BLOCK, ROW
from batch2048.solvers.fast.marks import append, count_pairs, no_marks16, no_marks32, total

_ROWS_PER_BYTE = 8

Pairs = tuple[int, int, int]  # as count_pairs gives them


@inlined
def look_ahead(grid: int, height: int, width: int, threshold: int, spare: int) -> tuple[int, Pairs]:
    """Returns the children's spare; and if that is below 0, the most merges of the threshold that can follow."""
    if width <= BLOCK:
        return _look_ahead(zeros16(), no_marks16(), grid, height, threshold, spare)
    return _look_ahead(zeros32(), no_marks32(), grid, height, threshold, spare)


@inlined
def _look_ahead(zero: Vector, marks: Vector, grid: int, height: int, threshold: int, spare: int) -> tuple[int, Pairs]:
    one, whole, half = splat(zero, 1), splat(zero, threshold), splat(zero, threshold - 1)
    previous = waiting = zero  # the latest tile; the same, but 0 once it has merged
    lengths = unmerged = zero
    row, end = grid, grid + height * ROW
    while row < end:
        # The marks of a few rows fit a byte, which is far cheaper to work on.
        new_marks = added = zero
        pause = min(row + _ROWS_PER_BYTE * ROW, end)
        while row < pause:
            for _ in range(2):  # a row past an odd height is empty
                cell = load(zero, row)
                filled, is_whole = cell > zero, cell == whole
                stays = filled & ~(cell == waiting)
                marked = is_whole | ((cell == half) & (previous == half))
                new_marks = (new_marks + (new_marks & stays)) | (marked & one)
                added = added - stays
                unmerged = unmerged + (is_whole & (~stays | one))  # 1 more if it stays, else 1 fewer
                waiting = where(filled, cell & stays, waiting)
                previous = where(filled, cell, previous)
                row += ROW
        marks = append(marks, new_marks, added)
        lengths = lengths + added
    spare -= total(unmerged) << (threshold - 1)
    if spare >= 0:
        return spare, (int64(0), int64(0), int64(0))
    return spare, count_pairs(marks, lengths)


@inlined
def count_merges(grid: int, height: int, width: int, code: int) -> int:
    """How many pairs of that code a vertical move merges. A run of n gives n // 2 from either end."""
    zero = zeros32()
    count = waiting = 0
    for row in range(height):
        cells = load(zero, grid + row * ROW)
        ours = bits(cells == splat(zero, code)) & ((1 << width) - 1)
        count += bit_count(ours & waiting)
        waiting = (ours & ~waiting) | (waiting & bits(cells == zero))
    return count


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
