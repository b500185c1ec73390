"""Puts finished chunks back in input order, in bounded memory."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

HELD_IN_MEMORY = 8


class Reorder:
    """Behind one slow board, any number of chunks may finish. Most of them wait in a temporary file."""

    def __init__(self) -> None:
        self._next = 0
        self._held: dict[int, tuple[int, pa.Table | int]] = {}  # first record: the next one, table or offset
        self._spill: Any = None

    def add(self, first: int, count: int, table: pa.Table) -> None:
        if len(self._held) < HELD_IN_MEMORY or first == self._next:
            self._held[first] = first + count, table
            return
        self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115 - see close
        self._held[first] = first + count, self._spill.seek(0, 2)
        pickle.dump(table, self._spill)

    def ready(self) -> Iterator[pa.Table]:
        while self._next in self._held:
            self._next, table = self._held.pop(self._next)
            if isinstance(table, int):
                self._spill.seek(table)
                table = pickle.load(self._spill)
            yield table
        if not self._held:
            self.close()

    def close(self) -> None:
        if self._spill:
            self._spill.close()
            self._spill = None
