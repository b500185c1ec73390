"""A script that loads a user's function once, and calls it for each line that the warden sends.

    python -B -P host.py

-P keeps this folder off the import path. With -B, no bytecode is left that could outlive a quick edit.

Lines are JSON. The first is `[import path, module or file, function's name, pickle]`, where the pickle, if any, is the
function. The output of its reply is `[the function's file, the files of the modules that came with it, import path]`.
Each further line is `[board, depth]`. A reply has fields of an `Ending`.
"""

import json
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from inspect import getattr_static
from numbers import Real
from os.path import abspath, isfile
from time import perf_counter
from types import ModuleType


def load(name: str) -> ModuleType:
    if isfile(name + ".py"):
        name += ".py"
    if not (isfile(name) or name.endswith(".py")):
        sys.path.append(os.getcwd())
        return import_module(name)
    file = abspath(name)
    folder, name = os.path.split(file.removesuffix(".py"))
    sys.path.append(folder)  # last, so that it hides no library
    module = ModuleType(name)
    # A process that the function spawns must find its module again: by name, or else as its parent's main one.
    if "." in name or name in sys.modules or getattr(find_spec(name), "origin", None) != file:
        module = sys.modules["__main__"] = ModuleType("__mp_main__")
    module.__file__ = file
    sys.modules[module.__name__] = module
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), vars(module))
    return module


def file_of(module: object) -> str:
    """Empty if it has none. Asking a lazy module for an attribute would load it."""
    return str(getattr_static(module, "__file__", None) or "")


def call(function: Callable[..., object], arguments: list[object]) -> dict[str, object]:
    began = perf_counter()
    try:
        answer = function(*arguments)
        seconds = perf_counter() - began
        if isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0:
            answer = int(answer)  # type: ignore[call-overload]
        return {"how": "returned", "output": repr(answer)[:100], "seconds": seconds}
    except Exception:
        flush_prints()
        os.write(2, traceback.format_exc().encode(errors="replace"))
        return {"how": "raised"}


def flush_prints() -> None:
    with suppress(OSError, ValueError):  # the function may have closed that stream
        sys.stdout.flush()


def main() -> None:
    # The function gets an empty standard input, and what it prints goes to standard error.
    requests = open(os.dup(0))  # noqa: SIM115
    replies = open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    host_pid = os.getpid()

    def reply(message: dict[str, object]) -> None:
        if os.getpid() != host_pid:  # the function forked, and its child came back here
            os._exit(0)
        flush_prints()
        print(json.dumps(message), file=replies, flush=True)

    path, place, name, pickled = json.loads(next(requests))
    sys.path += path
    earlier = set(sys.modules)
    if pickled:
        function = pickle.loads(bytes.fromhex(pickled))
        inner = function.func if isinstance(function, partial) else function
        home = getattr(inner, "__module__", "__main__")
        module = None if home == "__main__" else sys.modules.get(home)
    else:
        module = load(place)
        function = getattr(module, name)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    loaded = [file_of(each) for name, each in list(sys.modules.items()) if name not in earlier]
    origin = [file_of(module), list(filter(isfile, loaded)), list(map(abspath, sys.path))]
    reply({"how": "returned", "output": json.dumps(origin)})
    for line in requests:
        reply(call(function, json.loads(line)))


if __name__ == "__main__":
    main()
