"""32 bytes as one value, for numba. Only generic LLVM operations, so it compiles for any CPU.

`+ - & | ~` work lane by lane. A comparison gives a *mask*: 0xFF (that is, -1) where it holds, else 0.
Memory is reached by address, and nothing checks bounds.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any

HALF = 16
BYTE, INDEX, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
HALF_VECTOR, VECTOR = ir.VectorType(BYTE, HALF), ir.VectorType(BYTE, 2 * HALF)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="batch2048.Vector")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


vector, integer = VectorType(), types.int64


def operation(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes `emit(builder, *values)`, which writes LLVM code, callable from compiled functions."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            values = zip(cgutils.unpack_tuple(builder, arguments[0]), _signature.args[0], signature.args)
            result = emit(builder, *(target.cast(builder, *value) for value in values))
            return target.get_dummy_value() if result is None else result

        def resolve(_context: Any, *arguments: Any) -> Any:
            return signature.return_type(types.StarArgTuple.from_types(arguments)), generate

        resolve.__name__ = emit.__name__
        return intrinsic(resolve)

    return define


def _define_operator(symbol: Any, operands: int, emit: Callable[..., Any]) -> None:
    def one(value: Any) -> Any:
        return vector if value == vector else None

    def two(left: Any, right: Any) -> Any:
        return one(left) and one(right)

    type_callable(symbol)(lambda _context: one if operands == 1 else two)
    lower_builtin(symbol, *[VectorType] * operands)(lambda _t, builder, _s, values: emit(builder, *values))


def _comparison(relation: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(relation, left, right), VECTOR)


_define_operator(operator.add, 2, ir.IRBuilder.add)
_define_operator(operator.sub, 2, ir.IRBuilder.sub)
_define_operator(operator.and_, 2, ir.IRBuilder.and_)
_define_operator(operator.or_, 2, ir.IRBuilder.or_)
_define_operator(operator.eq, 2, _comparison("=="))
_define_operator(operator.gt, 2, _comparison(">"))
_define_operator(operator.invert, 1, lambda builder, value: builder.xor(value, VECTOR([-1] * 2 * HALF)))


def shuffle(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(order))(order))


def read(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [value.type]), name)
    return builder.call(function, [value])


@operation(vector(integer))
def splat(builder: Any, value: Any) -> Any:
    """The value in every lane."""
    first = builder.insert_element(VECTOR(None), builder.trunc(value, BYTE), INDEX(0))
    return shuffle(builder, first, first, [0] * 2 * HALF)


@operation(vector(integer))
def load(builder: Any, address: Any) -> Any:
    return read(builder, address, VECTOR)


@operation(types.void(integer, vector))
def store(builder: Any, address: Any, value: Any) -> None:
    write(builder, address, value)


@operation(vector(integer, integer))
def load_halves(builder: Any, low: Any, high: Any) -> Any:
    return shuffle(builder, read(builder, low, HALF_VECTOR), read(builder, high, HALF_VECTOR), range(2 * HALF))


@operation(types.void(integer, integer, vector))
def store_halves(builder: Any, low: Any, high: Any, value: Any) -> None:
    write(builder, low, shuffle(builder, value, value, range(HALF)))
    write(builder, high, shuffle(builder, value, value, range(HALF, 2 * HALF)))


@operation(vector(vector, integer, vector, vector))
def choose(builder: Any, flags: Any, bit: Any, if_set: Any, if_clear: Any) -> Any:
    """Lane by lane, by one bit of `flags`."""
    # Shifting 16-bit lanes brings that bit to the top of both bytes, and every CPU can do it.
    pairs = ir.VectorType(ir.IntType(16), HALF)
    distance = builder.trunc(builder.sub(WORD(7), bit), pairs.element)
    distances = builder.insert_element(pairs(None), distance, INDEX(0))
    shifted = builder.shl(builder.bitcast(flags, pairs), shuffle(builder, distances, distances, [0] * HALF))
    is_set = builder.icmp_signed("<", builder.bitcast(shifted, VECTOR), VECTOR(None))
    return builder.select(is_set, if_set, if_clear)


@operation(integer(vector))
def bits(builder: Any, mask: Any) -> Any:
    """Bit i is lane i of the mask."""
    return builder.zext(builder.bitcast(builder.icmp_signed("<", mask, VECTOR(None)), INDEX), WORD)


@operation(integer(vector))
def largest_in_low_half(builder: Any, value: Any) -> Any:
    low = shuffle(builder, value, value, range(HALF))
    return builder.zext(_call(builder, "llvm.vector.reduce.umax.v16i8", BYTE, low), WORD)


@operation(integer(integer))
def bit_count(builder: Any, value: Any) -> Any:
    return builder.ctpop(value)


@operation(integer(integer))
def load_word(builder: Any, address: Any) -> Any:
    return read(builder, address, WORD)
