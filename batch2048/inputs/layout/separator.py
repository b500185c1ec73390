"""What separates a table's cells, and where its records end. A record is a line, unless a quoted cell holds more."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import util
from itertools import filterfalse
from typing import Any

from batch2048.board.values.faults import TOO_LONG, Broken
from batch2048.board.values.names import MAX_LINE
from batch2048.board.values.notation import REMARK
from batch2048.inputs.layout.columns import Row, count_filled, filled
from batch2048.inputs.layout.grids import rows_to_a_board
from batch2048.inputs.layout.header import find_header, holds_tiles, is_number
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal

Line = tuple[int, str]  # its number and its text

LINES_SAMPLED = 400
SPACES = " "  # any run of them, with brackets and commas

_SEPARATORS = ",;\t|"
_WORD = re.compile(r'[^\s\[\],"]+')
_OPEN_QUOTE = Broken("a quote never closes; is it a stray one, or is the file truncated?")
_STRAY_QUOTE = Broken("stray quote: a separator must follow the quote that ends a cell")

# A copy of the csv module's core, since its limit on a cell holds for all who share the module.
_CSV_SPEC: Any = util.find_spec("_csv")
_csv = util.module_from_spec(_CSV_SPEC)
_CSV_SPEC.loader.exec_module(_csv)
_csv.field_size_limit(2 * MAX_LINE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False  # whether spaces after the separator belong to it
    padded: bool = False  # and those before it too, as in Markdown

    def records(self, lines: Iterable[Line], held: dict[int, str], limit: float = MAX_LINE) -> Iterator[Line]:
        """Quotes are strict, or a stray one would join all rows up to the next. A broken record costs one line.

        `held` starts empty, and has the lines of a record while its quote is open. What is no text just passes.
        """
        length = 0.0
        for number, text in lines:
            if held and (rest := self._checked('"' + text)) is not _STRAY_QUOTE:
                held[number] = text
                length += limit if text is TOO_LONG else len(text)
                if length > limit:  # there is no telling whether its lines are records
                    raise Refusal(f"{TOO_LONG}, or a quote never closes", min(held))
                if rest is not _OPEN_QUOTE:
                    yield min(held), "".join(held.values())
                    held.clear()
                continue
            if held:
                yield from self._each_alone(held)
                held.clear()
            if (record := self._checked(text)) is _OPEN_QUOTE:
                held[number] = text
                length = len(text)
            else:
                yield number, record
        yield from self._each_alone(held)

    def rows(self, records: Iterable[str]) -> Iterator[list[str]]:
        """The cells of each record. A broken one has none."""
        texts = ("" if type(text) is Broken else text for text in records)
        if self.separator == SPACES:
            return map(_WORD.findall, texts)
        rows = self._reader(texts)
        return ([cell.rstrip(" ") for cell in row] for row in rows) if self.padded else rows

    def sample(self, lines: list[Line], reading: Reading) -> tuple[dict[int, str], list[list[str]]]:
        """Their records by line, and the cells of each."""
        records = dict(self.records(lines, {}, math.inf))
        rows = list(self.rows(records.values()))
        if reading.hex:  # so that the layout is found as for any board in one cell
            rows = [
                [re.sub(r"(?i)^\s*(0x[0-9a-f]+|[0-9a-f]{9,})\s*$", "0 0/0 0", cell) for cell in row] for row in rows
            ]
        return records, rows

    @property
    def whole_records(self) -> str:
        """A pattern for a passage in which each line is a record with sound quotes."""
        separator = re.escape(self.separator)
        cell = f'("([^"\\n]|"")*"|[^{separator}"\\n]*)'
        return f"^({cell}({separator}{cell})*\\r?\\n)*$"

    def _checked(self, line: str) -> str:
        """Itself, or what is wrong with its quotes."""
        if type(line) is not str or '"' not in line or self.separator == SPACES:
            return line
        try:
            next(self._reader([line], strict=True))
        except _csv.Error as error:
            return _OPEN_QUOTE if "end of data" in str(error) else _STRAY_QUOTE
        return line

    def _reader(self, records: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return _csv.reader(records, delimiter=self.separator, skipinitialspace=self.spaced, strict=strict)

    def _each_alone(self, lines: dict[int, str]) -> Iterator[Line]:
        """The lines of a broken record. One that opens a quote would come to the same end."""
        return zip(lines, map(self._checked, lines.values()))


def find_dialect(head: list[Line], reading: Reading) -> Dialect:
    """The separator that reveals the fullest header or, failing that, the most numbers and whole boards."""

    @cache
    def merit(separator: str) -> tuple[int, ...]:
        _, rows = Dialect(separator).sample(head, reading)
        try:
            found = find_header(rows, reading)
        except Refusal:  # a header that needs an option; reading it says which
            return (MAX_LINE,)
        if not found:
            return 0, sum(_sense(row, separator) for row in rows)
        width = len(found.names)
        return count_filled(found.names), width, list(map(len, rows)).count(width)

    lines = [text for _, text in head if text is not TOO_LONG]
    best = max(filter("".join(lines).__contains__, _SEPARATORS), key=merit, default=",")
    if merit(best)[0] < 2:  # it may have one column, or spaces
        lines = list(filterfalse(REMARK.match, filled(lines)))
        best = max(_SEPARATORS, key=merit)
        may_be_spaced = lines and re.fullmatch(r"[\d\s.]+", lines[-1]) and merit(best)[0] == 0
        if _are_printed_rows(lines, reading) or (may_be_spaced and merit(SPACES) > merit(best)):
            best = SPACES
    return Dialect(best)


def _are_printed_rows(lines: list[str], reading: Reading) -> bool:
    """Of boards that were printed row by row."""
    are_lists = all(re.fullmatch(r"\s*\[{1,2}[\d\s.,]+\]{1,2},?\s*", line) for line in lines)
    return are_lists and rows_to_a_board([len(_WORD.findall(line)) for line in lines], reading) > 0


def _sense(row: Row, separator: str) -> int:
    """How many of the row's cells are a number or a board. A bracket cut from its mate spoils it."""
    if any(cell.count("[") != cell.count("]") for cell in row):
        return 0
    numbers = sum(is_number(cell) and (separator == ";" or "," not in cell) for cell in row)
    return numbers + sum(map(holds_tiles, row))
