"""A column's *marks*: 32 bits that say where it holds one kind of tile.

Bit 0 is the column's last tile. So the marks show the columns as "down" leaves them, and, shifted
until the first tile is bit 31, as "up" does. Two marks can merge if they follow each other in a column,
or in a row with only gaps between them:

    after "up"     x o o x          x is a marked tile, and o another
                   o x o o
                   o x . x          one pair in the second column, and one in the third row

Bytes are far cheaper to work on, so the axis test finds the marks for eight rows at a time. It writes them like a
grid: the marks in the first of those rows, and in the second how many of their tiles stay.
"""

from typing import Any

from batch2048.compiling import inlined, operation
from batch2048.compiling.vectors import (
    NUMBERS,
    as_numbers,
    bit_counts,
    load_halves,
    load_widened,
    shuffle,
    total,
    zeros32,
)
from batch2048.solvers.fast.grid import BLOCK, COLUMNS, ROW, of_block

ROWS_PER_BYTE = 8
UNMERGED = 2 * ROW  # a row that the marks leave free
_BITS = 32
_COUNT_BITS = 10  # three counts share a number
_COUNT = 2**_COUNT_BITS - 1
_GROUP = 8  # columns whose marks fill a vector


@inlined
def count_unmerged(found: int, side: int) -> int:
    counts = found + UNMERGED + side * COLUMNS
    return total(load_halves(counts, counts)) // 2


@inlined
def count_pairs(found: int, side: int, heights: int, widths: int) -> tuple[int, int, int]:
    """How many marks follow a mark: in a column, in a row after "up", and in a row after "down".

    Every merge of marked tiles is such a pair, so no move makes more.
    """
    zero = counts = last_up = last_down = as_numbers(zeros32())
    column = 0
    while column < max(of_block(widths, 0), of_block(widths, 1)):
        block = column // COLUMNS
        row = found + block * BLOCK + side * COLUMNS + column % COLUMNS
        end = row + of_block(heights, block) * ROW
        down = lengths = zero
        while row < end:
            staying = load_widened(row + ROW)
            down = down << staying | load_widened(row)
            lengths = lengths + staying
            row += ROWS_PER_BYTE * ROW
        up = down << (zero + _BITS - lengths)
        gaps_up, gaps_down = ~zero >> lengths, ~zero << lengths
        seen_up, seen_down = _in_sight(up, gaps_up, last_up), _in_sight(down, gaps_down, last_down)
        last_up, last_down = up | (gaps_up & seen_up), down | (gaps_down & seen_down)
        in_rows = bit_counts(up & seen_up) | bit_counts(down & seen_down) << _COUNT_BITS
        counts = counts + (bit_counts(down & down << 1) | in_rows << _COUNT_BITS)
        column += _GROUP
    pairs = total(counts)
    return pairs & _COUNT, pairs >> _COUNT_BITS & _COUNT, pairs >> 2 * _COUNT_BITS


@operation()
def _in_sight(builder: Any, marks: Any, gaps: Any, last: Any) -> Any:
    """For each cell, whether the nearest tile before it in its row is marked. Each step sees twice as far.

    The end of `last` says that for the first column.
    """

    def from_before(value: Any, distance: int, start: Any = None) -> Any:
        return shuffle(builder, start or NUMBERS(0), value, range(_GROUP - distance, 2 * _GROUP - distance))

    marks, gaps = from_before(marks, 1, last), from_before(gaps, 1)
    for distance in (1, 2, 4):
        marks = builder.or_(marks, builder.and_(gaps, from_before(marks, distance)))
        gaps = builder.and_(gaps, from_before(gaps, distance))
    return marks
