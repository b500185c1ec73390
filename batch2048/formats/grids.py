"""Tables that are bare grids of numbers, with a line for each row of a board."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from batch2048.errors import UserError
from batch2048.formats import layout
from batch2048.formats.csv_records import SOUND, Record
from batch2048.formats.layout import Row, filled
from batch2048.formats.sheet import Reading, Sheet, in_batches
from batch2048.formats.table import join_cells
from batch2048.rules import MAX_SIZE


@dataclass(frozen=True)
class Grids:
    first_row: int
    columns: range
    blank_line_ends_one: bool = True  # not so where every line is followed by a blank one


def find_grids(rows: Sequence[Row], origin: str, reading: Reading) -> Grids | None:
    numeric = [number for number, row in enumerate(rows) if _is_grid_row(row)]
    if not numeric:
        if reading.format == "grid":
            raise UserError(f"{origin}: no line is a row of numbers")
        return None
    start, end = numeric[0], numeric[-1] + 1
    top, width = rows[start], max(map(len, rows[start:end]))
    used = [index for row in rows[start:end] for index, cell in enumerate(row) if cell.strip()]
    spans = [range(width), range(max(used) + 1), range(min(used), max(used) + 1)]
    names = [str(position + 1) for position in range(width)]
    if layout.numbers_its_columns(top, origin, reading):
        start, spans, names = start + 1, [range(not top[0].strip(), len(top))], list(top)
    elif filled(top) == [top[0]] == [str(width)] and end - start == width + 1:  # judge format, saved as a table
        start += 1

    # An empty row of a grid has separators and a blank line has none, but Excel gives it some too.
    readings = [(start, end, filled), (start, end, len), (*_with_empty_rows(rows, start, end), len)]
    for span in spans:
        for first, last, is_row in readings:
            runs = "".join("x" if is_row(rows[number]) else " " for number in range(first, last)).split()
            heights = list(map(len, runs))
            if len(span) > 1 and len(span) in (*heights, sum(heights)):
                if reading.format != "grid":
                    flat = f"--board-columns {names[span.start]}:{names[span.stop - 1]}"
                    layout.refuse_if_grid_or_flat(origin, len(span), "--format grid", flat)
                return Grids(first, span, sum(heights) != len(span))
    return Grids(start, spans[0]) if reading.format == "grid" else None


def _is_grid_row(row: Row) -> bool:
    cells = filled(row)
    return len(row) > 1 and 2 * sum(map(layout.is_number, cells)) > len(cells)


def _with_empty_rows(rows: Sequence[Row], start: int, end: int) -> tuple[int, int]:
    while start and len(rows[start - 1]) > 1 and not filled(rows[start - 1]):
        start -= 1
    while end < len(rows) and len(rows[end]) > 1 and not filled(rows[end]):
        end += 1
    return start, end


def read_grids(records: Iterator[Record], found: Grids) -> Iterator[Sheet]:
    columns = found.columns

    def grids() -> Iterator[list[Record]]:
        grid: list[Record] = []
        for number, record in enumerate(islice(records, found.first_row, None)):
            is_row = filled(record[1]) or record[3] not in SOUND or (len(record[1]) > 1 and (grid or not number))
            if is_row:
                grid.append(record)
            if len(grid) == min(len(columns), 4 * MAX_SIZE) or (grid and not is_row and found.blank_line_ends_one):
                yield grid
                grid = []
        if grid:
            yield grid

    def board(grid: list[Record]) -> str:
        rows = [cells[columns.start : columns.stop] + filled(cells[columns.stop :]) for _, cells, _, _ in grid]
        return "/".join(map(join_cells, rows))

    for batch in in_batches(grids(), lambda grid: sum(record[2] for record in grid)):
        faults = {row: str(fault) for row, grid in enumerate(batch) for *_, fault in grid if fault not in SOUND}
        sheet = Sheet.of([grid[0][0] for grid in batch], {"board": list(map(board, batch))}, faults)
        sheet.sizes = [len(columns)] * len(batch)
        yield sheet
