"""Tables that are bare grids of numbers, with a line for each row of a board."""

from collections.abc import Iterator, Sequence

from batch2048.errors import UserError
from batch2048.formats import layout
from batch2048.formats.csv_records import SOUND, Record
from batch2048.formats.layout import Layout, filled
from batch2048.formats.sheet import Reading, Sheet, in_batches
from batch2048.formats.table import join_cells
from batch2048.rules import MAX_SIZE


def find_grids(sample: list[Record], found: Layout | None, origin: str, reading: Reading) -> tuple[int, range] | None:
    """If the table is square grids with a line for each row: its first record, and their columns."""
    rows = [cells for _, cells, _, _ in sample]
    numeric = [n for n, row in enumerate(rows) if n >= (found.first_row if found else 0) and _is_grid_row(row)]
    if not numeric:
        if reading.format == "grid":
            raise UserError(f"{origin}: no line is a row of numbers")
        return None
    start, body = numeric[0], rows[numeric[0] : numeric[-1] + 1]
    used = [index for row in body for index, cell in enumerate(row) if cell.strip()]
    if found:
        spans = [range(min(found.board), max(found.board) + 1)]
    else:
        spans = [range(max(map(len, body))), range(max(used) + 1), range(min(used), max(used) + 1)]
    # An empty row of a grid has separators and a blank line has none, but Excel gives it some too.
    layouts = ["".join("x" if is_row(row) else " " for row in body).split() for is_row in (filled, len)]
    for span in spans:
        for runs in layouts:
            heights = {len(run) for run in (runs[:-1] or runs)}
            if len(span) > 1 and (heights == {len(span)} or len("".join(runs)) == len(span)):
                if reading.format != "grid":
                    flat = f"--board-columns {span.start + 1}:{span.stop}"
                    if found:
                        flat = f"--board-columns {found.names[span.start]}:{found.names[span.stop - 1]}"
                    layout.refuse_if_grid_or_flat(origin, len(span), "--format grid", flat)
                return start, span
    return (start, spans[0]) if reading.format == "grid" else None


def _is_grid_row(row: Sequence[str]) -> bool:
    cells = filled(row)
    return len(row) > 1 and 2 * sum(map(layout.is_number, cells)) > len(cells)


def read_grids(records: Iterator[Record], columns: range) -> Iterator[Sheet]:
    def grids() -> Iterator[list[Record]]:
        grid: list[Record] = []
        for record in records:
            if filled(record[1]) or record[3] not in SOUND or (grid and len(record[1]) > 1):
                grid.append(record)
            if len(grid) == min(len(columns), 4 * MAX_SIZE):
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
