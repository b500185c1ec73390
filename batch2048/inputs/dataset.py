"""All the inputs of a run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from batch2048.board.values.notation import plain_name
from batch2048.errors import UsageError, UserError, excerpt, printable
from batch2048.inputs.block import Block, Layout
from batch2048.inputs.doubts import refuse_doubtful_boards, refuse_unused_depth
from batch2048.inputs.kept import common_columns, common_type, names_in_results, spelled_keep, without_a_role
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal, about
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.records import RecordReader
from batch2048.inputs.result_files import schema_of
from batch2048.inputs.settling import check_board
from batch2048.inputs.sheet import Sheet, sheet_of
from batch2048.inputs.sources import Source
from batch2048.options import spelled
from batch2048.results.columns import TEXT, kept_names

_GLANCE_BYTES = 32_000
_EMPTY = "it is empty: no boards found"


class Dataset:
    """Looks at the start of every input at once, so that what is wrong with one is said before any work."""

    def __init__(
        self, sources: Sequence[Source], reading: Reading, keep: Sequence[str] | None = None, keep_all: bool = False
    ) -> None:
        """Given `keep`, columns that neither it nor a role names may be left unread."""
        self.sources = sources
        self.reading = replace(reading, keep=keep, keep_all=keep_all)
        self.keep = list(keep or ())
        self.schemas: dict[str, pa.Schema] = {}  # of the inputs that are result files
        self.all_are_results = True
        self.names: set[str] = set()  # of the columns at the inputs' starts
        self.first_sheet: Sheet | None = None  # the start of the first input that has records
        self.layouts: dict[Source, Layout] = {}  # of the inputs that have records
        self.earlier_solvers: set[str | None] = set()
        self._opened: dict[Source, Iterator[Block]] = {}  # the first, and those that can't be read again
        self._columns: dict[Source, Sequence[str]] = {}
        self._without_a_role: dict[str, Sequence[str]] = {}  # by input
        self._types: dict[str, list[dict[str, pa.DataType]]] = defaultdict(list)  # by plain name, input and spelling
        self._may_bring_more: list[Source] = []  # columns, since their records name their own
        self._records_read = self._size_read = 0
        self._size = sum(source.size for source in sources)

        for source in sources:
            with about(source.origin):
                self._glance(source, stays_open=source is sources[0] or not source.rereadable)
        if len(sources) > 1 and not self._columns:
            raise UserError(f"{source.origin}: {_EMPTY}")
        self._refuse_results_among_boards()
        if self._columns:
            self._look_for_kept_columns()
        if keep_all:
            common = common_columns(self._without_a_role, self.keep)
            plain = set(map(plain_name, common))
            self.keep = common + [name for name in self.keep if plain_name(name) not in plain]

    def reader(
        self,
        depth: float | None,
        target: int | None = None,
        extras: Sequence[str] = (),
        with_results: bool = False,
        typed: bool = False,
    ) -> RecordReader:
        """`extras` are the result columns that the run's options add. Unless `typed`, kept columns are text."""
        reading = self.reading
        if depth is None:
            for source, names in self._columns.items():
                with about(source.origin):
                    refuse_unused_depth(names, reading)
        kept = names_in_results([*chain.from_iterable(map(kept_names, self.schemas.values())), *self.keep], extras)
        types = {column: self._type_of(name) if typed else TEXT for column, name in kept.items()}
        earlier = self.schemas if with_results and self.all_are_results else {}
        if earlier and "target" in extras and target is None:
            reading = replace(reading, columns={"target": "target", **reading.columns})
        return RecordReader(reading, depth, target, kept, len(self.sources) > 1, earlier, kept_types=types)

    def blocks(self) -> Iterator[Block]:
        for source in self.sources:
            counted = 0
            for block in self._opened.pop(source, None) or source.blocks(self.reading):
                read = source.size_read(block.first + len(block))
                self.count(len(block), read - counted)
                counted = read
                yield block
        self._size_read = self._size = 1

    def read_ahead(self, source: Source) -> Iterator[Block]:
        """Before the run, through a source that can be read again."""
        self._opened.pop(source, None)  # the copy of a pipe can't be read at two places
        return source.blocks(self.reading)

    def count(self, records: int, size: int) -> None:
        """Notes that so many records were read from so much of the sources' size."""
        self._records_read += records
        self._size_read += size

    def estimated_count(self) -> int | None:
        return round(self._records_read * self._size / self._size_read) if self._size_read else None

    def finish(self, reader: RecordReader, names_seen: set[str]) -> None:
        """Only now can a pipe or an iterator be known to lack a column."""
        for source in self.sources:
            source.check_unchanged()
        if all(source.rereadable for source in self._may_bring_more):
            return
        for name, option in reader.wanted().items():
            if name not in names_seen:
                raise UserError(f"{option}: no record had a column {excerpt(name)}")

    def _glance(self, source: Source, stays_open: bool) -> None:
        """At its first block."""
        blocks = source.blocks(self.reading, BLOCK_BYTES if stays_open or self.reading.keep_all else _GLANCE_BYTES)
        head = list(islice(blocks, 1))
        if stays_open:
            self._opened[source] = chain(head, blocks)
        if not head:
            if source.may_be_empty:
                return
            raise Refusal(_EMPTY)
        sheet = sheet_of(head[0].sample())
        check_board(sheet, self.reading)
        refuse_doubtful_boards(sheet, self.reading)
        self.first_sheet = self.first_sheet or sheet
        if sheet.layout.result_version:
            self.schemas[source.origin] = schema_of(sheet)
            self.earlier_solvers.update(sheet.named("solver").to_pylist())
        else:
            self.all_are_results = False

        roles = {role: name for role, name in self.reading.columns.items() if role != "board"}
        if sheet.keys and (self.reading.keep_all or not all(map(sheet.find, [*self.keep, *roles.values()]))):
            sheet = sheet_of(head[0])
            head += islice(blocks, 1)
            if head[1:]:
                self._may_bring_more.append(source)
        self._note_columns(source, sheet)
        for role, name in roles.items():
            if not sheet.find(name) and not (head[1:] and self._comes_later(source, name)):
                raise no_such_column(sheet.names, self.reading, role)

    def _note_columns(self, source: Source, sheet: Sheet) -> None:
        self.layouts[source] = sheet.layout
        self._columns[source] = sheet.names
        self.names.update(sheet.names)
        if self.reading.keep_all and not sheet.layout.result_version:
            self._without_a_role[source.origin] = without_a_role(sheet, self.reading)
        types: dict[str, dict[str, pa.DataType]] = defaultdict(dict)
        for name in sheet.names:
            has_type = sheet.layout.unit == "row"
            types[plain_name(name)][name] = sheet.values(name, exact_first=True).type if has_type else TEXT
        for plain, spellings in types.items():
            self._types[plain].append(spellings)

    def _type_of(self, name: str) -> pa.DataType:
        """An input may have both `X` and `x`. Then the exact name counts."""
        kinds: list[pa.DataType] = []
        for spellings in self._types[plain_name(name)]:
            kinds += [spellings[name]] if name in spellings else spellings.values()
        return common_type(kinds)

    def _comes_later(self, source: Source, name: str) -> bool:
        """Reads on until a record has that key. What can't be read twice is left to `finish`."""
        if not source.rereadable:
            return True
        return any(sheet_of(block).find(name) for block in self.read_ahead(source))

    def _look_for_kept_columns(self) -> None:
        seen = set(map(plain_name, self.names))
        for name in self.keep:
            if plain_name(name) in seen or any(self._comes_later(source, name) for source in self._may_bring_more):
                continue
            cause = f"{spelled('by')} or {spelled('keep')}: the input has no column {excerpt(name)}"
            if "," in name:
                raise UsageError(f"{cause}; for several, write {spelled_keep(name.split(','))}")
            raise UserError(cause)

    def _refuse_results_among_boards(self) -> None:
        """They are most likely an earlier run's, of these very boards."""
        firsts: dict[Path, dict[bool, str]] = defaultdict(dict)  # of each folder: a result file, and another
        for source in self._columns:
            if source.folder:
                firsts[source.folder].setdefault(source.origin in self.schemas, source.origin)
        for folder, kinds in firsts.items():
            if len(kinds) == 2:
                raise UserError(
                    f"{printable(folder.name)} holds both results, such as {kinds[True]}, and boards, such as "
                    f"{kinds[False]}; move the results to another folder, or name the files that you mean"
                )
