"""How functions are compiled with numba, and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from batch2048.errors import notice

Function = TypeVar("Function", bound=Callable[..., Any])

int64 = cast(Callable[[Any], int], np.int64)  # widens in compiled code, where `int` would keep a byte unsigned

# Compiled code allocates nothing, so it runs without reference counting.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """A function that only other compiled functions call."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """The same, for one on a hot path."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def entry_point(function: Function) -> Function:
    """A compiled function that Python calls. It is cached on disk with all that it calls."""
    # numba watches only the function's own file, but names the cache after the function.
    function.__qualname__ += f"_{source_digest()}"
    dispatcher = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # no folder is writable, so every run compiles
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


@cache
def source_digest() -> str:
    """A hash of the solvers and of what they are built on, the same on every system."""
    package = Path(__file__).parent
    files = [package / name for name in ("rules.py", "boards.py", "compiling.py")]
    files += sorted(package.glob("solvers/**/*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:12]


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("batch2048."):
            self.said = True
            notice("compiling for this CPU; later runs load the result from a cache")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
