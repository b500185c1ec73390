"""Where each record of a text starts and ends. A record is a line, unless a quoted cell holds line breaks.

Only this much is done before a block is sent off, and it fixes every record's number and line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, inlined, int64
from batch2048.compiling.vectors import bit_count, bits, load, splat, zeros32
from batch2048.inputs.block import TOO_LONG, most_rows
from batch2048.inputs.text.decoding import PAUSE
from batch2048.values.names import MAX_RECORD
from batch2048.values.texts import Texts

OVERLONG = "\uffffoverlong"  # stands for a line past the limit; U+FFFF is no character
REMARK = re.compile(r"[\s\ufeff]*(#|//|```|~~~)")  # starts a comment, or a Markdown fence

_LF, _CR, _SPACE, _QUOTE = b'\n\r "'
_SOUND, _STRAY_QUOTE, _OPEN_QUOTE, _ENDLESS_QUOTE = range(4)


@dataclass
class Lines:
    texts: Texts  # without their line ends; empty where there is a fault
    numbers: Array
    faults: dict[int, str]

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, kept: Array) -> "Lines":
        if kept.all():
            return self
        rows = kept.cumsum() - 1
        faults = {int(rows[row]): cause for row, cause in self.faults.items() if kept[row]}
        return Lines(self.texts.take(kept), self.numbers[kept], faults)


class Window:
    """The next whole lines of a text, as UTF-8. A reader looks at its records, and drops those that it has taken."""

    def __init__(self, pieces: Iterator[bytes], size: int) -> None:
        self.data, self.line, self.size = b"", 1, size
        self.ended = self.paused = self._stuck = self._has_overlong_lines = False
        self._pieces, self._unfinished_line = pieces, b""
        self._starts = self._numbers = np.zeros(1, np.int32)

    def fill(self) -> bool:
        """Returns whether any text is left."""
        parts: list[bytes | memoryview] = [self.data]
        wanted = max(self.size, 2 * len(self.data) + 1) if self._stuck else self.size // 2
        self.paused, self._stuck = False, True
        while sum(map(len, parts)) < wanted and not self.ended and not self.paused:
            parts += self._next_lines()
            wanted = max(wanted, self.size - self.size // 8)
        self.data = b"".join(filter(None, parts))
        return bool(self.data) or not self.ended

    def records(self, separator: str = "", spaced: bool = False, most: int | None = None) -> Lines:
        """Cells may be quoted if there is a separator. `spaced` allows spaces before a quote."""
        found = np.empty((4, min(most or most_rows(self.size), len(self.data)) + 1), np.int32)
        data, mark = np.frombuffer(self.data, np.uint8), separator.encode()[0] if separator else 0
        count = _scan(data, mark, int(spaced), int(self.ended), found)
        self._starts, self._numbers = found[0, : count + 1], found[1, : count + 1] + np.int64(self.line)
        ends, states = found[2:, :count]
        causes = {
            _STRAY_QUOTE: f"stray quote: '{separator}' expected after '\"'",
            _OPEN_QUOTE: "a quote never closes; is the file truncated?",
            _ENDLESS_QUOTE: f"{TOO_LONG}, or a quote never closes",
        }
        faults = {row: causes[states[row]] for row in np.flatnonzero(states).tolist()}
        texts = Texts(self.data, self._starts[:-1], ends)
        if self._has_overlong_lines and OVERLONG.encode() in self.data:
            faults |= {row: TOO_LONG for row in range(count) if OVERLONG in texts[row]}
        ends[list(faults)] = texts.starts[list(faults)]
        return Lines(texts, self._numbers[:-1], faults)

    def all_shown(self) -> bool:
        """Whether the latest `records` reached the end of what has been read."""
        return self._starts[-1] == len(self.data)

    def drop(self, count: int) -> None:
        """Passes the first of the latest `records`."""
        self.data, self.line = self.data[self._starts[count] :], int(self._numbers[count])
        self._stuck = count == 0

    def _next_lines(self) -> list[bytes | memoryview]:
        piece = next(self._pieces, None)
        self.ended, self.paused, start, piece = piece is None, piece == PAUSE, self._unfinished_line, piece or b""
        first_end = 0 if start.endswith(b"\r") else _first_line_end(piece)
        is_long = (
            first_end and len(start) + first_end > MAX_RECORD and len((start + piece[:first_end]).decode()) > MAX_RECORD
        )
        if is_long or start == OVERLONG.encode():
            start, piece, self._has_overlong_lines = OVERLONG.encode(), piece[first_end:], True
        whole = piece.rfind(b"\n") + 1
        whole = max(whole, piece.rfind(b"\r", whole, -1) + 1)  # a last CR may be half a CRLF
        if not whole and not self.ended and not (piece and start.endswith(b"\r")):
            self._unfinished_line = start + piece
            return []
        self._unfinished_line = piece[whole:]
        return [start, memoryview(piece)[:whole]]


def _first_line_end(piece: bytes) -> int:
    line_feed = found if (found := piece.find(b"\n")) >= 0 else len(piece)
    return found if (found := piece.find(b"\r", 0, line_feed)) >= 0 else line_feed


@entry_point
def _scan(data: Array, separator: int, spaced: int, ended: int, found: Array) -> int:
    """Fills in start, line, end and state. A broken record costs only its first line."""
    start = line = count = broken_up_to = fault = int64(0)
    while start < len(data) and count < found.shape[1] - 1:
        end, lines, state = _record_end(data, start, separator, spaced, broken_up_to, fault)
        if state == _OPEN_QUOTE and not ended:
            break
        if state != _SOUND:
            broken_up_to, fault = max(broken_up_to, end), state
            end, lines, _ = _record_end(data, start, 0, 0, 0, 0)
        found[0, count], found[1, count], found[2, count], found[3, count] = start, line, end, state
        is_crlf = end + 1 < len(data) and data[end] == _CR and data[end + 1] == _LF
        start, line, count = min(end + 1 + is_crlf, len(data)), line + lines, count + 1
    found[0, count], found[1, count] = start, line
    return count


@compiled
def _record_end(
    data: Array, start: int, separator: int, spaced: int, broken_up_to: int, fault: int
) -> tuple[int, int, int]:
    """Also its lines and its state. Strict, or one stray quote would join all rows up to the next into one cell."""
    at, lines, quoted = _next_mark(data, start), 1, False
    while at < len(data):
        following = data[at + 1] if at + 1 < len(data) else _LF
        if data[at] != _QUOTE:
            if not quoted:
                break
            if at < broken_up_to:  # an earlier record was inside a quote here too, and this would end alike
                return at, lines, fault
            if at - start > MAX_RECORD:
                return at, lines, _ENDLESS_QUOTE
            lines += data[at] == _LF or following != _LF
        elif not quoted:
            quoted = separator != 0 and _starts_a_cell(data, start, at, separator, spaced)
        elif following == _QUOTE:
            at += 1
        elif following in (separator, _LF, _CR):
            quoted = False
        else:
            return at, lines, _STRAY_QUOTE
        at = _next_mark(data, at + 1)
    return at, lines, _OPEN_QUOTE if quoted else _SOUND


@inlined
def _next_mark(data: Array, at: int) -> int:
    """Where the next quote or line break is."""
    while at + 32 <= len(data):
        some = load(zeros32(), int64(data.ctypes.data) + at)
        marks = bits((some == splat(some, _LF)) | (some == splat(some, _CR)) | (some == splat(some, _QUOTE)))
        if marks:
            return at + bit_count(~marks & (marks - 1))
        at += 32
    while at < len(data) and data[at] not in (_LF, _CR, _QUOTE):
        at += 1
    return at


@compiled
def _starts_a_cell(data: Array, start: int, at: int, separator: int, spaced: int) -> bool:
    while spaced and at > start and data[at - 1] == _SPACE:
        at -= 1
    return at == start or data[at - 1] == separator
