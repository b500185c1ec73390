"""Which row of a table is its header, and where the board is if none is."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from batch2048.board.values.notation import REMARK
from batch2048.board.values.pictures import EMPTY_MARKS
from batch2048.errors import excerpt, notice
from batch2048.inputs.layout.columns import (
    Row,
    by_position,
    cells_at,
    count_filled,
    filled,
    is_square,
    named_board,
    no_such_column,
    positions,
    spans_of,
    used_columns,
)
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

_NUMBER = re.compile(r"(?i)\s*[-+]?\d[\d.,]*(e[-+]?\d+)?\s*")
_TILE = r"(\d+\.?0*|null|None|[-._](?![\w.-]))"
# Four tiles, or the start of nested lists. A date and time is no board, for its colon.
_TILES = re.compile(rf"(?=[^:]*$)(\s*+(array)?[\s\[({{]*+({_TILE}[\s,/;|\[\](){{}}]+){{3}}{_TILE}|\s*\[\s*\[\s*\d)")
# A faulty first record, not a title.
_PART_OF_A_BOARD = re.compile(r"[\s\[]*+-?\d++ ++(\d[\d\s\[\]]*|[^/]*/.*\d[\s\]]*)|\s*+\S{1,3} ++\d[\d ]*+/[\d /]++")
_MARKDOWN_RULE = re.compile(r"\s*:?-{3,}:?\s*")
_NUMBER_FIRST = re.compile(r"[\s\[({]*(array|null|None|np\.|-?\d|[-._][\s/,])")


@dataclass
class Heading:
    names: Row  # positions from 1, if there is no header
    board: Sequence[int]  # one column, or one for each cell
    first_row: int  # of the data
    has_header: bool = True


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_tile(cell: str) -> bool:
    """By its looks: a number, or a mark for an empty cell."""
    return is_number(cell) or cell.strip() in EMPTY_MARKS


def mostly_numbers(row: Row) -> bool:
    return 2 * sum(map(is_tile, row)) > count_filled(row)


def is_remark(cells: Row, heading: Heading | None = None) -> bool:
    """An id may start with # too, so a line that has a board, or as many cells as the header, is a record."""
    given = filled(cells)
    if not given or not REMARK.match(cells[0]):
        return all(map(_MARKDOWN_RULE.fullmatch, given)) and len(cells) > len(given) > 1
    if len(cells) > 1 and (re.fullmatch(r"\s*#\w+", cells[0]) or (heading and len(cells) == len(heading.names))):
        return False
    return not any(map(_NUMBER_FIRST.match, cells_at(cells, heading.board) if heading else cells[1:]))


def with_row_names(heading: Heading, rows: Sequence[Row]) -> Heading:
    """R writes a name before each row, and nothing above those in the header."""
    data = list(filter(None, rows[heading.first_row :]))
    if set(map(len, data)) != {len(heading.names) + 1}:
        return heading
    shifted = [index + 1 for index in heading.board]
    if len(shifted) > 1:
        has_names = [row[0] for row in data] == [str(number + 1) for number in range(len(data))] and len(data) > 2
    else:
        has_names = (
            holds_tiles(data[0][shifted[0]]) and not holds_tiles(*data[0][: shifted[0]]) and is_number(data[0][0])
        )
    return Heading(["", *heading.names], shifted, heading.first_row) if has_names else heading


def holds_tiles(*cells: str) -> bool:
    """Whether one of them looks like a board."""
    return any(map(_TILES.match, cells))


def find_header(rows: Sequence[Row], reading: Reading) -> Heading | None:
    """Looks among the rows above the data. Of several that name a board, the fullest is the header."""
    best = None
    for below, row in enumerate(rows, 1):
        if not filled(row):
            continue
        has_cells = sum(map(is_number, row)) >= 4 and mostly_numbers(row)
        if holds_tiles(*row) or (has_cells and not numbers_its_columns(row, reading)):
            break
        board = named_board(row, reading)
        if board and (not best or count_filled(row) > count_filled(best.names)):
            best = Heading(row, board, below)
        elif best:
            break
    return best


def numbers_its_columns(row: Row, reading: Reading) -> bool:
    """pandas writes 0, 1, 2, 3, ... over an array. No row of tiles reads so, but one of exponents may."""
    numbers = [cell.strip() for cell in row if is_number(cell)]
    counting = list(map(str, range(len(numbers) + 1)))
    is_from_zero = numbers == counting[:-1]
    counts = len(numbers) >= 4 and (is_from_zero or numbers == counting[1:])
    if not row[0].strip():  # above the index
        return counts or (is_from_zero and len(row) == len(counting) > 2)
    if not counts or not reading.log2 or len(numbers) < count_filled(row):
        return counts
    if reading.board is None:
        raise Refusal(
            "the line that counts up by one is either a header (name the columns c0, c1, …) "
            f"or exponents ({spelled('board_columns', f'1:{len(numbers)}')})"
        )
    return reading.board.startswith("0:")


def without_header(rows: Sequence[Row], origin: str, reading: Reading) -> Heading:
    """For a table in which no header names a board."""
    start = next((number for number, row in enumerate(rows) if _is_data(row, rows[number + 1 :])), None)
    above = list(filter(filled, rows[:start]))
    if start is None:
        raise no_such_column(max(above[:5], key=count_filled, default=[]), reading)
    data = list(filter(filled, rows[start:]))
    names = positions(data)
    used = used_columns(data)
    # A title is shorter than the data. A line as wide is a header, or a first record with a fault.
    header = above[-1] if above else []
    if 0 < count_filled(header) < max(len(used) - 1, 2):
        notice(
            f"{origin}: it has no header, and all down to {excerpt(' '.join(filled(header)))} is passed over as a title"
        )
        header = []
    if board := by_position(reading, len(names)):
        return Heading(header or names, board, start, bool(header))
    if header or reading.board is not None:
        raise no_such_column(header or data[0], reading)

    board = _unnamed_board(data, used, reading)
    others = set(used).difference(board)
    if not board or len(others) > 1:
        raise Refusal(
            f"it has no header, and its {len(used)} columns are not just a board; "
            f"add a header, give the board's positions (as in {spelled('board_columns', '1:16')}), "
            f"or use {spelled('format', 'grid')}"
        )
    for index in others:
        names[index] = "id"
    return Heading(names, board, start, False)


def _unnamed_board(data: list[Row], used: list[int], reading: Reading) -> Sequence[int]:
    """It is in the last column, or else it has a column for each cell, perhaps after an id."""
    for row in data:
        if holds_tiles(*row):
            return used[-1:] if holds_tiles(*row[used[-1] :]) else []
    second = used[0] + 1
    spans = spans_of(data, 0 if all(map(is_tile, filled(data[0][:second]))) else second)
    cells = math.prod(reading.exact_shape or ())
    fitting = [span for span in spans if len(span) == cells > 1] + [span for span in spans if is_square(len(span))]
    return fitting[0] if fitting else []


def _is_data(row: Row, later: Sequence[Row]) -> bool:
    cells = filled(row)
    if holds_tiles(*cells) or any(map(_PART_OF_A_BOARD.fullmatch, cells)):
        return True
    match list(map(is_number, cells)):
        case [True]:  # a sparse board, unless it is a title such as 2048
            return len(row) > 1 or max(map(count_filled, later), default=0) < 2
        case [False, True]:  # an id and a board of one tile, if the record below is like it
            below = next(filter(filled, later), [])
            return len(below) == len(row) > 4 and not is_number(filled(below)[0])
    return mostly_numbers(row)
