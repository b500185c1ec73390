"""What every reader gives: blocks. A block is some records of one source, as an Arrow batch and its faults."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.inputs.lines import Line, lines_of
from batch2048.values.faults import Broken, with_hint
from batch2048.values.names import MAX_RECORD

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

Record = tuple[Any, ...]  # its place, its text, and perhaps more cells

BLOCK_BYTES = 3 * 2**19
MOST_ROWS = 2**16  # of a block: beside one large board, each small one takes that board's room
SAMPLE = 1000  # so many records settle a layout, or as many as fit in BLOCK_BYTES
_BETWEEN = b"\xff"  # the records of a run; UTF-8 never has this byte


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


def blocks_of_records(records: Iterable[Record], names: Sequence[str], layout: Layout, size: int) -> Iterator[Block]:
    """For a reader that goes record by record. A text that is `Broken` becomes its row's fault."""
    for some in in_batches(records, size):
        places, *columns = (list(map(itemgetter(index), some)) for index in range(len(names) + 1))
        texts = pa.array([b"" if type(text) is Broken else text for text in columns[0]], pa.binary())
        runs = pc.split_pattern(texts, _BETWEEN)
        starts = runs.offsets.to_numpy()
        faults: dict[int, str] = {int(start): text for start, text in zip(starts, columns[0]) if type(text) is Broken}
        if len(runs.values) > len(runs):  # the lines of a run count on from its first
            places = np.repeat(places - starts[:-1], np.diff(starts)) + np.arange(starts[-1])
        batch = pa.record_batch([runs.values.view(pa.string()), *columns[1:]], names)
        yield Block(batch, faults, np.array(places), layout)


def lines_and_runs(passages: Iterable[Line], is_plain: Callable[[str], bool], after: int) -> Iterator[Record]:
    """Python would be slow to look at every line. So a passage in which each line is plainly one record stays whole,
    as a *run*: bytes that `blocks_of_records` cuts. No run starts before the line `after`."""
    for number, text in passages:
        is_whole = number > after and len(text) < MAX_RECORD and text.endswith("\n")
        if is_whole and not ("\r" in text and re.search("\r[^\n]", text)) and is_plain(text):
            yield number, text.encode().replace(b"\n", b"\n" + _BETWEEN)[:-1]
        else:
            yield from lines_of([(number, text)])


def blocks_of_batches(batches: Iterable[pa.RecordBatch], unit: str) -> Iterator[Block]:
    """For a source that has columns already. Its first batch must hold the sample."""
    count = 0
    for batch in batches:
        yield Block(batch, {}, np.arange(len(batch)) + count + 1, Layout(unit))
        count += len(batch)


def rows_in(size: int, row_bytes: int) -> int:
    """How many rows of that length make a block."""
    return min(max(size // row_bytes, SAMPLE), MOST_ROWS)


def in_batches(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    """Each has about that much text, but the first holds the sample at least."""
    batch = []
    length = rows = 0
    fewest = SAMPLE
    for record in records:
        batch.append(record)
        text = record[1]
        length += len(text)
        rows += text.count(_BETWEEN) + 1 if type(text) is bytes else 1
        if length >= (BLOCK_BYTES if rows < fewest else size) or rows >= MOST_ROWS:
            yield batch
            batch = []
            length = rows = fewest = 0
    if batch:
        yield batch
