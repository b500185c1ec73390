"""Decorators for compiled functions. They import nothing heavy.

    function ─ building.py, with numba ─→ bitcode ─ loading.py, with llvmlite ─→ this CPU's code

code_file.py keeps both results. A wheel brings its bitcode along, so numba is needed only for an edited source, or for
another llvmlite than the wheel was built with.
Compiled code allocates nothing and calls nothing in Python or in numba's runtime.
"""

import functools
import os
import sys
import threading
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, TypeVar, TypeVarTuple, cast

import numpy as np

from batch2048.compiling import loading
from batch2048.compiling.code_file import CodeFile
from batch2048.compiling.signatures import kinds_of, reads, writes
from batch2048.compiling.sources import PACKAGE, digest_with_imports, source_digest
from batch2048.errors import UserError, notice

if TYPE_CHECKING:
    from llvmlite import ir
    from numba import types

__all__ = ["compiled", "entry_point", "inlined", "int64", "operation", "reads", "source_digest", "writes"]

Function = TypeVar("Function", bound=Callable[..., object])
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

int64 = cast(Callable[[object], int], np.int64)  # widens in compiled code, where `int` would keep a byte unsigned

# A fork waits for it, since the child could never take a lock that another thread held in LLVM.
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


class _Compiled(functools.partial[object]):
    inline = False

    @property
    def _numba_type_(self) -> "types.Type":
        """What numba asks of an object that it meets in a function."""
        from batch2048.compiling import building

        return building.function_type(self.func, self.inline)


class _Inlined(_Compiled):
    inline = True


@dataclass(eq=False)
class _Operation:
    result: "str | ir.VectorType | None"
    emit: Callable[..., object]

    @property
    def _numba_type_(self) -> "types.Type":
        from batch2048.compiling import building

        return building.operation_type(self.emit, self.result)


class EntryPoint(Generic[*Arguments, Result]):
    """A compiled function that Python calls, without the GIL. It stands at the top level of its module.

    It takes integers, and the arrays that its annotations declare (signatures.py), by position.
    It returns an integer. A truth value passes as 0 or 1, and nothing as 0.
    """

    def __init__(self, function: Callable[[*Arguments], Result]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.kinds = kinds_of(function)
        self.source = digest_with_imports(function.__code__.co_filename)  # now, before anyone edits the files
        self._routine: loading.Routine | None = None

    def __call__(self, *arguments: *Arguments) -> Result:
        words: list[int] = [0]
        arrays = []  # keeps copies alive
        for kind, argument in zip(self.kinds, cast(Any, arguments), strict=True):
            if kind:
                argument = kind.fit(argument)
                arrays.append(argument)
                argument = id(argument)
            words.append(argument)
        frame = array("q", words)
        routine = self._routine or self.load()
        if routine(frame.buffer_info()[0]):
            raise RuntimeError("compiled code raised an exception")
        return cast(Result, frame[0])

    def load(self) -> loading.Routine:
        with _loading:
            if not self._routine:
                file = CodeFile(f"{self.name}.object", self.source, loading.system(), loading.cpu())
                code = file.read() or file.write(loading.object_code(self.bitcode()))
                self._routine = loading.link(code)
            return self._routine

    def bitcode_file(self) -> CodeFile:
        return CodeFile(f"{self.name}.bitcode", self.source, loading.system())

    def bitcode(self) -> bytes:
        file = self.bitcode_file()
        return file.read() or file.write(self._build())

    def _build(self) -> bytes:
        """In a process of its own, away from the user's numba: its variables, and its file in the working folder."""
        import subprocess

        if not find_spec("numba"):
            cause = "there is no compiled code for this source and this version of llvmlite"
            raise UserError(f"{cause}, and making it needs numba: pip install numba")
        _say_compiling()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        environment |= loading.numba_settings()
        command = [sys.executable, "-P", "-m", "batch2048.compiling.building", self.name, str(self.source)]
        done = subprocess.run(command, cwd=PACKAGE, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{self.name} did not compile:\n{done.stderr.decode(errors='replace')}")
        return done.stdout


entry_point = EntryPoint


def compiled(function: Function) -> Function:
    """A function that other compiled functions call. Called from Python, it runs as plain Python."""
    return cast(Function, _Compiled(function))


def inlined(function: Function) -> Function:
    """The same, for one on a hot path."""
    return cast(Function, _Inlined(function))


def operation(result: "str | ir.VectorType | None" = None) -> Callable[[Callable[..., object]], Callable[..., Any]]:
    """Makes `emit(builder, *values)`, which writes LLVM code, callable from compiled functions.

    `result` is a type as numba spells it in signatures, or an LLVM vector type.
    Without it, the operation returns the type of its first argument.
    """
    return cast(Any, functools.partial(_Operation, result))


@functools.cache
def _say_compiling() -> None:
    import multiprocessing

    if multiprocessing.parent_process() is None:  # or each worker would say it
        notice("compiling for this CPU; later runs load the result from a cache")
