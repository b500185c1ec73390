"""What every reader gives: blocks. A block is some records of one source, as an Arrow batch and its faults.

A reader's blocks are as small as suits it, and `joined` makes them worth a task.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.board.values.faults import Broken
from batch2048.board.values.names import MAX_LINE, MAX_RECORD
from batch2048.inputs.lines import BLOCK_BYTES, Line, Stretch, line_bounds, lines_of, stretches_of, with_line_feeds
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
    board: Sequence[int] = ()  # its columns
    bulk: int = 1  # about how many times the room of their text its records take

    # What its first records show.
    names: Sequence[str] = ()  # records that name their own columns may bring more
    column_for_each_row: bool = False
    usual_cells: int = 0  # of its boards, where it takes that to tell that one is cut short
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
        return f"{self.place(row)}: {fault}"

    def sample(self) -> "Block":
        """Of a source's first block: the records that settle the layout."""
        return replace(self, batch=self.batch[:SAMPLE], places=self.places[:SAMPLE])


def joined(blocks: Iterator[Block], size: int, fewest: int) -> Block | None:
    """The next, up to about that many bytes; but the `fewest` records, if they fit in BLOCK_BYTES."""
    batches = []
    places = []
    faults: dict[int, str] = {}
    rows = length = 0
    for block in blocks:
        batches.append(block.batch)
        places.append(block.places)
        faults |= {rows + row: fault for row, fault in block.faults.items()}
        rows += len(block)
        length += block.batch.get_total_buffer_size() // block.layout.bulk
        if length >= (BLOCK_BYTES if rows < fewest else size) or rows >= MOST_ROWS:
            break
    return Block(pa.concat_batches(batches), faults, np.concatenate(places), block.layout) if rows else None


def lines_or_columns(passages: Iterable[Line], needs_a_look: Callable[[str, bytes], object]) -> Iterator[Line]:
    """A passage whose every line is a record becomes one Arrow array, since Python would be slow to look at each.

    `needs_a_look` gets a passage, and the first byte of each of its lines.
    """
    for number, text in passages:
        data = np.frombuffer(text.encode(), np.uint8)
        bounds = line_bounds(data).astype(np.int32)
        is_fed = bounds[-1] == len(data) < MAX_RECORD and with_line_feeds(text) == text
        if is_fed and not needs_a_look(text, bytes(data[bounds[:-1]])):
            yield number, pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))
        else:
            yield from lines_of([(number, text)], MAX_LINE)


def blocks_of_texts(records: Iterable[Line], layout: Layout) -> Iterator[Block]:
    """For a layout that splits each record's whole text."""
    for are_single, group in groupby(records, lambda record: isinstance(record[1], str)):
        if are_single:
            yield from _blocks_of_stretches(stretches_of(group), _WHOLE_TEXTS, layout)
        else:
            for number, lines in group:
                yield Block(pa.record_batch([lines], _WHOLE_TEXTS), {}, number + np.arange(len(lines)), layout)


def blocks_of_boards(stretches: Iterable[Stretch], *names: str) -> Iterator[Block]:
    """After the places come the boards and other texts, which have those names, and then the boards' sizes."""
    schema = pa.schema([*((name, TEXT) for name in names), ("", WHOLE)])
    return _blocks_of_stretches(stretches, schema, Layout(has_sizes=True, board=[0]))


def blocks_of_batches(batches: Iterable[pa.RecordBatch], layout: Layout) -> Iterator[Block]:
    """For a source that has columns already."""
    number = 1
    for batch in batches:
        yield Block(batch, {}, number + np.arange(len(batch)), layout)
        number += len(batch)


def _blocks_of_stretches(stretches: Iterable[Stretch], schema: pa.Schema, layout: Layout) -> Iterator[Block]:
    """A text that is `Broken` becomes its row's fault."""
    for places, texts, *cells in stretches:
        faults: dict[int, str] = {row: text for row, text in enumerate(texts) if type(text) is Broken}
        if faults:
            texts = ["" if row in faults else text for row, text in enumerate(texts)]
        yield Block(pa.record_batch([texts, *cells], schema), faults, np.array(places), layout)
