"""The one parser for a board, and its inverse. Both handle a whole column in compiled code.

Tiles are separated by spaces or commas. A row ends at a closing bracket, at `/`, `;` or `|`, and
at a line break outside brackets. A single row is a flat board.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from batch2048.boards import TILE_OF_CODE, Array, Boards, depth_number, on_board
from batch2048.compiling import compiled, entry_point, int64
from batch2048.errors import UserError, excerpt
from batch2048.formats.notation import plain_digits
from batch2048.rules import MAX_SIZE, MAX_TILE

# What the scan says of each board: its size, or one of these with a number that tells more.
_EMPTY, _EMPTY_ROW, _NOT_WHOLE, _NOT_A_TILE, _TOO_MANY, _RAGGED, _OBLONG, _NOT_SQUARE, _BRACKETS, _NO_TILE = range(
    0, -10, -1
)

_OTHER, _DIGIT, _SPACE, _COMMA, _LINE_BREAK, _ROW_END, _OPEN, _CLOSE = range(8)
_KINDS = np.full(256, _OTHER, np.uint8)
for _kind, _characters in enumerate((b"0123456789", b" \t", b",", b"\r\n", b"/;|", b"[({", b"])}"), _DIGIT):
    _KINDS[list(_characters)] = _kind

_LOG2_HINT = "; if the numbers are exponents, use --log2"
_MOST_CELLS = MAX_SIZE**2
_PAST_ANY_TILE = 2**56

# Other spellings, tried only on what the scan rejects.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[^\S\r\n]|[\u200b\ufeff]", " "),
        (r"\b(?:np|numpy)\.u?(?:int|float)\d+\(([^()]{1,40})\)", r"\1"),
        (r"\b(?:(?:np|numpy)\.)?array\((\[[^()]*\])(?:,\s*dtype=\w+)?\)", r"\1"),
        (r"\b(?:null|None)\b", "0"),
        (r"""(["'])([\d.]{1,40})\1""", r"\2"),
    )
]


def parse_boards(
    texts: Sequence[str], log2: bool = False, largest: int = MAX_TILE
) -> tuple[Array, Array, dict[int, str]]:
    """Returns the cells, the sizes, and the cause for each text that is no board (its size is 0)."""
    flat, sizes, details = _scan_all(texts, log2, largest)
    respelled = {row: _respell(texts[row]) for row in np.flatnonzero(sizes <= 0).tolist()}
    if any(text != texts[row] for row, text in respelled.items()):
        flat, sizes, details = _scan_all([respelled.get(row, text) for row, text in enumerate(texts)], log2, largest)
    faults = {
        row: _cause(respelled[row], sizes[row], details[row], log2, largest)
        for row in np.flatnonzero(sizes <= 0).tolist()
    }
    sizes = np.maximum(sizes, 0)
    inside = on_board(sizes)
    cells = np.zeros(inside.shape, np.uint8)
    cells[inside] = flat[: (sizes**2).sum()]
    return cells, sizes, faults


def one_board(text: str, depth: float, largest: int = MAX_TILE) -> Boards:
    cells, sizes, faults = parse_boards([text], largest=largest)
    if faults:
        raise UserError(faults[0].removesuffix(_LOG2_HINT))
    return Boards(cells, sizes, np.array([depth_number(depth)]))


