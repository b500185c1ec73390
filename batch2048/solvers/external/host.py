"""A script that loads a user's function once, and calls it for each request of the warden.

The first line that it reads is the import path; each further one is `[board, depth]`.
"""

import importlib
import json
import numbers
import os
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
    sys.path.append(os.path.dirname(os.path.abspath(file)))  # last, so that it hides no library
    module = sys.modules["users_solver"] = ModuleType("users_solver")
    module.__file__ = os.path.abspath(file)
    with open(file, "rb") as source:
        exec(compile(source.read(), module.__file__, "exec"), module.__dict__)
    return module


def call(function: Callable[..., object], arguments: list[object]) -> dict[str, object]:
    began = time.perf_counter()
    try:
        answer = function(*arguments)
        seconds = time.perf_counter() - began
        if isinstance(answer, numbers.Real) and not isinstance(answer, bool) and answer % 1 == 0:
            answer = int(answer)  # type: ignore[call-overload]
        return {"output": repr(answer)[:100], "seconds": seconds}
    except Exception:
        return {"ended": "raised", "errors": traceback.format_exc()[-500:].encode(errors="replace").decode()}


def main() -> None:
    # The function gets an empty standard input, and what it prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    own_pid = os.getpid()

    def reply(message: dict[str, object]) -> None:
        if os.getpid() != own_pid:  # the function forked, and its child came back here
            os._exit(0)
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        print(json.dumps(message), file=replies, flush=True)

    sys.path += [folder for folder in json.loads(requests.readline()) if folder not in sys.path]
    module = load(sys.argv[1])
    function = getattr(module, sys.argv[2])
    if not callable(function):
        sys.exit(f"{sys.argv[2]} is not a function")
    reply({"output": getattr(module, "__file__", None) or ""})
    for line in requests:
        reply(call(function, json.loads(line)))


if __name__ == "__main__":
    main()
