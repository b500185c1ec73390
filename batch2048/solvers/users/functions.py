"""Users' Python functions. Each is called in a process of its own, which runs host.py."""

import functools
import hashlib
import io
import json
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from batch2048.board.rules import Board
from batch2048.solvers.users import host
from batch2048.solvers.users.base import UsersSolver
from batch2048.solvers.users.building.hashes import digest, is_readable
from batch2048.solvers.users.building.languages import is_source
from batch2048.solvers.users.building.uses import files_of_source, is_users_own
from batch2048.solvers.users.warden.faults import error_of, exception_in
from batch2048.solvers.users.warden.link import run_once
from batch2048.solvers.users.warden.messages import GREETING_LIMITS, Ending, Program

_CACHED: Any = type(functools.cache(print))  # its class has no public name
_pickling = threading.RLock()  # cloudpickle has one list, for all threads, of the modules that it sends whole


class Function(UsersSolver):
    """`py:MODULE_OR_FILE:FUNCTION`, or a function that the API was handed, such as a lambda or a notebook's."""

    takes_rectangles = True
    module = ""
    pickled = b""

    def define(self, definition: object) -> None:
        if isinstance(definition, str):
            self.module, _, self.function = definition.rpartition(":")
            if not self.module or not self.function:
                raise self.refusal(f"write {self.name}=py:MODULE_OR_FILE:FUNCTION")
            return
        try:
            self.pickled = _pickled(definition)
        except Exception as error:
            raise self.refusal(
                f"it can't be sent to a process of its own: {error}; "
                f"put it in a file, and write {self.name}=py:FILE:FUNCTION"
            ) from None
        self.function = hashlib.sha256(self.pickled).hexdigest()  # for want of a name

    def prepare(self) -> None:
        program = self.program(0)
        ending = self.understood(run_once(program._replace(greeting=b""), program.greeting, GREETING_LIMITS))
        if ending.how != "returned":
            cause = exception_in(ending.errors) or error_of(ending, GREETING_LIMITS)
            raise self.refusal(f"can't load its function: {cause}")
        home, loaded, import_path = json.loads(ending.output)
        others = _modules_beside(home, loaded, import_path)
        self.files = [Path(home), *others] if home else others
        self.version = digest(home, self.function, *sorted(map(digest, others)))

    def program(self, depth: float) -> Program:
        greeting = _line(list(map(str, sys.path)), self.module, self.function, self.pickled.hex())
        return Program((sys.executable, "-B", "-P", host.__file__), self.identity, r"\{.*\}", greeting)

    def input(self, board: Board, depth: float) -> bytes:
        return _line(board, depth)

    def understood(self, ending: Ending) -> Ending:
        if ending.how != "answered":
            return ending
        reply = ending._replace(**json.loads(ending.output))
        # The host's time is that of the call alone, and the warden's leaves out the waiting for a core.
        return reply._replace(seconds=min(reply.seconds, ending.seconds))


def _modules_beside(home: str, loaded: list[str], import_path: list[str]) -> list[Path]:
    """The user's own modules that a function's module has loaded, or may load when it is called."""
    modules = set(filter(is_users_own, map(Path, loaded)))
    if is_source(home) and is_readable(home):
        modules.update(files_of_source(Path(home), map(Path, import_path)))
    return sorted({module.resolve() for module in modules} - {Path(home).resolve()})


def _line(*values: object) -> bytes:
    return json.dumps(values).encode() + b"\n"


def _pickled(function: object) -> bytes:
    """cloudpickle takes every module in `sys.modules` for importable, also one that was loaded from a path."""
    home = getattr(function, "__module__", "")
    stream = io.BytesIO()
    with _pickling, ExitStack() as afterwards:
        if home in sys.modules and home not in cloudpickle.list_registry_pickle_by_value() and not _is_importable(home):
            cloudpickle.register_pickle_by_value(sys.modules[home])
            afterwards.callback(cloudpickle.unregister_pickle_by_value, sys.modules[home])
        _Pickler(stream).dump(function)
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: object) -> object:
        """A cached function is pickled as its name, which means nothing to another process if it is a notebook's."""
        if isinstance(value, _CACHED) and ("<" in value.__qualname__ or not _is_importable(value.__module__)):
            return functools.lru_cache(**value.cache_parameters()), (value.__wrapped__,)
        return super().reducer_override(value)


def _is_importable(module: str) -> bool:
    package = module.partition(".")[0]
    return package != "__main__" and any(finder.find_spec(package, None) for finder in sys.meta_path)
