"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another.

This needs no Arrow, so that `judge` starts quickly.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, tee

import numpy as np

from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.faults import TOO_LONG, Broken
from batch2048.board.values.names import MAX_RECORD
from batch2048.board.values.notation import narrowed
from batch2048.errors import excerpt, notice
from batch2048.inputs.judge_scan import NO_SIZE, find_boards
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head, is_title
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.lines import Line, Paused, Stretch, from_line, line_bounds, lines_of, passages_of, with_line_feeds

_REMARK_STARTS = "#/`~"


def judge_stretches(pieces: Iterable[str], origin: str, reading: Reading) -> Iterator[Stretch]:
    """Their columns are the line, the board's text, its depth or nothing, and its size.

    Where a live stream pauses, there is an empty tuple.
    """
    header_words = 2 if reading.format == "judge-depth" else 1
    passages, ahead = tee(passages_of(map(_plain, pieces)))
    sample = {}
    for number, text in dropwhile(lambda line: is_title(line[1]), lines_of(ahead)):
        sample[number] = text
        if len(sample) == LINES_SAMPLED or (type(text) is Paused and Head(sample.values()).holds_a_board(header_words)):
            break
    head = Head(sample.values())
    if not head.rows:
        return iter([])
    if header_words == 1:
        head.refuse_other_layouts()
    count = head.count(header_words)
    first = min(sample)
    return counted(_stretches(from_line(passages, first + (count is not None)), header_words), count, first, origin, 1)


def counted(
    stretches: Iterable[Stretch], count: int | None, line: int, origin: str, other_columns: int
) -> Iterator[Stretch]:
    """Under a line that may say how many boards follow. Those that are missing make one invalid row."""
    found = 0
    for stretch in stretches:
        found += len(stretch and stretch[0])
        yield stretch
    cause = f"the count of boards is {count}, but the file has {found}"
    if count and found < count:
        yield [line], [Broken(f"{cause}; is it truncated?")], *[[""]] * other_columns, [0]
    elif count not in (None, found):
        notice(f"{origin}, line {line}: {cause}; all are solved")


def _plain(piece: str) -> str:
    return piece if piece.isascii() else type(piece)(re.sub(r"[^\S\r\n]|\ufeff", " ", narrowed(piece)))


def _stretches(passages: Iterable[Line], header_words: int) -> Iterator[Stretch]:
    """One for each passage. Its last board may go on, so that is held, and scanned again with the next."""
    held = ""
    held_line = 0
    for number, passage in chain(passages, [(0, "")]):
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
        for row in np.flatnonzero((sizes < 1) | (sizes > MAX_SIZE) | (heights < sizes) | (ends - tops > MAX_RECORD)):
            boards[row] = _fault(text[tops[row] : ends[row]], sizes[row], heights[row], header_words)

        held = ""
        is_paused = type(passage) is Paused
        if passage and count and (not is_paused or type(boards[-1]) is Broken):
            count -= 1
            enough = text.find("\n", tops[count] + MAX_RECORD) + 1  # whole lines that tell that it is too long
            held = text[tops[count] : min(ends[count], enough or len(text))]
            held_line = lines[count]
        if count:
            yield lines[:count], boards[:count], depths[:count], sizes[:count]
        if is_paused:
            yield ()


def _fault(text: str, size: int, height: int, header_words: int) -> Broken:
    header = text.partition("\n")[0].strip()
    if len(text) > MAX_RECORD:
        return TOO_LONG
    if size == NO_SIZE:
        return Broken(f"expected a board's {'size' if header_words == 1 else 'size and depth'}, not {excerpt(header)}")
    if 1 <= size <= MAX_SIZE:
        return Broken(f"the size is {size}, but {height} rows follow")
    return Broken(f"board size {excerpt(header, 20)} is outside the limits of 1 to {MAX_SIZE}")