def _respell(text: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return plain_digits(text)


def _scan_all(texts: Sequence[str], log2: bool, largest: int) -> tuple[Array, Array, Array]:
    # One byte for each character, so that a position in the bytes is one in the text.
    data = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    flat, (sizes, details) = np.empty(len(data), np.uint8), np.zeros((2, len(texts)), np.int64)
    _scan(data, ends, _KINDS, bool(log2), largest.bit_length(), flat, sizes, details)
    return flat, sizes, details


@entry_point
def _scan(
    data: Array, ends: Array, kinds: Array, log2: bool, top_code: int, flat: Array, sizes: Array, details: Array
) -> None:
    start = written = int64(0)
    for index in range(len(ends)):
        size, details[index] = _scan_board(data, start, ends[index], kinds, log2, top_code, flat, written)
        sizes[index], start = size, ends[index]
        written += size * size * (size > 0)


@compiled
def _scan_board(
    data: Array, start: int, end: int, kinds: Array, log2: bool, top_code: int, flat: Array, written: int
) -> tuple[int, int]:
    count = rows = width = row_start = brackets = 0
    previous, nesting = _COMMA, 0  # the last kind that was no space; the brackets around the tiles
    at = start
    while at <= end:
        kind = kinds[data[at]] if at < end else _ROW_END
        if kind <= _DIGIT:
            token, value = at - start, 0
            while at < end and kinds[data[at]] == _DIGIT:
                value = min(10 * value + data[at] - 48, _PAST_ANY_TILE)
                at += 1
            if kind == _DIGIT and at < end and data[at] == 46:  # a whole float
                at += 1
                while at < end and data[at] == 48:
                    at += 1
            if at < end and kinds[data[at]] <= _DIGIT:
                return _NOT_WHOLE, token
            code = value + (value > 0)
            if not log2:
                code = 0
                while value >> code:
                    code += 1
            if code > top_code or (value & (value - 1) != 0 and not log2):
                return _NOT_A_TILE, token
            if count == _MOST_CELLS:
                return _TOO_MANY, 0
            if brackets > 2 or (count and brackets != nesting):
                return _BRACKETS, 0
            flat[written + count] = code
            count, previous, nesting = count + 1, _DIGIT, brackets
            continue
        if kind == _COMMA and previous != _DIGIT and previous != _CLOSE:
            return _NO_TILE, count + 1
        if (kind == _CLOSE and previous == _OPEN) or (kind == previous == _ROW_END and at < end):
            return _EMPTY_ROW, rows + 1
        if kind != _SPACE and kind != _LINE_BREAK:
            previous = kind
        brackets += (kind == _OPEN) - (kind == _CLOSE)
        if brackets < 0:
            return _BRACKETS, 0
        if count > row_start and (kind >= _ROW_END or (kind == _LINE_BREAK and brackets == 0)):
            if rows and count - row_start != width:
                return _RAGGED, rows + 1
            rows, width, row_start = rows + 1, count - row_start, count
        at += 1
    size = 0
    while size * size < count:
        size += 1
    if brackets:
        return _BRACKETS, 0
    if rows != width and (rows > 1 or nesting == 2):
        return _OBLONG, rows * 4096 + width
    return size if size * size == count else _NOT_SQUARE, count


def _cause(text: str, fault: int, detail: int, log2: bool, largest: int) -> str:
    if fault in (_NOT_WHOLE, _NOT_A_TILE):
        token = re.split(r"[\s,/;|\[\](){}]", text[detail : detail + 100], maxsplit=1)[0]
        if fault == _NOT_WHOLE:
            return f"{excerpt(token, 20)} is not a tile: tiles are 0 or a power of two"
        value = int(token.partition(".")[0])
        if log2 or value > largest:
            noun = "exponent" if log2 else "tile"
            return f"{noun} {excerpt(token, 20)} is past the limit of 2^{largest.bit_length() - 1}"
        hint = _LOG2_HINT * (value < MAX_TILE.bit_length())
        return f"{excerpt(token, 20)} is not a power of two{hint}"
    return {
        _EMPTY: "the board is missing or empty",
        _EMPTY_ROW: f"row {detail} of the board is empty",
        _TOO_MANY: f"the board is larger than the limit of {MAX_SIZE} × {MAX_SIZE}",
        _RAGGED: f"row {detail} of the board is not as long as row 1",
        _OBLONG: f"the board is not square: it is {detail // 4096} × {detail % 4096}",
        _NOT_SQUARE: f"{detail} tiles don't make a square board",
        _BRACKETS: "the board's brackets are unmatched, or nested wrongly",
        _NO_TILE: f"tile {detail} is missing before a comma; write 0 for an empty cell",
    }[fault]


_SPELLINGS = np.array([str(tile) for tile in TILE_OF_CODE], "S24").view(np.uint8).reshape(-1, 24)
_LENGTHS = (_SPELLINGS > 0).sum(axis=1)


def format_boards(cells: Array, sizes: Array) -> pa.Array:
    """Each board as `2 2/4 0`, or null where its size is 0."""
    room = (sizes**2).sum() * (_LENGTHS[cells.max(initial=0)] + 1) + 8
    data, offsets = np.empty(room, np.uint8), np.zeros(len(sizes) + 1, np.int32)
    _spell(cells, sizes, _SPELLINGS, _LENGTHS, data, offsets)
    present = pa.py_buffer(np.packbits(sizes > 0, bitorder="little"))
    return pa.StringArray.from_buffers(len(sizes), pa.py_buffer(offsets), pa.py_buffer(data[: offsets[-1]]), present)


@entry_point
def _spell(cells: Array, sizes: Array, spellings: Array, lengths: Array, data: Array, offsets: Array) -> None:
    at = np.uint64(0)  # unsigned, so that numba checks for no negative index
    for index in range(len(sizes)):
        for row in range(sizes[index]):
            for column in range(sizes[index]):
                code = cells[index, row, column]
                for digit in range(4):  # with no branch for the usual tile
                    data[at + np.uint64(digit)] = spellings[code, digit]
                for digit in range(4, lengths[code]):
                    data[at + np.uint64(digit)] = spellings[code, digit]
                at += np.uint64(lengths[code] + 1)
                data[at - np.uint64(1)] = 47 if column == sizes[index] - 1 else 32  # "/" or " "
        at -= np.uint64(sizes[index] > 0)
        offsets[index + 1] = at
