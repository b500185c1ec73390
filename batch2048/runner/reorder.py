"""Puts what finishes in any order back in input order, in bounded memory."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Any

HELD_IN_MEMORY = 8


class Reorder:
    """Behind one slow board, any number of blocks may finish. Most of them wait in a temporary file."""

    def __init__(self) -> None:
        self._next = 0
        self._held: dict[int, Any] = {}
        self._offsets: dict[int, int] = {}
        self._spill: Any = None

    def add(self, index: int, value: object) -> None:
        if len(self._held) < HELD_IN_MEMORY or index == self._next:
            self._held[index] = value
            return
        self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115 - see close
        self._offsets[index] = self._spill.seek(0, 2)
        pickle.dump(value, self._spill, 5)

    def ready(self) -> Iterator[Any]:
        while self._next in self._held or self._next in self._offsets:
            index, self._next = self._next, self._next + 1
            if index in self._offsets:
                self._spill.seek(self._offsets.pop(index))
                self._held[index] = pickle.load(self._spill)
            yield self._held.pop(index)
        if not self._offsets:
            self.close()

    def close(self) -> None:
        if self._spill:
            self._spill.close()
            self._spill = None
