"""A column's *marks*: 32 bits that say where it holds one kind of tile. A vector has them for every column.

Bit 0 is the column's last tile. So the marks show the columns as "down" leaves them, and, shifted
until the first tile is bit 31, as "up" does. Two marks can merge if they follow each other in a column,
or in a row with only gaps between them:

    after "up"     x o o x          x is a marked tile, and o another
                   o x o o
                   o x . x          one pair in the second column, and one in the third row
"""

from typing import Any

from llvmlite import ir

from batch2048.compiling import operation
from batch2048.compiling.vectors import BYTE, INDEX, WORD, half, integer, reduced, shuffle, zeros
from batch2048.solvers.fast.grid import BLOCK, ROW

no_marks16, no_marks32 = zeros(4 * BLOCK), zeros(4 * ROW)


def _widened(builder: Any, value: Any) -> Any:
    return builder.zext(value, ir.VectorType(INDEX, value.type.count))


@operation(integer)
def total(builder: Any, value: Any) -> Any:
    """The sum of a vector's bytes."""
    return reduced(builder, "add", _widened(builder, value))


@operation()
def append(builder: Any, marks: Any, new_marks: Any, added: Any) -> Any:
    """Makes room for `added` tiles at the end of each column, and adds their marks, given as a byte."""
    new_marks = _widened(builder, new_marks)
    earlier = builder.shl(builder.bitcast(marks, new_marks.type), _widened(builder, added))
    return builder.bitcast(builder.or_(earlier, new_marks), marks.type)


@operation((integer, integer, integer))
def count_pairs(builder: Any, marks: Any, lengths: Any) -> Any:
    """How many marks follow a mark: in a column, in a row after "up", and in a row after "down".

    Every merge of marked tiles is such a pair, so no move makes more.
    """
    lengths = _widened(builder, lengths)
    kind = lengths.type
    down = builder.bitcast(marks, kind)
    up = builder.shl(down, builder.and_(builder.neg(lengths), kind(ROW - 1)))
    has_room = builder.icmp_unsigned("<", lengths, kind(ROW))  # a shift by all 32 bits has no value
    gaps_up = builder.select(has_room, builder.lshr(kind(-1), lengths), kind(0))
    gaps_down = builder.select(has_room, builder.shl(kind(-1), lengths), kind(0))
    pairs = [
        builder.and_(down, builder.add(down, down)),
        builder.and_(up, _in_sight(builder, up, gaps_up)),
        builder.and_(down, _in_sight(builder, down, gaps_down)),
    ]
    counts = ir.ArrayType(WORD, len(pairs))(None)
    for index, found in enumerate(pairs):
        counts = builder.insert_value(counts, _bit_total(builder, found), index)
    return counts


def _in_sight(builder: Any, marks: Any, gaps: Any) -> Any:
    """For each cell, whether the nearest tile before it in its row is marked. Each step sees twice as far."""
    count = marks.type.count

    def from_before(value: Any, distance: int) -> Any:
        return shuffle(builder, value.type(None), value, range(count - distance, 2 * count - distance))

    for step in range(count.bit_length() - 1):
        marks = builder.or_(marks, builder.and_(gaps, from_before(marks, 1 << step)))
        gaps = builder.and_(gaps, from_before(gaps, 1 << step))
    return from_before(marks, 1)


def _bit_total(builder: Any, value: Any) -> Any:
    """Bytes are the cheapest to count in, so it adds those until one vector is left."""
    kind = ir.VectorType(BYTE, 4 * value.type.count)
    counter = builder.module.declare_intrinsic(f"llvm.ctpop.v{kind.count}i8", fnty=ir.FunctionType(kind, [kind]))
    counts = builder.call(counter, [builder.bitcast(value, kind)])
    while counts.type.count > BLOCK:
        counts = builder.add(half(builder, counts, 0), half(builder, counts, 1))
    return reduced(builder, "add", _widened(builder, counts))
