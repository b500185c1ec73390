"""Whether a table is bare grids of numbers, with a line for each row of a board."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from batch2048.inputs.layout.columns import Row, cells_at, filled, is_square, positions, spans_of
from batch2048.inputs.layout.header import Heading, is_number, mostly_numbers, numbers_its_columns
from batch2048.inputs.layout.judge_text import leading_number
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal


@dataclass(frozen=True)
class Grids:
    first_row: int
    columns: Sequence[int]  # none where each grid has a width of its own
    height: int | None  # None where only a blank line ends a grid
    blank_line_ends_one: bool = True  # not so where every line is followed by a blank one
    count: int | None = None  # of the grids, if the line above them gives it


def find_grids(rows: Sequence[Row], reading: Reading) -> Grids | None:
    is_said = reading.format == "grid"
    height, width = reading.exact_shape or (0, 2)
    numeric = [number for number, row in enumerate(rows) if len(row) >= min(width, 2) and mostly_numbers(row)]
    if not numeric:
        if is_said:
            raise Refusal("no line is a row of numbers")
        return None
    start = numeric[0]
    end = numeric[-1] + 1
    top = rows[start]
    spans = spans_of(rows[start:end])
    names: Row = positions(rows[start:end])
    if numbers_its_columns(top, reading):
        start += 1
        spans = [range(not top[0].strip(), len(top))]
        names = top
    elif filled(top) == top[:1] == names[-1:] and end - start == len(names) + 1:  # judge format, saved as a table
        start += 1

    if height:
        return next((_stacked(rows, start, span, height) for span in spans if len(span) == width), None)
    if reading.shape:
        if not is_said and any(map(_may_be_flat, map(len, spans))):
            return None
        return Grids(start, spans[0] if len(spans) == 1 else (), None, count=_count_above(rows, start))
    for span, (first, marks) in product(spans, _ways_to_group(rows, start, end)):
        heights = list(map(len, marks.split()))
        side = len(span)
        if side > 1 and side in (*heights, sum(heights)):
            if not is_said:
                refuse_if_grid_or_flat(side, "--format grid", f"--board-columns {names[span[0]]}:{names[span[-1]]}")
            return Grids(first, span, side, sum(heights) != side)
    return Grids(start, spans[0], len(spans[0])) if is_said else None


def grids_under(heading: Heading, rows: Sequence[Row], reading: Reading) -> Grids | None:
    """If the board's columns hold one row of a board on each line."""
    height, width = reading.exact_shape or (1, 0)
    first = next(filter(filled, rows[heading.first_row :]), [])
    if height > 1 and len(heading.board) == width and all(map(is_number, filled(cells_at(first, heading.board)))):
        return _stacked(rows, heading.first_row, heading.board, height)
    return None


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


def _ways_to_group(rows: Sequence[Row], start: int, end: int) -> list[tuple[int, str]]:
    """The first row, and a mark for each row from there on, with spaces between the grids.

    An empty row of a grid has separators and a blank line has none, but Excel gives it some too. So such rows may
    part the grids, or lie inside them, or at their outer edges too.
    """
    marks = "".join("x" if filled(row) else "," if len(row) > 1 else " " for row in rows)
    inside = marks[start:end]
    top = len(marks[:start].rstrip(","))
    with_edges = marks[top:end] + re.split("[^,]", marks[end:])[0]
    return [(start, inside.replace(",", " ")), (start, inside), (top, with_edges)]


def _stacked(rows: Sequence[Row], start: int, columns: Sequence[int], height: int) -> Grids:
    """Grids of a known height, from that row on."""
    return Grids(start, columns, height, any(map(all, pairwise(rows[start:]))), _count_above(rows, start))


def _count_above(rows: Sequence[Row], start: int) -> int | None:
    """A number that is the side of the one square below it is no count."""
    above = next(filter(filled, reversed(rows[:start])), [])
    count = leading_number(" ".join(above).split(), 1)
    widths = list(map(len, filter(filled, rows[start:])))
    return None if {len(widths), *widths} == {count} else count
