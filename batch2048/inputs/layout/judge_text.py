"""Whether text is in judge format, and what comes before its first board."""

import re
from collections.abc import Collection
from itertools import dropwhile, filterfalse, islice

from batch2048.errors import UserError, printable
from batch2048.values.faults import Broken
from batch2048.values.notation import REMARK

LINES_SAMPLED = 80

_NUMBERS = re.compile(r"[-+]?\d[\d\s.,;|+-]*")
_HEADER = re.compile(r'(^|[,;\t|])[ "]{0,9}board[ "]{0,9}([,;\t|\r\n]|$)', re.IGNORECASE)
_WORD = re.compile(r"[^\s,;|]+")


def is_title(line: str) -> bool:
    """If it comes before the first board."""
    return not _NUMBERS.fullmatch(line.strip()) and type(line) is not Broken


def is_judge_text(lines: list[str], has_shape: bool) -> bool:
    first = next(filterfalse(is_title, lines[:20]), "").strip()
    if not first or any(map(_HEADER.search, lines[:20])):
        return False
    head = Head(lines)
    if has_shape and _equally_long(head.rows[1:]) and head.fit(head.rows, 1) < len(head.rows):
        return False  # grids under their count
    return first.isdecimal() or _is_whole_board(first.split())


class Head:
    """The first lines of numbers, each as its words. Titles and remarks are passed over."""

    def __init__(self, lines: Collection[str]) -> None:
        sample = dropwhile(is_title, islice(lines, LINES_SAMPLED))
        self.rows = [_WORD.findall(line) for line in sample if line.strip() and not REMARK.match(line)]
        self.is_whole = len(lines) < LINES_SAMPLED
        self.lone_number = _size(self.rows[0], 1) if self.rows else None  # on the first line: a size or a count

    def count(self, header_words: int) -> int | None:
        """A lone first number is a count if the boards fit better without it."""
        after = self.fit(self.rows[1:], header_words)
        is_count = header_words > 1 or (after > 0 and 1 + after > self.fit(self.rows, 1))
        return self.lone_number if is_count else None

    def holds_a_board(self, header_words: int) -> bool:
        return any(self.fit(self.rows[skipped:], header_words) for skipped in (0, 1))

    def refuse_other_layouts(self, origin: str) -> None:
        """Those of other judges, where reading on would only give wrong or puzzling rows."""
        count = self.lone_number
        rest = self.rows if count is None else self.rows[1:]
        if not rest or self.fit(self.rows, 1) == len(self.rows) or self.fit(rest, 1):
            return
        if self.fit(rest, 2) == len(rest) or (self.fit(rest, 2) and len(rest[1]) > 2):
            is_depth = rest[0][1].isdecimal() or rest[0][1].lower() == "inf"
            advice = "if it is SIZE DEPTH, use --format judge-depth" if is_depth else "a size stands alone on its line"
            raise UserError(f"{origin}: the line {printable(' '.join(rest[0]))[:40]} is not a size; {advice}")
        side = len(rest[0])
        lines = (count or 0) * side
        if side > 1 and _equally_long(rest) and (len(rest) == lines or (not self.is_whole and len(rest) < lines)):
            raise UserError(
                f"{origin}: {count} is not the size of one board; "
                f"if it counts the {side} × {side} grids below it, use --shape {side}x{side}"
            )

    def fit(self, rows: list[list[str]], header_words: int) -> int:
        """How many of the rows are whole boards, one after another."""
        at = 0
        while at < len(rows):
            size = _size(rows[at], header_words)
            widths = list(map(len, rows[at + 1 :][: size or 0]))
            if header_words == 1 and _is_whole_board(rows[at]):
                at += 1
            elif size and widths[:1] == [size * size]:
                at += 2
            elif size and set(widths) <= {size} and (len(widths) == size or not self.is_whole):
                at += 1 + len(widths)
            else:
                break
        return at


def _size(words: list[str], header_words: int) -> int | None:
    is_header = len(words) == header_words and words[0].isdecimal() and len(words[0]) < 19
    return int(words[0]) if is_header else None


def _is_whole_board(words: list[str]) -> bool:
    return len(words) > 1 and len(words[0]) <= 2 and words[0].isdecimal() and len(words) == 1 + int(words[0]) ** 2


def _equally_long(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1
