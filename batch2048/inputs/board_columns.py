"""Takes the boards out of a sheet's columns. Unless they are plain integers, they become text for the one parser."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import excerpt
from batch2048.inputs.sheet import LISTS, Sheet, as_texts, per_value
from batch2048.rules import MAX_TILE
from batch2048.values.board_text import parse_tiles
from batch2048.values.faults import MaybeExponent
from batch2048.values.notation import tile_text, whole_number
from batch2048.values.reading import Reading
from batch2048.values.shapes import FLAT, Tiles

_HEX = re.compile("(0x)?([0-9a-f]+)")
_EXPONENTS = {ord(f"{exponent:x}"): f"{exponent} " for exponent in range(16)}


def board_sizes(sheet: Sheet, reading: Reading) -> Array:
    """What the layout says of each board's size, or 0."""
    layout = sheet.block.layout
    count = len(layout.board)
    if layout.has_sizes:
        return sheet.block.batch.columns[-1].to_numpy()
    if layout.column_for_each_row:
        return np.full(len(sheet), 0 if reading.shape else count)
    return np.full(len(sheet), math.isqrt(count) if count > 1 and not reading.exact_shape else 0)


def board_tiles(sheet: Sheet, reading: Reading, sizes: Array) -> Tiles:
    layout = sheet.block.layout
    if layout.column_for_each_row:
        rows = pc.binary_join_element_wise(*map(sheet.texts, layout.board), "/", null_handling="replace")
        return parse_tiles(rows, reading.log2)
    if len(layout.board) > 1:
        return _from_cells(sheet, reading, sizes)

    name = sheet.names[layout.board[0]] if layout.board else reading.board or "board"
    if not layout.board or (name and len(sheet.find(name)) > 1):
        boards = sheet.named(name)
    else:
        boards = sheet.column(layout.board[0])
    if reading.hex:
        return _from_hex(sheet, as_texts(boards), reading)
    if tiles := _from_plain_numbers(boards, reading.log2):
        return tiles
    texts = _spelled(boards) if isinstance(boards, LISTS) else as_texts(boards)
    tiles = parse_tiles(texts, reading.log2)
    for row, fault in tiles.faults.items():  # a line that is no row of this board holds no exponents either
        if type(fault) is MaybeExponent and sizes[row] ** 2 not in (
            0,
            len(texts[row].as_py().replace("/", " ").split()),
        ):
            tiles.faults[row] = str(fault)
    return tiles


def _from_plain_numbers(values: pa.Array, log2: bool) -> Tiles | None:
    """If all are lists of tiles, of one shape. Arrays mostly are, and spelling them would take longer than solving."""
    count = len(values)
    sides = []
    while isinstance(values, LISTS):
        lengths = pc.list_value_length(values)
        shortest, longest = pc.min_max(lengths, skip_nulls=False).as_py().values()
        if not shortest or shortest < longest:
            return None
        sides.append(shortest)
        values = values.flatten()
    if len(sides) not in (1, 2) or not pa.types.is_integer(values.type) or values.null_count:
        return None
    numbers = values.to_numpy()
    if numbers.min() < 0 or numbers.max() > (MAX_TILE.bit_length() - 1 if log2 else MAX_TILE):
        return None
    if not log2 and (numbers & (numbers - 1)).any():
        return None
    exponents = numbers.astype(np.uint8) if log2 else np.bitwise_count(numbers - 1)
    codes = (exponents + 1) * (numbers > 0)
    cells = math.prod(sides)
    height = sides[0] if len(sides) == 2 else FLAT
    return Tiles(codes, np.arange(count) * cells, np.full(count, cells), np.full(count, height), {})


def _spelled(values: pa.Array) -> pa.Array:
    """Tiles, or lists of them to any depth. A null among tiles is an empty square."""
    if isinstance(values, LISTS):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        parts = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), _spelled(values.flatten()))
        return pc.binary_join_element_wise("[", pc.binary_join(parts, " "), "]", "")
    if pa.types.is_floating(values.type):  # a short float's own spelling would round a large tile
        values = values.cast(pa.float64())
    elif not pa.types.is_integer(values.type):
        values = as_texts(values)
    encoded = values.dictionary_encode(null_encoding="encode")
    texts = [tile_text(str(0 if value is None else value)) for value in encoded.dictionary.to_pylist()]
    return pa.array(texts, pa.string()).take(encoded.indices)


def _from_cells(sheet: Sheet, reading: Reading, sizes: Array) -> Tiles:
    board = sheet.block.layout.board
    cells = [_spelled(sheet.column(index)) for index in board]
    tiles = parse_tiles(pc.binary_join_element_wise(*cells, " "), reading.log2)
    names = {sheet.names[index] for index in board}
    for row, keys in enumerate(sheet.keys):
        if missing := names.difference(keys):
            sheet.faults.setdefault(row, f"the record has no {min(missing)}; write 0 or null for an empty cell")

    # A smaller board in the first columns would pass for a large one with empty rows.
    texts, indices = per_value(pc.coalesce(sheet.named("size"), sheet.named("n")))
    stated = np.array([whole_number(text) or len(board) for text in texts])[indices]
    for row in np.flatnonzero(stated < sizes).tolist():
        codes = tiles.codes[tiles.starts[row] :][: len(board)]
        if row not in tiles.faults and not codes[stated[row] ** 2 :].any():
            side = sizes[row]
            sheet.faults.setdefault(row, f"the size is {stated[row]}, but the board's columns make {side} × {side}")
    return tiles


def _from_hex(sheet: Sheet, boards: pa.Array, reading: Reading) -> Tiles:
    """A hex digit, an exponent, to each cell."""
    cells = math.prod(reading.exact_shape or ())
    texts = []
    for row, text in enumerate(boards.fill_null("").to_pylist()):
        digits = ""
        if found := _HEX.fullmatch(text.strip().lower()):
            # A program that prints a number with 0x leaves out its leading zeros.
            digits = found[2].zfill(cells if found[1] else 0)
        else:
            sheet.faults.setdefault(row, f"{excerpt(text, 30)} is not a board of hex digits")
        texts.append((digits[::-1] if reading.hex == "reverse" else digits).translate(_EXPONENTS))
    return parse_tiles(texts, log2=True)
