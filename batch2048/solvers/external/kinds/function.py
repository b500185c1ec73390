"""A function that the Python API was handed, such as a lambda, a closure or one from a notebook."""

import functools
import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from batch2048.errors import UserError
from batch2048.solvers.external import host
from batch2048.solvers.external.kinds.py import Hosted
from batch2048.solvers.external.solver import digest

_CACHED = type(functools.cache(print))


class Function(Hosted):
    def __init__(self, name: str, function: Callable[..., object], memory_limit: float | None) -> None:
        super().__init__(name, memory_limit)
        stream = io.BytesIO()
        try:
            with _by_value_unless_importable(getattr(function, "__module__", None) or ""):
                _Pickler(stream).dump(function)
        except Exception as error:
            raise UserError(
                f"solver {name}: it can't be sent to a process of its own: {error}; "
                f"put it in a file, and write {name}=py:FILE:FUNCTION"
            ) from None
        self.pickled = stream.getvalue()

    def prepare(self) -> None:
        self.version = pickle_hash = hashlib.sha256(self.pickled).hexdigest()
        self.version = digest(self.load(), pickle_hash)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A cached function is pickled as its name, which means nothing to another process if it is a notebook's."""
        if type(value) is _CACHED and ("<" in value.__qualname__ or not _is_importable(value.__module__)):
            parameters = value.cache_parameters()
            return host.cached, (value.__wrapped__, parameters["maxsize"], parameters["typed"])
        return super().reducer_override(value)


@contextmanager
def _by_value_unless_importable(name: str) -> Iterator[None]:
    """cloudpickle takes every module in `sys.modules` for importable, also one that was loaded from a path."""
    if name not in sys.modules or name in cloudpickle.list_registry_pickle_by_value() or _is_importable(name):
        yield
        return
    cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(sys.modules[name])


def _is_importable(module: str) -> bool:
    package = module.partition(".")[0]
    return package != "__main__" and any(finder.find_spec(package, None) for finder in sys.meta_path)
