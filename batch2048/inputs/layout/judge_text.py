"""Whether text is in judge format, and what comes before its first board."""

import re
from collections.abc import Collection
from itertools import dropwhile, filterfalse, islice

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.notation import REMARK
from batch2048.errors import printable
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

LINES_SAMPLED = 80

_NUMBERS = re.compile(r"([-+]?\d|[-._·]\s)[\d\s.,;|+_·-]*")  # and marks for empty cells
_HEADER = re.compile(r'(^|[,;\t|])[ "]{0,9}board[ "]{0,9}([,;\t|\r\n]|$)', re.IGNORECASE)
_WORD = re.compile(r"[^\s,;|]+")


def is_title(line: str) -> bool:
    """If it comes before the first board."""
    return not _NUMBERS.fullmatch(line.strip())


def is_judge_text(lines: list[str], has_shape: bool) -> bool:
    first = next(filterfalse(is_title, lines[:20]), "").strip()
    head = Head(lines)
    are_grids = has_shape and _equally_long(head.rows[1:]) and not head.fits_all(0, 1)  # under their count
    is_table = any(map(_HEADER.search, lines[:20]))
    # The first row of a wide grid may look like a size and its tiles.
    side = len(first.split())
    may_be_a_grid = _equally_long(head.rows[:side]) and not head.fits_all(0, 1) and (has_shape or head.fit(0, 1) < side)
    starts_with_a_board = _is_whole_board(first.split()) and not may_be_a_grid
    return not (are_grids or is_table) and (first.isdecimal() or starts_with_a_board)


class Head:
    """The first lines of numbers, each as its words. Titles and remarks are passed over."""

    def __init__(self, lines: Collection[str]) -> None:
        sample = filterfalse(REMARK.match, dropwhile(is_title, islice(lines, LINES_SAMPLED)))
        self.rows = list(map(_WORD.findall, filter(str.strip, sample)))
        self.is_whole = len(lines) < LINES_SAMPLED

    def count(self, header_words: int) -> int | None:
        """A lone first number is a count if the boards fit better without it."""
        is_count = header_words > 1 or self.fit(1, 1) >= max(self.fit(0, 1), 1)
        return leading_number(self.rows[0], 1) if is_count else None

    def holds_a_board(self, header_words: int) -> bool:
        return self.fit(0, header_words) + self.fit(1, header_words) > 0

    def refuse_other_layouts(self, is_said: bool = False) -> None:
        """Those of other judges, where reading on would only give wrong or puzzling rows."""
        grid = spelled("format", "grid")
        if self.fits_all(0, 1):
            if not is_said and len(self.rows) == len(self.rows[0]) > 2 and _equally_long(self.rows):
                judge = spelled("format", "judge")
                raise Refusal(
                    f"its lines are either the rows of one board ({grid}) or a size and a board each ({judge})"
                )
            return
        count = leading_number(self.rows[0], 1)
        start = count is not None
        rest = self.rows[start:]
        if not rest or self.fit(start, 1):
            return
        if self.fits_all(start, 2) or (self.fit(start, 2) and len(rest[1]) > 2):
            line = " ".join(rest[0])
            is_depth = re.fullmatch(r"(?i)\d+ (\d+|inf)", line)
            with_depths = spelled("format", "judge-depth")
            advice = f"if it is SIZE DEPTH, use {with_depths}" if is_depth else "a size stands alone on its line"
            raise Refusal(f"the line {printable(line)[:40]} is not a size; {advice}")
        if len(rest[0]) == 1 and count and 1 < count <= MAX_SIZE and list(map(len, rest[1:])) == [count] * count:
            raise Refusal(
                f"a line of one number stands between the size and the rows; to read only the rows, use {grid}"
            )
        side = len(rest[0])
        missing = (count or 0) * side - len(rest)
        if side > 1 and _equally_long(rest) and (missing == 0 or (missing > 0 and not self.is_whole)):
            shape = spelled("shape", f"{side}x{side}")
            raise Refusal(f"{count} is not the size of one board; if it counts the grids below it, use {shape}")

    def fits_all(self, start: int, header_words: int) -> bool:
        return start + self.fit(start, header_words) == len(self.rows)

    def fit(self, start: int, header_words: int) -> int:
        """How many of the rows from there on are whole boards, one after another."""
        rows = self.rows[start:]
        at = 0
        while at < len(rows):
            size = leading_number(rows[at], header_words) or 0
            widths = list(map(len, rows[at + 1 :][:size]))
            if header_words == 1 and _is_whole_board(rows[at]):
                at += 1
            elif widths[:1] == [size * size]:
                at += 2
            elif size and set(widths) <= {size} and (len(widths) == size or not self.is_whole):
                at += 1 + len(widths)
            else:
                break
        return at


def leading_number(words: list[str], count: int) -> int | None:
    """Of a line that has so many words."""
    return int(words[0]) if len(words) == count and re.fullmatch(r"\d{1,18}", words[0]) else None


def _is_whole_board(words: list[str]) -> bool:
    """Its size, and then its tiles."""
    size = leading_number(words[:1], 1)
    return bool(size and len(words) == 1 + size * size)


def _equally_long(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1
