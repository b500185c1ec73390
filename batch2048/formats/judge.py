"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from batch2048.errors import excerpt
from batch2048.formats.sheet import MAX_RECORD, TOO_LONG, Reading, Sheet, in_batches
from batch2048.formats.text import OVERLONG, lines
from batch2048.rules import MAX_SIZE

_NUMBERS = re.compile(r"[-+]?\d[\d\s.,;|+-]*")
_HEADER = re.compile(r'(^|[,;\t|])[ "]{0,9}board[ "]{0,9}([,;\t|]|$)', re.IGNORECASE)


@dataclass
class Block:
    line: int
    size: int
    rows: list[str] = field(default_factory=list)
    length: int = 0
    fault: str | None = None

    def is_complete(self) -> bool:
        return len(self.rows) >= self.size or (len(self.rows) == 1 and len(self.rows[0].split()) == self.size**2)


def starts_like_judge_text(head: list[str]) -> bool:
    """Whether the first line of numbers gives a size, and no line is a table's header."""
    first = next(filter(_NUMBERS.fullmatch, map(str.strip, head)), None)
    if first is None or any(map(_HEADER.search, head)):
        return False
    return first.isdecimal() or _is_whole_board(first.split())


def _is_whole_board(words: list[str]) -> bool:
    return len(words[0]) <= 2 and words[0].isdecimal() and len(words) == 1 + int(words[0]) ** 2


def blocks(text: Iterable[str]) -> Iterator[Block]:
    """A lone number starts a block, so one bad board never shifts those after it."""
    block = None
    for number, line in enumerate(text, 1):
        row = line.replace("\ufeff", "").strip()
        if not row or row[0] == "#":
            continue
        awaits_rows = block is not None and not block.is_complete()
        if row.isdecimal() and not (block and block.size == 1 and awaits_rows):
            started = _sized(number, row)
        elif not awaits_rows and (block is None or block.size) and _is_one_line_board(block, row):
            size, tiles = row.split(maxsplit=1)
            started = Block(number, int(size), [tiles], len(tiles))
        elif block is None and line != OVERLONG and not _NUMBERS.fullmatch(row):
            continue  # a title
        elif block is None or (block.size and not awaits_rows and not row[0].isdigit()):
            cause = TOO_LONG if line == OVERLONG else f"expected a board's size, not {excerpt(row)}"
            started = Block(number, 0, fault=cause)
        else:
            block.length += MAX_RECORD + 1 if line == OVERLONG else len(row)
            if block.length > MAX_RECORD:
                block.fault = block.fault or TOO_LONG
            elif not block.fault:
                block.rows.append(row)
            continue
        if block:
            yield block
        block = started
    if block:
        yield block


def _is_one_line_board(previous: Block | None, row: str) -> bool:
    """A line as long as the previous board's rows is more likely one row too many."""
    words = row.split()
    return _is_whole_board(words) and not (previous and len(previous.rows) > 1 and len(words) == previous.size)


def _sized(line: int, size: str) -> Block:
    if len(size) < 10 and 1 <= int(size) <= MAX_SIZE:
        return Block(line, int(size))
    return Block(line, 0, fault=f"board size {excerpt(size, 20)} is outside the limits of 1 to {MAX_SIZE}")


def sheet_of(batch: list[Block]) -> Sheet:
    faults = {}
    for row, block in enumerate(batch):
        if block.fault or not block.is_complete():
            faults[row] = block.fault or f"the size is {block.size}, but {len(block.rows)} rows follow"
    sheet = Sheet.of([block.line for block in batch], {"board": ["\n".join(block.rows) for block in batch]}, faults)
    sheet.sizes = [block.size for block in batch]
    return sheet


def read_judge(text: Iterator[str], _origin: str, _reading: Reading) -> Iterator[Sheet]:
    return map(sheet_of, in_batches(blocks(lines(text)), lambda block: min(block.length, MAX_RECORD)))
