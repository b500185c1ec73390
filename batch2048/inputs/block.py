"""What every reader gives: blocks. A block is some records of one source, as an Arrow batch and its faults.

A reader's blocks are as small as suits it, and `joined` makes them worth a task.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.names import LINE_TOO_LONG, MAX_LINE
from batch2048.inputs.layout.cells import texts_between
from batch2048.inputs.lines import BLOCK_BYTES, PIECE_BYTES, Passage, line_bounds, with_line_feeds
from batch2048.results.columns import TEXT, WHOLE

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

SAMPLE = 1000  # so many records settle a layout, or as many as fit in BLOCK_BYTES
MOST_ROWS = 64_000  # of a block: beside one large board, each small one takes that board's room

_WHOLE_TEXTS = pa.schema({"record": TEXT})


@dataclass(frozen=True)
class Layout:
    """What holds for all the blocks of a source."""

    # What its reader knows.
    unit: str = "line"  # what its places count
    split: "Callable[[Block], Sheet] | None" = None  # into columns, where a batch holds each record's whole text
    has_sizes: bool = False  # whether the last column says each board's size
    is_table: bool = False  # CSV or the like, which can't tell an empty text from none
    of_grids: bool = False  # whether each record was put together from a table's lines
    board: Sequence[int] = ()  # its columns
    bulk: int = 1  # about how many times the room of their text its records take

    # What its first records show.
    names: Sequence[str] = ()  # records that name their own columns may bring more
    column_for_each_row: bool = False
    first_boards: Sequence[str] = ()  # a few, where it takes their length to tell that a later one is cut short
    result_version: int = 0  # of the format, if it is a result file
    partitions: Mapping[str, str | None] = field(default_factory=dict)  # columns that only its folders' names give


BOARDS = Layout(has_sizes=True, board=[0])  # the first column has the boards' texts, and the last their sizes


class Record(NamedTuple):
    """One record, from a reader that finds them one by one."""

    place: int | str
    text: str
    fault: str = ""  # why it could not be read; it keeps its number and its row all the same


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
        return f"{self._before_a_place()}{self.places[row]}"

    def _before_a_place(self) -> str:
        return f"{self.origin}, {self.layout.unit} " if self.places.dtype.kind == "i" else ""

    def message(self, row: int, fault: str) -> str:
        return f"{self.place(row)}: {fault}"

    def messages(self, faults: dict[int, str]) -> dict[int, str]:
        """As `message`, but quickly for many."""
        places = self.places[list(faults)].tolist()
        start = self._before_a_place()
        return {row: f"{start}{place}: {fault}" for (row, fault), place in zip(faults.items(), places)}

    def sample(self) -> "Block":
        """Of a source's first block: the records that settle the layout."""
        faults = {row: fault for row, fault in self.faults.items() if row < SAMPLE}
        return replace(self, batch=self.batch[:SAMPLE], places=self.places[:SAMPLE], faults=faults)

    def where(self, is_wanted: Array) -> "Block":
        new_rows = np.cumsum(is_wanted) - 1
        faults = {int(new_rows[row]): fault for row, fault in self.faults.items() if is_wanted[row]}
        return replace(self, batch=self.batch.filter(is_wanted), faults=faults, places=self.places[is_wanted])

    def with_faults(self, faults: dict[int, str]) -> "Block":
        """Of a block of whole texts. Those rows lose theirs, so that nothing is read from them."""
        if not faults:
            return self
        texts = pc.if_else(np.isin(np.arange(len(self)), list(faults)), "", self.batch[0])
        return replace(self, batch=pa.record_batch([texts], _WHOLE_TEXTS), faults=self.faults | faults)

    def records(self) -> Iterator[Record]:
        """Of a block of whole texts."""
        for row, (place, text) in enumerate(zip(self.places.tolist(), self.batch[0].to_pylist())):
            yield Record(place, text, self.faults.get(row, ""))


def joined(blocks: Iterator[Block], size: int, fewest: int) -> Block | None:
    """The next, up to about that many bytes; but the `fewest` records, if they fit in BLOCK_BYTES."""
    batches = []
    places = []
    faults: dict[int, str] = {}
    rows = length = 0
    for block in filter(len, blocks):
        batches.append(block.batch)
        places.append(block.places)
        faults |= {rows + row: fault for row, fault in block.faults.items()}
        rows += len(block)
        length += block.batch.get_total_buffer_size() // block.layout.bulk
        if length >= (BLOCK_BYTES if rows < fewest else size) or rows >= MOST_ROWS:
            break
    return Block(pa.concat_batches(batches), faults, np.concatenate(places), block.layout) if rows else None


def block_of_texts(texts: pa.Array, places: Array, faults: dict[int, str], layout: Layout) -> Block:
    """For a layout that splits each record's whole text."""
    too_long = dict.fromkeys(rows_longer_than(MAX_LINE, texts), LINE_TOO_LONG)
    return Block(pa.RecordBatch.from_arrays([texts], schema=_WHOLE_TEXTS), {}, places, layout).with_faults(
        faults | too_long
    )


def block_of_lines(passage: Passage, layout: Layout) -> Block:
    """Each line is a record."""
    data = np.frombuffer(with_line_feeds(passage.text).encode(), np.uint8)
    bounds = line_bounds(data)
    if bounds[-1] < len(data):
        bounds = np.append(bounds, len(data))
    lines = texts_between(bounds, data)
    return block_of_texts(lines, np.arange(passage.number, passage.number + len(lines)), {}, layout)


def blocks_of_records(records: Iterable[Record], layout: Layout) -> Iterator[Block]:
    for some in _in_small_lists(records):
        places, texts, causes = zip(*some)
        faults = {row: cause for row, cause in enumerate(causes) if cause}
        yield block_of_texts(pa.array(texts, TEXT), np.array(places), faults, layout)


def _in_small_lists(records: Iterable[Record]) -> Iterator[list[Record]]:
    some = []
    length = 0
    for record in records:
        some.append(record)
        length += len(record.text) + 1
        if length > PIECE_BYTES:
            yield some
            some = []
            length = 0
    if some:
        yield some


def block_of_boards(
    columns: Sequence[tuple[str, Sequence[str | None]]], sizes: Sequence[int], places: Array, faults: dict[int, str]
) -> Block:
    """The first of the named `columns` has the boards."""
    schema = pa.schema([*((name, TEXT) for name, _ in columns), ("", WHOLE)])
    return Block(pa.record_batch([*(cells for _, cells in columns), sizes], schema), faults, places, BOARDS)


def blocks_of_batches(batches: Iterable[pa.RecordBatch], layout: Layout) -> Iterator[Block]:
    """For a source that has columns already."""
    number = 1
    for batch in batches:
        yield Block(batch, {}, number + np.arange(len(batch)), layout)
        number += len(batch)


def rows_longer_than(limit: int, texts: pa.Array) -> list[int]:
    """In characters, without the line end."""
    if texts.get_total_buffer_size() <= limit or pc.max(pc.binary_length(texts)).as_py() <= limit:
        return []
    return np.flatnonzero(pc.greater(pc.utf8_length(pc.ascii_rtrim(texts, "\r\n")), limit)).tolist()


def first_bytes(texts: pa.Array) -> bytes:
    """They often show that no record needs a closer look. An empty text, which is a faulty record's, gives any byte."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts), 4 * texts.offset)
    return bytes(np.frombuffer(data, np.uint8).take(starts, mode="clip")) if data else b""
