"""Turns a grid's rows into columns, in blocks of 4, 8 or 16 cells a side.

Zipping the upper half of the rows with the lower half, log2(rows) times over, lists the cells
column by column:

    a0 a1 a2 a3        a0 c0 a1 c1        a0 b0 c0 d0
    b0 b1 b2 b3   ->   a2 c2 a3 c3   ->   a1 b1 c1 d1
    c0 c1 c2 c3        b0 d0 b1 d1        a2 b2 c2 d2
    d0 d1 d2 d3        b2 d2 b3 d3        a3 b3 c3 d3
"""

from typing import Any

from llvmlite import ir

from batch2048.compiling import inlined
from batch2048.compiling.vectors import BYTE, WORD, nothing, operation, read, repeat, shuffle, write
from batch2048.solvers.fast.grid import BLOCK, ROW

_ZIPS = [[start + lane // 2 + lane % 2 * BLOCK for lane in range(BLOCK)] for start in (0, BLOCK // 2)]
_LINE = ir.VectorType(BYTE, BLOCK)
_ZEROS = _LINE(None)


@inlined
def transpose(grid: int, height: int, width: int, turned: int) -> None:
    row = 0
    while row < height:  # a range with a step is slow to set up
        lane = 0
        while lane < width:
            _block(grid + row * ROW + lane, height - row, width - lane, turned + lane * ROW + row)
            lane += BLOCK
        row += BLOCK


@operation(nothing)
def _block(builder: Any, source: Any, height: Any, width: Any, target: Any) -> None:
    def by_side(side: Any, emit: Any, sides: tuple[int, ...] = (4, 8, BLOCK)) -> None:
        if len(sides) == 1:
            return emit(sides[0])
        with builder.if_else(builder.icmp_signed("<=", side, WORD(sides[0]))) as (fits, too_large):
            with fits:
                emit(sides[0])
            with too_large:
                by_side(side, emit, sides[1:])

    def emit_rows(row_count: int) -> None:
        by_side(width, lambda columns: _emit(builder, source, height, row_count, columns, target))

    by_side(height, emit_rows)


def _emit(builder: Any, source: Any, height: Any, row_count: int, column_count: int, target: Any) -> None:
    """LLVM drops the shuffles that feed no stored column."""
    rows = [read(builder, builder.add(source, WORD(row * ROW)), _LINE) for row in range(row_count)]
    for _ in range(row_count.bit_length() - 1):
        pairs = zip(rows, rows[row_count // 2 :])
        rows = [shuffle(builder, upper, lower, lanes) for upper, lower in pairs for lanes in _ZIPS]
    # Rows past the height hold anything, and become lanes that must be 0.
    in_use = builder.icmp_signed("<", _LINE(list(range(BLOCK))), repeat(builder, _LINE, height))
    for column in range(column_count):
        index, start = divmod(column * row_count, BLOCK)
        cells = shuffle(builder, rows[index], _ZEROS, range(start, start + BLOCK))
        write(builder, builder.add(target, WORD(column * ROW)), builder.select(in_use, cells, _ZEROS))
