"""Tables that have a line for each row of a board."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.inputs.block import Block
from batch2048.inputs.board_columns import joined, tile_texts
from batch2048.inputs.layout.columns import filled
from batch2048.inputs.layout.grids import Grids
from batch2048.inputs.layout.separator import Dialect
from batch2048.inputs.readers.judge import counted
from batch2048.inputs.sheet import Sheet
from batch2048.inputs.text.lines import REMARK, Lines, Window
from batch2048.rules import MAX_SIZE
from batch2048.values.reading import Reading
from batch2048.values.texts import Texts

_ROW, _ONLY_SEPARATORS, _BLANK, _NO_DATA = range(4)


@dataclass
class GridBlock(Block):
    lines: Texts
    heights: Array
    dialect: Dialect
    columns: Sequence[int]
    header: Sequence[str]  # if there is one, its other columns are read from each grid's first line

    def sheet(self, reading: Reading) -> Sheet:
        rows = self.dialect.rows(self.lines)
        firsts = [rows[first] for first in (self.heights.cumsum() - self.heights).tolist()]
        board_rows = list(map(self._board_cells, rows))
        cells = pa.array(board_rows, pa.list_(pa.string()))
        lines = joined(tile_texts(cells.values), pc.list_value_length(cells).to_numpy(), " ")
        boards = joined(lines, self.heights, "/")

        def column(index: int) -> pa.Array:
            if index == len(self.header):
                return boards
            return pa.array([row[index] if index < len(row) else "" for row in firsts], pa.string())

        sizes = None if reading.exact_shape else np.full(len(self), 0 if reading.shape else len(self.columns))
        return Sheet(self, [*self.header, ""], column, [len(self.header)], sizes=sizes)

    def _board_cells(self, row: list[str]) -> list[str]:
        if not self.columns:
            return row
        surplus = filled(row[len(self.header) or self.columns[-1] + 1 :])
        return [row[index] for index in self.columns if index < len(row)] + surplus


def read_grids(window: Window, dialect: Dialect, grids: Grids, header: Sequence[str], origin: str) -> Iterator[Block]:
    line = int(dialect.records(window, grids.first_row + 1).numbers[max(grids.first_row - 1, 0)])
    window.drop(grids.first_row)
    blocks = _blocks(window, dialect, grids, header)
    return blocks if grids.count is None else counted(blocks, grids.count, line, origin)


def _blocks(window: Window, dialect: Dialect, grids: Grids, header: Sequence[str]) -> Iterator[Block]:
    first_line = window.line
    while window.fill():
        lines = dialect.records(window)
        kinds = _kinds(lines, dialect, header)
        if len(lines) and lines.numbers[0] == first_line and kinds[0] == _ONLY_SEPARATORS:
            kinds[0] = _ROW
        *found, last = _group(kinds, grids)
        is_over = window.ended if window.all_shown() else bool(last) and last[0] == 0
        if is_over and last:
            found, last = [*found, last], []
        window.drop(last[0] if last else len(lines))
        if found:
            rows, heights = np.concatenate(found), np.array(list(map(len, found)))
            faults = {n: lines.faults[row] for n, grid in enumerate(found) for row in grid if row in lines.faults}
            places = lines.numbers[[grid[0] for grid in found]]
            yield GridBlock(places, faults, lines.texts.take(rows).trimmed(), heights, dialect, grids.columns, header)


def _kinds(lines: Lines, dialect: Dialect, header: Sequence[str]) -> Array:
    kinds = np.where(lines.texts.starts == lines.texts.ends, _BLANK, _ROW)
    first = lines.texts.bytes_at(0)
    for row in np.flatnonzero((kinds == _ROW) & ((first < ord("0")) | (first > ord("9")))).tolist():
        cells = dialect.rows([lines.texts[row]])[0]
        if REMARK.match(lines.texts[row]) or (header and cells == header):
            kinds[row] = _NO_DATA
        elif not filled(cells):
            kinds[row] = _ONLY_SEPARATORS if len(cells) > 1 else _BLANK
    kinds[list(lines.faults)] = _ROW
    return kinds


def _group(kinds: Array, grids: Grids) -> list[list[int]]:
    """The lines of each grid. The last grid is unfinished, and may be empty."""
    found: list[list[int]] = [[]]
    for line, kind in enumerate(kinds.tolist()):
        is_row = kind == _ROW or (kind == _ONLY_SEPARATORS and bool(found[-1]) and grids.height is not None)
        if is_row:
            found[-1].append(line)
        is_full = len(found[-1]) == grids.height or len(found[-1]) == 4 * MAX_SIZE
        if is_full or (found[-1] and not is_row and kind != _NO_DATA and grids.blank_line_ends_one):
            found.append([])
    return found
