"""From each record's tiles in reading order, however they were written, to boards of the shape that is allowed."""

from dataclasses import dataclass

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.compiling import entry_point, inlined
from batch2048.rules import MAX_SIZE
from batch2048.values.reading import ANY_SHAPE, Shape

FLAT = 0  # the height of a board that is written with no rows
NOT_SQUARE = "the board is not square"
TOO_LARGE = f"the board is larger than the limit of {MAX_SIZE} × {MAX_SIZE}"

_CODE_OF_REMAINDER = np.zeros(67, np.int64)  # 2^0 to 2^62 all differ modulo 67, and none is 0
_CODE_OF_REMAINDER[[2**exponent % 67 for exponent in range(63)]] = range(1, 64)


@inlined
def code_of(tile: int) -> int:
    """Right for 0 and for powers of two."""
    return _CODE_OF_REMAINDER[np.uint64(tile) % np.uint64(67)]


@dataclass
class Tiles:
    codes: Array
    starts: Array  # of each record, in `codes`
    counts: Array
    heights: Array
    faults: dict[int, str]

    def replace(self, rows: Array, other: "Tiles") -> None:
        """`other` is a second reading of those rows."""
        self.starts[rows], self.counts[rows] = other.starts + len(self.codes), other.counts
        self.heights[rows] = other.heights
        self.codes = np.concatenate([self.codes, other.codes])
        self.faults |= {int(rows[row]): cause for row, cause in other.faults.items()}


def arrange(tiles: Tiles, shape: Shape, sizes: Array | None = None, compiled: bool = True) -> Boards:
    """Adds to the tiles' faults. `sizes` is what the layout says of each board, or 0. The depths are left at 0."""
    counts, flat = tiles.counts, tiles.heights == FLAT
    flat_heights = shape[0] if isinstance(shape, tuple) else np.sqrt(counts).astype(np.int64)
    heights = np.where(flat, flat_heights, tiles.heights)
    if sizes is not None and shape == ANY_SHAPE:  # only its size tells a board of one row from a flat one
        heights[flat & (counts == sizes)] = 1
        flat &= counts != sizes
    widths = counts // np.maximum(heights, 1)
    if isinstance(shape, tuple):
        wrong = (heights != shape[0]) | (counts != shape[0] * shape[1])
    else:
        wrong = (heights * heights != counts) & (flat | (shape is None))
    sides = np.maximum(heights, widths)
    for row in np.flatnonzero(wrong).tolist():
        tiles.faults.setdefault(row, _misfit(counts[row], None if flat[row] else heights[row], shape))
    for row in np.flatnonzero(sides > MAX_SIZE).tolist():
        tiles.faults.setdefault(row, TOO_LARGE)
    if sizes is not None:
        for row in np.flatnonzero((sides != sizes) & (sizes > 0)).tolist():
            tiles.faults.setdefault(row, f"expected a board of size {sizes[row]}, but found one of size {sides[row]}")
    faulty = list(tiles.faults)
    sides[faulty] = heights[faulty] = widths[faulty] = 0
    cells = np.zeros((len(sides), *[sides.max(initial=1)] * 2), np.uint8)
    (_lay_out if compiled else _lay_out.interpreted)(tiles.codes, tiles.starts, heights, widths, cells)
    shapes = np.stack([heights, widths], axis=1) if shape else None
    return Boards(cells, sides, np.zeros_like(sides), shapes)


def _misfit(count: int, height: int | None, shape: Shape) -> str:
    if isinstance(shape, tuple):
        found = f"has {count} tiles" if height is None else f"is {height} × {count // height}"
        return f"the board {found}, but --shape says {shape[0]}x{shape[1]}"
    if height is None:
        advice = "; write it in rows, or give its shape, as in --shape 3x4" if shape else ""
        return f"{count} tiles don't make a square board{advice}"
    return f"{NOT_SQUARE}: it is {height} × {count // height}"


@entry_point
def _lay_out(codes: Array, starts: Array, heights: Array, widths: Array, cells: Array) -> None:
    for index in range(len(starts)):
        for row in range(heights[index]):
            source, target = codes[starts[index] + row * widths[index] :], cells[index, row]
            for column in range(widths[index]):
                target[column] = source[column]
