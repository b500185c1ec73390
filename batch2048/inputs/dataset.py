"""All the inputs of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, filterfalse, islice

import pyarrow as pa

from batch2048.errors import UsageError, UserError, excerpt, notice
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal, about
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.records import RecordReader
from batch2048.inputs.result_files import schema_of
from batch2048.inputs.settling import check_board
from batch2048.inputs.sheet import sheet_of
from batch2048.inputs.sources import Source
from batch2048.results.columns import is_result_column, kept_names

_GLANCE_BYTES = 32_000
_EMPTY = "it is empty: no boards found"


class Dataset:
    """Looks at the start of every input at once, so that what is wrong with one is said before any work."""

    def __init__(self, sources: Sequence[Source], reading: Reading, keep: Sequence[str] | None = None) -> None:
        """Given `keep`, columns that neither it nor a role names may be left unread."""
        self.sources = sources
        self.reading = replace(reading, keep=keep)
        self.keep = list(keep or ())
        self.schemas: dict[str, pa.Schema] = {}  # of the inputs that are result files
        self.all_are_results = True
        self.names: set[str] = set()  # of the columns at the inputs' starts
        self.earlier_solvers: set[str | None] = set()
        self._opened: dict[Source, Iterator[Block]] = {}  # the first, and those that can't be read again
        self._unseen = set(self.keep)
        self._has_records = False
        self._records_read = self._size_read = 0
        self._size = sum(source.size for source in sources)

        for source in sources:
            with about(source.origin):
                self._glance(source, stays_open=source is sources[0] or not source.rereadable)
        if len(sources) > 1 and not self._has_records:
            raise UserError(f"{source.origin}: {_EMPTY}")
        for name in sorted(self._unseen):
            cause = f"--by or --keep: the input has no column {excerpt(name)}"
            if "," in name:
                raise UsageError(f"{cause}; for several, write --keep {name.replace(',', ' --keep ')}")
            raise UserError(cause)

    def reader(
        self, depth: float | None, target: int | None = None, extras: Sequence[str] = (), with_results: bool = False
    ) -> RecordReader:
        """`extras` are the result columns that the run's options add."""
        kept: dict[str, str] = {}
        for name in dict.fromkeys([*chain.from_iterable(map(kept_names, self.schemas.values())), *self.keep]):
            column = name
            while is_result_column(column, extras) or column in kept:
                column = "input_" + column
            kept[column] = name
        reading = self.reading
        earlier = self.schemas if with_results and self.all_are_results else {}
        if earlier and "target" in extras and target is None:
            reading = replace(reading, columns={"target": "target", **reading.columns})
        return RecordReader(reading, depth, target, kept, len(self.sources) > 1, earlier)

    def blocks(self) -> Iterator[Block]:
        for source in self.sources:
            counted = 0
            for block in self._opened.pop(source, None) or source.blocks(self.reading):
                read = source.size_read(block.first + len(block))
                self.count(len(block), read - counted)
                counted = read
                yield block
        self._size_read = self._size = 1

    def count(self, records: int, size: int) -> None:
        """Notes that so many records were read from so much of the sources' size."""
        self._records_read += records
        self._size_read += size

    def estimated_count(self) -> int | None:
        return round(self._records_read * self._size / self._size_read) if self._size_read else None

    def finish(self, reader: RecordReader, names_seen: set[str]) -> None:
        for source in self.sources:
            source.check_unchanged()
        for name, option in reader.wanted().items():
            if name not in names_seen:
                notice(f"{option}: no record had a column {excerpt(name)}")

    def _glance(self, source: Source, stays_open: bool, looks_far: bool = False) -> None:
        """At its first block."""
        looks_far |= stays_open
        blocks = source.blocks(self.reading, BLOCK_BYTES if looks_far else _GLANCE_BYTES)
        head = list(islice(blocks, 1))
        if stays_open:
            self._opened[source] = chain(head, blocks)
        if not head:
            if source.may_be_empty:
                return
            raise Refusal(_EMPTY)
        self._has_records = True
        sheet = sheet_of(head[0].sample())
        check_board(sheet, self.reading)
        if sheet.layout.result_version:
            self.schemas[source.origin] = schema_of(sheet)
            self.earlier_solvers.update(sheet.named("solver").to_pylist())
        else:
            self.all_are_results = False

        # Records that name their own columns may bring more later on. If they don't, `finish` says so.
        roles = {role: name for role, name in self.reading.columns.items() if role != "board"}
        if sheet.keys and not all(map(sheet.find, [*self._unseen, *roles.values()])):
            if not looks_far:
                return self._glance(source, stays_open, looks_far=True)
            sheet = sheet_of(*head)
            head += islice(blocks, 1)
        self.names.update(sheet.names)
        self._unseen = set() if head[1:] else set(filterfalse(sheet.find, self._unseen))
        for role, name in roles.items():
            if not sheet.find(name) and not head[1:]:
                raise no_such_column(sheet.names, self.reading, role)
