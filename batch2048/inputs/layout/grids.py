"""Whether a table is bare grids of numbers, with a line for each row of a board."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from batch2048.board.values.notation import REMARK, is_no_value
from batch2048.inputs.layout.columns import Row, cells_at, filled, is_square, positions, spans_of
from batch2048.inputs.layout.grouping import BLANK, EMPTY, IGNORED, ROW, Grouping, find_grouping
from batch2048.inputs.layout.header import (
    Heading,
    holds_tiles,
    is_number,
    is_remark,
    is_tile,
    mostly_numbers,
    numbers_its_columns,
)
from batch2048.inputs.layout.judge_text import leading_number
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class Grids:
    first_row: int
    columns: Sequence[int]  # none where each grid has a width of its own
    grouping: Grouping
    count: int | None = None  # of the grids, if the line above them gives it


def mark_of(row: Row, heading: Heading | None) -> str:
    """What a line is to the grids; see grouping.py. Under a header, any words may be an id."""
    if not filled(row):
        return EMPTY if len(row) > 1 else BLANK
    if is_remark(row, heading) or (row == heading.names if heading else REMARK.match(row[0])):
        return IGNORED
    return BLANK if not heading and is_caption(row) else ROW


def is_caption(row: Row) -> bool:
    """A line of words, and not a row with a slip in it."""
    words = [cell for cell in row if _LETTER.search(cell) and not is_number(cell) and not is_no_value(cell)]
    if not words or mostly_numbers(row) or holds_tiles(*row):
        return False
    return any(map(_WORD.search, words)) or not any(map(is_tile, row))


def find_grids(rows: Sequence[Row], is_whole: bool, reading: Reading) -> Grids | None:
    """In the first rows of a table that has no header. If `is_whole`, they are all that it has."""
    is_said = reading.format == "grid"
    height, width = reading.exact_shape or (0, 2)
    marks = "".join(mark_of(row, None) for row in rows)
    numeric = [
        number
        for number, row in enumerate(rows)
        if marks[number] == ROW and len(row) >= min(width, 2) and mostly_numbers(row)
    ]
    if not numeric:
        if is_said:
            raise Refusal("no line is a row of numbers")
        return None

    # 1. Where the first grid starts, and which columns the grids may lie in.
    start = numeric[0]
    end = numeric[-1] + 1
    top = rows[start]
    of_grids = [rows[number] for number in range(start, end) if marks[number] in (ROW, EMPTY)]
    spans = spans_of(of_grids)
    names: Row = positions(of_grids)
    if numbers_its_columns(top, reading):
        start += 1
        spans = [range(0 if top[0].strip() else 1, len(top))]
        names = top
    elif filled(top) == top[:1] == names[-1:] and end - start == len(names) + 1:  # judge format, saved as a table
        start += 1
    elif not is_said and _are_records(rows, numeric):
        return None
    else:
        while start and marks[start - 1] in (ROW, EMPTY) and len(rows[start - 1]) > 1:
            start -= 1

    def grids(columns: Sequence[int], height: int | None, count: int | None = None) -> Grids:
        return Grids(start, columns, find_grouping(marks[start:], height, is_whole), count)

    # 2. Whether they are grids, and of which size.
    if height:
        return next((grids(span, height, _count_above(rows, start)) for span in spans if len(span) == width), None)
    if reading.shape:
        if not is_said and any(map(_may_be_flat, map(len, spans))):
            return None
        return grids(spans[0] if len(spans) == 1 else (), None, _count_above(rows, start))
    for heights, span in product(_possible_heights(marks[start:]), spans):
        side = len(span)
        if side > 1 and side in heights:
            if not is_said:
                flat = spelled("board_columns", f"{names[span[0]]}:{names[span[-1]]}")
                refuse_if_grid_or_flat(side, spelled("format", "grid"), flat)
            return grids(span, side)
    return grids(spans[0], len(spans[0])) if is_said else None


def grids_under(heading: Heading, rows: Sequence[Row], is_whole: bool, reading: Reading) -> Grids | None:
    """If the board's columns hold one row of a board on each line."""
    height, width = reading.exact_shape or (1, 0)
    start = heading.first_row
    first = next(filter(filled, rows[start:]), [])
    if height == 1 or len(heading.board) != width or not all(map(is_tile, filled(cells_at(first, heading.board)))):
        return None
    marks = "".join(mark_of(row, heading) for row in rows[start:])
    return Grids(start, heading.board, find_grouping(marks, height, is_whole), _count_above(rows, start))


def rows_to_a_board(widths: list[int], reading: Reading) -> int:
    """Of lists with so many numbers each: how many make a board, if they are its rows; or else 0."""
    width = widths[0] if widths else 0
    if shape := reading.exact_shape:
        return shape[0] if shape[1] == width and shape[0] > 1 else 0
    fits = len(widths) == width or (reading.shape and not _may_be_flat(width))
    return len(widths) if fits and len(widths) > 1 and set(widths) == {width} != {0} else 0


def refuse_if_grid_or_flat(width: int, for_grid: str, for_flat: str) -> None:
    if is_square(width):
        raise Refusal(
            f"{width} lines of {width} numbers are either one board ({for_grid}) or a flat board each ({for_flat})"
        )


def _may_be_flat(width: int) -> bool:
    return width > 4 and is_square(width)


def _are_records(rows: Sequence[Row], numeric: list[int]) -> bool:
    """No line of a grid has a whole board in a cell, and few start with a word, as with an id."""
    with_ids = sum(not is_tile(filled(rows[number])[0]) for number in numeric)
    return 2 * with_ids > len(numeric) or any(holds_tiles(*row) for row in rows)


def _possible_heights(marks: str) -> list[set[int]]:
    """Lines of only separators may part grids, or lie in them. Failing that, one grid may be double-spaced."""
    marks = marks.replace(IGNORED, "")
    parts = marks.split()
    runs = marks.replace(EMPTY, BLANK).split()
    heights = {*map(len, runs), *map(len, parts), *(len(part.strip(EMPTY)) for part in parts)}
    return [heights, {marks.count(ROW)}]


def _count_above(rows: Sequence[Row], start: int) -> int | None:
    """A number that is the side of the one square below it is no count."""
    above = next(filter(filled, reversed(rows[:start])), [])
    count = leading_number(" ".join(above).split(), 1)
    widths = list(map(len, filter(filled, rows[start:])))
    return None if {len(widths), *widths} == {count} else count
