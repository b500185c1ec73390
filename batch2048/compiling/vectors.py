"""32 bytes as one value, for numba. Only generic LLVM operations, so any CPU will do.

A vector has 32 lanes of a byte; or, as *numbers*, 8 lanes of 32 bits. `+ - * & | ^ ~ << >>` work lane by lane, and an
integer on the right stands for itself in every lane. `==` and `>` give a *mask*: all bits (that is, -1) where
they hold, else 0. Memory is reached by address, and nothing checks bounds.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from llvmlite import ir

from batch2048.board.boards import Array
from batch2048.compiling import inlined, int64, operation

Vector = Any

BYTE, INDEX, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
BYTES, NUMBERS = ir.VectorType(BYTE, 32), ir.VectorType(INDEX, 8)
_HALF, _WORDS = ir.VectorType(BYTE, 16), ir.VectorType(WORD, 4)
integer = "int64"
nothing = "void"

# First, what helps to write operations.


def shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, lanes: Iterable[int]) -> ir.Value:
    order = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(order))(order))


def shuffle_halves(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, lanes: Sequence[int]) -> ir.Value:
    """The same shuffle in each half. Lanes from 16 on are the second vector's."""
    return shuffle(builder, first, second, [half + lane + 16 * (lane >= 16) for half in (0, 16) for lane in lanes])


def zipped(start: int) -> list[int]:
    """For `shuffle_halves`: eight lanes of the first vector, in turn with those of the second."""
    return [start + lane // 2 + lane % 2 * 16 for lane in range(16)]


def repeat(builder: ir.IRBuilder, kind: ir.Type, value: ir.Value) -> ir.Value:
    first = builder.insert_element(kind(None), builder.trunc(value, kind.element), INDEX(0))
    return shuffle(builder, first, first, [0] * kind.count)


def read(builder: ir.IRBuilder, address: ir.Value, kind: ir.Type) -> ir.Value:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def write(builder: ir.IRBuilder, address: ir.Value, value: ir.Value) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def for_each_size(builder: ir.IRBuilder, needed: ir.Value, sizes: Iterable[int]) -> Iterator[int]:
    """A loop over this writes code for each size. Only that for the first size of `needed` or more is run."""
    done = builder.append_basic_block()
    for size in sizes:
        with builder.if_then(builder.icmp_signed("<=", needed, WORD(size))):
            yield size
            builder.branch(done)
    builder.unreachable()
    builder.position_at_end(done)


def call(builder: ir.IRBuilder, name: str, value: ir.Value, result: ir.Value = None) -> ir.Value:
    """A function that LLVM has built in. Its result has the type of the value, if no other is given."""
    kind = ir.FunctionType(result or value.type, [value.type])
    return builder.call(builder.module.declare_intrinsic(f"llvm.{name}", fnty=kind), [value])


def picking(lanes: Sequence[int]) -> Callable[..., Vector]:
    """An operation that fills each half with those bytes of that half, of one vector or of two."""

    def emit(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
        first, second = builder.bitcast(values[0], BYTES), builder.bitcast(values[-1], BYTES)
        return builder.bitcast(shuffle_halves(builder, first, second, lanes), values[0].type)

    return operation()(emit)


def constant(lanes: Sequence[int]) -> Callable[[], Vector]:
    """An operation that returns those 16 bytes, in each half."""
    return operation(BYTES)(lambda _builder: BYTES(2 * list(lanes)))


# Operations on vectors.

zeros32 = constant([0] * 16)
as_bytes = operation(BYTES)(lambda builder, value: builder.bitcast(value, BYTES))
as_numbers = operation(NUMBERS)(lambda builder, value: builder.bitcast(value, NUMBERS))
store = operation(nothing)(write)  # also an integer, as 8 bytes


@operation()
def load(builder: ir.IRBuilder, like: ir.Value, address: ir.Value) -> ir.Value:
    """A value of the same type as `like`."""
    return read(builder, address, like.type)


@operation(BYTES)
def load_halves(builder: ir.IRBuilder, low: ir.Value, high: ir.Value) -> ir.Value:
    return shuffle(builder, read(builder, low, _HALF), read(builder, high, _HALF), range(32))


@operation(NUMBERS)
def load_widened(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    """Eight bytes, each as a number."""
    return builder.zext(read(builder, address, ir.VectorType(BYTE, 8)), NUMBERS)


@operation(NUMBERS)
def two_numbers(builder: ir.IRBuilder, low: ir.Value, high: ir.Value) -> ir.Value:
    """Each fills its half."""
    return shuffle(builder, repeat(builder, NUMBERS, low), repeat(builder, NUMBERS, high), [0, 1, 2, 3, 12, 13, 14, 15])


@operation(nothing)
def store_halves(builder: ir.IRBuilder, low: ir.Value, high: ir.Value, value: ir.Value) -> None:
    write(builder, low, shuffle(builder, value, value, range(16)))
    write(builder, high, shuffle(builder, value, value, range(16, 32)))


@operation()
def larger(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


@inlined
def where(mask: Vector, if_set: Vector, if_clear: Vector) -> Vector:
    return (if_set & mask) | (if_clear & ~mask)


@operation(integer)
def bits(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    """Bit i says that lane i is negative, as a mask is where it holds."""
    is_set = builder.icmp_signed("<", mask, mask.type(None))
    return builder.zext(builder.bitcast(is_set, ir.IntType(mask.type.count)), WORD)


@operation(integer)
def largest(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.zext(call(builder, "vector.reduce.umax.v32i8", value, BYTE), WORD)


@operation("UniTuple(int64, 2)")
def half_totals(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """The sum of each half's lanes."""
    count = value.type.count // 2
    totals = ir.ArrayType(WORD, 2)(None)
    for side in range(2):
        half = shuffle(builder, value, value, range(side * count, (side + 1) * count))
        total = call(builder, f"vector.reduce.add.v{count}i32", builder.zext(half, ir.VectorType(INDEX, count)), INDEX)
        totals = builder.insert_value(totals, builder.zext(total, WORD), side)
    return totals


@operation()
def bit_counts(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """For numbers, two at a time: one of the two gets the count of both, and the other 0."""
    return builder.bitcast(call(builder, "ctpop.v4i64", builder.bitcast(value, _WORDS)), NUMBERS)


# Operations on integers.


@operation("uint64")
def unsigned(_builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """For an index on a hot path: numba then does not test whether it counts from the end."""
    return value


bit_count = operation(integer)(ir.IRBuilder.ctpop)


@operation(integer)
def bit_length(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.sub(WORD(64), builder.ctlz(value, ir.IntType(1)(0)))


@operation(integer)
def lowest_bit(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """Its number. The value must not be 0."""
    return builder.cttz(value, ir.IntType(1)(1))


@operation(integer)
def load_word(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return read(builder, address, WORD)


@operation(integer)
def load_byte(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return builder.zext(read(builder, address, BYTE), WORD)


@inlined
def address_of(array: Array) -> int:
    return int64(array.ctypes.data)
