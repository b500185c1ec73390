"""Whether a table is bare grids of numbers, with a line for each row of a board."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, product

from batch2048.errors import UserError
from batch2048.inputs.layout.columns import Row, filled, is_square, positions, spans_of
from batch2048.inputs.layout.header import mostly_numbers, numbers_its_columns, refuse_if_grid_or_flat
from batch2048.values.reading import Reading


@dataclass(frozen=True)
class Grids:
    first_row: int
    columns: Sequence[int]  # none where each grid has a width of its own
    height: int | None  # None where only a blank line ends a grid
    blank_line_ends_one: bool = True  # not so where every line is followed by a blank one
    count: int | None = None  # of the grids, if the line above them gives it


def find_grids(rows: Sequence[Row], origin: str, reading: Reading) -> Grids | None:
    shape = reading.exact_shape
    fewest = min(shape[1], 2) if shape else 2
    numeric = [number for number, row in enumerate(rows) if len(row) >= fewest and mostly_numbers(row)]
    if not numeric:
        if reading.format == "grid":
            raise UserError(f"{origin}: no line is a row of numbers")
        return None
    start = numeric[0]
    end = numeric[-1] + 1
    top = rows[start]
    spans = spans_of(rows[start:end])
    names = positions(rows[start:end])
    if numbers_its_columns(top, origin, reading):
        start += 1
        spans = [range(not top[0].strip(), len(top))]
        names = list(top)
    elif filled(top) == [top[0]] == names[-1:] and end - start == len(names) + 1:  # judge format, saved as a table
        start += 1

    is_said = reading.format == "grid"
    if shape:
        return next((stacked(rows, start, span, shape[0]) for span in spans if len(span) == shape[1]), None)
    if reading.shape:
        if not is_said and any(len(span) > 4 and is_square(len(span)) for span in spans):
            return None
        return Grids(start, spans[0] if len(spans) == 1 else (), None, count=_count_above(rows, start))
    # An empty row of a grid has separators and a blank line has none, but Excel gives it some too.
    readings = [(start, end, filled), (start, end, len), (*_with_empty_rows(rows, start, end), len)]
    for span, (first, last, is_row) in product(spans, readings):
        side = len(span)
        heights = _heights(map(is_row, rows[first:last]))
        if side > 1 and side in (*heights, sum(heights)):
            if not is_said:
                flat = f"--board-columns {names[span[0]]}:{names[span[-1]]}"
                refuse_if_grid_or_flat(origin, side, "--format grid", flat)
            return Grids(first, span, side, sum(heights) != side)
    return Grids(start, spans[0], len(spans[0])) if is_said else None


def stacked(rows: Sequence[Row], start: int, columns: Sequence[int], height: int) -> Grids:
    """Grids of a known height, from that row on."""
    has_runs = max(_heights(rows[start:]), default=0) > 1
    return Grids(start, columns, height, has_runs, _count_above(rows, start))


def _count_above(rows: Sequence[Row], start: int) -> int | None:
    """A number that is the side of the one square below it is no count."""
    above = next(filter(None, map(filled, reversed(rows[:start]))), [])
    count = int(above[0]) if len(above) == 1 and above[0].strip().isdecimal() and len(above[0]) < 19 else None
    widths = [len(row) for row in rows[start:] if filled(row)]
    return None if {len(widths), *widths} == {count} else count


def _heights(rows: Iterable[object]) -> list[int]:
    """The lengths of the runs of true ones."""
    return [len(list(run)) for is_row, run in groupby(rows, bool) if is_row]


def _with_empty_rows(rows: Sequence[Row], start: int, end: int) -> tuple[int, int]:
    empty = {number for number, row in enumerate(rows) if len(row) > 1 and not filled(row)}
    while start - 1 in empty:
        start -= 1
    while end in empty:
        end += 1
    return start, end
