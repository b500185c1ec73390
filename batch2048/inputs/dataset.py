"""All the inputs of a run."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa

from batch2048.errors import UsageError, UserError, each_notice_once, excerpt, notice
from batch2048.inputs import result_files
from batch2048.inputs.block import BLOCK_BYTES, Block
from batch2048.inputs.board_columns import find_board
from batch2048.inputs.layout.columns import no_such_column
from batch2048.inputs.records import RecordReader
from batch2048.inputs.sheet import Sheet
from batch2048.inputs.sources import Source
from batch2048.results.columns import is_result_column, kept_names
from batch2048.values.reading import Reading

_GLANCE_BYTES = 2**12
_MOST_TINY_KEPT = 4096  # as their blocks, to spare reading them again


class Dataset:
    """Looks at the start of every input at once, so that what is wrong with one is said before any work."""

    def __init__(self, sources: Sequence[Source], reading: Reading, keep: Sequence[str] = ()) -> None:
        self.sources, self.reading, self.keep = sources, reading, list(keep)
        self.schemas: dict[str, pa.Schema] = {}  # of the inputs that are result files
        self.all_are_results = True
        self.names: set[str] = set()  # of the columns at the inputs' starts
        self.earlier_solvers: set[str | None] = set()
        self._opened: dict[int, Iterator[Block]] = {}
        self._records_read, self._size_read, self._size = 0, 0.0, sum(source.size for source in sources)
        unseen, more_may_come, is_empty = set(keep), False, True
        for number, source in enumerate(sources):
            is_tiny = source.rereadable and source.size < _GLANCE_BYTES and number < _MOST_TINY_KEPT
            stays_open = number == 0 or is_tiny or not source.rereadable
            head, blocks = _opened(source, reading, BLOCK_BYTES if stays_open else _GLANCE_BYTES)
            blocks = iter(list(blocks)) if is_tiny else blocks  # which closes its file
            if head:
                sheet, is_empty = self._inspected(head[0]), False
                unseen = {name for name in unseen if not sheet.find(name)}
                absent = [role for role, name in reading.columns.items() if role != "board" and not sheet.find(name)]
                if (unseen or absent) and (sheet.fields or head[0].unit == "item"):  # each record names its own
                    head += islice(blocks, 1)
                more_may_come |= len(head) > 1
                if absent and len(head) == 1:
                    raise no_such_column(source.origin, sheet.names, reading, absent[0])
            elif not source.may_be_empty or (is_empty and 0 < number == len(sources) - 1):
                raise UserError(f"{source.origin}: it is empty: no boards found")
            if stays_open:
                self._opened[number] = chain(head, blocks)
        if unseen and not more_may_come:
            cause = f"--keep: the input has no column {excerpt(min(unseen))}"
            if "," in min(unseen):
                raise UsageError(f"{cause}; for several, write --keep {min(unseen).replace(',', ' --keep ')}")
            raise UserError(cause)

    def reader(
        self, depth: float | None, target: int | None = None, extras: Sequence[str] = (), with_results: bool = False
    ) -> RecordReader:
        """`extras` are the result columns that the run's options add."""
        kept: dict[str, str] = {}
        for name in dict.fromkeys([*chain.from_iterable(map(kept_names, self.schemas.values())), *self.keep]):
            column = name
            while is_result_column(column, extras) or kept.get(column, name) != name:
                column = "input_" + column
            kept[column] = name
        reader = RecordReader(self.reading, depth, target, kept, len(self.sources) > 1)
        if with_results and self.all_are_results:
            reader = replace(reader, earlier=self.schemas)
            if "target" in extras and not reader.has_targets():
                reader = replace(
                    reader, reading=replace(self.reading, columns={**self.reading.columns, "target": "target"})
                )
        return reader

    def blocks(self) -> Iterator[Block]:
        for number, source in enumerate(self.sources):
            share = 0.0
            for block in self._opened.pop(number, None) or source.blocks(self.reading):
                before, share = share, source.share_read(block.first + len(block))
                self.count(len(block), (share - before) * source.size)
                yield block
        self._size_read = self._size = 1

    def count(self, records: int, size: float) -> None:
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

    def _inspected(self, block: Block) -> Sheet:
        sheet = result_files.as_typed(block.sheet(self.reading))
        find_board(sheet, self.reading)
        self.names.update(sheet.names)
        if result_files.is_result_sheet(sheet):
            self.schemas[block.origin] = result_files.own_schema(sheet)
            self.earlier_solvers |= set(sheet.named("solver").unique().to_pylist())
        else:
            self.all_are_results = False
        return sheet


def _opened(source: Source, reading: Reading, size: int) -> tuple[list[Block], Iterator[Block]]:
    """Its first block, if it has one, and the others. A glance may end inside a large grid, so it refuses nothing."""
    blocks = source.blocks(reading, size)
    try:
        with each_notice_once(held=True) if size < BLOCK_BYTES else nullcontext():
            return list(islice(blocks, 1)), blocks
    except UserError:
        if size == BLOCK_BYTES:
            raise
    return _opened(source, reading, BLOCK_BYTES)
