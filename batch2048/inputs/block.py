"""What every reader gives: blocks. A block is some records of one source, as an Arrow batch and its faults."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.values.faults import Broken, with_hint

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

Record = tuple[Any, ...]  # its place, its text, and perhaps more cells

BLOCK_BYTES = 2**21
MOST_ROWS = 65_000  # of a block: beside one large board, each small one takes that board's room
SAMPLE = 1000  # so many records settle a layout, or as many as fit in BLOCK_BYTES
_AT_ONCE = 25  # records are taken so many at a time, which is quicker than one by one


@dataclass(frozen=True)
class Layout:
    """What holds for all the blocks of a source."""

    # What its reader knows.
    unit: str = "line"  # what its places count
    split: "Callable[[Block], Sheet] | None" = None  # into columns, where a batch holds each record's whole text
    has_sizes: bool = False  # whether the last column says each board's size
    is_table: bool = False  # CSV or the like, where a result file guards its text against spreadsheets
    board: Sequence[int] = ()  # its columns

    # What its first records show.
    names: Sequence[str] = ()  # records that name their own columns may bring more
    column_for_each_row: bool = False
    result_version: int = 0  # of the format, if it is a result file


@dataclass
class Block:
    batch: pa.RecordBatch
    faults: dict[int, str]  # rows that are known to be no board
    places: Array  # line numbers, or texts that replace file and line in messages
    layout: Layout
    origin: str = ""
    first: int = 0  # how many records of its source come before it

    def __len__(self) -> int:
        return len(self.places)

    def place(self, row: int) -> str:
        place = self.places[row]
        return place if isinstance(place, str) else f"{self.origin}, {self.layout.unit} {place}"

    def message(self, row: int, fault: str) -> str:
        return f"{self.place(row)}: {with_hint(fault)}"

    def sample(self) -> "Block":
        """Of a source's first block: the records that settle the layout."""
        return replace(self, batch=self.batch[:SAMPLE], places=self.places[:SAMPLE])


def blocks_of_records(records: Iterator[Record], names: Sequence[str], layout: Layout, size: int) -> Iterator[Block]:
    """For a reader that goes record by record. A text that is `Broken` becomes its row's fault."""
    for some in in_batches(records, size):
        places, *columns = (list(map(itemgetter(index), some)) for index in range(len(names) + 1))
        texts = columns[0]
        faults: dict[int, str] = {row: text for row, text in enumerate(texts) if type(text) is Broken}
        for row in faults:
            texts[row] = ""
        batch = pa.record_batch(list(map(pa.array, columns)), names)
        yield Block(batch, faults, np.array(places), layout)


def blocks_of_batches(batches: Iterable[pa.RecordBatch], unit: str) -> Iterator[Block]:
    """For a source that has columns already. Its first batch must hold the sample."""
    count = 0
    for batch in batches:
        yield Block(batch, {}, np.arange(len(batch)) + count + 1, Layout(unit))
        count += len(batch)


def rows_in(size: int, row_bytes: int) -> int:
    """How many rows of that length make a block."""
    return min(max(size // row_bytes, SAMPLE), MOST_ROWS)


def in_batches(records: Iterator[Record], size: int) -> Iterator[list[Record]]:
    """Each has about that much text, but the first holds the sample at least."""
    batch = []
    length = 0
    fewest = SAMPLE
    while some := list(islice(records, _AT_ONCE)):
        batch += some
        length += sum(map(len, map(itemgetter(1), some)))
        if length >= (BLOCK_BYTES if len(batch) < fewest else size) or len(batch) >= MOST_ROWS:
            yield batch
            batch = []
            length = fewest = 0
    if batch:
        yield batch


def peek(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """The sample, and all the records."""
    sample = next(in_batches(records, 0), [])
    return sample, chain(sample, records)
