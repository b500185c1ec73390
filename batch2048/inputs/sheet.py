"""A block's columns by name. A sheet stays in the process that made it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.column_text import as_texts
from batch2048.board.values.notation import is_no_value, plain_name, whole_number
from batch2048.errors import excerpt
from batch2048.inputs.block import Block
from batch2048.results.columns import TEXT
from batch2048.solvers.interface import UNKNOWN

LISTS = pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray


def parse_answer(text: str) -> int:
    answer = whole_number(text)
    if answer is None:
        raise ValueError(f"the expected answer {excerpt(text)} is not a whole number")
    return answer


class Sheet:
    bare = False  # whether its records are lines of numbers that nothing calls a board
    has_header = False
    may_be_cut = False  # whether the file ends in its last board, with no line break
    keys: Sequence[Collection[str]] = ()  # of each record, where records name their own columns

    def __init__(self, block: Block, names: Sequence[str], cells: Callable[[int], pa.Array]) -> None:
        """`cells` takes a position among the names. Most columns are never asked for."""
        self.block = block
        self.layout = block.layout
        self.faults = dict(block.faults)
        self.names = [*names, *self.layout.partitions]
        self._cells = cells
        self._width = len(names)
        self._positions = defaultdict(list)
        for index, name in enumerate(self.names):
            self._positions[plain_name(name)].append(index)

    def __len__(self) -> int:
        return len(self.block)

    def find(self, name: str) -> list[int]:
        """The columns of that name, in any letter case and spacing."""
        return self._positions.get(plain_name(name), [])

    def column(self, index: int) -> pa.Array:
        if index < self._width:
            return self._cells(index)
        return pa.array([self.layout.partitions[self.names[index]]] * len(self), TEXT)

    def texts(self, index: int) -> pa.Array:
        return as_texts(self.column(index))

    def values(self, name: str, exact_first: bool = False) -> pa.Array:
        """Null if there is no such column. Of several, a record may fill only one, or all alike."""
        indexes = self.find(name)
        if exact_first:
            settled = len(self.layout.names)
            indexes = [index for index in indexes if self.names[index] == name and index < settled] or indexes
        if len(indexes) < 2:
            return self.column(*indexes) if indexes else pa.nulls(len(self), TEXT)
        columns = list(map(self.texts, indexes))
        filled = [pc.if_else(pc.equal(texts, ""), None, texts) for texts in columns]
        merged = pc.coalesce(*filled, *columns)  # a blank says more than a null
        for texts in filled:
            for row in rows_where(pc.not_equal(texts, merged)):
                self.blame(row, f"two columns are named {name}, and they differ")
        return merged

    def named(self, name: str, exact_first: bool = False) -> pa.Array:
        """The values as text."""
        return as_texts(self.values(name, exact_first))

    def numbers(
        self, name: str, parse: Callable[[str], int] = parse_answer, blank: int = UNKNOWN, strict: bool = True
    ) -> Array:
        """A number is UNKNOWN where `parse` raises ValueError. If `strict`, that is its row's fault."""
        if not self.find(name):
            return np.full(len(self), blank)
        values = self.values(name)
        texts, indices = per_value(as_texts(values))
        if pa.types.is_decimal(values.type):  # here, 16.000 can't be sixteen thousand
            texts = [re.sub(r"\.0+$", "", text) for text in texts]
        numbers = np.full(len(texts), UNKNOWN)
        causes = {}
        for index, text in enumerate(texts):
            try:
                numbers[index] = blank if is_no_value(text) else parse(text)
            except ValueError as error:
                causes[index] = str(error)
        if strict:
            for row in rows_where(np.isin(indices, list(causes))):
                self.blame(row, causes[indices[row]])
        return numbers[indices]

    def blame(self, row: int, fault: str) -> None:
        """A row keeps its first fault."""
        self.faults.setdefault(row, fault)


def sheet_of(block: Block) -> Sheet:
    split = block.layout.split
    return split(block) if split else Sheet(block, block.batch.column_names, block.batch.column)


def rows_where(condition: pa.Array | Array) -> list[int]:
    """A null counts as false."""
    return np.flatnonzero(condition).tolist()


def per_value(texts: pa.Array) -> tuple[list[str], Array]:
    """The different texts, with a null as the empty one, and which each row has. Most columns have few."""
    encoded = texts.fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
