"""What separates a table's cells, and where its records end. A record is a line, unless a quoted cell holds more."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import util
from itertools import filterfalse
from typing import Any

from batch2048.errors import UserError
from batch2048.inputs.layout.columns import Row, filled
from batch2048.inputs.layout.header import find_header, holds_tiles, is_number
from batch2048.values.faults import TOO_LONG, Broken
from batch2048.values.names import MAX_LINE, MAX_RECORD
from batch2048.values.notation import REMARK
from batch2048.values.reading import Reading

Line = tuple[int, str]  # its number and its text

LINES_SAMPLED = 400
SPACES = " "  # any run of them, with brackets and commas

_SEPARATORS = ",;\t|"
_WORD = re.compile(r'[^\s\[\],"]+')
_SPACED_NUMBERS = re.compile(r"[\d\s.]+")
_PRINTED_ROW = re.compile(r"\s*\[{1,2}[\d\s.,]+\]{1,2},?\s*")  # of a board printed row by row
_HEX = re.compile(r"\s*(0x[0-9a-f]+|[0-9a-f]{9,})\s*", re.IGNORECASE)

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

    def records(self, lines: Iterable[Line], held: list[Line], origin: str = "") -> Iterator[Line]:
        """Quotes are strict, or a stray one would join all rows up to the next. A broken record costs one line.

        `held` starts empty, and has the lines of a record while its quote is open. A `Plain` passage just passes.
        """
        length = 0
        for line in lines:
            number, text = line
            if held and (found := self._record.fullmatch('"' + text)):
                length += MAX_LINE if text is TOO_LONG and origin else len(text)
                if length > MAX_LINE:  # there is no telling whether its lines are records
                    raise UserError(f"{origin}, line {held[0][0]}: {TOO_LONG}, or a quote never closes")
                held.append(line)
                if not found["open"]:
                    yield held[0][0], "".join(part for _, part in held)
                    held.clear()
                continue
            if held:
                yield from self._each_alone(held, self._stray_quote)
                held.clear()
            if type(text) is not str or '"' not in text or self.separator == SPACES:
                yield line
            elif (found := self._record.fullmatch(text)) and found["open"]:
                held.append(line)
                length = len(text)
            else:
                yield number, text if found else self._stray_quote
        yield from self._each_alone(held, Broken("a quote never closes; is the file truncated?"))

    def rows(self, records: Iterable[str]) -> Iterator[list[str]]:
        """The cells of each record. A broken one has none."""
        texts = ("" if type(text) is Broken else text for text in records)
        if self.separator == SPACES:
            return map(_WORD.findall, texts)
        rows = _csv.reader(texts, delimiter=self.separator, skipinitialspace=self.spaced)
        return ([cell.rstrip(" ") for cell in row] for row in rows) if self.padded else rows

    def sample(self, lines: list[Line], reading: Reading) -> list[list[str]]:
        """The cells of their records."""
        rows = self.rows(text for _, text in self.records(lines, []))
        if reading.hex:  # so that the layout is found as for any board in one cell
            return [["0 0/0 0" if _HEX.fullmatch(cell) else cell for cell in row] for row in rows]
        return list(rows)

    @property
    def whole_records(self) -> str:
        """A pattern for a passage in which each line is a record with sound quotes."""
        separator = re.escape(self.separator)
        cell = f'("([^"\\n]|"")*"|[^{separator}"\\n]*)'
        return f"^({cell}({separator}{cell})*\\r?\\n)*$"

    @cached_property
    def _record(self) -> re.Pattern[str]:
        """Matches a line with no stray quote. The group `open` is a last cell whose quote is still open."""
        separator = re.escape(self.separator)
        spaces = " *+" if self.spaced else ""
        opened = '"(?:[^"]++|"")*+'
        cell = f'{spaces}(?:{opened}"|(?!")[^{separator}]*+)'
        return re.compile(f"(?:{cell}{separator})*+(?:{cell}[\r\n]*|{spaces}(?P<open>{opened}))")

    @property
    def _stray_quote(self) -> Broken:
        return Broken(f"stray quote: '{self.separator}' expected after '\"'")

    def _each_alone(self, lines: list[Line], fault: Broken) -> Iterator[Line]:
        """The lines of a broken record. One that opens a quote would come to the same end, so it has the same fault."""
        for number, text in lines:
            if found := self._record.fullmatch(text):
                yield number, fault if found["open"] else text
            else:
                yield number, self._stray_quote


def find_dialect(head: list[Line], origin: str, reading: Reading) -> Dialect:
    """The separator that reveals the fullest header or, failing that, the most numbers and whole boards."""

    def merit(separator: str) -> tuple[int, ...]:
        rows = Dialect(separator).sample(head, reading)
        try:
            found = find_header(rows, origin, reading)
        except UserError:  # a header that needs an option; reading it says which
            return (MAX_RECORD,)
        if found is None:
            return 0, sum(_sense(row, separator) for row in rows)
        return len(filled(found.names)), len(found.names), sum(len(row) == len(found.names) for row in rows)

    lines = [text for _, text in head if text is not TOO_LONG]
    merits = {separator: merit(separator) for separator in _SEPARATORS if separator in "".join(lines)}
    if max(merits.values(), default=(0,))[0] < 2:  # it may have one column, or spaces
        lines = list(filterfalse(REMARK.match, filled(lines)))
        if _are_printed_rows(lines, reading):
            return Dialect(SPACES)
        merits = {separator: merits.get(separator) or merit(separator) for separator in _SEPARATORS}
        best = max(merits.values())
        if lines and _SPACED_NUMBERS.fullmatch(lines[-1]) and best[0] == 0 and merit(SPACES) > best:
            return Dialect(SPACES)
    return Dialect(max(merits, key=merits.__getitem__))


def _are_printed_rows(lines: list[str], reading: Reading) -> bool:
    if len(lines) < 2 or not all(map(_PRINTED_ROW.fullmatch, lines)):
        return False
    widths = {len(_WORD.findall(line)) for line in lines}
    if reading.exact_shape:
        return widths in ({len(lines)}, {reading.exact_shape[1]})
    return len(widths) == 1 if reading.shape else widths == {len(lines)}


def _sense(row: Row, separator: str) -> int:
    """How many of the row's cells are a number or a board. A bracket cut from its mate spoils it."""
    if any(cell.count("[") != cell.count("]") for cell in row):
        return 0
    numbers = sum(is_number(cell) and (separator == ";" or "," not in cell) for cell in row)
    return numbers + sum(map(holds_tiles, row))
