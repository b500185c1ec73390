"""Which columns hold the board, going by their names."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, product

from batch2048.errors import UserError, excerpt
from batch2048.values.notation import plain_name
from batch2048.values.reading import Reading

Row = Sequence[str]

# With # for each number: x#y#, col-#-row-#, xy_#_#.
_COLUMN_FIRST = re.compile(r"[^#]*(#[^a-z#]*(r|row|y)|(xy|x_y|col_?row)[^a-z#]*#)[^a-z#]*#[^#]*")


def filled(row: Row) -> list[str]:
    return list(filter(str.strip, row))


def used_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({index for row in rows for index, cell in enumerate(row) if cell.strip()})


def spans_of(rows: Sequence[Row], start: int = 0) -> list[range]:
    """Where a board's cells may lie: in all columns, or without the empty ones on the right, or on both sides."""
    used = used_columns(rows)
    return [range(start, max(map(len, rows))), range(start, used[-1] + 1), range(max(start, used[0]), used[-1] + 1)]


def positions(rows: Sequence[Row]) -> list[str]:
    """The names of columns that have no header."""
    return list(map(str, range(1, max(map(len, rows)) + 1)))


def is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count > 0


def named_board(names: Row, origin: str, reading: Reading) -> list[int]:
    """Its columns, or none if they name no board."""
    if reading.anchor != "board":  # answers may call their id as the boards do, or plainly
        return _by_name(names, reading.name_of(reading.anchor)) or _by_name(names, reading.anchor)
    if reading.board is not None:
        return _by_name(names, reading.board)
    if single := _by_name(names, "board"):
        return single
    families = cell_families(names, reading.exact_shape) or cell_families(names)
    if len(families) > 1:
        together = list(chain(*families))
        if len(families) == len(families[0]) and max(together) - min(together) < len(families) ** 2:
            families = [together]  # a1 to d4: each group is a row
        choices = " or ".join(f"--board-columns {_span(names, family)}" for family in families[:3])
        raise UserError(f"{origin}: several groups of columns could be the board; say which with {choices}")
    return families[0] if families else []


def unused(names: Row, reading: Reading) -> list[str]:
    """Those that need not be read. Result files and answers use all their columns."""
    plain = list(map(plain_name, names))
    if reading.keep is None or "max_tile" in plain:
        return []
    others = [name for name in names if plain_name(name) not in reading.asked_for]
    if plain_name(reading.board or "board").partition(".")[0] in plain:
        return others
    return [] if reading.board else [name for name in others if not re.search(r"\d|^(size|n)$", plain_name(name))]


def by_position(wanted: str, width: int, origin: str) -> list[int]:
    match = re.fullmatch(r"(\d{1,6})(?::(\d{1,6}))?", wanted.strip())
    if not match:
        return []
    first, last = int(match[1]), int(match[2] or match[1])
    if not 1 <= first <= last <= width:
        raise UserError(f"{origin}: --board-columns {wanted} is outside its columns, 1 to {width}")
    return list(range(first - 1, last))


def no_such_column(origin: str, names: Row, reading: Reading, role: str | None = None) -> UserError:
    role = role or reading.anchor
    names = filled(names)
    shown = ", ".join(excerpt(name, 20) for name in names[:8]) + (", …" if len(names) > 8 else "")
    if reading.anchor != "board":
        wanted = excerpt(reading.name_of(role))
        return UserError(f"{origin}: no column {wanted} among {shown}; name it with --answer-column {role}=NAME")
    if role in reading.columns:
        return UserError(f"{origin}: no column matches --column {role}={reading.columns[role]}; found {shown}")
    if reading.board is not None:
        return UserError(f"{origin}: no columns match --board-columns {reading.board}; found {shown}")
    advice = "name one `board`, or use --board-columns NAME or FIRST:LAST (in nested JSON, --column board=OUTER.INNER)"
    return UserError(f"{origin}: no board column among {shown}; {advice}")


def cell_families(names: Row, shape: tuple[int, int] | None = None) -> list[list[int]]:
    """Columns named alike but for their numbers, that make a board or one of its rows. Each is in reading order."""
    groups = defaultdict(list)
    for index, name in enumerate(map(plain_name, names)):
        if numbers := tuple(map(int, re.findall(r"\d{1,9}", name))):
            pattern = re.sub(r"\d+", "#", name)
            groups[pattern].append((numbers[::-1] if _COLUMN_FIRST.fullmatch(pattern) else numbers, index))
    families = []
    for group in groups.values():
        numbering, columns = zip(*sorted(group))
        if len(group) > 1 and _count_cells(numbering, shape):
            families.append(list(columns))
    return families


def _count_cells(numbering: tuple[tuple[int, ...], ...], shape: tuple[int, int] | None) -> bool:
    """Whether they count the cells from 0 or 1: straight through, or by row and column."""
    height, width = shape or [math.isqrt(len(numbering))] * 2
    if len(numbering) == width:
        height = 1
    orders = []
    for first in (0, 1):
        straight = tuple(product(range(first, first + height * width)))
        pairs = tuple(product(range(first, first + height), range(first, first + width)))
        orders += [straight, pairs, tuple((10 * row + column,) for row, column in pairs)]
    return numbering in orders


def _span(names: Row, columns: list[int]) -> str:
    span = f"{names[min(columns)].strip()}:{names[max(columns)].strip()}"
    return f'"{span}"' if " " in span else span


def _by_name(names: Row, wanted: str) -> list[int]:
    plain = list(map(plain_name, names))
    if plain_name(wanted) in plain:
        return [plain.index(plain_name(wanted))]
    first, _, last = map(plain_name, wanted.partition(":"))
    if {first, last} <= set(filled(plain)):
        return list(range(plain.index(first), plain.index(last) + 1))
    return []
