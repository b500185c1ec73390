"""Turns bitcode into object code for this CPU, and links that into this process.

The code has one C function, `int enter(int64 *frame)`. It returns 0 unless it raised an exception.
The frame holds the result, and then a word for each argument: an integer, or an array object's address.
"""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from typing import TYPE_CHECKING

import llvmlite

from batch2048.errors import UserError

if TYPE_CHECKING:
    from llvmlite.binding import TargetMachine

ENTER = "batch2048_enter"

Routine = Callable[[int], int]


def system() -> tuple[str, ...]:
    """What bitcode is bound to: the architecture, Python's ABI, and the LLVM that can read it."""
    import llvmlite.binding as llvm

    return llvm.get_process_triple().split("-")[0], EXTENSION_SUFFIXES[0], *llvmlite.__version__.split(".")[:2]


def numba_settings() -> dict[str, str]:
    """Loops are vectorised for one fixed CPU, whichever builds. Any other can run them, in narrower steps."""
    return {"NUMBA_CPU_NAME": "x86-64-v3" if system()[0] == "x86_64" else "generic", "NUMBA_CPU_FEATURES": ""}


@cache
def cpu() -> tuple[str, str]:
    """Its name and features. BATCH2048_CPU names another, such as `generic`, to test its code here."""
    import llvmlite.binding as llvm

    if name := os.environ.get("BATCH2048_CPU"):
        return name, ""
    features = ""
    with suppress(RuntimeError):  # LLVM can't list them on every system, and then goes by the name
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_host_cpu_name(), features


def object_code(bitcode: bytes) -> bytes:
    import llvmlite.binding as llvm

    return _target_machine().emit_object(llvm.parse_bitcode(bitcode))


def link(code: bytes) -> Routine:
    """Uses the linker that numba itself uses, so it works wherever numba does."""
    import llvmlite.binding as llvm

    try:
        llvm.check_jit_execution()
    except OSError:
        raise UserError(
            "this system forbids making memory executable, which compiled code needs; "
            "see SELinux's execmem, systemd's MemoryDenyWriteExecute or the container's profile"
        ) from None
    empty = llvm.parse_assembly("")
    engine = llvm.create_mcjit_compiler(empty, _target_machine())
    engine.remove_module(empty)  # compiling even that would bring 5 MB of LLVM into memory
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(ENTER)
    engine.detach()  # never freed: a thread may be in the code until the process ends
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)(address)


def _target_machine() -> "TargetMachine":
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(*cpu(), opt=3, jit=True)
