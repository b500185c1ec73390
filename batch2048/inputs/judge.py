"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another.

This needs no Arrow, so that `judge` starts quickly.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, tee

import numpy as np

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.names import MAX_RECORD, TOO_LONG
from batch2048.board.values.notation import narrowed
from batch2048.errors import excerpt, notice
from batch2048.inputs.judge_scan import NO_SIZE, find_boards
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head, is_title
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.lines import Passage, from_line, line_bounds, passages_of, with_line_feeds

_REMARK_STARTS = "#/`~"


@dataclass
class Stretch:
    """The boards of one passage. An empty one says that a live stream has paused."""

    lines: list[int] = field(default_factory=list)
    boards: list[str] = field(default_factory=list)
    depths: list[str] = field(default_factory=list)  # empty texts, unless the format has depths
    sizes: list[int] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)


def judge_stretches(
    pieces: Iterable[str], origin: str, reading: Reading, pauses_after: Callable[[str], bool] | None = None
) -> Iterator[Stretch]:
    header_words = 2 if reading.format == "judge-depth" else 1
    passages, ahead = tee(passages_of(map(_plain, pieces), pauses_after))
    sample = _sample(ahead, header_words)
    del ahead  # or it would hold on to every passage
    head = Head(sample.values())
    if not head.rows:
        return
    if header_words == 1:
        head.refuse_other_layouts(is_said=reading.format == "judge")
    count = head.count(header_words)
    first = min(sample)
    found = 0
    for stretch in _stretches(from_line(passages, first if count is None else first + 1), header_words):
        found += len(stretch)
        yield stretch
    if fault := missing_boards(count, found, f"{origin}, line {first}"):
        yield Stretch([first], [""], [""], [0], {0: fault})


def missing_boards(count: int | None, found: int, place: str) -> str | None:
    """Under a line that says how many boards follow, those that are missing make one invalid row. This is its cause."""
    cause = f"the count of boards is {count}, but the file has {found}"
    if count and found < count:
        return f"{cause}; is it truncated?"
    if count not in (None, found):
        notice(f"{place}: {cause}; all are solved")
    return None


def _plain(piece: str) -> str:
    return piece if piece.isascii() else re.sub(r"[^\S\r\n]|\ufeff", " ", narrowed(piece))


def _sample(passages: Iterable[Passage], header_words: int) -> dict[int, str]:
    """The first lines below the title, by number. Of a live stream, one whole board is enough."""
    sample: dict[int, str] = {}
    for passage in passages:
        for number, text in enumerate(passage.lines(), passage.number):
            if len(text) > MAX_RECORD:
                sample[number] = "-1"  # no size and no row, and quick to look at
            elif sample or not is_title(text):
                sample[number] = text
            if len(sample) == LINES_SAMPLED:
                return sample
        if passage.is_paused and Head(sample.values()).holds_a_board(header_words):
            break
    return sample


def _stretches(passages: Iterable[Passage], header_words: int) -> Iterator[Stretch]:
    """One for each passage. Its last board may go on, so that is held, and scanned again with the next."""
    held = ""
    held_line = 0
    for number, passage, is_paused in chain(passages, [Passage(0, "")]):
        text = f"{held}{with_line_feeds(passage)}\n"
        if any(start in text for start in _REMARK_STARTS):
            text = re.sub(rf"(?m)^[^\S\n]*[{_REMARK_STARTS}].*", "", text)
        data = np.frombuffer(text.encode("ascii", "replace"), np.uint8)  # a byte to a character
        bounds = line_bounds(data)
        found = np.empty((5, len(bounds)), np.int64)
        count = find_boards(data, bounds, header_words, *found)
        headers, starts, ends, sizes, heights = found[:, :count]
        tops = bounds[headers]

        lines = number + headers - held.count("\n")
        if held:
            lines[0] = held_line
        boards = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]
        depths = [""] * count
        if header_words == 2:
            depths = [board.partition("\n")[0].strip() for board in boards]
            boards = [board.partition("\n")[2] for board in boards]
        faults = {}
        is_faulty = (sizes < 1) | (sizes > MAX_SIZE) | (heights < sizes) | (ends - tops > MAX_RECORD)
        for row in np.flatnonzero(is_faulty).tolist():
            boards[row] = ""
            faults[row] = _fault(text[tops[row] : ends[row]], sizes[row], heights[row], header_words)

        held = ""
        if passage and count and (not is_paused or count - 1 in faults):
            count -= 1
            faults.pop(count, None)
            enough = text.find("\n", tops[count] + MAX_RECORD) + 1  # whole lines that tell that it is too long
            held = text[tops[count] : min(ends[count], enough or len(text))]
            held_line = lines[count]
        if count:
            yield Stretch(lines[:count].tolist(), boards[:count], depths[:count], sizes[:count].tolist(), faults)
        if is_paused:
            yield Stretch()


def _fault(text: str, size: int, height: int, header_words: int) -> str:
    header = text.partition("\n")[0].strip()
    if len(text) > MAX_RECORD:
        return TOO_LONG
    if size == NO_SIZE:
        return f"expected a board's {'size' if header_words == 1 else 'size and depth'}, not {excerpt(header)}"
    if 1 <= size <= MAX_SIZE:
        return f"the size is {size}, but {height} rows follow"
    return f"board size {excerpt(header, 20)} is outside the limits of 1 to {MAX_SIZE}"
