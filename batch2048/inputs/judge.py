"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another.

This needs no Arrow, so that `judge` starts quickly.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, tee

import numpy as np

from batch2048.errors import excerpt, notice
from batch2048.inputs.judge_scan import NO_SIZE, find_boards
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head, is_title
from batch2048.inputs.lines import LONE_RETURN, Line, Paused, Stretch, from_line, line_bounds, lines_of, passages_of
from batch2048.rules import MAX_SIZE
from batch2048.values.faults import TOO_LONG, Broken
from batch2048.values.names import MAX_RECORD
from batch2048.values.notation import narrowed
from batch2048.values.reading import Reading

_ODD_SPACE = re.compile(r"[^\S\r\n]|\ufeff")
_REMARK_STARTS = "#/`~"
_REMARK = re.compile(rf"(?m)^[^\S\n]*[{_REMARK_STARTS}].*")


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
    del ahead  # or it would keep all the text
    head = Head(sample.values())
    if not head.rows:
        return
    if header_words == 1:
        head.refuse_other_layouts(origin)
    count = head.count(header_words)
    stretches = _stretches(from_line(passages, min(sample) + (count is not None)), header_words)
    yield from stretches if count is None else counted(stretches, count, min(sample), origin, other_columns=1)


def counted(stretches: Iterable[Stretch], count: int, line: int, origin: str, other_columns: int) -> Iterator[Stretch]:
    """Under a line that says how many boards follow. Those that are missing make one invalid row."""
    found = 0
    for stretch in stretches:
        found += len(stretch[0]) if stretch else 0
        yield stretch
    cause = f"the count of boards is {count}, but the file has {found}"
    if found < count:
        yield [line], [Broken(f"{cause}; is it truncated?")], *[[""]] * other_columns, [0]
    elif found > count:
        notice(f"{origin}, line {line}: {cause}; all are solved")


def _plain(piece: str) -> str:
    return piece if piece.isascii() else type(piece)(_ODD_SPACE.sub(" ", narrowed(piece)))


def _stretches(passages: Iterable[Line], header_words: int) -> Iterator[Stretch]:
    """One for each passage. Its last board may go on, so that is held, and scanned again with the next."""
    held = ""
    held_line = 0
    for number, passage in chain(passages, [(0, "")]):
        text = held + LONE_RETURN.sub("\n", passage) + "\n"
        if any(start in text for start in _REMARK_STARTS):
            text = _REMARK.sub("", text)
        data = text.encode("ascii", "replace")  # a byte to a character
        bounds = line_bounds(data)
        found = np.empty((5, len(bounds)), np.int64)
        count = find_boards(np.frombuffer(data, np.uint8), bounds, header_words, *found)
        headers, starts, ends, sizes, heights = found[:, :count]

        lines = number + headers - held.count("\n")
        if held:
            lines[0] = held_line
        boards = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]
        tops = bounds[headers]
        for row in np.flatnonzero((sizes < 1) | (sizes > MAX_SIZE) | (heights < sizes) | (ends - tops > MAX_RECORD)):
            boards[row] = _fault(text[tops[row] : ends[row]], sizes[row], heights[row], header_words)
        depths = [""] * count
        if header_words == 2:
            depths = [" ".join(text[top:start].split()[1:]) for top, start in zip(tops.tolist(), starts.tolist())]

        held = ""
        is_paused = type(passage) is Paused
        if passage and count and (not is_paused or type(boards[-1]) is Broken):
            count -= 1
            held = text[tops[-1] : ends[-1]][: MAX_RECORD + 1] + "\n"  # enough to tell that it is too long
            held_line = lines[-1]
        if count:
            yield lines[:count], boards[:count], depths[:count], sizes[:count]
        if is_paused:
            yield ()


def _fault(text: str, size: int, height: int, header_words: int) -> Broken:
    header = text.partition("\n")[0]
    if len(header) > MAX_RECORD:
        return TOO_LONG
    if size == NO_SIZE:
        wanted = "size and depth" if header_words == 2 else "size"
        return Broken(f"expected a board's {wanted}, not {excerpt(header.strip())}")
    if not 1 <= size <= MAX_SIZE:
        return Broken(f"board size {excerpt(header.split()[0], 20)} is outside the limits of 1 to {MAX_SIZE}")
    return TOO_LONG if len(text) > MAX_RECORD else Broken(f"the size is {size}, but {height} rows follow")
