"""Takes the board out of a table's columns."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from batch2048.errors import UserError
from batch2048.formats.layout import (
    board_columns,
    by_position,
    cell_families,
    holds_tiles,
    is_number,
    is_square,
    no_board_column,
)
from batch2048.formats.notation import one_number, whole_number
from batch2048.formats.sheet import Reading, Sheet, plain_name


def with_board_columns(sheet: Sheet, origin: str, reading: Reading, required: bool = True) -> Sheet:
    """For formats that name their columns themselves."""
    wanted = reading.board_columns
    columns = board_columns(sheet.names, origin, wanted)
    if not columns and wanted is not None and required:
        columns = by_position(wanted, len(sheet.names), origin)
    if not columns and required and sheet.names:
        raise no_board_column(origin, sheet.names, wanted)
    if columns:
        take_board(sheet, columns, origin, reading)
    return sheet


def take_board(sheet: Sheet, columns: Sequence[int], origin: str, reading: Reading) -> None:
    if len(columns) == 1:
        sheet.boards = sheet.named(sheet.names[columns[0]]) if sheet.names[columns[0]] else sheet.column(columns[0])
        if reading.board_columns is None:
            _refuse_board_numbers(sheet, origin)
        return
    records = list(zip(*map(sheet.column, columns)))
    if all(len((cell or "").split()) == len(columns) for cell in records[0]):  # a column for each row
        sheet.boards = ["/".join(cell or "" for cell in cells) for cells in records]
        sheet.sizes = [len(columns)] * len(sheet)
        return
    if not is_square(len(columns)):
        raise UserError(f"{origin}: {len(columns)} columns don't make a square board")
    side = math.isqrt(len(columns))
    sheet.boards = list(map(join_cells, records))
    names = {sheet.names[index] for index in columns}
    for row, fields in enumerate(sheet.fields):
        if missing := names - fields.keys():
            sheet.faults.setdefault(row, f"the record has no {min(missing)}; write 0 or null for an empty cell")
    sheet.sizes = [side] * len(sheet)
    # A smaller board in the first columns would pass for a large one with empty rows.
    for row, stated in enumerate(sheet.named("size") or sheet.named("n") or ()):
        size = whole_number(stated or "") or side
        if size < side and not any(cell.strip("0.") for cell in (sheet.boards[row] or "").split()[size**2 :]):
            sheet.faults.setdefault(row, f"the size is {size}, but the board's columns make {side} × {side}")


def _refuse_board_numbers(sheet: Sheet, origin: str) -> None:
    """A column `board` that counts 1, 2, 3 would pass for boards of one cell."""
    if all(is_number(text or "") for text in sheet.boards or ()) and not sheet.find("max_tile"):
        others = [index for index, name in enumerate(sheet.names) if plain_name(name) != "id"]
        if cell_families(sheet.names) or any(holds_tiles(sheet.column(index)[0] or "") for index in others[:100]):
            raise UserError(f"{origin}: the column `board` holds single numbers; pick another with --board-columns")


def join_cells(cells: Iterable[str | None]) -> str:
    """An empty cell is an empty square."""
    return " ".join(map(_tile_text, cells))


@lru_cache(maxsize=256)  # a column has few different values
def _tile_text(cell: str | None) -> str:
    return one_number(cell or "") or "0"
