"""More vector operations, for small boards. A *quad* is four lanes, which can be read as one 32-bit number."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from batch2048.compiling import operation
from batch2048.compiling.vectors import BYTE, INDEX, WORD, integer, read, repeat, shuffle, vector

_HALF = 16
_BYTES, _QUADS = ir.VectorType(BYTE, 2 * _HALF), ir.VectorType(INDEX, 2 * _HALF // 4)


def picking(lanes: Sequence[int]) -> Callable[..., Any]:
    """An operation that fills each half with those lanes of that half. Lanes from 16 on are a second vector's."""
    order = [half + lane + _HALF * (lane >= _HALF) for half in (0, _HALF) for lane in lanes]
    return operation()(lambda builder, first, second=None: shuffle(builder, first, second or first, order))


def constant(lanes: Sequence[int]) -> Callable[..., Any]:
    """An operation that returns those values, in each half."""
    return operation(vector(32))(lambda _builder: _BYTES(2 * list(lanes)))


def _on_numbers(emit: Callable[..., Any]) -> Callable[..., Any]:
    def with_casts(builder: Any, *values: Any) -> Any:
        return builder.bitcast(emit(builder, *(builder.bitcast(value, _QUADS) for value in values)), _BYTES)

    return operation()(with_casts)


@_on_numbers
def in_all(builder: Any, mask: Any) -> Any:
    """A mask of the quads where the mask holds in all four lanes."""
    return builder.sext(builder.icmp_signed("==", mask, _QUADS(-1)), _QUADS)


@_on_numbers
def in_none(builder: Any, mask: Any) -> Any:
    return builder.sext(builder.icmp_signed("==", mask, _QUADS(0)), _QUADS)


@_on_numbers
def less_sum(builder: Any, numbers: Any, counts: Any) -> Any:
    """Each number less the sum of its quad's four counts."""
    return builder.sub(numbers, builder.lshr(builder.mul(counts, _QUADS(0x01010101)), _QUADS(24)))


@_on_numbers
def halved(builder: Any, numbers: Any) -> Any:
    return builder.ashr(numbers, _QUADS(1))


@operation(integer)
def quad_bits(builder: Any, numbers: Any) -> Any:
    """Bit i says that number i is negative, as a mask is where it holds."""
    negative = builder.icmp_signed("<", builder.bitcast(numbers, _QUADS), _QUADS(0))
    return builder.zext(builder.bitcast(negative, ir.IntType(_QUADS.count)), WORD)


@operation(vector(32))
def load_quads(builder: Any, low: Any, high: Any) -> Any:
    """Each half is filled with the quad at its address."""
    first, second = (repeat(builder, _QUADS, read(builder, address, INDEX)) for address in (low, high))
    return builder.bitcast(shuffle(builder, first, second, [0, 1, 2, 3, 12, 13, 14, 15]), _BYTES)
