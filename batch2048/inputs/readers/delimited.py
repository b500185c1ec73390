"""CSV, TSV and their relatives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.errors import UserError, notice
from batch2048.inputs.block import Block
from batch2048.inputs.layout.columns import Row, filled
from batch2048.inputs.layout.grids import find_grids, stacked
from batch2048.inputs.layout.header import Layout, find_header, is_number, without_header
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head
from batch2048.inputs.layout.separator import SPACES, Dialect, find_dialect
from batch2048.inputs.readers.grids import read_grids
from batch2048.inputs.sheet import Sheet
from batch2048.inputs.text.lines import REMARK, Lines, Window
from batch2048.values.notation import plain_name
from batch2048.values.reading import Reading
from batch2048.values.texts import Texts

_STARTS_A_WORD = np.array([bytes([byte]).isalnum() for byte in range(256)])
_MARKDOWN_RULE = re.compile(r"\s*:?-{3,}:?\s*")
_NUMBER_FIRST = re.compile(r"[\s\[({]*(array|-?\d)")


@dataclass
class TableBlock(Block):
    records: Texts
    dialect: Dialect
    layout: Layout
    unfinished: bool  # whether the file ends here without a line break

    def sheet(self, reading: Reading) -> Sheet:
        rows, names = self.dialect.arrow_rows(self.records), self.layout.names
        offsets = rows.offsets.to_numpy()
        lengths, cells = np.diff(offsets), pa.concat_arrays([rows.values, pa.array([""])])

        def column(index: int) -> pa.Array:
            return cells.take(np.where(index < lengths, offsets[:-1] + index, len(cells) - 1))

        sheet = Sheet(self, names, column, self.layout.board, escaped=True)
        # Names such as r1c1 leave no doubt about the shape.
        sheet.bare = len(self.layout.board) == 4 and len(re.findall(r"\d", names[self.layout.board[0]])) < 2
        sheet.bare |= len(names) == 1 and self.layout.header_row is None
        for row in np.flatnonzero(lengths != len(names)).tolist():
            if fault := self._misfit(rows[row], self.unfinished and row == len(self) - 1):
                sheet.faults.setdefault(row, fault)
        if self.unfinished and list(self.layout.board) == [len(names) - 1] and len(self) > 1:
            before, last = (re.findall(r"\d+|[/\]]", text) for text in column(len(names) - 1)[-2:].to_pylist())
            if len(last) < len(before) and all(map(str.isdigit, last)):  # the start of a board can pass for a flat one
                doubt = "the last board is short and has no line break; is the file truncated?"
                notice(f"{self.place(-1)}: {doubt}")
        return sheet

    def _misfit(self, cells: pa.Scalar, is_unfinished: bool) -> str | None:
        layout, count, width = self.layout, len(cells), len(self.layout.names)
        if count > width and filled(cells.as_py()[width:]):
            return f"{count} columns where {width} are expected; a cell that holds the separator needs quotes"
        if count < len(filled(layout.names)) and is_unfinished and layout.header_row is not None:
            return f"the last line has {count} of {width} columns; is the file truncated?"
        if len(layout.board) > 1 and count <= max(layout.board):
            return f"{count} columns where {width} are expected"
        return None


def read_table(pieces: Iterator[bytes], origin: str, reading: Reading, size: int) -> Iterator[Block]:
    window = Window(pieces, size)
    while window.fill():
        dialect = find_dialect(window, origin, reading)
        sample, rows = dialect.sample(window, reading)
        if any(map(filled, rows)):
            break
        if sample.faults:
            raise UserError(f"{origin}, line {sample.numbers[min(sample.faults)]}: {sample.faults[min(sample.faults)]}")
        window.drop(len(sample))
    else:
        return

    layout = None if reading.format == "grid" else find_header(rows, origin, reading)
    if layout is None or len(layout.board) > 1:
        rows = [[] if _is_remark(row, None) else row for row in rows]
    grids = None
    if (layout is None or all(map(is_number, filled(layout.names)))) and reading.board is None:
        grids = find_grids(rows, origin, reading)
    if grids is None and layout is None:
        if dialect.separator == SPACES:
            Head(list(sample.texts)[:LINES_SAMPLED]).refuse_other_layouts(origin)
        layout = without_header(rows, origin, reading)
        # A broken line that holds numbers is a record, not a title.
        broken = [
            row for row in sample.faults if re.search(rb"\d\W+\d", _line_at(window.data, sample.texts.starts[row]))
        ]
        layout = replace(layout, first_row=min([layout.first_row, *broken]))
    if grids is None and layout and _has_a_line_for_each_row(layout, rows, reading):
        grids = stacked(rows, layout.first_row, layout.board, (reading.exact_shape or (0,))[0])
    if grids:
        yield from read_grids(
            window, dialect, grids, layout.names if layout and layout.header_row is not None else (), origin
        )
    elif layout:
        # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
        spaced = len(layout.names) > 1 and all(name.startswith(" ") for name in layout.names[1:] if name)
        padded = spaced and all(name.endswith(" ") for name in layout.names[:-1] if name)
        if spaced:
            layout = replace(layout, names=[name.strip(" ") for name in layout.names])
        dialect.records(window, layout.first_row + 1)
        window.drop(layout.first_row)
        yield from _blocks(window, replace(dialect, spaced=spaced, padded=padded), layout)


def _line_at(data: bytes, start: int) -> bytes:
    return data[start : start + 1000].splitlines()[0]


def _has_a_line_for_each_row(layout: Layout, rows: list[list[str]], reading: Reading) -> bool:
    height, width = reading.exact_shape or (1, 0)
    first = next(filter(filled, rows[layout.first_row :]), [])
    cells = filled([first[index] for index in layout.board if index < len(first)])
    return height > 1 and len(layout.board) == width and all(map(is_number, cells))


def _blocks(window: Window, dialect: Dialect, layout: Layout) -> Iterator[Block]:
    while window.fill():
        records = dialect.records(window)
        lines = records.only(_is_data(records, dialect, layout))
        unfinished = len(lines) > 0 and lines.texts.ends[-1] == len(window.data)
        window.drop(len(records))
        if len(lines):
            yield TableBlock(lines.numbers, lines.faults, lines.texts.trimmed(), dialect, layout, unfinished)


def _is_data(lines: Lines, dialect: Dialect, layout: Layout) -> Array:
    """Not an empty row, a remark, or the header again as in files joined with `cat`. Few lines need a second look."""
    header = [] if is_number(layout.names[-1]) else [name.strip("\ufeff ") for name in layout.names]

    @cache
    def is_data(text: str) -> bool:
        cells = dialect.rows([text.lstrip("\ufeff")])[0]
        is_header = [cell.strip(" ") for cell in cells] == header
        return bool(filled(cells)) and not is_header and not _is_remark(cells, layout)

    texts, header_bytes = lines.texts, "".join(header).encode()
    first, header_digits = texts.bytes_at(0), sum(map(header_bytes.count, b"0123456789"))
    kept = texts.starts < texts.ends
    rows = np.flatnonzero(kept & (~_STARTS_A_WORD[first] | (first == (header_bytes or b"\0")[0])))
    digits = texts.take(rows).digit_counts()
    rows = rows[(digits == 0) | (digits == header_digits) | (first[rows] == ord("#")) | (first[rows] == ord("/"))]
    kept[rows] = list(map(is_data, texts.take(rows)))
    kept[list(lines.faults)] = True
    return kept


def _is_remark(cells: Row, layout: Layout | None) -> bool:
    """An id may start with # too, so a line that has a board, or most of a result's cells, is a record."""
    given = filled(cells)
    if not given or not REMARK.match(cells[0]):
        return bool(given) and all(map(_MARKDOWN_RULE.fullmatch, given)) and len(cells) > len(given) > 1
    if len(cells) > 1 and re.fullmatch(r"\s*#\w+", cells[0]):
        return False
    board = cells[1:] if layout is None else [cells[index] for index in layout.board if index < len(cells)]
    is_result = layout is not None and len(cells) == len(layout.names) and "status" in map(plain_name, layout.names)
    return not any(map(_NUMBER_FIRST.match, board)) and not (is_result and len(given) > 3)
