"""Boards that are lists of numbers already: from Parquet, arrays, DataFrames and Python's lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.compiling import entry_point
from batch2048.compiling.vectors import bit_count
from batch2048.rules import MAX_TILE
from batch2048.values.board_text import parse_tiles
from batch2048.values.shapes import FLAT, Tiles
from batch2048.values.texts import Texts

_NO_TILE = 255
_TOP_EXPONENT = MAX_TILE.bit_length() - 1


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def holds_numbers(kind: pa.DataType) -> bool:
    """Whether it is a list of numbers, or of such lists."""
    if not _is_list(kind):
        return False
    return is_numeric(kind.value_type.value_type if _is_list(kind.value_type) else kind.value_type)


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def tiles_of(lists: pa.Array, log2: bool) -> Tiles:
    """A null is an empty cell. A faulty board is spelled out for the parser, which names the cause."""
    lengths, values = _unnested(lists)
    counts, heights, faulty = lengths, np.full(len(lists), FLAT), lengths == 0
    if pa.types.is_fixed_size_list(values.type) and not values.null_count:
        heights, counts, values = lengths, lengths * values.type.list_size, values.flatten()
        faulty = counts == 0
    elif _is_list(values.type):
        widths, values = _unnested(values)
        heights, counts = lengths, _sums(widths, lengths)
        faulty |= (counts == 0) | (_sums(widths**2, lengths) * heights != counts**2)  # equal only if the widths are

    numbers = values.to_numpy(zero_copy_only=False)
    if values.null_count:
        numbers = np.where(values.is_null().to_numpy(zero_copy_only=False), 0, numbers)
    if numbers.dtype.kind == "f":
        numbers = np.where((np.abs(numbers) < np.float64(2**62)) & (numbers == np.floor(numbers)), numbers, -1)
    codes = np.empty(len(numbers), np.uint8)
    if not _encode(numbers.astype(np.int64, copy=False), bool(log2), codes):
        faulty |= _sums(codes == _NO_TILE, counts) > 0

    tiles, rows = Tiles(codes, counts.cumsum() - counts, counts, heights, {}), np.flatnonzero(faulty)
    if len(rows):
        spelled = ["" if board is None else str(board) for board in lists.take(rows).to_pylist()]
        tiles.replace(rows, parse_tiles(Texts.of(spelled), log2))
    return tiles


def _unnested(lists: pa.Array) -> tuple[Array, pa.Array]:
    return pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.int64), lists.flatten()


def _sums(values: Array, lengths: Array) -> Array:
    """Of the runs of those lengths."""
    return np.diff(np.concatenate([[0], values.cumsum()])[lengths.cumsum()], prepend=0)


@entry_point
def _encode(numbers: Array, log2: bool, codes: Array) -> bool:
    """Returns whether all are tiles."""
    all_are_tiles = True
    for index in range(len(numbers)):
        number = numbers[index]
        if log2:
            is_tile, code = 0 <= number <= _TOP_EXPONENT, number + (number > 0)
        else:
            is_tile = (number & (number - 1)) | (number & -2 * MAX_TILE) == 0
            code = bit_count(2 * number - 1) & 63  # unlike a look-up, this runs on vectors
        codes[index] = code if is_tile else _NO_TILE
        all_are_tiles &= is_tile
    return all_are_tiles
