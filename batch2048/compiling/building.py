"""Turns a function into object code that runs without numba. Imported only when the cache has none."""

import multiprocessing
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from batch2048.compiling.loading import ENTER, ArrayKind, Kinds
from batch2048.errors import notice

# Compiled code allocates nothing, so it runs without reference counting. numba's wrappers would need its runtime.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
# Operations have no meaning in Python, and a full traceback would print from inside the code.
_OVERRULED_SETTINGS = ("DISABLE_JIT", "FULL_TRACEBACKS")
# LLVM would join pairs of vectors into 512 bits, and those slow a whole core down on some CPUs.
_FUNCTION_HEAD = re.compile(r"^define .*\) local_unnamed_addr", re.MULTILINE)
_NARROW_VECTORS = r'\g<0> "prefer-vector-width"="256" "min-legal-vector-width"="256"'

_WORD = ir.IntType(64)
_STATUS = ir.IntType(32)


def object_code(function: Callable[..., Any], kinds: Kinds) -> bytes:
    _say_compiling()
    argument_types = tuple(map(_argument_type, kinds))
    with global_compiler_lock, _overruling_settings():
        dispatcher = _dispatcher(function, False)
        dispatcher.compile(argument_types)
        compiled = dispatcher.overloads[argument_types]
        module = llvm.parse_assembly(_FUNCTION_HEAD.sub(_NARROW_VECTORS, compiled.library.get_llvm_str()))
        module.link_in(llvm.parse_assembly(str(_entrance(compiled))))
        # A later run would crash on these, as it has neither numba's symbols nor this run's addresses.
        outside = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
        outside = [name for name in outside if not name.startswith("llvm.")]
        if outside or compiled.library.has_dynamic_globals:
            needs = ", ".join(outside) or "a global array that is large or not contiguous"
            raise TypeError(f"{function.__name__} can't run without numba: it needs {needs}")
        return compiled.library.codegen._tm.emit_object(module)


def function_type(function: Callable[..., Any], inline: bool) -> Any:
    return types.Dispatcher(_dispatcher(function, inline))


def operation_type(emit: Callable[..., Any], result: Any) -> Any:
    return cpu_target.typing_context.resolve_value_type(_intrinsic(emit, result))


@cache
def _dispatcher(function: Callable[..., Any], inline: bool) -> Any:
    return numba.njit(function, forceinline=inline, **_OPTIONS)


@cache
def _intrinsic(emit: Callable[..., Any], result: Any) -> Any:
    result_type = result and _named_type(result)

    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        value = emit(builder, *cgutils.unpack_tuple(builder, arguments[0]))
        return target.get_dummy_value() if value is None else value

    def resolve(_context: Any, *arguments: Any) -> Any:
        return (result_type or arguments[0])(types.StarArgTuple.from_types(arguments)), generate

    resolve.__name__ = emit.__name__
    defined = intrinsic(resolve)
    # numba is in the middle of a function, and otherwise takes in new definitions only at the start of one.
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return defined


def _named_type(name: Any) -> Any:
    if isinstance(name, tuple):
        return types.Tuple([_named_type(part) for part in name])
    return getattr(types, name) if isinstance(name, str) else name()


def _argument_type(kind: ArrayKind | type) -> Any:
    if not isinstance(kind, ArrayKind):
        return types.int64
    if kind.dtype.hasobject:
        raise TypeError("compiled code can't take an array of Python objects")
    layout = "C" if kind.contiguous else "A"
    return types.Array(numba.from_dtype(kind.dtype), kind.rank, layout, not kind.writable, aligned=kind.aligned)


def _entrance(compiled: Any) -> Any:
    """A module with the C function that loading.py calls."""
    context = compiled.target_context
    signature = compiled.signature
    module = context.create_module(ENTER)
    enter = ir.Function(module, ir.FunctionType(_STATUS, [_WORD.as_pointer()]), ENTER)
    builder = ir.IRBuilder(enter.append_basic_block())
    frame = enter.args[0]
    words = (builder.load(builder.gep(frame, [_WORD(index)])) for index in count(1))
    arguments = [_unpack(context, builder, kind, words) for kind in signature.args]

    callee_type = context.call_conv.get_function_type(signature.return_type, signature.args)
    callee = ir.Function(module, callee_type, compiled.fndesc.llvm_func_name)
    status, result = context.call_conv.call_function(builder, callee, signature.return_type, signature.args, arguments)
    if isinstance(signature.return_type, (types.Integer, types.Boolean)):
        builder.store(context.cast(builder, result, signature.return_type, types.int64), frame)
    elif signature.return_type != types.none:
        raise TypeError(f"an entry point can't return {signature.return_type}")
    builder.ret(builder.zext(status.is_error, _STATUS))
    return module


def _unpack(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if not isinstance(kind, types.Array):
        return next(words)
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(next(words), array.data.type),
        shape=[next(words) for _ in range(kind.ndim)],
        strides=[next(words) for _ in range(kind.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()


@contextmanager
def _overruling_settings() -> Iterator[None]:
    numba.config.reload_config()  # or compiling might do it, and undo what follows
    users = {name: getattr(numba.config, name) for name in _OVERRULED_SETTINGS}
    vars(numba.config).update(dict.fromkeys(users, False))
    try:
        yield
    finally:
        vars(numba.config).update(users)


@cache
def _say_compiling() -> None:
    if multiprocessing.parent_process() is None:  # or each worker would say it
        notice("compiling for this CPU; later runs load the result from a cache")
