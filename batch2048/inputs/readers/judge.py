"""Judge format: a line with the size N, then N lines of N tiles. Boards may follow one another.

`judge` reads it without Arrow, to start quickly.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import compiled, entry_point, int64
from batch2048.errors import excerpt, notice
from batch2048.inputs.block import TOO_LONG, Block
from batch2048.inputs.layout.judge_text import LINES_SAMPLED, Head
from batch2048.inputs.text.lines import Lines, Window
from batch2048.rules import MAX_SIZE
from batch2048.values.board_text import LOG2_HINT, parse_tiles
from batch2048.values.names import MAX_RECORD
from batch2048.values.notation import narrowed
from batch2048.values.reading import Reading
from batch2048.values.shapes import Tiles
from batch2048.values.texts import Texts

if TYPE_CHECKING:
    from batch2048.inputs.sheet import Sheet

_ODD_SPACE = re.compile(r"[^\S\r\n]|\ufeff")
_SPACE, _ZERO = b" 0"
_REMARK_STARTS = tuple(b"#/`~")
_NO_SIZE = -1
_FIRST_LINE, _LAST_LINE, _SIZE, _ROWS, _TILES_START, _DEPTH_START = range(6)


@dataclass
class JudgeBlock(Block):
    boards: Texts
    sizes: Array
    depths: Texts | None = None
    pauses: bool = False  # whether the input has nothing more for now

    def tiles(self, reading: Reading) -> Tiles:
        tiles = parse_tiles(self.boards, reading.log2)
        for row, cause in tiles.faults.items():  # a line that is no row of this board holds no exponents either
            if cause.endswith(LOG2_HINT) and len(self.boards[row].split()) != self.sizes[row] ** 2:
                tiles.faults[row] = cause.removesuffix(LOG2_HINT)
        return tiles

    def sheet(self, reading: Reading) -> "Sheet":
        from batch2048.inputs.sheet import Sheet

        columns = {"board": self.boards} | ({} if self.depths is None else {"depth": self.depths})
        texts, names = list(columns.values()), list(columns)
        return Sheet(self, names, lambda index: texts[index].to_arrow(), [0], self.tiles(reading), self.sizes)


def read_judge(pieces: Iterator[bytes], origin: str, reading: Reading, size: int) -> Iterator[Block]:
    window = Window(map(_plain, pieces), size)
    header_words = 2 if reading.format == "judge-depth" else 1
    while window.fill():
        lines = window.records(most=LINES_SAMPLED)
        head = Head(list(lines.texts))
        if not head.rows:
            window.drop(len(lines))
        elif not window.paused or not head.is_whole or head.holds_a_board(header_words):
            break
    else:
        return
    if header_words == 1:
        head.refuse_other_layouts(origin)
    count = head.count(header_words)
    window.drop(head.start + (count is not None))
    blocks = _blocks(window, header_words)
    yield from blocks if count is None else counted(blocks, count, int(lines.numbers[head.start]), origin)


def counted(blocks: Iterator[Block], count: int, line: int, origin: str) -> Iterator[Block]:
    """Under a line that says how many boards follow. Those that are missing make one invalid row."""
    found = 0
    for block in blocks:
        found += len(block)
        yield block
    cause = f"the count of boards is {count}, but the file has {found}"
    if found < count:
        yield JudgeBlock(np.array([line]), {0: f"{cause}; is it truncated?"}, Texts.of([""]), np.zeros(1, np.int64))
    elif found > count:
        notice(f"{origin}, line {line}: {cause}; all are solved")


def _plain(piece: bytes) -> bytes:
    return piece if piece.isascii() else _ODD_SPACE.sub(" ", narrowed(piece.decode())).encode()


def _blocks(window: Window, header_words: int) -> Iterator[Block]:
    inside_an_overlong_board = False
    while True:
        lines = window.records()
        found = np.empty((6, len(lines)), np.int32)
        data = np.frombuffer(lines.texts.data, np.uint8)
        found = found[:, : _find_boards(data, lines.texts.starts, lines.texts.ends, header_words, found)]
        if inside_an_overlong_board and found.size and found[_SIZE, 0] == _NO_SIZE:
            found = found[:, 1:]
        block = _block(lines, found, header_words)

        # The last board may go on in the text that is still to come.
        whole, last = len(lines), len(block) - 1
        at_rest = window.all_shown() and (window.ended or (window.paused and last not in block.faults))
        if len(block):
            start = found[_FIRST_LINE, last]
            is_overlong = lines.texts.ends[-1] - lines.texts.starts[start] > MAX_RECORD
            inside_an_overlong_board = not at_rest and (is_overlong or (start == 0 and not window.all_shown()))
            if inside_an_overlong_board:
                block.faults.setdefault(last, TOO_LONG)
            elif not at_rest:
                whole, block = start, _block(lines, found[:, :-1], header_words)
        block.pauses = window.paused and window.all_shown()
        if len(block) or block.pauses:
            yield block
        has_more = not window.all_shown()
        window.drop(whole)
        if not (window.paused and has_more) and not window.fill():
            return


def _block(lines: Lines, found: Array, header_words: int) -> JudgeBlock:
    firsts, lasts, sizes, rows, tile_starts, depth_starts = found
    texts, faults = lines.texts, {}
    boards = Texts(texts.data, tile_starts, texts.ends[lasts])
    too_long = boards.ends - boards.starts > MAX_RECORD
    for line in lines.faults:
        too_long |= (firsts <= line) & (line <= lasts)
    for row in np.flatnonzero(too_long | (rows < sizes) | (sizes < 1) | (sizes > MAX_SIZE)).tolist():
        header = texts[firsts[row]].strip()
        if sizes[row] == _NO_SIZE and firsts[row] not in lines.faults:
            wanted = "size" if header_words == 1 else "size and depth"
            faults[row] = f"expected a board's {wanted}, not {excerpt(header)}"
        elif sizes[row] == 0 or sizes[row] > MAX_SIZE:
            faults[row] = f"board size {excerpt(header.split()[0], 20)} is outside the limits of 1 to {MAX_SIZE}"
        else:
            faults[row] = TOO_LONG if too_long[row] else f"the size is {sizes[row]}, but {rows[row]} rows follow"
    depths = Texts(texts.data, depth_starts, tile_starts) if header_words == 2 else None
    return JudgeBlock(lines.numbers[firsts], faults, boards, sizes.astype(np.int64), depths)


@entry_point
def _find_boards(data: Array, starts: Array, ends: Array, header_words: int, found: Array) -> int:
    """A header starts a board unless it may be a row of the last, so one bad board never shifts those after it."""
    board, size, rows = int64(-1), int64(0), int64(0)
    for line in range(len(starts)):
        words, first, number, after_number = _words(data, starts[line], ends[line])
        if first in _REMARK_STARTS or (words == 0 and starts[line] < ends[line]) or _is_blank(data, starts[line]):
            continue
        has_size = 1 <= size <= MAX_SIZE
        awaits_rows = has_size and rows < size
        if number >= 0 and words == header_words and not (awaits_rows and size == header_words):
            size, rows, tiles_start = number, 0, ends[line]
        elif (
            (board < 0 or (has_size and not awaits_rows))
            and 1 <= number <= MAX_SIZE
            and words == 1 + number * number
            and header_words == 1
            and not (words == size and line > 0 and found[_LAST_LINE, board] > found[_FIRST_LINE, board] + 1)
        ):  # a board on one line; but one as long as the last board's rows is more likely a row too many
            size, rows, tiles_start = number, number, after_number
        elif board < 0 or (has_size and not awaits_rows and not _ZERO <= first <= _ZERO + 9):
            size, rows, tiles_start = _NO_SIZE, 0, ends[line]
        else:
            rows = size if rows == 0 and words == size * size else rows + 1
            found[_LAST_LINE, board], found[_ROWS, board] = line, rows
            continue
        board += 1
        found[_FIRST_LINE, board] = found[_LAST_LINE, board] = line
        found[_SIZE, board], found[_ROWS, board] = size, rows
        found[_TILES_START, board], found[_DEPTH_START, board] = tiles_start, after_number
    return board + 1


@compiled
def _is_blank(data: Array, start: int) -> bool:
    """A line past the limit has been emptied too, but still starts with its mark."""
    return data[start] == ord("\n") or data[start] == ord("\r")


@compiled
def _words(data: Array, start: int, end: int) -> tuple[int, int, int, int]:
    """How many there are; and the first one's first byte, its value or -1, and its end."""
    while start < end and data[start] <= _SPACE:
        start += 1
    at, number = start, 0
    while at < end and data[at] > _SPACE:
        is_digit = number >= 0 and _ZERO <= data[at] <= _ZERO + 9
        number, at = min(10 * number + data[at] - _ZERO, 10**9) if is_digit else -1, at + 1
    if at == start:
        return 0, 0, -1, at
    words = 1
    for later in range(np.uint64(at + 1), np.uint64(end)):
        words += (data[later] > _SPACE) & (data[later - np.uint64(1)] <= _SPACE)
    return words, int64(data[start]), number, at
