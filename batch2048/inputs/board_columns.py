"""Takes the boards out of a sheet's columns."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.inputs.layout.columns import by_position, cell_families, is_square, named_board, no_such_column
from batch2048.inputs.layout.header import holds_tiles, is_number
from batch2048.inputs.sheet import Sheet, per_value
from batch2048.values.board_hex import hex_tiles
from batch2048.values.board_numbers import holds_numbers, is_numeric, tiles_of
from batch2048.values.board_text import parse_tiles
from batch2048.values.notation import one_number, plain_name, whole_number
from batch2048.values.reading import Reading
from batch2048.values.shapes import Tiles
from batch2048.values.texts import Texts


def find_board(sheet: Sheet, reading: Reading) -> Sequence[int]:
    """Its columns. Where records name their own, only the first ones must have a board."""
    origin = sheet.block.origin
    columns = sheet.board or named_board(sheet.names, origin, reading)
    if not columns and reading.board and sheet.names:
        columns = by_position(reading.board, len(sheet.names), origin)
    if not columns and sheet.block.first == 0 and sheet.names:
        raise no_such_column(origin, sheet.names, reading)
    is_guessed = len(columns) == 1 and reading.board is None and not reading.hex and len(sheet.names) > 1
    if is_guessed and sheet.block.first == 0 and sheet.tiles is None:
        _refuse_board_numbers(sheet, sheet.column(columns[0]))
    return columns


def board_tiles(sheet: Sheet, reading: Reading) -> Tiles:
    """Also notes in the sheet what its columns say of the boards' sizes."""
    if sheet.tiles is not None:
        return sheet.tiles
    columns = find_board(sheet, reading)
    if len(columns) > 1:
        return _from_many_columns(sheet, columns, reading)
    name = sheet.names[columns[0]] if columns else ""
    values = sheet.column(columns[0]) if columns else pa.nulls(len(sheet), pa.string())
    if name and len(sheet.find(name)) > 1:
        values = sheet.named(name)
    if holds_numbers(values.type) and not reading.hex:
        return tiles_of(values, reading.log2)
    texts = values if values.type == pa.string() else sheet.texts(columns[0])
    return hex_tiles(texts, reading) if reading.hex else parse_tiles(Texts.from_arrow(texts), reading.log2)


def tile_texts(cells: pa.Array) -> pa.Array:
    """Cells that hold one tile each, as the parser reads them. An empty cell is an empty square."""
    texts, indices = per_value(cells)
    return pa.array([one_number(text) or "0" for text in texts], pa.string()).take(indices)


def joined(texts: pa.Array, lengths: Array, separator: str) -> pa.Array:
    """Each run of that many texts as one."""
    return pc.binary_join(pa.ListArray.from_arrays(np.append(0, lengths.cumsum()).astype(np.int32), texts), separator)


def _from_many_columns(sheet: Sheet, columns: Sequence[int], reading: Reading) -> Tiles:
    count, values = len(columns), [sheet.column(index) for index in columns]
    by_record = np.arange(count * len(sheet)).reshape(count, -1).T.ravel()
    lengths = np.full(len(sheet), count)
    if all(is_numeric(column.type) for column in values):
        cells = pa.concat_arrays([column.cast(pa.float64(), safe=False) for column in values]).take(by_record)
        tiles = tiles_of(pa.FixedSizeListArray.from_arrays(cells, count), reading.log2)
    else:
        cells = pa.concat_arrays(list(map(sheet.texts, columns))).take(by_record).fill_null("")
        widths = {len(cell.split()) for cell in cells[:count].to_pylist()}
        if widths == {count} or (reading.shape and min(widths) > 1):  # a column for each row
            sheet.sizes = None if reading.shape else lengths
            return parse_tiles(Texts.from_arrow(joined(cells, lengths, "/")), reading.log2)
        tiles = parse_tiles(Texts.from_arrow(joined(tile_texts(cells), lengths, " ")), reading.log2)

    names = {sheet.names[index] for index in columns}
    for row, fields in enumerate(sheet.fields):
        if missing := names.difference(fields):
            sheet.faults.setdefault(row, f"the record has no {min(missing)}; write 0 or null for an empty cell")
    if reading.exact_shape:
        return tiles
    if not is_square(count):
        raise UserError(f"{sheet.block.origin}: {count} columns don't make a square board")
    sheet.sizes = np.full(len(sheet), math.isqrt(count))
    _refuse_smaller_boards(sheet, tiles, math.isqrt(count))
    return tiles


def _refuse_smaller_boards(sheet: Sheet, tiles: Tiles, side: int) -> None:
    """A smaller board in the first columns would pass for a large one with empty rows."""
    texts, indices = per_value(sheet.named("size" if sheet.find("size") else "n"))
    sizes = np.array([whole_number(text) or side for text in texts])[indices]
    for row in np.flatnonzero(sizes < side).tolist():
        start, size = tiles.starts[row], sizes[row]
        if row not in tiles.faults and not tiles.codes[start + size**2 : start + side**2].any():
            sheet.faults.setdefault(row, f"the size is {size}, but the board's columns make {side} × {side}")


def _refuse_board_numbers(sheet: Sheet, boards: pa.Array) -> None:
    """A column `board` that counts 1, 2, 3 would pass for boards of one cell."""
    if all(is_number(str(board.as_py())) for board in boards) and not sheet.find("max_tile"):
        others = [index for index, name in enumerate(sheet.names) if plain_name(name) != "id"][:100]
        if cell_families(sheet.names) or any(holds_tiles(sheet.texts(index)[0].as_py() or "") for index in others):
            advice = "pick another with --board-columns"
            raise UserError(f"{sheet.block.origin}: the column `board` holds single numbers; {advice}")
