"""Teaches numba the vector type and its operators. Imported only to compile."""

import operator
from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from batch2048.compiling.vectors import call, repeat

Emit = Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]

_FLOATS = ir.VectorType(ir.FloatType(), 8)


class VectorType(types.Type):
    def __init__(self, kind: ir.VectorType) -> None:
        self.kind = kind
        super().__init__(name=f"batch2048.Vector{kind.count}{kind.element}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: object, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.kind)


def _define(symbol: Callable[..., object], emit: Emit) -> None:
    def result(left: types.Type, right: types.Type) -> types.Type | None:
        fits = left == right or isinstance(right, types.Integer)
        return left if isinstance(left, VectorType) and fits else None

    def lower(_target: object, builder: ir.IRBuilder, _signature: object, values: list[ir.Value]) -> ir.Value:
        left, right = values
        return emit(builder, left, right if right.type == left.type else repeat(builder, left.type, right))

    type_callable(symbol)(lambda _context: result)
    lower_builtin(symbol, VectorType, VectorType)(lower)
    lower_builtin(symbol, VectorType, types.Integer)(lower)


def _comparison(relation: str) -> Emit:
    def emit(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        """The fence costs nothing, and hides that this is a mask. LLVM would rewrite its uses as slower choices."""
        mask = builder.sext(builder.icmp_signed(relation, left, right), left.type)
        return builder.bitcast(call(builder, "arithmetic.fence.v8f32", builder.bitcast(mask, _FLOATS)), left.type)

    return emit


def _shift(emit: Emit) -> Emit:
    def to_zero(builder: ir.IRBuilder, value: ir.Value, counts: ir.Value) -> ir.Value:
        """In LLVM, a shift by all the bits has no value."""
        has_room = builder.icmp_unsigned("<", counts, value.type(value.type.element.width))
        return builder.select(has_room, emit(builder, value, counts), value.type(0))

    return to_zero


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _name))
_define(operator.lshift, _shift(ir.IRBuilder.shl))
_define(operator.rshift, _shift(ir.IRBuilder.lshr))
_define(operator.eq, _comparison("=="))
_define(operator.gt, _comparison(">"))

type_callable(operator.invert)(lambda _context: lambda value: value if isinstance(value, VectorType) else None)
lower_builtin(operator.invert, VectorType)(lambda _target, builder, _signature, values: builder.not_(*values))
