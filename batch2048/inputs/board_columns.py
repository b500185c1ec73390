"""Takes the boards out of a sheet's columns. Unless they are plain numbers, they become text for the one parser."""

import math
import re
from contextlib import suppress
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.rules import MAX_TILE
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.column_text import as_texts
from batch2048.board.values.notation import tile_text
from batch2048.board.values.shapes import FLAT, Tiles
from batch2048.compiling import entry_point, int64, reads, writes
from batch2048.compiling.vectors import bit_count
from batch2048.errors import excerpt
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sheet import LISTS, Sheet, rows_where
from batch2048.results.columns import REAL, TEXT

_LARGEST_EXPONENT = MAX_TILE.bit_length() - 1
_EXPONENTS = {ord(f"{exponent:x}"): f"{exponent} " for exponent in range(16)}


def board_tiles(sheet: Sheet, reading: Reading) -> tuple[Tiles, Array | int]:
    """Also what the layout says of the boards' size, or 0."""
    layout = sheet.layout
    count = len(layout.board)
    if layout.column_for_each_row:
        rows = pc.binary_join_element_wise(*map(sheet.texts, layout.board), "/", null_handling="replace")
        return parse_tiles(rows, reading.log2), 0 if reading.shape else count
    if count > 1:
        size = 0 if reading.exact_shape else math.isqrt(count)
        return _from_cells(sheet, reading.log2, size), size

    name = sheet.names[layout.board[0]] if count else reading.board or "board"
    boards = sheet.values(name) if name else sheet.column(*layout.board)
    if isinstance(boards, pa.FixedShapeTensorArray):
        boards = _nested(boards)
    sizes: Array | int = sheet.block.batch[-1].to_numpy() if layout.has_sizes else 0
    if reading.hex:
        return _from_hex(sheet, as_texts(boards), reading), sizes
    if not isinstance(boards, LISTS):
        return parse_tiles(as_texts(boards), reading.log2), sizes
    return _from_plain_numbers(boards, reading.log2) or parse_tiles(_spelled(boards), reading.log2), sizes


def _nested(tensors: pa.FixedShapeTensorArray) -> pa.Array:
    """As lists of lists. With a permutation, the cells are stored in another order than they are read in."""
    kind = tensors.type
    count = math.prod(kind.shape)
    order = np.arange(count).reshape(kind.shape).transpose(kind.permutation)
    starts = (tensors.offset + np.arange(len(tensors))) * count
    lists = tensors.storage.values.take(np.add.outer(starts, order).ravel())
    for length in reversed(order.shape):
        lists = pa.FixedSizeListArray.from_arrays(lists, length)
    return lists.take(pa.array(np.arange(len(tensors)), mask=np.asarray(tensors.is_null())))


def _from_plain_numbers(values: pa.Array, log2: bool) -> Tiles | None:
    """If all are lists of tiles, of one shape. Arrays mostly are, and spelling them would take longer than solving."""
    count = len(values)
    sides = []
    while isinstance(values, LISTS):
        lengths = np.asarray(values.value_lengths())
        if not 0 < lengths.min() == lengths.max():
            return None
        sides.append(lengths[0])
        values = values.flatten()
    codes = np.empty(len(values), np.uint8)
    with suppress(pa.ArrowException):  # on a null, a fraction, or a number that does not fit
        is_plain = len(sides) <= 2 and isinstance(values, pa.NumericArray)
        if is_plain and not _encode(values.cast(pa.uint32()).to_numpy(), bool(log2), codes):
            counts = np.full(count, math.prod(sides))
            return Tiles(codes, np.arange(count) * counts, counts, np.full(count, sides[0] if sides[1:] else FLAT), {})
    return None


@entry_point
def _encode(numbers: Annotated[Array, reads(np.uint32)], log2: bool, codes: Annotated[Array, writes(np.uint8)]) -> int:
    """Returns 0 if all are tiles."""
    flaws = 0
    for at in range(len(numbers)):
        number = int64(numbers[at])
        flaws |= number > _LARGEST_EXPONENT if log2 else number & (number - 1)
        codes[at] = number + (number > 0) if log2 else bit_count(2 * number - 1) % 64
    return flaws


def _spelled(values: pa.Array) -> pa.Array:
    """Tiles, or lists of them to any depth. A null among tiles is an empty square."""
    if isinstance(values, LISTS):
        ends = np.cumsum(values.value_lengths().fill_null(0))
        parts = pa.ListArray.from_arrays(np.append(0, ends), _spelled(values.flatten()))
        return pc.binary_join_element_wise("[", pc.binary_join(parts, " "), "]", "")
    if isinstance(values, pa.FloatingPointArray):  # a short float's own spelling would round a large tile
        values = values.cast(REAL)
    elif not isinstance(values, pa.NumericArray):
        values = as_texts(values)
    encoded = values.dictionary_encode("encode")
    texts = [tile_text(str(value or 0)) for value in encoded.dictionary.to_pylist()]
    return pa.array(texts, TEXT).take(encoded.indices)


def _from_cells(sheet: Sheet, log2: bool, size: int) -> Tiles:
    board = sheet.layout.board
    tiles = parse_tiles(pc.binary_join_element_wise(*map(_spelled, map(sheet.column, board)), " "), log2)
    names = {sheet.names[index] for index in board}
    for row, keys in enumerate(sheet.keys):
        if missing := names.difference(keys):
            sheet.blame(row, f"the record has no {min(missing)}; write 0 or null for an empty cell")

    # A smaller board in the first columns would pass for a large one with empty rows.
    stated = sheet.numbers("size" if sheet.find("size") else "n", strict=False)
    for row in rows_where((stated > 0) & (stated < size)):
        if row not in tiles.faults and not tiles.codes[tiles.starts[row] :][stated[row] ** 2 : len(board)].any():
            sheet.blame(row, f"the size is {stated[row]}, but the board's columns make one of size {size}")
    return tiles


def hex_digits(text: str, cells: int) -> str:
    """Empty if it is no such board. A program that prints a number leaves out the zeros that make up the `cells`."""
    found = re.fullmatch(r"\s*(0x)?([0-9a-f]+)\s*", text.lower())
    if not found:
        return ""
    is_number = found[1] or not found[2].startswith("0")
    return found[2].zfill(cells if is_number else 0)


def _from_hex(sheet: Sheet, boards: pa.Array, reading: Reading) -> Tiles:
    """A hex digit, an exponent, to each cell."""
    cells = math.prod(reading.exact_shape or ())
    texts = []
    for row, text in enumerate(boards.fill_null("").to_pylist()):
        digits = hex_digits(text, cells)
        if not digits:
            sheet.blame(row, f"{excerpt(text)} is not a board of hex digits")
        texts.append((digits[::-1] if reading.hex == "reverse" else digits).translate(_EXPONENTS))
    return parse_tiles(texts, log2=True)
