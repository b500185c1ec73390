"""Decorators for compiled functions. They import nothing heavy: numba is needed only to fill the cache.

    first call of an entry point ─ cache.py has the code? ─ yes ─────────────────┬─ loading.py calls it
                                                          └ no ─ building.py ────┘

Compiled code allocates nothing and calls nothing in Python or in numba's runtime.
"""

import os
import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, Generic, TypeVar, TypeVarTuple, cast

import numpy as np

from batch2048.compiling import cache, interpreting, loading
from batch2048.compiling.sources import digest_with_imports, source_digest

__all__ = ["compiled", "entry_point", "inlined", "int64", "operation", "source_digest"]

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

int64 = cast(Callable[[Any], int], np.int64)  # widens in compiled code, where `int` would keep a byte unsigned

# A fork waits for it, since the child could never take a lock that another thread held in numba or LLVM.
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


class _Compiled:
    def __init__(self, function: Callable[..., Any], inline: bool = False) -> None:
        update_wrapper(self, function)
        self.function = function
        self.inline = inline

    def __call__(self, *arguments: Any) -> Any:
        return interpreting.plain_function(self.function)(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks of an object that it meets in a function."""
        from batch2048.compiling import building

        return building.function_type(self.function, self.inline)


class _Operation:
    def __init__(self, emit: Callable[..., Any], result: Any) -> None:
        self.emit = emit
        self.result = result

    @property
    def _numba_type_(self) -> Any:
        from batch2048.compiling import building

        return building.operation_type(self.emit, self.result)


class EntryPoint(_Compiled, Generic[*Arguments, Result]):
    def __init__(self, function: Callable[[*Arguments], Result]) -> None:
        if function.__closure__:
            raise TypeError(f"{function.__qualname__} is a closure, whose values the cache can't tell apart")
        super().__init__(function)
        self._source = digest_with_imports(function.__code__.co_filename)  # now, before anyone edits the files
        self._routines: dict[loading.Kinds, loading.Routine] = {}

    def __call__(self, *arguments: *Arguments) -> Result:
        kinds, frame = loading.pack(arguments)
        routine = self._routines.get(kinds) or self._load(kinds)
        if routine(frame.buffer_info()[0]):
            raise RuntimeError("compiled code raised an exception")
        return frame[0]

    def interpreted(self, *arguments: *Arguments) -> Result:
        """The same call in plain Python: hundreds of times slower, but with nothing to compile or load."""
        return super().__call__(*map(interpreting.plain_value, arguments))

    def _load(self, kinds: loading.Kinds) -> loading.Routine:
        with _loading:
            if kinds not in self._routines:
                name = f"{self.function.__module__}.{self.function.__name__}"
                entry = cache.Entry(name, variant=repr((kinds, loading.machine())), source=self._source)
                code = entry.read()
                if code is None:
                    from batch2048.compiling import building

                    code = building.object_code(self.function, kinds)
                    entry.write(code)
                self._routines[kinds] = loading.load(code)
            return self._routines[kinds]


def compiled(function: Function) -> Function:
    """A function that only other compiled functions call."""
    return cast(Function, _Compiled(function))


def inlined(function: Function) -> Function:
    """The same, for one on a hot path."""
    return cast(Function, _Compiled(function, inline=True))


def entry_point(function: Callable[[*Arguments], Result]) -> EntryPoint[*Arguments, Result]:
    """A compiled function that Python calls, without the GIL. It is cached on disk with all that it calls.

    It takes arrays and integers, by position, and returns an integer. A truth value passes as 0 or 1, and nothing as 0.
    An array of another dtype, rank or layout, or a read-only one, gets code of its own.
    """
    return EntryPoint(function)


def operation(result: Any = None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes `emit(builder, *values)`, which writes LLVM code, callable from compiled functions.

    `result` is a name in `numba.types`, a function that returns a numba type, or a tuple of those.
    Without it, the operation returns the type of its first argument.
    """
    return lambda emit: cast(Callable[..., Any], _Operation(emit, result))
