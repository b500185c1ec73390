"""What separates a table's cells."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.errors import UserError
from batch2048.inputs.layout.columns import Row, filled
from batch2048.inputs.layout.header import find_header, holds_tiles, is_number
from batch2048.inputs.text.lines import REMARK, Lines, Window
from batch2048.values.names import MAX_RECORD
from batch2048.values.reading import Reading
from batch2048.values.texts import Texts

SPACES = " "  # any run of them, with brackets and commas

_LINES_SAMPLED = 400
_SEPARATORS = ",;\t|"
_WORD = re.compile(r'[^\s\[\],"]+')
_SPACED_NUMBERS = re.compile(r"[\d\s.]+")
_PRINTED_ROW = re.compile(r"\s*\[{1,2}[\d\s.,]+\]{1,2},?\s*")  # of a board printed row by row
_SEP_LINE = re.compile(r'"?sep=([\x01-\x7f])"?[,;\t]*\s*', re.IGNORECASE)
_HEX = re.compile(r"\s*(0x[0-9a-f]+|[0-9a-f]{9,})\s*", re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD + 2))


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False  # whether spaces after the separator belong to it
    padded: bool = False  # and those before it too, as in Markdown

    def records(self, window: Window, most: int | None = None) -> Lines:
        return window.records("" if self.separator == SPACES else self.separator, self.spaced, most)

    def rows(self, records: Iterable[str]) -> list[list[str]]:
        if self.separator == SPACES:
            return list(map(_WORD.findall, records))
        rows = csv.reader(records, delimiter=self.separator, skipinitialspace=self.spaced)
        return [[cell.rstrip(" ") for cell in row] for row in rows] if self.padded else list(rows)

    def arrow_rows(self, records: Texts) -> pa.ListArray:
        """The same, as Arrow's lists."""
        if self.spaced or self.separator == SPACES or b'"' in records.data:
            return pa.array(self.rows(records), pa.list_(pa.string()))
        return pc.split_pattern(records.to_arrow(), self.separator)

    def sample(self, window: Window, reading: Reading) -> tuple[Lines, list[list[str]]]:
        """The first records, and their cells."""
        lines = self.records(window, _LINES_SAMPLED)
        rows = self.rows(lines.texts)
        if reading.hex:  # so that the layout is found as for any board in one cell
            rows = [["0 0/0 0" if _HEX.fullmatch(cell) else cell for cell in row] for row in rows]
        return lines, rows


def find_dialect(window: Window, origin: str, reading: Reading) -> Dialect:
    """The separator that reveals the fullest header or, failing that, the most numbers and whole boards."""
    head = list(window.records(most=_LINES_SAMPLED).texts)
    if head and (stated := _SEP_LINE.fullmatch(head[0])):
        window.drop(1)
        return Dialect(stated[1])

    def merit(separator: str) -> tuple[int, ...]:
        rows = Dialect(separator).sample(window, reading)[1]
        try:
            found = find_header(rows, origin, reading)
        except UserError:  # a header that needs an option; reading it says which
            return (MAX_RECORD,)
        if found is None:
            return 0, sum(_sense(row, separator) for row in rows)
        return len(filled(found.names)), len(found.names), sum(len(row) == len(found.names) for row in rows)

    text = "".join(head)
    merits = {separator: merit(separator) for separator in _SEPARATORS if separator in text}
    if max(merits.values(), default=(0,))[0] < 2:  # it may have one column, or spaces
        lines = [line for line in head if line.strip() and not REMARK.match(line)]
        sides = {len(_WORD.findall(line)) for line in lines} if all(map(_PRINTED_ROW.fullmatch, lines)) else set()
        if len(lines) > 1 and len(sides) == 1 and (sides == {len(lines)} or _is_row_of(reading, min(sides))):
            return Dialect(SPACES)
        merits = {separator: merits.get(separator) or merit(separator) for separator in _SEPARATORS}
        best = max(merits.values())
        if lines and _SPACED_NUMBERS.fullmatch(lines[-1]) and best[0] == 0 and merit(SPACES) > best:
            return Dialect(SPACES)
    return Dialect(max(merits, key=merits.__getitem__))


def _is_row_of(reading: Reading, width: int) -> bool:
    return reading.shape is not None and width == (reading.exact_shape or (0, width))[1]


def _sense(row: Row, separator: str) -> int:
    """How many of the row's cells are a number or a board. A bracket cut from its mate spoils it."""
    if any(cell.count("[") != cell.count("]") for cell in row):
        return 0
    numbers = sum(is_number(cell) and (separator == ";" or "," not in cell) for cell in row)
    return numbers + sum(map(holds_tiles, row))
