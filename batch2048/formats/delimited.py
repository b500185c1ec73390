"""CSV, TSV and their relatives: finds the separator and the header, and yields the columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter

from batch2048.errors import UserError, notice
from batch2048.formats import csv_records, layout
from batch2048.formats.csv_records import SOUND, UNFINISHED, Record
from batch2048.formats.grids import find_grids, read_grids
from batch2048.formats.layout import Layout, filled
from batch2048.formats.sheet import MAX_RECORD, Column, Reading, Sheet, in_batches
from batch2048.formats.table import take_board
from batch2048.formats.text import lines, preview

_LINES_SAMPLED = 200
_SEPARATORS = ",;\t|"
_SPACED_NUMBERS = re.compile(r"[\d\s.]+")
_PRINTED_ROW = re.compile(r"\s*\[{1,2}[\d\s.,]+\]{1,2},?\s*")  # of a board printed row by row
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


def read_table(text: Iterator[str], origin: str, reading: Reading) -> Iterator[Sheet]:
    remaining = lines(text)
    head = preview(remaining, _LINES_SAMPLED)
    if head and (stated := _SEP_LINE.fullmatch(head[0])):
        head[0], separator = "\n", stated[1]
    else:
        separator = _separator(head, origin, reading)
    sample = list(_split(head, separator))
    rows = [cells for _, cells, _, _ in sample]
    if not any(map(filled, rows)):
        if faulty := [record for record in sample if record[3] not in (None, UNFINISHED)]:
            raise UserError(f"{origin}, line {faulty[0][0]}: {faulty[0][3]}")
        return

    found = None if reading.format == "grid" else layout.find_header(rows, origin, reading)
    if (found is None or all(map(layout.is_number, filled(found.names)))) and reading.board_columns is None:
        grids = find_grids(rows, origin, reading)
        if grids is not None:
            yield from read_grids(_split(chain(head, remaining), separator), grids)
            return
    found = found or layout.without_header(rows, origin, reading)
    # `id, board` says that the space belongs to the separator. Otherwise ids keep theirs.
    spaced = len(found.names) > 1 and all(name.startswith(" ") for name in found.names[1:] if name)
    records = islice(_split(chain(head, remaining), separator, spaced), found.first_row, None)
    header = list(found.names)
    data = (record for record in records if record[3] not in SOUND or _is_data(record[1], header))
    for batch in in_batches(data, itemgetter(2)):
        yield _sheet(batch, found, origin, reading)


def _is_data(cells: list[str], header: list[str]) -> bool:
    """Not an empty row, nor the header again, as in files joined with `cat`."""
    return bool("".join(cells).strip()) and (cells != header or layout.is_number(cells[-1]))


def _separator(head: list[str], origin: str, reading: Reading) -> str:
    """The one that reveals the fullest header or, failing that, the most numbers and whole boards."""

    def merit(separator: str) -> tuple[int, ...]:
        rows = [cells for _, cells, _, _ in _split(head, separator)]
        try:
            found = layout.find_header(rows, origin, reading)
        except UserError:  # a header that needs an option; reading it says which
            return (MAX_RECORD,)
        if found is None:
            return 0, sum(_sense(row, separator) for row in rows)
        return len(filled(found.names)), len(found.names), sum(len(row) == len(found.names) for row in rows)

    printed = [line for line in head if not line.isspace()]
    if len(printed) > 1 and all(_PRINTED_ROW.fullmatch(line) and len(_words(line)) == len(printed) for line in printed):
        return " "
    best = max(_SEPARATORS, key=merit)
    last_line = "".join(head).rstrip().rpartition("\n")[2]
    only_spaces = _SPACED_NUMBERS.fullmatch(last_line) and merit(best)[0] == 0 and merit(" ") > merit(best)
    return " " if only_spaces else best


def _split(lines: Iterable[str], separator: str, spaced: bool = False) -> Iterator[Record]:
    if separator == " ":  # any run of them
        lines, separator = ("\t".join(_words(line)) + "\n" for line in lines), "\t"
    return csv_records.records(lines, separator, spaced)


def _words(line: str) -> list[str]:
    return re.findall(r"[^\s\[\],]+", line)


def _sense(row: list[str], separator: str) -> int:
    """How many of the row's cells are a number or a board. A bracket cut from its mate spoils it."""
    if any(cell.count("[") != cell.count("]") for cell in row):
        return 0
    numbers = sum(layout.is_number(cell) and (separator == ";" or "," not in cell) for cell in row)
    return numbers + sum(map(layout.holds_tiles, row))


def _sheet(batch: list[Record], found: Layout, origin: str, reading: Reading) -> Sheet:
    width, wide = len(found.names), len(found.board) > 1
    rows, faults = [], {}
    for row, (_, cells, _, fault) in enumerate(batch):
        if fault not in SOUND:
            faults[row] = str(fault)
        elif len(cells) == width:
            pass
        elif len(cells) > width and filled(cells[width:]):
            faults[row] = (
                f"{len(cells)} columns where {width} are expected; a cell that holds the separator needs quotes"
            )
        elif len(cells) < len(filled(found.names)) and fault == UNFINISHED and found.header_row is not None:
            faults[row] = f"the last line has {len(cells)} of {width} columns; is the file truncated?"
        elif wide and len(cells) <= max(found.board):
            faults[row] = f"{len(cells)} columns where {width} are expected"
        rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])

    def column(index: int) -> Column:
        return [cells[index] for cells in rows]

    sheet = Sheet([record[0] for record in batch], found.names, column, faults, escaped=True)
    take_board(sheet, found.board, origin, reading)
    if batch[-1][3] == UNFINISHED and not wide and len(rows) > 1 and found.board[0] == width - 1:
        before, last = (re.findall(r"\d+|[/\]]", cells[-1]) for cells in rows[-2:])
        if len(last) < len(before) and all(map(str.isdigit, last)):  # the start of a board can pass for a flat one
            notice(f"{sheet.place(origin, -1)}: the last board is short and has no line break; is the file truncated?")
    return sheet
