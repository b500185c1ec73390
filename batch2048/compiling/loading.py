"""Links object code into this process, and calls it.

The code has one C function, `int enter(int64 *frame)`. It returns 0 unless it raised an exception.
The frame holds the arguments end to end:

    result │ an integer │ an array's address, its shape, its strides │ ...
"""

import ctypes
import os
from array import array
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

ENTER = "batch2048_enter"

# numba's settings that change the code.
_SETTINGS = (
    "CPU_NAME",
    "CPU_FEATURES",
    "ENABLE_AVX",
    "OPT",
    "LOOP_VECTORIZE",
    "SLP_VECTORIZE",
    "BOUNDSCHECK",
    "DEBUGINFO",
)


class ArrayKind(NamedTuple):
    dtype: np.dtype
    rank: int
    contiguous: bool
    writable: bool
    aligned: bool


Kinds = tuple[ArrayKind | type, ...]  # all that the code takes for granted about each argument
Routine = Callable[[int], int]


def pack(arguments: tuple[object, ...]) -> tuple[Kinds, array]:
    kinds: list[ArrayKind | type] = []
    words = [0]
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            flags = argument.flags
            kinds.append(ArrayKind(argument.dtype, argument.ndim, flags.c_contiguous, flags.writeable, flags.aligned))
            words += (argument.ctypes.data, *argument.shape, *argument.strides)
        elif isinstance(argument, (int, np.integer, np.bool_)):
            kinds.append(int)
            words.append(int(argument))
        else:
            raise TypeError(f"compiled code takes arrays, integers and truth values, not {type(argument).__name__}")
    return tuple(kinds), array("q", words)


@cache
def machine() -> tuple[str | None, ...]:
    """What code must have been made for, to be loaded here."""
    import llvmlite.binding as llvm

    features = ""
    with suppress(RuntimeError):  # LLVM can't list them on every system; numba then goes by the name too
        features = llvm.get_host_cpu_features().flatten()
    settings = (os.environ.get(f"NUMBA_{name}") for name in _SETTINGS)
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features, *settings


def load(code: bytes) -> Routine:
    """Uses the linker that numba itself uses, so it works wherever numba does."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(ENTER)
    engine.detach()  # never freed: a thread may be in the code until the process ends
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)(address)
