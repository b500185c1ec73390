"""Where each record of a text starts and ends. A record is a line, unless a quoted cell holds line breaks.

Only this much is done before a block is sent off, and it fixes every record's number and line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, int64
from batch2048.formats.block import MAX_RECORD, TOO_LONG, most_rows
from batch2048.formats.text.decoding import PAUSE
from batch2048.formats.values.texts import Texts

OVERLONG = "\uffffoverlong"  # stands for a line past the limit; U+FFFF is no character
REMARK = re.compile(r"[\s\ufeff]*(#|//|```|~~~)")  # starts a comment, or a Markdown fence

_LF, _CR, _SPACE, _QUOTE, _ZERO = b'\n\r "0'
_SOUND, _STRAY_QUOTE, _OPEN_QUOTE, _ENDLESS_QUOTE = range(4)


@dataclass
class Lines:
    texts: Texts  # without their line ends; empty where there is a fault
    numbers: Array
    digits: Array  # how many each holds, which tells most data from the rest at no cost
    faults: dict[int, str]

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, kept: Array) -> "Lines":
        if kept.all():
            return self
        rows = kept.cumsum() - 1
        faults = {int(rows[row]): cause for row, cause in self.faults.items() if kept[row]}
        return Lines(self.texts.take(kept), self.numbers[kept], self.digits[kept], faults)


class Window:
    """The next whole lines of a text, as UTF-8. A reader looks at its records, and drops those that it has taken."""

    def __init__(self, pieces: Iterator[str], size: int) -> None:
        self.data, self.line, self.size = b"", 1, size
        self.ended = self.paused = self._stuck = False
        self._pieces, self._unfinished_line = pieces, ""
        self._starts = self._numbers = np.zeros(1, np.int32)

    def fill(self) -> bool:
        """Returns whether any text is left."""
        parts, length = [self.data], len(self.data)
        wanted = max(self.size, 2 * length + 1) if self._stuck else self.size // 2
        self.paused, self._stuck = False, True
        while length < wanted and not self.ended and not self.paused:
            parts.append(self._next_lines().encode())
            length += len(parts[-1])
            wanted = max(wanted, self.size - self.size // 8)
        self.data = b"".join(filter(None, parts))
        return bool(self.data) or not self.ended

    def records(self, separator: str = "", spaced: bool = False, most: int | None = None) -> Lines:
        """Cells may be quoted if there is a separator. `spaced` allows spaces before a quote."""
        found = np.empty((5, min(most or most_rows(self.size), len(self.data)) + 1), np.int32)
        data, mark = np.frombuffer(self.data, np.uint8), separator.encode()[0] if separator else 0
        count = _scan(data, mark, int(spaced), int(self.ended), found)
        self._starts, self._numbers = found[0, : count + 1], found[1, : count + 1] + np.int64(self.line)
        ends, digits, states = found[2:, :count]
        causes = {
            _STRAY_QUOTE: f"stray quote: '{separator}' expected after '\"'",
            _OPEN_QUOTE: "a quote never closes; is the file truncated?",
            _ENDLESS_QUOTE: f"{TOO_LONG}, or a quote never closes",
        }
        faults = {row: causes[states[row]] for row in np.flatnonzero(states).tolist()}
        texts = Texts(self.data, self._starts[:-1], ends)
        if OVERLONG.encode()[:1] in self.data and OVERLONG.encode() in self.data:
            faults |= {row: TOO_LONG for row in range(count) if OVERLONG in texts[row]}
        ends[list(faults)] = texts.starts[list(faults)]
        return Lines(texts, self._numbers[:-1], digits, faults)

    def all_shown(self) -> bool:
        """Whether the latest `records` reached the end of what has been read."""
        return self._starts[-1] == len(self.data)

    def drop(self, count: int) -> None:
        """Passes the first of the latest `records`."""
        self.data, self.line = self.data[self._starts[count] :], int(self._numbers[count])
        self._stuck = count == 0

    def _next_lines(self) -> str:
        piece = next(self._pieces, None)
        self.ended, self.paused = piece is None, piece == PAUSE
        text = self._unfinished_line + (piece or "")
        if len(text) > MAX_RECORD or text.startswith(OVERLONG):
            first_end = _first_line_end(text)
            if first_end > MAX_RECORD or text.startswith(OVERLONG):
                text = OVERLONG + text[first_end:]
        whole = text.rfind("\n") + 1
        whole = len(text) if self.ended else max(whole, text.rfind("\r", whole, -1) + 1)  # a last CR may be half a CRLF
        self._unfinished_line = text[whole:]
        return text[:whole]


def _first_line_end(text: str) -> int:
    return min(end if (end := text.find(mark)) >= 0 else len(text) for mark in "\r\n")


@entry_point
def _scan(data: Array, separator: int, spaced: int, ended: int, found: Array) -> int:
    """Fills in start, line, end, digits and state. A broken record costs only its first line."""
    start = line = count = broken_up_to = fault = int64(0)
    while start < len(data) and count < found.shape[1] - 1:
        end, state = _record_end(data, start, separator, spaced, broken_up_to, fault)
        if state == _OPEN_QUOTE and not ended:
            break
        if state != _SOUND:
            broken_up_to, fault = max(broken_up_to, end), state
            end = _record_end(data, start, 0, 0, 0, 0)[0]
        digits = controls = int64(0)
        for at in range(np.uint64(start), np.uint64(end)):
            digits += int64(np.uint8(data[at] - _ZERO) < 10)
            controls += data[at] <= _CR
        found[0, count], found[1, count], found[2, count], found[3, count] = start, line, end, digits
        found[4, count] = state
        if controls:
            for at in range(start, end):
                line += data[at] == _LF or (data[at] == _CR and data[at + 1] != _LF)
        is_crlf = end + 1 < len(data) and data[end] == _CR and data[end + 1] == _LF
        start, line, count = min(end + 1 + is_crlf, len(data)), line + 1, count + 1
    found[0, count], found[1, count] = start, line
    return count


@compiled
def _record_end(data: Array, start: int, separator: int, spaced: int, broken_up_to: int, fault: int) -> tuple[int, int]:
    """Strict, or one stray quote would join all the rows up to the next one into a single cell."""
    at = start
    while at < len(data):
        byte = data[np.uint64(at)]
        if byte == _QUOTE and separator and _starts_a_cell(data, start, at, separator, spaced):
            at += 1
            while at < len(data) and (data[at] != _QUOTE or (at + 1 < len(data) and data[at + 1] == _QUOTE)):
                if data[at] == _LF or data[at] == _CR:
                    if at < broken_up_to:  # an earlier record was inside a quote here too, and this would end alike
                        return at, fault
                    if at - start > MAX_RECORD:
                        return at, _ENDLESS_QUOTE
                at += 2 if data[at] == _QUOTE else 1
            if at == len(data):
                return at, _OPEN_QUOTE
            if at + 1 < len(data) and data[at + 1] != separator and data[at + 1] != _LF and data[at + 1] != _CR:
                return at, _STRAY_QUOTE
        elif byte <= _CR and (byte == _LF or byte == _CR):  # noqa: SIM109 - one test for most bytes
            break
        at += 1
    return at, _SOUND


@compiled
def _starts_a_cell(data: Array, start: int, at: int, separator: int, spaced: int) -> bool:
    while spaced and at > start and data[at - 1] == _SPACE:
        at -= 1
    return at == start or data[at - 1] == separator
