"""A column's *marks*: 32 bits that say where it holds one kind of tile.

Bit 0 is the column's last tile. So the marks show the columns as "down" leaves them, and, shifted
until the first tile is bit 31, as "up" does. Two marks can merge if they follow each other in a column,
or in a row with only gaps between them:

    after "up"     x o o x          x is a marked tile, and o another
                   o x o o
                   o x . x          one pair in the second column, and one in the third row

Bytes are far cheaper to work on, so the axis test finds the marks for eight rows at a time. It writes them like a
grid: the marks in the first of those rows, and in the second how many of their tiles stay. As 32 bits, the marks of a
*group* of four columns fill a vector, with a half for each side.
"""

from typing import Any

from batch2048.compiling import inlined, operation
from batch2048.compiling.vectors import (
    Vector,
    as_numbers,
    bit_counts,
    half_totals,
    load_widened,
    picking,
    shuffle,
    zeros32,
)
from batch2048.solvers.built_in.fast.grid import BLOCK, COLUMNS, ROW, of_block

ROWS_PER_BYTE = 8
_BITS = 32
_GROUP = 4
_COUNT_BITS = 10
_COUNT = 2**_COUNT_BITS - 1

# The columns of the second vector move on by one or two, and the last of the first vector come in.
_one_on, _two_on = picking(range(12, 28)), picking(range(8, 24))


@operation()
def in_groups(builder: Any, row: Any) -> Any:
    """Puts the two sides of each group together."""
    return shuffle(builder, row, row, sorted(range(ROW), key=lambda lane: lane % COLUMNS // _GROUP))


@inlined
def count_pairs(found: int, heights: int, widths: int) -> tuple[int, int]:
    """For each side, how many marks follow a mark: three counts in one number, which `by_kind` takes apart.

    Every merge of marked tiles is such a pair, so no move makes more.
    """
    zero = counts = last_up = last_down = as_numbers(zeros32())
    column = 0
    while column < max(of_block(widths, 0), of_block(widths, 1)):
        block = column // COLUMNS
        row = found + block * BLOCK + 2 * (column % COLUMNS)
        end = row + of_block(heights, block) * ROW
        down = lengths = zero
        while row < end:
            staying = load_widened(row + ROW)
            down = down << (staying & 15) | load_widened(row)  # the 15 tells LLVM that no shift is too far
            lengths = lengths + staying
            row += ROWS_PER_BYTE * ROW
        up = down << (zero + _BITS - lengths)
        gaps_up, gaps_down = ~zero >> lengths, ~zero << lengths
        seen_up, seen_down = _in_sight(up, gaps_up, last_up), _in_sight(down, gaps_down, last_down)
        last_up, last_down = up | (gaps_up & seen_up), down | (gaps_down & seen_down)
        in_rows = bit_counts(up & seen_up) | bit_counts(down & seen_down) << _COUNT_BITS
        counts = counts + (bit_counts(down & down << 1) | in_rows << _COUNT_BITS)
        column += _GROUP
    return half_totals(counts)


@inlined
def by_kind(pairs: int) -> tuple[int, int, int]:
    """Those in a column, in a row after "up", and in a row after "down"."""
    return pairs & _COUNT, pairs >> _COUNT_BITS & _COUNT, pairs >> 2 * _COUNT_BITS


@inlined
def _in_sight(marks: Vector, gaps: Vector, last: Vector) -> Vector:
    """For each cell, whether the nearest tile before it in its row is marked. Each step sees twice as far.

    The end of `last` says that for the first column.
    """
    zero = as_numbers(zeros32())
    marks, gaps = _one_on(last, marks), _one_on(zero, gaps)
    marks = marks | (gaps & _one_on(zero, marks))
    return marks | (gaps & _one_on(zero, gaps) & _two_on(zero, marks))
