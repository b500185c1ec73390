"""What separates a table's cells. A record is a line, unless a quoted cell holds more."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.names import MAX_LINE
from batch2048.board.values.notation import REMARK
from batch2048.inputs.layout.cells import Cut, cut_records, split_cells
from batch2048.inputs.layout.columns import Row, count_filled, filled
from batch2048.inputs.layout.grids import is_caption, rows_to_a_board
from batch2048.inputs.layout.header import find_header, holds_tiles, is_tile
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal

LINES_SAMPLED = 400
SPACES = " "  # any run of them, with brackets and commas

_SEPARATORS = ",;\t|"
_LIKE_SPACES = bytes.maketrans(b'[],"', b"    ")
_HEX_BOARD = re.compile(r"(?i)^\s*(0x[0-9a-f]+|[0-9a-f]{9,})\s*$")


@dataclass(frozen=True)
class Sample:
    """A table's first records."""

    rows: list[list[str]]  # a blank or broken one has no cells
    lines_before: list[int]  # each, and the next
    faults: dict[int, str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False  # whether spaces after the separator belong to it
    padded: bool = False  # and those before it too, as in Markdown

    def has_quotes(self, text: str) -> bool:
        return self.separator != SPACES and '"' in text

    def cut(self, text: str, is_last: bool) -> Cut:
        return cut_records(text, self.separator, self.spaced, is_last)

    def rows(self, records: pa.Array) -> pa.ListArray:
        """The cells of each record. A blank one has an empty cell."""
        records = pc.ascii_rtrim(records, "\r\n")
        _, offsets, buffer = records.buffers()
        data = bytes(buffer)
        if self.separator == SPACES:
            spaced = pa.StringArray.from_buffers(len(records), offsets, pa.py_buffer(data.translate(_LIKE_SPACES)))
            return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spaced))
        if not self.spaced and b'"' not in data:
            return pc.split_pattern(records, self.separator)
        rows = split_cells(records, self.separator, self.spaced)
        return pa.ListArray.from_arrays(rows.offsets, pc.ascii_rtrim(rows.values, " ")) if self.padded else rows

    def sample(self, lines: list[str], reading: Reading) -> Sample:
        text = "".join(lines)
        if self.has_quotes(text):
            records, lines_before, faults, _ = self.cut(text, is_last=True)
        else:
            records, lines_before, faults = pa.array(lines, pa.string()), np.arange(len(lines) + 1), {}
        rows: list[list[str]] = [
            [] if cells == [""] or row in faults else cells for row, cells in enumerate(self.rows(records).to_pylist())
        ]
        if reading.hex:  # so that the layout is found as for any board in one cell
            rows = [[_HEX_BOARD.sub("0 0/0 0", cell) for cell in row] for row in rows]
        return Sample(rows, lines_before.tolist(), faults)


def find_dialect(lines: list[str], reading: Reading) -> Dialect:
    """The separator that reveals the fullest header or, failing that, the most numbers and whole boards."""

    @cache
    def merit(separator: str) -> tuple[int, ...]:
        rows = Dialect(separator).sample(lines, reading).rows
        try:
            found = find_header(rows, reading)
        except Refusal:  # a header that needs an option; reading it says which
            return (MAX_LINE,)
        if not found:
            return 0, sum(_sense(row, separator) for row in rows)
        width = len(found.names)
        return count_filled(found.names), width, list(map(len, rows)).count(width)

    best = max(filter("".join(lines).__contains__, _SEPARATORS), key=merit, default=",")
    if merit(best)[0] < 2:  # it may have one column, or spaces
        best = max(_SEPARATORS, key=merit)
        data = [line for line in filterfalse(REMARK.match, filled(lines)) if not is_caption(line[:200].split())]
        may_be_spaced = data and re.fullmatch(r"[\d\s._·-]+", data[-1]) and merit(best)[0] == 0
        if (merit(best)[0] == 0 and _are_printed_rows(data, reading)) or (
            may_be_spaced and merit(SPACES) > merit(best)
        ):
            best = SPACES
    return Dialect(best)


def _are_printed_rows(lines: list[str], reading: Reading) -> bool:
    """Of boards that were printed row by row."""
    are_lists = all(re.fullmatch(r"\s*\[{1,2}[\d\s.,]+\]{1,2},?\s*", line) for line in lines)
    return are_lists and rows_to_a_board([len(re.findall(r"[\d.]+", line)) for line in lines], reading) > 0


def _sense(row: Row, separator: str) -> int:
    """How many of the row's cells are a tile or a board. None, in a caption or with a bracket cut from its mate."""
    if any(cell.count("[") != cell.count("]") for cell in row) or is_caption(row):
        return 0
    tiles = sum(is_tile(cell) and (separator == ";" or "," not in cell) for cell in row)
    return tiles + sum(map(holds_tiles, row))
