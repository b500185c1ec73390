"""A script that loads a user's function once, and calls it for each line that the warden sends.

    python -P host.py MODULE_OR_FILE FUNCTION     (-P keeps this folder off the import path)

Lines are JSON. The first is `[import path, pickle]`, where the pickle, if any, is the function.
Then `[board, depth]` asks for a call, and `[]` for the function's file. A reply has fields of an `Ending`.
"""

import functools
import importlib
import importlib.util
import json
import numbers
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType


def load(name: str) -> ModuleType:
    file = name if name.endswith(".py") or os.path.isfile(name) else name + ".py"
    if file != name and not os.path.isfile(file):
        sys.path.append(os.getcwd())
        return importlib.import_module(name)
    file = os.path.abspath(file)
    sys.path.append(os.path.dirname(file))  # last, so that it hides no library
    name = os.path.basename(file).removesuffix(".py")
    # A process that the function spawns must find its module again: by name, or else as its parent's main one.
    found = None if "." in name or name in sys.modules else importlib.util.find_spec(name)
    importable = found and found.origin and os.path.abspath(found.origin) == file
    module = ModuleType(name if importable else "__mp_main__")
    module.__file__ = file
    sys.modules[module.__name__] = module
    if not importable:
        sys.modules["__main__"] = module
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), module.__dict__)
    return module


def cached(function: Callable[..., object], maxsize: int | None, typed: bool) -> object:
    """Unpickles a function under `functools.cache`."""
    return functools.lru_cache(maxsize, typed)(function)


def call(function: Callable[..., object], arguments: list[object]) -> dict[str, object]:
    began = time.perf_counter()
    try:
        answer = function(*arguments)
        seconds = time.perf_counter() - began
        if isinstance(answer, numbers.Real) and not isinstance(answer, bool) and answer % 1 == 0:
            answer = int(answer)  # type: ignore[call-overload]
        return {"how": "returned", "output": repr(answer)[:100], "seconds": seconds}
    except Exception:
        return {"how": "raised", "errors": traceback.format_exc()[-(2**16) :].encode(errors="replace").decode()}


def main() -> None:
    # The function gets an empty standard input, and what it prints goes to standard error.
    requests = os.fdopen(os.dup(0))
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    host_pid = os.getpid()

    def reply(message: dict[str, object]) -> None:
        if os.getpid() != host_pid:  # the function forked, and its child came back here
            os._exit(0)
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        print(json.dumps(message), file=replies, flush=True)

    path, pickled = json.loads(requests.readline())
    sys.path += [folder for folder in path if folder not in sys.path]
    if pickled:
        function = pickle.loads(bytes.fromhex(pickled))
        home = getattr(function, "__module__", "__main__")
        module = None if home == "__main__" else sys.modules.get(home)
    else:
        module = load(sys.argv[1])
        function = getattr(module, sys.argv[2])
    if not callable(function):
        sys.exit(f"{sys.argv[2]} is not a function")
    loaded: dict[str, object] = {"how": "returned", "output": getattr(module, "__file__", None) or ""}
    reply(loaded)
    for line in requests:
        arguments = json.loads(line)
        reply(call(function, arguments) if arguments else loaded)


if __name__ == "__main__":
    main()
