"""Which columns hold the board, going by their names."""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, product

from batch2048.board.values.notation import plain_name
from batch2048.errors import excerpt
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

Row = Sequence[str]

# With # for each number: x#y#, col-#-row-#, xy_#_#.
_COLUMN_FIRST = re.compile(r"[^#]*(#[^a-z#]*(r|row|y)|(xy|x_y|col_?row)[^a-z#]*#)[^a-z#]*#[^#]*")


def filled(row: Row) -> list[str]:
    return list(filter(str.strip, row))


def count_filled(row: Row) -> int:
    return len(filled(row))


def cells_at(row: Row, columns: Sequence[int]) -> list[str]:
    """Those that it has."""
    return [row[index] for index in columns if index < len(row)]


def used_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({index for row in rows for index, cell in enumerate(row) if cell.strip()})


def spans_of(rows: Sequence[Row], start: int = 0) -> list[range]:
    """Where a board's cells may lie: in all columns, or without the empty ones on the right, or on both sides."""
    used = used_columns(rows)
    end = used[-1] + 1
    return [range(start, max(map(len, rows))), range(start, end), range(max(start, used[0]), end)]


def positions(rows: Sequence[Row]) -> list[str]:
    """The names of columns that have no header."""
    return [str(index + 1) for index in range(max(map(len, rows)))]


def is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count > 0


def named_board(names: Row, reading: Reading) -> Sequence[int]:
    """Its columns, or none if they name no board."""
    if reading.board is not None:  # answers may call their id as the boards do, or plainly
        return _by_name(names, reading.board) or (_by_name(names, "id") if reading.anchor == "id" else [])
    if single := _by_name(names, "board"):
        return single
    families = cell_families(names, reading.exact_shape) or cell_families(names)
    if len(families) > 1:
        if len(families) == len(families[0]):  # a1 to d4: each group is a row
            families = [list(chain(*families))]
        spans = (f"{names[min(family)].strip()}:{names[max(family)].strip()}" for family in families[:3])
        choices = " or ".join(spelled("board_columns", span) for span in spans)
        raise Refusal(f"several groups of columns could be the board; say which with {choices}")
    return families[0] if families else []


def unused(names: Row, reading: Reading) -> list[str]:
    """Those that need not be read. Result files and answers use all their columns."""
    plain = list(map(plain_name, names))
    if reading.keep is None or reading.keep_all or "max_tile" in plain:
        return []
    others = [name for name in names if plain_name(name) not in reading.asked_for]
    if plain_name(reading.board or "board").partition(".")[0] in plain:
        return others
    return [] if reading.board else [name for name in others if not re.search(r"\d|^(size|n)$", plain_name(name))]


def by_position(reading: Reading, width: int) -> Sequence[int]:
    """The board's columns, if the user gave them as numbers."""
    match = re.fullmatch(r"\s*(\d{1,6})(?::(\d{1,6}))?\s*", reading.board or "")
    if not match:
        return []
    first, last = map(int, match.groups(match[1]))
    if not 1 <= first <= last <= width:
        raise Refusal(f"{spelled('board_columns', reading.board)} is outside its columns, 1 to {width}")
    return range(first - 1, last)


def no_such_column(names: Row, reading: Reading, role: str | None = None) -> Refusal:
    role = role or reading.anchor
    wanted = reading.name_of(role)
    shown = textwrap.shorten(", ".join(excerpt(name, 20) for name in filled(names)), 120, placeholder=" …")
    if reading.anchor != "board":
        way_out = spelled("answer_columns", {role: "NAME"})
        return Refusal(f"no column {excerpt(wanted)} among {shown}; name it with {way_out}")
    if role in reading.columns:
        return Refusal(f"no column matches {spelled('columns', {role: wanted})}; found {shown}")
    if reading.board:
        return Refusal(f"no columns match {spelled('board_columns', reading.board)}; found {shown}")
    return Refusal(
        f"no board column among {shown}; name one `board`, or use {spelled('board_columns', 'NAME')} or FIRST:LAST "
        f"(in nested JSON, {spelled('columns', {'board': 'OUTER.INNER'})})"
    )


def cell_families(names: Row, shape: tuple[int, int] | None = None) -> list[Sequence[int]]:
    """Columns named alike but for their numbers, that make a board or one of its rows. Each is in reading order."""
    groups = defaultdict(list)
    for index, name in enumerate(map(plain_name, names)):
        if numbers := tuple(map(int, re.findall(r"\d{1,9}", name))):
            pattern = re.sub(r"\d+", "#", name)
            groups[pattern].append((numbers[::-1] if _COLUMN_FIRST.fullmatch(pattern) else numbers, index))
    in_order = (zip(*sorted(group)) for group in groups.values() if len(group) > 1)
    return [columns for numbering, columns in in_order if _count_cells(numbering, shape)]


def _count_cells(numbering: tuple[tuple[int, ...], ...], shape: tuple[int, int] | None) -> bool:
    """Whether they count the cells from 0 or 1: straight through, or by row and column."""
    height, width = shape or [math.isqrt(len(numbering))] * 2
    if len(numbering) == width:
        height = 1
    for first in 0, 1:
        straight = tuple(product(range(first, first + height * width)))
        pairs = tuple(product(range(first, first + height), range(first, first + width)))
        if numbering in (straight, pairs, tuple((10 * row + column,) for row, column in pairs)):
            return True
    return False


def _by_name(names: Row, wanted: str) -> Sequence[int]:
    """A name, or a range of them."""
    plain = list(map(plain_name, names))
    first, _, last = map(plain_name, wanted.partition(":"))
    if plain_name(wanted) in plain:
        first = last = plain_name(wanted)
    return range(plain.index(first), plain.index(last) + 1) if {first, last} <= set(filled(plain)) else []


def are_four_plain_cells(names: Sequence[str], board: Sequence[int]) -> bool:
    """Whether the board's columns may as well hold a row of a grid. Names such as r1c1 leave no doubt."""
    return len(board) == 4 and not re.search(r"\d.*\d", names[board[0]])
