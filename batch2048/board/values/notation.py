"""One number, shape or name as people type it."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from batch2048.board.rules import MAX_ANSWER, MAX_DEPTH, MAX_SIZE
from batch2048.errors import UserError, excerpt

_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:\.0{0,2}|\.0{4,})?")  # 16.000 might be sixteen thousand
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[, '][0-9]{3})+")
_SCIENTIFIC = re.compile(r"(?<![\w.])[0-9]\.?[0-9]{0,20}[eE][-+]?[0-9][0-9]?(?![\w.])")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_LIKE_A_DEPTH = re.compile(
    r"(max|maximum|allowed|search)[-_]?(depth|moves?|steps|turns)"
    r"|(depth|moves?|steps?|turns?)[-_]?(limit|max|allowed|budget|left|remaining)|horizon|lookahead"
)
_NO_LIMIT = ("inf", "infinity", "∞")

REMARK = re.compile(r"[\s\ufeff]*(#|//|```|~~~)")  # starts a comment, or a Markdown fence
NO_VALUE = ("", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n")  # in lower case
ALL_TILES = -1  # the target `all`
ANY_SHAPE = "any"
Shape = tuple[int, int] | str | None  # rows and columns, ANY_SHAPE, or None for any square


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def is_no_value(text: str) -> bool:
    """A blank, or what spreadsheets, databases and data libraries write for one."""
    return text.strip().casefold() in NO_VALUE


def is_like_a_depth(name: str) -> bool:
    """A column's name that is not `depth`, but may well mean it."""
    return bool(_LIKE_A_DEPTH.fullmatch(plain_name(name)))


def narrowed(text: str) -> str:
    """With usual characters for full-width ones."""
    return text if text.isascii() else text.translate(_NARROW)


def plain_digits(text: str) -> str:
    """Writes out scientific notation and full-width characters."""
    return _SCIENTIFIC.sub(lambda match: format(Decimal(match[0]).normalize(), "f"), narrowed(text))


def one_number(cell: str) -> str:
    """For a cell that holds a single number: no thousands separators, and a point for a decimal comma."""
    text = " ".join(plain_digits(cell).split())
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")


@lru_cache(maxsize=4096)
def tile_text(cell: str) -> str:
    """A cell that holds one tile, as the board parser reads it. An empty cell is an empty square."""
    return one_number(cell) or "0"


def whole_number(text: str) -> int | None:
    match = _WHOLE.fullmatch(one_number(text))
    return int(match[1]) if match else None


@lru_cache
def parse_depth(text: str) -> float:
    if text.strip().casefold() in _NO_LIMIT:
        return float("inf")
    depth = whole_number(text)
    if depth is None or depth > MAX_DEPTH:
        raise ValueError(f"depth {excerpt(text)} is not a whole number from 0 to {MAX_DEPTH}, or inf")
    return depth


def parse_target(text: str) -> int:
    if text.strip().casefold() == "all":
        return ALL_TILES
    tile = whole_number(text)
    if tile is None or tile.bit_count() != 1 or tile > MAX_ANSWER:
        raise ValueError(f"target {excerpt(text)} is not a tile (a power of two up to 2^42), or all")
    return tile


def parse_shape(given: object) -> Shape:
    """Takes `3x4`, `any`, or a pair of numbers."""
    if given is None:
        return None
    text = ("x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)).strip().lower()
    if text == ANY_SHAPE:
        return ANY_SHAPE
    sides = re.fullmatch(r"(\d{1,9}) *[x×*] *(\d{1,9})", text)
    if not sides or not all(1 <= int(side) <= MAX_SIZE for side in sides.groups()):
        raise UserError(f"the shape is any, or ROWSxCOLUMNS with sides of 1 to {MAX_SIZE}, as in 3x4; not {given!r}")
    return int(sides[1]), int(sides[2])
