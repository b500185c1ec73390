"""CSV, TSV and their relatives, and bare grids of numbers."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from batch2048.errors import UserError
from batch2048.formats import layout
from batch2048.formats.layout import Layout, filled
from batch2048.formats.sheet import MAX_RECORD, TOO_LONG, Column, Reading, Sheet, in_batches
from batch2048.formats.table import join_cells, take_board
from batch2048.formats.text import OVERLONG, lines, preview
from batch2048.rules import MAX_SIZE

Record = tuple[int, list[str], int, str | None]  # line, cells, length in characters, fault

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_UNFINISHED = "unfinished"  # not a fault by itself: the line has no ending

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD + 2))


def read_table(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    remaining = lines(text)
    head = preview(remaining)
    if head and (stated := _SEP_LINE.fullmatch(head[0])):
        head[0], separator = "\n", stated[1]
    else:
        separator = _separator(head, origin, reading)
    if separator == " ":
        head, remaining = list(map(_tabbed, head)), map(_tabbed, remaining)
        separator = "\t"
    sample = list(_records(head, separator))
    rows = [cells for _, cells, _, _ in sample]
    if not any(map(filled, rows)):
        if faulty := [record for record in sample if record[3] not in (None, _UNFINISHED)]:
            raise UserError(f"{origin}, line {faulty[0][0]}: {faulty[0][3]}")
        return

    found = None if reading.format == "grid" else layout.find_header(rows, origin, reading)
    if (found is None or all(map(layout.is_number, filled(found.names)))) and reading.board_columns is None:
        grids = _grids(sample, found, origin, reading)
        if grids is not None:
            yield from _read_grids(
                islice(_records(chain(head, remaining), separator), grids[0], None), grids[1]
            )
            return
    found = found or layout.without_header(rows, origin, reading)
    # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
    spaced = len(found.names) > 1 and all(name.startswith(" ") for name in found.names[1:] if name)
    records = islice(_records(chain(head, remaining), separator, spaced), found.first_row, None)
    header = list(found.names)
    data = (record for record in records if record[3] not in _SOUND or _is_data(record[1], header))
    for batch in in_batches(data, lambda record: record[2]):
        yield _sheet(batch, found, origin)


_SOUND = (None, _UNFINISHED)


def _is_data(cells: list[str], header: list[str]) -> bool:
    """Not an empty row, nor the header again, as in files joined with `cat`."""
    return bool("".join(cells).strip()) and (cells != header or layout.is_number(cells[-1]))


def _tabbed(line: str) -> str:
    return "\t".join(line.split()) + "\n"


def _separator(head: list[str], origin: str, reading: Reading) -> str:
    """The one that reveals the fullest header or, failing that, the most numbers and whole boards."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [
            cells
            for _, cells, _, _ in _records(
                map(_tabbed, head) if separator == " " else head, _split_at(separator)
            )
        ]
        with suppress(UserError):
            found = layout.find_header(rows, origin, reading)
            if found is None:
                return 0, sum(_sense(row, separator) for row in rows)
            return len(filled(found.names)), sum(len(row) == len(found.names) for row in rows)
        return MAX_RECORD, 0  # a header that needs an option; say which

    separator = max(_SEPARATORS, key=merit)
    only_spaces = not any(mark in line for line in head for mark in ",;\t|/[" if line.lstrip()[:1].isdigit())
    return " " if only_spaces and merit(separator)[0] == 0 and merit(" ") > merit(separator) else separator


def _split_at(separator: str) -> str:
    return separator.replace(" ", "\t")


def _sense(row: list[str], separator: str) -> int:
    """How many of the row's cells are a number or a board. A bracket cut from its mate spoils it."""
    if any(cell.count("[") != cell.count("]") for cell in row):
        return 0
    numbers = sum(layout.is_number(cell) and (separator == ";" or "," not in cell) for cell in row)
    return numbers + sum(map(layout.holds_tiles, row))


def _records(text: Iterable[str], separator: str, spaced: bool = False) -> Iterator[Record]:
    """A record that is broken costs only its first line: the lines that it swallowed are read again."""
    source, returned = iter(text), list[str]()
    held: list[str] = []
    length, line = 0, 1

    def feed() -> Iterator[str]:
        nonlocal length
        while piece := (returned.pop() if returned else next(source, "")):
            held.append(piece)
            length += len(piece)
            if piece == OVERLONG or length > MAX_RECORD + 2:
                raise csv.Error(TOO_LONG)
            yield piece
        if held:
            raise csv.Error("a quote never closes; is the file truncated?")

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=spaced):
                yield line, cells, length, None if held[-1][-1] in "\r\n" else _UNFINISHED
                line, length = line + len(held), 0
                held.clear()
            return
        except csv.Error as error:
            yield line, [], 0, str(error)
            returned += held[:0:-1]
            line, length = line + 1, 0
            held.clear()


def _sheet(batch: list[Record], found: Layout, origin: str) -> Sheet:
    width, wide = len(found.names), len(found.board) > 1
    rows, faults = [], {}
    for row, (_, cells, _, fault) in enumerate(batch):
        if fault not in _SOUND:
            faults[row] = str(fault)
        elif len(cells) > width and filled(cells[width:]):
            faults[row] = (
                f"{len(cells)} columns where {width} are expected; a cell that holds the separator needs quotes"
            )
        elif len(cells) < len(filled(found.names)) and fault == _UNFINISHED and found.header_row is not None:
            faults[row] = f"the last line has {len(cells)} of {width} columns; is the file truncated?"
        elif wide and len(cells) <= max(found.board):
            faults[row] = f"{len(cells)} columns where {width} are expected"
        rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])

    def column(index: int) -> Column:
        return [cells[index] for cells in rows]

    sheet = Sheet([record[0] for record in batch], found.names, column, faults, escaped=True)
    return take_board(sheet, found.board, origin)


def _grids(
    sample: list[Record], found: Layout | None, origin: str, reading: Reading
) -> tuple[int, range] | None:
    """If the table is square grids with a line for each row: its first record, and their columns."""
    rows = [cells for _, cells, _, _ in sample]
    numeric = [
        n for n, row in enumerate(rows) if n >= (found.first_row if found else 0) and _is_grid_row(row)
    ]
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


def _read_grids(records: Iterator[Record], columns: range) -> Iterator[Sheet]:
    def grids() -> Iterator[list[Record]]:
        grid: list[Record] = []
        for record in records:
            if filled(record[1]) or record[3] not in _SOUND or (grid and len(record[1]) > 1):
                grid.append(record)
            if len(grid) == min(len(columns), 4 * MAX_SIZE):
                yield grid
                grid = []
        if grid:
            yield grid

    def board(grid: list[Record]) -> str:
        rows = [
            cells[columns.start : columns.stop] + filled(cells[columns.stop :]) for _, cells, _, _ in grid
        ]
        return "/".join(map(join_cells, rows))

    for batch in in_batches(grids(), lambda grid: sum(record[2] for record in grid)):
        faults = {
            row: str(fault) for row, grid in enumerate(batch) for *_, fault in grid if fault not in _SOUND
        }
        sheet = Sheet.of([grid[0][0] for grid in batch], {"board": list(map(board, batch))}, faults)
        sheet.sizes = [len(columns)] * len(batch)
        yield sheet
