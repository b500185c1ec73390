"""Which row of a table is its header, and where the board is if none is."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.layout.columns import (
    Row,
    by_position,
    filled,
    is_square,
    named_board,
    no_such_column,
    positions,
    spans_of,
    used_columns,
)
from batch2048.values.reading import Reading

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*(e[-+]?\d+)?\s*", re.IGNORECASE)
_TILE = r"(\d+\.?0*|null|None|[-._](?![\w.-]))"
_TILES = re.compile(rf"\s*(array)?[\s\[({{]*({_TILE}[\s,/;|\[\](){{}}]+){{3}}{_TILE}|\s*\[\s*\[\s*\d")
_PART_OF_A_BOARD = re.compile(r"[\s\[]*-?\d+ +(\d[\d\s\[\]]*|[^/]*/.*\d[\s\]]*)")  # a faulty first record, not a title


@dataclass
class Heading:
    names: Row  # positions from 1, if there is no header
    board: Sequence[int]  # one column, or one for each cell
    first_row: int  # of the data
    has_header: bool = True


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def mostly_numbers(row: Row) -> bool:
    return 2 * sum(map(is_number, row)) > len(filled(row))


def holds_tiles(*cells: str) -> bool:
    """Whether one of them looks like a board. A date and time does not, for its colon."""
    return any(_TILES.match(cell) and ":" not in cell for cell in cells)


def refuse_if_grid_or_flat(origin: str, width: int, for_grid: str, for_flat: str) -> None:
    if is_square(width):
        side = math.isqrt(width)
        raise UserError(
            f"{origin}: {width} lines of {width} numbers are either one {width} × {width} board ({for_grid}) "
            f"or {width} flat {side} × {side} boards ({for_flat})"
        )


def find_header(rows: Sequence[Row], origin: str, reading: Reading) -> Heading | None:
    """Looks among the rows above the data. Of several that name a board, the fullest is the header."""
    best = None
    for number, row in enumerate(rows):
        if not filled(row):
            continue
        has_cells = sum(map(is_number, row)) >= 4 and mostly_numbers(row)
        if holds_tiles(*row) or (has_cells and not numbers_its_columns(row, origin, reading)):
            break
        board = named_board(row, origin, reading)
        if board and (best is None or len(filled(row)) > len(filled(best.names))):
            best = Heading(row, board, number + 1)
        elif best:
            break
    return best


def numbers_its_columns(row: Row, origin: str, reading: Reading) -> bool:
    """pandas writes 0, 1, 2, 3, ... over an array. No row of tiles reads so, but one of exponents may."""
    numbers = [cell.strip() for cell in row if is_number(cell)]
    counting = list(map(str, range(len(numbers) + 1)))
    is_from_zero = numbers == counting[:-1]
    counts = len(numbers) >= 4 and (is_from_zero or numbers == counting[1:])
    if not row[0].strip():  # above the index
        return counts or (is_from_zero and len(row) == len(numbers) + 1 > 2)
    if not counts or not reading.log2 or len(numbers) < len(filled(row)):
        return counts
    if reading.board is None:
        raise UserError(
            f"{origin}: the line {', '.join(numbers[:4])}, … is either a header (name the columns c0, c1, …) "
            f"or exponents (--board-columns 1:{len(numbers)})"
        )
    return reading.board.startswith("0:")


def without_header(rows: Sequence[Row], origin: str, reading: Reading) -> Heading:
    """For a table in which no header names a board."""
    wanted = reading.board
    start = next((number for number, row in enumerate(rows) if _is_data(row, rows[number + 1 :])), None)
    above = list(filter(filled, rows[:start]))
    if start is None:
        raise no_such_column(origin, max(above[:5], key=lambda row: len(filled(row)), default=[]), reading)
    data = list(filter(filled, rows[start:]))
    names = positions(data)
    used = used_columns(data)
    # A title is shorter than the data. A line as wide is a header, or a first record with a fault.
    header = above[-1] if above and len(filled(above[-1])) >= max(len(used) - 1, 2) else None
    if above and not header:
        more = f", with the {len(above) - 1} above it" if len(above) > 1 else ""
        title = excerpt(" ".join(filled(above[-1])))
        notice(f"{origin}: it has no header, and {title} is passed over as a title{more}")
    if wanted is not None and (board := by_position(wanted, len(names), origin)):
        return Heading(header or names, board, start, bool(header))
    if header or wanted is not None:
        raise no_such_column(origin, header or data[0], reading)

    if in_one_cell := next((row for row in data if holds_tiles(*row)), None):
        board = used[-1:] if holds_tiles(*in_one_cell[used[-1] :]) else []
    else:
        has_id = not all(map(is_number, filled(data[0][: used[0] + 1])))
        spans = spans_of(data, used[0] + 1 if has_id else 0)
        cells = math.prod(reading.exact_shape or ())
        fitting = [span for span in spans if len(span) == cells > 1] or [s for s in spans if is_square(len(s))]
        board = list(fitting[0]) if fitting else []
    others = set(used).difference(board)
    if not board or len(others) > 1:
        raise UserError(
            f"{origin}: it has no header, and its {len(used)} columns are not just a board; "
            "add a header, give the board's positions (as in --board-columns 1:16), or use --format grid"
        )
    return Heading(["id" if index in others else name for index, name in enumerate(names)], board, start, False)


def _is_data(row: Row, later: Sequence[Row]) -> bool:
    cells = filled(row)
    if holds_tiles(*cells) or any(map(_PART_OF_A_BOARD.fullmatch, cells)):
        return True
    if len(cells) == 1 and is_number(cells[0]):  # a sparse board, unless it is a title such as 2048
        return len(row) > 1 or not any(len(filled(other)) > 1 for other in later)
    below = next(filter(filled, later), [""])
    if len(cells) == 2 and is_number(cells[1]) and len(below) == len(row) > 4 and not is_number(filled(below)[0]):
        return True  # an id and a board of one tile, like the record below
    return mostly_numbers(row)
