"""Whether a table is bare grids of numbers, with a line for each row of a board."""

from collections.abc import Sequence
from dataclasses import dataclass

from batch2048.errors import UserError
from batch2048.inputs.layout.columns import Row, filled, is_square
from batch2048.inputs.layout.header import is_number, numbers_its_columns, refuse_if_grid_or_flat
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
    numeric = [number for number, row in enumerate(rows) if _is_grid_row(row, shape[1] if shape else 2)]
    if not numeric:
        if reading.format == "grid":
            raise UserError(f"{origin}: no line is a row of numbers")
        return None
    start, end = numeric[0], numeric[-1] + 1
    top, width = rows[start], max(map(len, rows[start:end]))
    used = [index for row in rows[start:end] for index, cell in enumerate(row) if cell.strip()]
    spans = [range(width), range(max(used) + 1), range(min(used), max(used) + 1)]
    names = [str(position + 1) for position in range(width)]
    if numbers_its_columns(top, origin, reading):
        start, spans, names = start + 1, [range(not top[0].strip(), len(top))], list(top)
    elif filled(top) == [top[0]] == [str(width)] and end - start == width + 1:  # judge format, saved as a table
        start += 1

    if shape:
        span = next((span for span in spans if len(span) == shape[1]), None)
        return None if span is None else stacked(rows, start, span, shape[0])
    # An empty row of a grid has separators and a blank line has none, but Excel gives it some too.
    readings = [(start, end, filled), (start, end, len), (*_with_empty_rows(rows, start, end), len)]
    for span in spans[: 0 if reading.shape else None]:
        for first, last, is_row in readings:
            heights = _heights([bool(is_row(row)) for row in rows[first:last]])
            if len(span) > 1 and len(span) in (*heights, sum(heights)):
                if reading.format != "grid":
                    flat = f"--board-columns {names[span.start]}:{names[span.stop - 1]}"
                    refuse_if_grid_or_flat(origin, len(span), "--format grid", flat)
                return Grids(first, span, len(span), sum(heights) != len(span))
    if reading.shape and (
        reading.format == "grid" or not any(len(span) > 4 and is_square(len(span)) for span in spans)
    ):
        return Grids(start, spans[0] if len(spans) == 1 else (), None, count=_count_above(rows, start))
    return Grids(start, spans[0], len(spans[0])) if reading.format == "grid" else None


def stacked(rows: Sequence[Row], start: int, columns: Sequence[int], height: int) -> Grids:
    """Grids of a known height, from that row on."""
    has_runs = max(_heights(list(map(bool, rows[start:]))), default=0) > 1
    return Grids(start, columns, height, has_runs, _count_above(rows, start))


def _count_above(rows: Sequence[Row], start: int) -> int | None:
    """A number that is the side of the one square below it is no count."""
    above = next(filter(None, map(filled, reversed(rows[:start]))), [])
    count = int(above[0]) if len(above) == 1 and above[0].strip().isdecimal() and len(above[0]) < 19 else None
    widths = [len(row) for row in rows[start:] if filled(row)]
    return None if {len(widths), *widths} == {count} else count


def _heights(is_row: list[bool]) -> list[int]:
    return list(map(len, "".join("x" if is_one else " " for is_one in is_row).split()))


def _is_grid_row(row: Row, width: int) -> bool:
    cells = filled(row)
    return len(row) >= min(width, 2) and 2 * sum(map(is_number, cells)) > len(cells)


def _with_empty_rows(rows: Sequence[Row], start: int, end: int) -> tuple[int, int]:
    while start and len(rows[start - 1]) > 1 and not filled(rows[start - 1]):
        start -= 1
    while end < len(rows) and len(rows[end]) > 1 and not filled(rows[end]):
        end += 1
    return start, end
