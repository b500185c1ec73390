"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another.

This needs no Arrow, so that `judge` starts quickly.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, tee

import numpy as np

from batch2048.errors import excerpt, notice
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head, is_title
from batch2048.inputs.lines import Paused, Record, Run, line_bounds, lines_and_runs, lines_of, passages_of
from batch2048.rules import MAX_SIZE
from batch2048.values.faults import TOO_LONG, Broken
from batch2048.values.names import MAX_RECORD
from batch2048.values.notation import narrowed
from batch2048.values.reading import Reading

# Its line, its board's text, its depth where the format has one, and its size. Where a live stream pauses, nothing.
Case = Record
PAUSE: Case = ()

_ODD_SPACE = re.compile(r"[^\S\r\n]|\ufeff")
_REMARK_STARTS = "#/`~"
_SIZES = {size: str(size) for size in range(1, MAX_SIZE + 1)}
_NO_SIZE = -1


@dataclass(slots=True)
class _Board:
    line: int
    header: str
    size: int
    depth: list[str]  # one word or none
    lines: list[str]
    rows: int = 0  # found so far
    length: int = 0

    def case(self) -> Case:
        text = "".join(self.lines)
        if self.header is TOO_LONG:
            text = TOO_LONG
        elif self.size == _NO_SIZE:
            wanted = "size and depth" if self.depth else "size"
            text = Broken(f"expected a board's {wanted}, not {excerpt(self.header.strip())}")
        elif not 1 <= self.size <= MAX_SIZE:
            text = Broken(f"board size {excerpt(self.header.split()[0], 20)} is outside the limits of 1 to {MAX_SIZE}")
        elif self.length > MAX_RECORD or TOO_LONG in self.lines:
            text = TOO_LONG
        elif self.rows < self.size:
            text = Broken(f"the size is {self.size}, but {self.rows} rows follow")
        return self.line, text, *self.depth, self.size


def judge_cases(pieces: Iterable[str], origin: str, reading: Reading) -> Iterator[Case]:
    header_words = 2 if reading.format == "judge-depth" else 1
    passages, ahead = tee(passages_of(map(_plain, pieces)))
    sample = []
    texts = []
    for line in dropwhile(lambda line: is_title(line[1]), lines_of(ahead)):
        sample.append(line)
        texts.append(line[1])
        if len(texts) == LINES_SAMPLED or (type(line[1]) is Paused and Head(texts).holds_a_board(header_words)):
            break
    del ahead  # or it would keep all the text
    head = Head(texts)
    if not head.rows:
        return
    if header_words == 1:
        head.refuse_other_layouts(origin)
    count = head.count(header_words)
    first = sample[0][0] + (count is not None)
    lines = lines_and_runs(passages, first, partial(_cut, header_words))
    cases = _cases(dropwhile(lambda line: line[0] < first, lines), header_words)
    yield from cases if count is None else counted(cases, count, sample[0][0], origin, header_words - 1)


def counted(cases: Iterable[Case], count: int, line: int, origin: str, other_cells: int) -> Iterator[Case]:
    """Under a line that says how many boards follow. Those that are missing make one invalid row."""
    found = 0
    for case in cases:
        found += np.size(case[0]) if case else 0
        yield case
    cause = f"the count of boards is {count}, but the file has {found}"
    if found < count:
        yield line, Broken(f"{cause}; is it truncated?"), *[""] * other_cells, 0
    elif found > count:
        notice(f"{origin}, line {line}: {cause}; all are solved")


def _plain(piece: str) -> str:
    return piece if piece.isascii() else type(piece)(_ODD_SPACE.sub(" ", narrowed(piece)))


def _cut(header_words: int, number: int, text: str) -> list[Record]:
    """If each header between the passage's ends has just its rows below it, those boards are a run."""
    if not text.isascii() or any(start in text for start in _REMARK_STARTS):
        return []
    data = np.frombuffer(bytearray(text, "ascii"), np.uint8)
    bounds = line_bounds(text)
    is_word = data > ord(" ")
    words = np.diff(np.flatnonzero(is_word[:-1] > is_word[1:]).searchsorted(bounds - 1))
    is_header = words == header_words
    is_header[: np.argmax(words > header_words) + 1] = False  # before any row, it might be the row of a small board
    headers = np.flatnonzero(is_header)
    sizes = np.diff(np.cumsum(words > 0)[headers]) - 1
    starts = bounds[headers]
    in_header = np.repeat(is_header, np.diff(bounds))
    stated = data[in_header].tobytes().decode().split()[:-header_words]
    if not stated or stated[::header_words] != list(map(_SIZES.get, sizes.tolist())):
        return []
    data[in_header] = ord(" ")
    boards = Run.of(data.tobytes(), starts)
    depths = [stated[1::2]] if header_words == 2 else []
    before = lines_of([(number, text[: starts[0]])])
    after = lines_of([(number + int(headers[-1]), type(text)(text[starts[-1] :]))])
    return [*before, (number + headers[:-1], boards, *depths, sizes), *after]


def _cases(lines: Iterable[Record], header_words: int) -> Iterator[Case]:
    board = None
    for number, line, *cells in lines:
        if cells:  # a run, which a header follows
            if board:
                yield board.case()
            yield number, line, *cells
            board = None
            continue
        words = line.split()
        if not words or words[0][0] in _REMARK_STARTS:
            pass
        elif board and _goes_on(board, words, header_words):
            is_flat = board.rows == 0 and len(words) == board.size**2
            board.rows += board.size if is_flat else 1
            board.length += len(line)
            if board.length <= MAX_RECORD:
                board.lines.append(line)
        else:
            if board:
                yield board.case()
            board = _started(number, line, words, header_words)
        if type(line) is Paused:
            if board and type((case := board.case())[1]) is not Broken:  # or its rows may be still to come
                yield case
                board = None
            yield PAUSE
    if board:
        yield board.case()


def _goes_on(board: _Board, words: list[str], header_words: int) -> bool:
    """A header starts a board unless it may be a row of the last, so one bad board never shifts those after it."""
    if len(words) == header_words and words[0].isdecimal():
        return board.rows < board.size == header_words
    if board.rows < board.size or not 1 <= board.size <= MAX_SIZE:
        return True
    if _is_on_one_line(words, header_words):  # but one as long as the last board's rows is more likely a row too many
        return len(words) == board.size and len(board.lines) > 1
    return words[0][0].isdecimal()


def _started(number: int, line: str, words: list[str], header_words: int) -> _Board:
    depth = [" ".join(words[1:])] if header_words == 2 else []
    size = _number(words[0])
    if len(words) == header_words:
        return _Board(number, line, size, depth, [])
    if _is_on_one_line(words, header_words):
        return _Board(number, line, size, depth, [" ".join(words[1:]) + "\n"], size)
    return _Board(number, line, _NO_SIZE, depth, [])


def _is_on_one_line(words: list[str], header_words: int) -> bool:
    size = _number(words[0])
    return header_words == 1 and 1 <= size <= MAX_SIZE and len(words) == 1 + size**2


def _number(word: str) -> int:
    """Of a long one, enough to tell that it is no size."""
    return int(word.lstrip("0")[:9] or 0) if word.isdecimal() else _NO_SIZE
