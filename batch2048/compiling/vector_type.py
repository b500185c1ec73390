"""Teaches numba the vector type and its operators. Imported only to compile."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable


class VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"batch2048.Vector{lanes}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.IntType(8), vector.lanes))


def _define_operator(symbol: Any, operands: int, emit: Callable[..., Any]) -> None:
    def one(value: Any) -> Any:
        return value if isinstance(value, VectorType) else None

    def two(left: Any, right: Any) -> Any:
        return one(left) if left == right else None

    type_callable(symbol)(lambda _context: one if operands == 1 else two)
    lower_builtin(symbol, *[VectorType] * operands)(lambda _t, builder, _s, values: emit(builder, *values))


def _comparison(relation: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(relation, left, right), left.type)


_define_operator(operator.add, 2, ir.IRBuilder.add)
_define_operator(operator.sub, 2, ir.IRBuilder.sub)
_define_operator(operator.and_, 2, ir.IRBuilder.and_)
_define_operator(operator.or_, 2, ir.IRBuilder.or_)
_define_operator(operator.xor, 2, ir.IRBuilder.xor)
_define_operator(operator.eq, 2, _comparison("=="))
_define_operator(operator.gt, 2, _comparison(">"))
_define_operator(operator.invert, 1, ir.IRBuilder.not_)
