"""16 or 32 bytes as one value, for numba. Only generic LLVM operations, so any CPU will do.

`+ - & | ^ ~` work lane by lane. A comparison gives a *mask*: 0xFF (that is, -1) where it holds, else 0.
An operation that makes a vector takes another, `like`, for its length. Memory is reached by address,
and nothing checks bounds.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir

from batch2048.compiling import operation

Vector = Any

BYTE = ir.IntType(8)
INDEX = ir.IntType(32)
WORD = ir.IntType(64)
integer = "int64"
nothing = "void"


def vector(lanes: int) -> Callable[[], Any]:
    """As the result of an operation."""

    def numba_type() -> Any:
        from batch2048.compiling.vector_type import VectorType

        return VectorType(lanes)

    return numba_type


def shuffle(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(order))(order))


def repeat(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(kind(None), builder.trunc(value, kind.element), INDEX(0))
    return shuffle(builder, first, first, [0] * kind.count)


def read(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def _is_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, mask.type(None))


def half(builder: Any, value: Any, which: int) -> Any:
    lanes = value.type.count // 2
    return shuffle(builder, value, value, range(which * lanes, (which + 1) * lanes))


def zeros(lanes: int) -> Callable[[], Vector]:
    return operation(vector(lanes))(lambda _builder: ir.VectorType(BYTE, lanes)(None))


zeros16, zeros32 = zeros(16), zeros(32)


@operation()
def splat(builder: Any, like: Any, value: Any) -> Any:
    """The value in every lane."""
    return repeat(builder, like.type, value)


@operation()
def load(builder: Any, like: Any, address: Any) -> Any:
    return read(builder, address, like.type)


@operation(nothing)
def store(builder: Any, address: Any, value: Any) -> None:
    write(builder, address, value)


@operation()
def load_halves(builder: Any, like: Any, low: Any, high: Any) -> Any:
    kind = ir.VectorType(BYTE, like.type.count // 2)
    return shuffle(builder, read(builder, low, kind), read(builder, high, kind), range(like.type.count))


def write_halves(builder: Any, low: Any, high: Any, value: Any) -> None:
    """Each half is padded with zeros to 16 bytes."""
    for which, address in enumerate((low, high)):
        part = half(builder, value, which)
        write(builder, address, shuffle(builder, part, part.type(None), range(16)))


@operation()
def larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


@operation()
def where(builder: Any, mask: Any, if_set: Any, if_clear: Any) -> Any:
    return builder.select(_is_set(builder, mask), if_set, if_clear)


def chosen(builder: Any, flags: Any, bit: Any, if_set: Any, if_clear: Any) -> Any:
    """Lane by lane, by one bit of `flags`."""
    bit_alone = builder.and_(flags, repeat(builder, flags.type, builder.shl(WORD(1), bit)))
    return builder.select(builder.icmp_signed("!=", bit_alone, flags.type(None)), if_set, if_clear)


store_halves = operation(nothing)(write_halves)
choose = operation()(chosen)


def _top_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(_is_set(builder, mask), ir.IntType(mask.type.count)), WORD)


@operation(integer)
def bits(builder: Any, mask: Any) -> Any:
    """Bit i is lane i of the mask."""
    return _top_bits(builder, mask)


@operation(integer)
def halves_in_use(builder: Any, mask: Any) -> Any:
    """Bit 0 says that the mask holds somewhere in its low half, bit 1 in its high half."""
    lanes = _top_bits(builder, mask)
    middle = mask.type.count // 2
    low = builder.icmp_unsigned("!=", builder.and_(lanes, WORD((1 << middle) - 1)), WORD(0))
    high = builder.icmp_unsigned(">=", lanes, WORD(1 << middle))
    return builder.or_(builder.zext(low, WORD), builder.select(high, WORD(2), WORD(0)))


def reduced(builder: Any, how: str, value: Any) -> Any:
    kind = value.type
    name = f"llvm.vector.reduce.{how}.v{kind.count}{kind.element}"
    reduce = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(kind.element, [kind]))
    return builder.zext(builder.call(reduce, [value]), WORD)


@operation(integer)
def largest(builder: Any, value: Any) -> Any:
    return reduced(builder, "umax", value)


@operation("uint64")
def unsigned(_builder: Any, value: Any) -> Any:
    """For an index on a hot path: numba then does not test whether it counts from the end."""
    return value


@operation(integer)
def bit_count(builder: Any, value: Any) -> Any:
    return builder.ctpop(value)


@operation(integer)
def load_word(builder: Any, address: Any) -> Any:
    return read(builder, address, WORD)


@operation(integer)
def load_short(builder: Any, address: Any) -> Any:
    return builder.zext(read(builder, address, ir.IntType(16)), WORD)


@operation(nothing)
def store_word(builder: Any, address: Any, value: Any) -> None:
    write(builder, address, value)
