"""From each record's tiles in reading order, however they were written, to boards of the shape that is allowed."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.notation import ANY_SHAPE, Shape
from batch2048.compiling import entry_point, reads, writes
from batch2048.compiling.vectors import unsigned

FLAT = 0  # the height of a board that is written with no rows
NOT_SQUARE = "the board is not square"  # starts the cause
TOO_LARGE = f"the board is larger than the limit of {MAX_SIZE} × {MAX_SIZE}"


@dataclass
class Tiles:
    codes: Array
    starts: Array  # of each record, in `codes`
    counts: Array
    heights: Array
    faults: dict[int, str]


def arrange(tiles: Tiles, shape: Shape, sizes: Array) -> Boards:
    """Adds to the tiles' faults. `sizes` is what the layout says of each board, or 0. The depths are left at 0."""
    counts = tiles.counts
    flat = tiles.heights == FLAT
    heights = np.where(flat, shape[0] if isinstance(shape, tuple) else np.sqrt(counts).astype(np.int64), tiles.heights)
    if shape == ANY_SHAPE:  # only its size tells a board of one row from a flat one
        heights[flat & (counts == sizes)] = 1
        flat &= counts != sizes
    widths = counts // np.maximum(heights, 1)
    if isinstance(shape, tuple):
        misfits = (heights != shape[0]) | (counts != shape[0] * shape[1])
    else:
        misfits = (heights * heights != counts) & (flat | (shape is None))
    sides = np.maximum(heights, widths)
    is_faulty = misfits | (sides > MAX_SIZE) | (sides != sizes) & (sizes > 0)
    is_faulty[list(tiles.faults)] = False  # a record keeps its first fault
    for row in np.flatnonzero(is_faulty).tolist():
        if misfits[row]:
            fault = _misfit(int(counts[row]), None if flat[row] else int(heights[row]), shape)
        elif sides[row] > MAX_SIZE:
            fault = TOO_LARGE
        else:
            fault = f"expected a board of size {sizes[row]}, but found one of size {sides[row]}"
        tiles.faults[row] = fault

    faulty = list(tiles.faults)
    sides[faulty] = heights[faulty] = widths[faulty] = 0
    side = sides.max(initial=1)
    cells = np.zeros((len(sides), side, side), np.uint8)
    _lay_out(tiles.codes, tiles.starts, heights, widths, cells)
    shapes = np.stack([heights, widths], axis=1) if shape else None
    return Boards(cells, sides, np.zeros_like(sides), shapes)


@lru_cache
def _misfit(count: int, height: int | None, shape: Shape) -> str:
    found = f"has {count} tiles" if height is None else f"is {height} × {count // height}"
    if isinstance(shape, tuple):
        return f"the board {found}, but the shape is given as {shape[0]}x{shape[1]}"
    if height is None:
        advice = "; write it in rows, or give its shape, such as 3x4" if shape else ""
        return f"{count} tiles don't make a square board{advice}"
    return f"{NOT_SQUARE}: it {found}"


@entry_point
def _lay_out(
    codes: Annotated[Array, reads(np.uint8)],
    starts: Annotated[Array, reads(np.int64)],
    heights: Annotated[Array, reads(np.int64)],
    widths: Annotated[Array, reads(np.int64)],
    cells: Annotated[Array, writes(np.uint8, 3)],
) -> None:
    for index in range(len(starts)):
        source = starts[index]
        for row in range(heights[index]):
            for column in range(widths[index]):
                cells[index, row, column] = codes[unsigned(source)]
                source += 1
