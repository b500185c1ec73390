"""Takes the board out of a table's columns."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from batch2048.errors import UserError
from batch2048.formats.layout import board_columns, by_position, is_square, no_board_column
from batch2048.formats.notation import one_number, whole_number
from batch2048.formats.sheet import Reading, Sheet


def with_board_columns(sheet: Sheet, origin: str, reading: Reading, required: bool = True) -> Sheet:
    """For formats that name their columns themselves."""
    wanted = reading.board_columns
    columns = board_columns(sheet.names, origin, wanted)
    if not columns and wanted is not None and required:
        columns = by_position(wanted, len(sheet.names), origin)
    if not columns and required and sheet.names:
        raise no_board_column(origin, sheet.names, wanted)
    return take_board(sheet, columns, origin) if columns else sheet


def take_board(sheet: Sheet, columns: Sequence[int], origin: str) -> Sheet:
    if len(columns) == 1:
        sheet.boards = sheet.named(sheet.names[columns[0]]) if sheet.names[columns[0]] else sheet.column(columns[0])
        return sheet
    if not is_square(len(columns)):
        raise UserError(f"{origin}: {len(columns)} columns don't make a square board")
    side = math.isqrt(len(columns))
    sheet.boards = [join_cells(cells) for cells in zip(*map(sheet.column, columns))]
    sheet.sizes = [side] * len(sheet)
    # A smaller board in the first columns would pass for a large one with empty rows.
    for row, stated in enumerate(sheet.named("size") or sheet.named("n") or ()):
        size = whole_number(stated or "") or side
        if size < side and not any(cell.strip("0.") for cell in (sheet.boards[row] or "").split()[size**2 :]):
            sheet.faults.setdefault(row, f"the size is {size}, but the board's columns make {side} × {side}")
    return sheet


def join_cells(cells: Iterable[str | None]) -> str:
    """An empty cell is an empty square."""
    return " ".join(map(_tile_text, cells))


@lru_cache(maxsize=256)  # a column has few different values
def _tile_text(cell: str | None) -> str:
    return one_number(cell or "") or "0"
