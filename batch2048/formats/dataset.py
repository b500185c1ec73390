"""From the sheets of all inputs to records that are ready to solve."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array, Boards, depth_number
from batch2048.errors import UserError, excerpt, notice
from batch2048.formats import results
from batch2048.formats.board_text import parse_boards
from batch2048.formats.notation import parse_depth, whole_number
from batch2048.formats.sheet import Column, Reading, Sheet
from batch2048.formats.sources import MemorySource, Source
from batch2048.rules import DEFAULT_DEPTH
from batch2048.solvers.interface import PER_MOVE, UNKNOWN

_NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "<na>")


@dataclass
class Records:
    ids: pa.Array
    boards: Boards  # a depth is UNKNOWN where it could not be read
    expected: Array
    faults: dict[int, str]  # with file and line
    kept: dict[str, pa.Array]
    place: Callable[[int], str]
    earlier: pa.Table | None  # the input's own results, if it has them and they are wanted

    def __len__(self) -> int:
        return len(self.boards)


class Dataset:
    """Opens every input at once, so that what is wrong with one is said before any work."""

    def __init__(
        self,
        sources: Sequence[Source],
        reading: Reading,
        depth: float | None = None,
        keep: Sequence[str] = (),
        with_results: bool = False,
    ) -> None:
        self.sources, self.reading, self.depth, self.with_results = sources, reading, depth, with_results
        self.has_per_move, self.all_are_results = False, True
        self.kept: dict[str, str] = {}  # name in the results: name in the input
        self._opened: dict[int, Iterator[Sheet]] = {}
        self._unseen = set(keep)
        self.earlier_solvers: set[str | None] = set()
        self._noticed = False
        self._rows_read, self._estimate = 0, 0
        more_names_may_come = False
        for number, source in enumerate(sources):
            sheets = map(results.as_typed, source.sheets(reading))
            first = next(sheets, None)
            if first is not None:
                self._inspect(first)
                more_names_may_come |= first.more_names_may_come
            elif not isinstance(source, MemorySource):
                raise UserError(f"{source.origin}: it is empty: no boards found")
            if number == 0 or not source.rereadable:
                self._opened[number] = chain([] if first is None else [first], sheets)
        if self._unseen and not more_names_may_come:
            raise UserError(f"--keep: the input has no column {excerpt(min(self._unseen))}")
        for name in dict.fromkeys(keep):
            column = name
            while results.is_result_column(column) or self.kept.get(column, name) != name:
                column = "input_" + column
            self.kept[column] = name

    def _inspect(self, sheet: Sheet) -> None:
        self._unseen = {name for name in self._unseen if not sheet.find(name)}
        if results.is_result_sheet(sheet):
            self.kept |= {name: name for name in results.kept_names(sheet)}
            self.earlier_solvers |= set(sheet.named("solver") or ())
            self.has_per_move |= bool(sheet.find(PER_MOVE[0]))
        else:
            self.all_are_results = False

    def estimated_count(self) -> int | None:
        return self._estimate or None

    def __iter__(self) -> Iterator[Records]:
        for number, source in enumerate(self.sources):
            before, first = self._rows_read, 1
            for sheet in self._opened.pop(number, None) or map(results.as_typed, source.sheets(self.reading)):
                self._rows_read += len(sheet)
                if share := source.share_read():
                    so_far = before + (self._rows_read - before) / share
                    self._estimate = round(so_far * len(self.sources) / (number + 1))
                yield self._records(sheet, source.origin, first)
                first += len(sheet)
        self._estimate = self._rows_read
        for name in sorted(self._unseen):
            notice(f"--keep: no record had a column {excerpt(name)}")

    def _records(self, sheet: Sheet, origin: str, first: int) -> Records:
        earlier = results.table_of(sheet, origin) if self.with_results and self.all_are_results else None
        ids = self._ids(sheet, origin, first)
        kept = {name: _texts(sheet, sheet.named(own, exact_first=True)) for name, own in self.kept.items()}
        self._unseen = {name for name in self._unseen if not sheet.find(name)}
        cells, sizes = self._boards(sheet)
        depths, expected = self._depths_and_answers(sheet)

        # Only the places are kept alive, not the sheet's text.
        places = Sheet(sheet.places, [], [].__getitem__, unit=sheet.unit)
        faults = {row: f"{places.place(origin, row)}: {cause}" for row, cause in sheet.faults.items()}
        boards = Boards(cells, sizes, depths)
        return Records(ids, boards, expected, faults, kept, lambda row: places.place(origin, row), earlier)

    def _ids(self, sheet: Sheet, origin: str, first: int) -> pa.Array:
        numbers = pa.array(np.arange(first, first + len(sheet))).cast(pa.string())
        if len(self.sources) > 1:
            numbers = pc.binary_join_element_wise(origin, numbers, ":")
        given = _texts(sheet, sheet.named("id"))
        return pc.if_else(pc.not_equal(given, "").fill_null(False), given, numbers)

    def _boards(self, sheet: Sheet) -> tuple[Array, Array]:
        if sheet.cells is not None:
            return sheet.cells, np.full(len(sheet), sheet.cells.shape[1], np.int64)
        texts = [text or "" for text in sheet.boards or sheet.named("board") or [None] * len(sheet)]
        cells, sizes, faults = parse_boards(texts, self.reading.log2)
        if sheet.sizes is not None:
            for row in np.flatnonzero((sizes != sheet.sizes) & (sizes > 0)).tolist():
                faults[row] = f"expected a board of size {sheet.sizes[row]}, but found one of size {sizes[row]}"
        faults |= _earlier_faults(sheet, texts)
        sheet.faults = faults | sheet.faults
        sizes[list(sheet.faults)] = 0
        return cells, sizes

    def _depths_and_answers(self, sheet: Sheet) -> tuple[Array, Array]:
        depths, depth_faults = _numbers(sheet, "depth", lambda text: depth_number(parse_depth(text)))
        expected, faults = _numbers(sheet, "expected", _parse_answer)
        if self.depth is None:
            depth_faults |= _earlier_faults(sheet, sheet.named("depth") or ())
            depths[depths == UNKNOWN] = DEFAULT_DEPTH
            depths[list(depth_faults)] = UNKNOWN
            faults |= depth_faults
        else:
            overruled = (depths != UNKNOWN) & (depths != depth_number(self.depth))
            overruled[list(depth_faults)] = True
            if not self._noticed and (expected[overruled] != UNKNOWN).any():
                self._noticed = True
                notice(f"--depth {self.depth} overrules the depth of some records, so their `expected` is set aside")
            depths[:], expected[overruled] = depth_number(self.depth), UNKNOWN
        sheet.faults = faults | sheet.faults
        return depths, expected


def _texts(sheet: Sheet, column: Column | None) -> pa.Array:
    return pa.nulls(len(sheet), pa.string()) if column is None else pa.array(column, pa.string())


def _earlier_faults(sheet: Sheet, cells: Column) -> dict[int, str]:
    """An invalid row of a result file stays so, with its first cause, until its empty cell is filled in."""
    if not results.is_result_sheet(sheet):
        return {}
    rows = enumerate(zip(cells, sheet.named("status") or (), sheet.named("error") or ()))
    return {row: error for row, (cell, status, error) in rows if error and not cell and status == "invalid"}


def _parse_answer(text: str) -> int:
    answer = whole_number(text)
    if answer is None:
        raise ValueError(f"the expected answer {excerpt(text)} is not a whole number")
    return answer


def _numbers(sheet: Sheet, name: str, parse: Callable[[str], int]) -> tuple[Array, dict[int, str]]:
    """A column has few different values, so each is parsed once."""
    texts = sheet.named(name)
    if texts is None:
        return np.full(len(sheet), UNKNOWN), {}
    numbers, causes = dict.fromkeys(texts, UNKNOWN), {}
    for text in numbers:
        if text is not None and text.strip().casefold() not in _NO_VALUE:
            try:
                numbers[text] = parse(text)
            except ValueError as error:
                causes[text] = str(error)
    faults = {row: causes[text] for row, text in enumerate(texts) if text in causes} if causes else {}
    return np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts)), faults
