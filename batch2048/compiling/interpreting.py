"""Runs compiled functions as plain Python, with the meaning that numba gives them.

numba widens what it reads from an array and cuts what it writes to size; numpy would do the sums in a byte,
and refuse the write. One difference remains: Python's integers don't wrap at 64 bits.
"""

from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np


class _Array:
    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __getattr__(self, name: str) -> Any:
        return getattr(self._array, name)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(plain_value, self._array)

    def __getitem__(self, index: Any) -> Any:
        return plain_value(self._array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = np.asarray(value).astype(self._array.dtype)


class _Record:
    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return plain_value(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = np.asarray(value).astype(self._record.dtype[name])

    __getitem__, __setitem__ = __getattr__, __setattr__


def plain_value(value: Any) -> Any:
    if isinstance(value, (np.integer, np.bool_)):
        return value.item()
    if isinstance(value, np.ndarray):
        return _Array(value)
    return _Record(value) if isinstance(value, np.void) else value


@cache
def plain_function(function: Any) -> Callable[..., Any]:
    """A copy that sees its module's arrays as it sees those that it is given."""
    names = {name: plain_value(value) for name, value in function.__globals__.items()}
    return FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
