"""What an entry point's arrays must be. Its annotations say so, and it is compiled for that alone:

def total(rows: Annotated[Array, reads(np.uint8, 2)], sums: Annotated[Array, writes(np.int64)], start: int)
"""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature

import numpy as np
from numpy.typing import DTypeLike


@dataclass
class ArrayKind:
    dtype: np.dtype
    rank: int
    written: bool

    def fit(self, array: np.ndarray) -> np.ndarray:
        """An array that is only read is copied, if it has a narrower type or is not contiguous."""
        if not self.written:
            array = array.astype(self.dtype, "C", "safe", copy=False)
        elif array.dtype != self.dtype or not array.flags.carray:
            raise TypeError(f"compiled code needs a writable, aligned and contiguous array of {self.dtype}")
        if array.ndim != self.rank:
            raise TypeError(f"compiled code needs an array of {self.rank} dimensions, not {array.ndim}")
        return array


def reads(dtype: DTypeLike, rank: int = 1) -> ArrayKind:
    return ArrayKind(np.dtype(dtype), rank, written=False)


def writes(dtype: DTypeLike, rank: int = 1) -> ArrayKind:
    return ArrayKind(np.dtype(dtype), rank, written=True)


def kinds_of(function: Callable[..., object]) -> list[ArrayKind | None]:
    """None stands for an integer."""
    parameters = signature(function).parameters.values()
    return [getattr(parameter.annotation, "__metadata__", [None])[0] for parameter in parameters]
