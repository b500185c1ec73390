"""Turns an entry point into optimised bitcode that needs neither numba nor any one CPU.

It runs as a process of its own, which takes the entry point's name and digest, and prints the bitcode.
"""

import re
import sys
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, sigutils
from numba.core.base import BaseContext
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing import Signature
from numba.extending import intrinsic

from batch2048.compiling.loading import ENTER
from batch2048.compiling.signatures import ArrayKind
from batch2048.compiling.vector_type import VectorType

# Compiled code allocates nothing, so it runs without reference counting. numba's wrappers would need its runtime.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
# LLVM would join pairs of vectors into 512 bits, and those slow a whole core down on some CPUs.
_FUNCTION_HEAD = re.compile(r"^define .*\) local_unnamed_addr", re.MULTILINE)
_NARROW_VECTORS = r'\g<0> "prefer-vector-width"="256" "min-legal-vector-width"="256"'

_WORD = ir.IntType(64)
_STATUS = ir.IntType(32)
# numpy's C interface fixes these fields of an array, in words after the head that every object has.
_DATA, _SHAPE, _STRIDES = (object.__basicsize__ // 8 + field for field in (0, 2, 3))


def main(name: str, source: str) -> None:
    entry_point = resolve_name(name)
    if str(entry_point.source) != source:
        sys.exit("its source has changed since this run started")
    argument_types = tuple(map(_argument_type, entry_point.kinds))
    dispatcher = _dispatcher(entry_point.function, False)
    dispatcher.compile(argument_types)
    compiled = dispatcher.overloads[argument_types]
    module = llvm.parse_assembly(_FUNCTION_HEAD.sub(_NARROW_VECTORS, compiled.library.get_llvm_str()))
    module.link_in(llvm.parse_assembly(str(_entrance(compiled))))
    # A run would crash on these, as it has neither numba's symbols nor this process's addresses.
    outside = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
    outside = [symbol for symbol in outside if not symbol.startswith("llvm.")]
    if outside or compiled.library.has_dynamic_globals:
        needs = ", ".join(outside) or "a global array that is large or not contiguous"
        sys.exit(f"it can't run without numba: it needs {needs}")
    sys.stdout.buffer.write(module.as_bitcode())


def function_type(function: Callable[..., object], inline: bool) -> types.Type:
    return types.Dispatcher(_dispatcher(function, inline))


def operation_type(emit: Callable[..., object], result: str | ir.VectorType | None) -> types.Type:
    return cpu_target.typing_context.resolve_value_type(_intrinsic(emit, result))


@cache
def _dispatcher(function: Callable[..., object], inline: bool) -> Dispatcher:
    return numba.njit(function, forceinline=inline, **_OPTIONS)


@cache
def _intrinsic(emit: Callable[..., object], result: str | ir.VectorType | None) -> object:
    def generate(target: BaseContext, builder: ir.IRBuilder, _: Signature, arguments: list[ir.Value]) -> ir.Value:
        value = emit(builder, *cgutils.unpack_tuple(builder, arguments[0]))
        return target.get_dummy_value() if value is None else value

    def resolve(_context: object, *arguments: types.Type) -> tuple[Signature, Callable[..., ir.Value]]:
        result_type = arguments[0] if result is None else _result_type(result)
        return result_type(types.StarArgTuple.from_types(arguments)), generate

    resolve.__name__ = emit.__name__
    defined = intrinsic(resolve)
    # numba is in the middle of a function, and otherwise takes in new definitions only at the start of one.
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return defined


def _result_type(result: str | ir.VectorType) -> types.Type:
    if isinstance(result, str):
        _, result_type = sigutils.normalize_signature(f"{result}()")
        return result_type
    return VectorType(result)


def _argument_type(kind: ArrayKind | None) -> types.Type:
    if not kind:
        return types.int64
    return types.Array(numba.from_dtype(kind.dtype), kind.rank, "C", readonly=not kind.written, aligned=kind.written)


def _entrance(compiled: CompileResult) -> ir.Module:
    """A module with the C function that loading.py calls."""
    context = compiled.target_context
    signature = compiled.signature
    module = context.create_module(ENTER)
    enter = ir.Function(module, ir.FunctionType(_STATUS, [_WORD.as_pointer()]), ENTER)
    builder = ir.IRBuilder(enter.append_basic_block())
    frame = enter.args[0]
    arguments = [
        _unpack(context, builder, kind, _word(builder, frame, index)) for index, kind in enumerate(signature.args, 1)
    ]

    callee_type = context.call_conv.get_function_type(signature.return_type, signature.args)
    callee = ir.Function(module, callee_type, compiled.fndesc.llvm_func_name)
    status, result = context.call_conv.call_function(builder, callee, signature.return_type, signature.args, arguments)
    if isinstance(signature.return_type, (types.Integer, types.Boolean)):
        builder.store(context.cast(builder, result, signature.return_type, types.int64), frame)
    elif signature.return_type != types.none:
        raise TypeError(f"an entry point can't return {signature.return_type}")
    builder.ret(builder.zext(status.is_error, _STATUS))
    return module


def _word(builder: ir.IRBuilder, words: ir.Value, index: int) -> ir.Value:
    return builder.load(builder.gep(words, [_WORD(index)]))


def _unpack(context: BaseContext, builder: ir.IRBuilder, kind: types.Type, word: ir.Value) -> ir.Value:
    """Reading an array's fields here is many times faster than asking Python for them."""
    if not isinstance(kind, types.Array):
        return word

    def numbers(field: int) -> list[ir.Value]:
        start = builder.inttoptr(_word(builder, fields, field), fields.type)
        return [_word(builder, start, axis) for axis in range(kind.ndim)]

    fields = builder.inttoptr(word, _WORD.as_pointer())
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(_word(builder, fields, _DATA), array.data.type),
        shape=numbers(_SHAPE),
        strides=numbers(_STRIDES),
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()


if __name__ == "__main__":
    main(*sys.argv[1:])
