"""Turns the rows of a grid's two boards into columns, in pieces of 4, 8 or 16 cells a side.

Zipping the upper half of the rows with the lower half, log2(rows) times over, lists the cells
column by column:

    a0 a1 a2 a3        a0 c0 a1 c1        a0 b0 c0 d0
    b0 b1 b2 b3   ->   a2 c2 a3 c3   ->   a1 b1 c1 d1
    c0 c1 c2 c3        b0 d0 b1 d1        a2 b2 c2 d2
    d0 d1 d2 d3        b2 d2 b3 d3        a3 b3 c3 d3
"""

from typing import Any

from batch2048.compiling import compiled
from batch2048.compiling.vectors import (
    BYTES,
    WORD,
    for_each_size,
    nothing,
    operation,
    read,
    repeat,
    shuffle_halves,
    write,
    zipped,
)
from batch2048.solvers.built_in.fast.grid import BLOCK, COLUMNS, ROW, of_block

_SIDES = 4, 8, COLUMNS


@compiled
def transpose(grid: int, heights: int, widths: int, turned: int) -> None:
    """The upper 16 rows of both blocks become the first block, and the lower rows the second."""
    row = 0
    while widths:
        width = of_block(widths, 0)
        for block in range((width + COLUMNS - 1) // COLUMNS):
            source, target = grid + block * BLOCK + row * ROW, turned + block * COLUMNS * ROW
            _piece(source, min(of_block(heights, block) - row, COLUMNS), min(width - block * COLUMNS, COLUMNS), target)
        row, turned, widths = row + COLUMNS, turned + BLOCK, widths >> 8


@operation(nothing)
def _piece(builder: Any, source: Any, height: Any, width: Any, target: Any) -> None:
    """LLVM drops the shuffles that feed no stored column."""
    # Rows past the height hold anything, and become lanes that must be 0.
    in_use = builder.icmp_signed("<", BYTES(2 * list(range(COLUMNS))), repeat(builder, BYTES, height))
    for row_count in for_each_size(builder, height, _SIDES):
        for column_count in for_each_size(builder, width, _SIDES):
            rows = [read(builder, builder.add(source, WORD(row * ROW)), BYTES) for row in range(row_count)]
            for _ in range(row_count.bit_length() - 1):
                pairs = zip(rows, rows[row_count // 2 :])
                rows = [shuffle_halves(builder, *pair, zipped(start)) for pair in pairs for start in (0, 8)]
            for column in range(column_count):
                index, start = divmod(column * row_count, COLUMNS)
                cells = shuffle_halves(builder, rows[index], BYTES(0), range(start, start + COLUMNS))
                write(builder, builder.add(target, WORD(column * ROW)), builder.select(in_use, cells, BYTES(0)))
