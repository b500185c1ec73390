"""Which columns hold the board, going by their names."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from batch2048.errors import UserError, excerpt
from batch2048.values.notation import plain_name
from batch2048.values.reading import ANY_SHAPE, Reading, Shape

Row = Sequence[str]

# With # for each number: x#y#, col-#-row-#, xy_#_#.
_COLUMN_FIRST = re.compile(r"[^#]*(#[^a-z#]*(r|row|y)|(xy|x_y|col_?row)[^a-z#]*#)[^a-z#]*#[^#]*")


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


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
    families = cell_families(names, reading.shape) or cell_families(names)
    if len(families) > 1:
        if len(families) == len(families[0]) and max(map(max, families)) - min(map(min, families)) < len(families) ** 2:
            families = [[index for family in families for index in family]]  # a1 to d4: each group is a row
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
    shown = ", ".join(excerpt(name, 20) for name in filled(names)[:8]) + (", …" if len(filled(names)) > 8 else "")
    if reading.anchor != "board":
        wanted = excerpt(reading.name_of(role))
        return UserError(f"{origin}: no column {wanted} among {shown}; name it with --answer-column {role}=NAME")
    if role in reading.columns:
        return UserError(f"{origin}: no column matches --column {role}={reading.columns[role]}; found {shown}")
    if reading.board is not None:
        return UserError(f"{origin}: no columns match --board-columns {reading.board}; found {shown}")
    advice = "name one `board`, or use --board-columns NAME or FIRST:LAST (in nested JSON, --column board=OUTER.INNER)"
    return UserError(f"{origin}: no board column among {shown}; {advice}")


def cell_families(names: Row, shape: Shape = None) -> list[list[int]]:
    """Columns named alike but for their numbers, that make a board or one of its rows. Each is in reading order."""
    groups = defaultdict(list)
    for index, name in enumerate(map(plain_name, names)):
        if numbers := tuple(map(int, re.findall(r"\d{1,9}", name))):
            pattern = re.sub(r"\d+", "#", name)
            groups[pattern].append((numbers[::-1] if _COLUMN_FIRST.fullmatch(pattern) else numbers, index))
    return [
        [index for _, index in sorted(group)]
        for group in groups.values()
        if len(group) > 1 and _count_cells(sorted(numbers for numbers, _ in group), shape)
    ]


def _count_cells(numbers: list[tuple[int, ...]], shape: Shape) -> bool:
    """Whether they count the cells from 0 or 1: straight through, or by row and column."""
    height = width = math.isqrt(len(numbers))
    if shape and shape != ANY_SHAPE:
        height, width = 1 if len(numbers) == shape[1] else int(shape[0]), int(shape[1])
    if len(numbers) != height * width:
        return False
    orders = []
    for first in (0, 1):
        pairs = [(row + first, column + first) for row in range(height) for column in range(width)]
        straight = [(cell + first,) for cell in range(len(numbers))]
        orders += [straight, pairs, [(10 * row + column,) for row, column in pairs]]
    return numbers in orders


def _span(names: Row, columns: list[int]) -> str:
    span = f"{names[min(columns)].strip()}:{names[max(columns)].strip()}"
    return f'"{span}"' if " " in span else span


def _by_name(names: Row, wanted: str) -> list[int]:
    plain = [plain_name(name) for name in names]
    if plain_name(wanted) in plain:
        return [plain.index(plain_name(wanted))]
    first, _, last = map(plain_name, wanted.partition(":"))
    if first and last and first in plain and last in plain:
        return list(range(plain.index(first), plain.index(last) + 1))
    return []
