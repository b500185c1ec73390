"""Tables that have a line for each row of a board."""

from collections.abc import Iterator
from itertools import tee

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.faults import Broken
from batch2048.board.values.notation import REMARK, tile_text
from batch2048.inputs.layout.columns import Row, cells_at, filled
from batch2048.inputs.layout.grids import Grids
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.separator import Dialect
from batch2048.inputs.lines import Line, Record

_Grid = list[tuple[int, str, Row]]  # each line's number, text and cells


def grid_records(
    lines: Iterator[Line], dialect: Dialect, grids: Grids, header: Row, reading: Reading
) -> Iterator[Record]:
    """Each grid's line, its board, the cells of its first line under the header, and its size."""
    width = len(header)

    def spelled(row: Row) -> str:
        if grids.columns:  # cells beyond the table make the row too long
            row = cells_at(row, grids.columns) + filled(row[width or grids.columns[-1] + 1 :])
        return " ".join(map(tile_text, row))

    for grid in filter(None, _grouped(lines, dialect, grids, header)):
        numbers, texts, rows = zip(*grid)
        board = next((text for text in texts if type(text) is Broken), "/".join(map(spelled, rows)))
        yield numbers[0], board, *(rows[0] + [""] * width)[:width], 0 if reading.shape else len(grids.columns)


def _grouped(lines: Iterator[Line], dialect: Dialect, grids: Grids, header: Row) -> Iterator[_Grid]:
    grid: _Grid = []
    lines, again = tee(lines)
    for index, ((number, text), cells) in enumerate(zip(lines, dialect.rows(text for _, text in again))):
        if REMARK.match(text) or (header and cells == header):
            continue
        # A line of only separators is an empty row inside a grid, and a blank line between two.
        is_inside = index == 0 or (grid and grids.height)
        is_row = type(text) is Broken or filled(cells) or (len(cells) > 1 and is_inside)
        if is_row:
            grid.append((number, text, cells))
        if len(grid) in (grids.height, 4 * MAX_SIZE) or (not is_row and grids.blank_line_ends_one):
            yield grid
            grid = []
    yield grid
