"""Lines to CSV records, each with its line number."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice, repeat
from typing import Any

from batch2048.formats.sheet import MAX_RECORD, TOO_LONG
from batch2048.formats.text import OVERLONG

Record = tuple[int, list[str], int, str | None]  # line, cells, length in characters, fault

UNFINISHED = "unfinished"  # not a fault by itself: the file ends without a line break
SOUND = (None, UNFINISHED)

_LINES_AT_ONCE = 32

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD + 2))


def records(lines: Iterable[str], separator: str, spaced: bool = False) -> Iterator[Record]:
    # Strict, or one stray quote would join all the rows up to the next one into a single cell.
    dialect = {"delimiter": separator, "skipinitialspace": spaced, "strict": True}
    return chain.from_iterable(_runs(iter(lines), dialect))


def _runs(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Iterable[Record]]:
    number = 1
    while run := list(islice(lines, _LINES_AT_ONCE)):
        rows = []
        if OVERLONG not in run and run[-1][-1] in "\r\n":
            with suppress(csv.Error):
                rows = list(csv.reader(run, **dialect))
        if len(rows) == len(run):  # the usual case, a record to a line
            yield zip(count(number), rows, map(len, run), repeat(None))
            number += len(run)
            continue
        run.reverse()
        while run:
            record, line_count = _one_record(number, run, lines, dialect)
            yield [record]
            number += line_count


def _one_record(number: int, stack: list[str], more: Iterator[str], dialect: dict[str, Any]) -> tuple[Record, int]:
    """A broken record costs only its first line: the others go back on the stack."""
    taken: list[str] = []

    def feed() -> Iterator[str]:
        length = 0
        while line := (stack.pop() if stack else next(more, "")):
            taken.append(line)
            length += len(line)
            if line == OVERLONG or length > MAX_RECORD + 2:
                raise csv.Error(TOO_LONG + ", or a quote never closes" * (len(taken) > 1))
            yield line
        raise csv.Error("a quote never closes; is the file truncated?")

    try:
        cells = next(csv.reader(feed(), **dialect))
    except csv.Error as error:
        stack += taken[:0:-1]
        return (number, [], 0, f"stray quote: {error}" if "expected after" in str(error) else str(error)), 1
    return (number, cells, sum(map(len, taken)), None if taken[-1][-1] in "\r\n" else UNFINISHED), len(taken)
