"""What every reader gives: blocks. A block is some records of one source, as an Arrow batch and its faults."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.inputs.lines import MOST_ROWS, Record, Run, in_batches
from batch2048.values.faults import Broken, with_hint

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

SAMPLE = 1000  # so many records settle a layout, or as many as fit in BLOCK_BYTES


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
    partitions: Mapping[str, str | None] = field(default_factory=dict)  # columns that only its folders' names give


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


def blocks_of_records(records: Iterable[Record], names: Sequence[str], layout: Layout, size: int) -> Iterator[Block]:
    """For a reader that goes record by record. A text that is `Broken` becomes its row's fault."""
    for some in in_batches(records, size, SAMPLE):
        batches: list[pa.RecordBatch] = []
        all_places: list[Any] = []
        faults: dict[int, str] = {}
        for is_run, group in groupby(some, lambda record: type(record[1]) is Run):
            parts: list[Any] = list(group)
            parts = parts if is_run else [zip(*parts)]
            for places, texts, *cells in parts:
                if is_run:
                    texts = pa.StringArray.from_buffers(len(places), pa.py_buffer(texts.bounds), pa.py_buffer(texts))
                else:
                    numbered = enumerate(texts, sum(map(len, batches)))
                    faults |= {row: text for row, text in numbered if type(text) is Broken}
                    texts = ["" if type(text) is Broken else text for text in texts]
                batches.append(pa.record_batch([texts, *cells], names))
                all_places.append(places)
        yield Block(pa.concat_batches(batches), faults, np.concatenate(all_places), layout)


def blocks_of_batches(batches: Iterable[pa.RecordBatch], unit: str) -> Iterator[Block]:
    """For a source that has columns already. Its first batch must hold the sample."""
    count = 0
    for batch in batches:
        yield Block(batch, {}, np.arange(len(batch)) + count + 1, Layout(unit))
        count += len(batch)


def rows_in(size: int, row_bytes: int) -> int:
    """How many rows of that length make a block."""
    return min(max(size // row_bytes, SAMPLE), MOST_ROWS)
