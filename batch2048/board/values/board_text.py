"""The one parser for a board that is text. It handles a whole column in compiled code.

Tiles are separated by spaces or commas. A row ends at a closing bracket, at `/`, `;` or `|`, and
at a line break outside brackets. A single row is a flat board.
"""

import re
import string
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import numpy as np

from batch2048.board.boards import Array, Boards, depth_number
from batch2048.board.rules import MAX_SIZE, MAX_TILE
from batch2048.board.values.notation import Shape, plain_digits
from batch2048.board.values.pictures import undrawn
from batch2048.board.values.shapes import FLAT, TOO_LARGE, Tiles, arrange
from batch2048.compiling import compiled, entry_point, inlined, int64, reads, writes
from batch2048.compiling.vectors import bit_count, load_word, unsigned
from batch2048.errors import UserError, excerpt

if TYPE_CHECKING:
    import pyarrow as pa

MAY_BE_HEX = "is no tile, but may have a hex digit to a cell"  # ends the cause
PAST_THE_LIMIT = "past the limit"  # in the cause, for a number that is too large

_EMPTY, _EMPTY_ROW, _NOT_WHOLE, _NOT_A_TILE, _TOO_MANY, _RAGGED, _BRACKETS, _NO_TILE = range(-1, -9, -1)

_OTHER, _DIGIT, _SPACE, _COMMA, _LINE_BREAK, _ROW_END, _OPEN, _CLOSE = range(8)
_KINDS = np.full(256, _OTHER, np.uint8)
for _kind, _characters in enumerate((b"0123456789", b" \t", b",", b"\r\n", b"/;|", b"[({", b"])}"), _DIGIT):
    _KINDS[list(_characters)] = _kind

# All bytes but those of plain boards and of words; yet `array`, `null`, `None` and 1e3 each have one of these letters.
_IS_RESPELLED = ~np.isin(np.arange(256), list(f"{string.digits}{string.ascii_letters} ,/;[]".encode()))
_IS_RESPELLED[list(b"yleE")] = True

_TOKEN = re.compile(rb"[^\s,/;|\[\](){}]{0,100}")
_HEX_BOARD = re.compile(rb"\s*(0x[0-9a-f]+|0[0-9a-f]{3}|[0-9a-f]{9}|[0-9a-f]{16}|[0-9a-f]{25})\s*", re.IGNORECASE)
_MOST_CELLS = MAX_SIZE**2
_PAST_ANY_TILE = 2**56
_PADDING = bytes(8)  # the scan reads a word at a time

# Other spellings, tried only on what the scan rejects.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[^\S\r\n]|[\u200b\ufeff]", " "),
        (r"\b(?:np|numpy)\.u?(?:int|float)\d+\(([^()]{1,40})\)", r"\1"),
        (r"\b(?:(?:np|numpy)\.)?array\((\[[^()]*\])(?:,\s*dtype=\w+)?\)", r"\1"),
        (r"(?m)(?<=[\r\n]) *(#|//)[^\r\n]*|\A#(?=[\r\n])", ""),
        (r"\b(?:null|None)\b", "0"),
        (r"""(["'])([\d.]{1,40})\1""", r"\2"),
    )
]


def parse_tiles(texts: "list[str] | pa.StringArray", log2: bool = False, largest: int = MAX_TILE) -> Tiles:
    def scanned(data: bytes, offsets: Array) -> tuple[Array, Array, Array]:
        codes = np.empty(len(data), np.uint8)
        heights, counts = np.zeros((2, len(offsets) - 1), np.int64)
        _scan(np.frombuffer(data, np.uint8), offsets, _KINDS, bool(log2), largest.bit_length(), codes, heights, counts)
        return codes, heights, counts

    data, offsets = _end_to_end(texts)
    codes, heights, counts = scanned(data, offsets)
    starts = offsets[:-1].copy()

    # A second look at what the scan rejects, and at what may only pass for a tile (the hex board 0002) or for a
    # column (bars between cells).
    rows = np.flatnonzero((heights < 0) | (counts <= np.maximum(heights, 1)) & (np.diff(offsets) > 3))
    if not len(rows):
        return Tiles(codes, starts, counts, heights, {})
    doubtful = [data[start:end] for start, end in zip(offsets[rows].tolist(), offsets[rows + 1].tolist())]
    odd = np.flatnonzero(_have_other_spellings(data, offsets)[rows]).tolist()
    data, offsets = _end_to_end([_respell(doubtful[index].decode()) for index in odd])
    more_codes, heights[rows[odd]], counts[rows[odd]] = scanned(data, offsets)
    starts[rows[odd]] = offsets[:-1] + len(codes)
    for index, (start, end) in zip(odd, pairwise(offsets.tolist())):
        doubtful[index] = data[start:end]

    faults = {}
    for row, text, flaw, detail in zip(rows.tolist(), doubtful, heights[rows].tolist(), counts[rows].tolist()):
        if (flaw < 0 or text.startswith(b"0")) and _HEX_BOARD.fullmatch(text):
            faults[row] = f"{excerpt(text.decode().strip(), 30)} {MAY_BE_HEX}"
        elif flaw in (_NOT_WHOLE, _NOT_A_TILE) and (token := _TOKEN.match(text, detail)):
            faults[row] = _no_tile(token[0], flaw, log2, largest)
        elif flaw < 0:
            faults[row] = _no_board(flaw, detail)
    heights[list(faults)] = counts[list(faults)] = 0
    return Tiles(np.concatenate([codes, more_codes]), starts, counts, heights, faults)


def one_board(text: str, depth: float, shape: Shape = None, size: int = 0, largest: int = MAX_TILE) -> Boards:
    """Raises UserError if the text is no board."""
    tiles = parse_tiles([text], False, largest)
    boards = arrange(tiles, shape, np.array([size]))
    if tiles.faults:
        raise UserError(tiles.faults[0])
    return replace(boards, depths=np.array([depth_number(depth)]))


def _have_other_spellings(data: bytes, offsets: Array) -> Array:
    """For each text, whether `_respell` might change it. That is slow, and most bad boards are just bad."""
    encoded = np.frombuffer(data, np.uint8)
    is_odd = _IS_RESPELLED[encoded]
    is_odd[:-1] &= (encoded[:-1] != ord("-")) | (_KINDS[encoded[1:]] != _DIGIT)  # a negative number stays one
    is_odd[offsets[1:] - 1] |= encoded[offsets[1:] - 1] == ord("-")
    return np.diff(np.searchsorted(np.flatnonzero(is_odd), offsets)) > 0


def _respell(text: str) -> str:
    text = undrawn(text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return _without_size(plain_digits(text))


def _without_size(text: str) -> str:
    """A board in judge format has a line with its size above its rows."""
    size, *rows = [line.split() for line in text.splitlines() if line.strip()] or [[]]
    if len(rows) > 1 and size == [str(len(rows))] and len(rows[0]) == len(rows):
        return "\n".join(map(" ".join, rows))
    return text


def _end_to_end(texts: "list[str] | pa.StringArray") -> tuple[bytes, Array]:
    """All the texts as UTF-8, and their bounds. A null is an empty text."""
    if isinstance(texts, list):
        encoded = [text.encode(errors="backslashreplace") for text in texts]
        return b"".join([*encoded, _PADDING]), np.cumsum([0, *map(len, encoded)])
    if texts.null_count:
        texts = texts.fill_null("")
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
    return b"".join([data or b"", _PADDING]), bounds


@entry_point
def _scan(
    data: Annotated[Array, reads(np.uint8)],
    offsets: Annotated[Array, reads(np.int64)],
    kinds: Annotated[Array, reads(np.uint8)],
    log2: bool,
    top_code: int,
    codes: Annotated[Array, writes(np.uint8)],
    heights: Annotated[Array, writes(np.int64)],
    counts: Annotated[Array, writes(np.int64)],
) -> None:
    for row in range(len(heights)):
        heights[row], counts[row] = _scan_board(data, offsets[row], offsets[row + 1], kinds, log2, top_code, codes)


@compiled
def _scan_board(
    data: Array, start: int, end: int, kinds: Array, log2: bool, top_code: int, codes: Array
) -> tuple[int, int]:
    """Returns the height and the count of tiles, or a fault and its detail."""
    count = rows = width = row_start = brackets = 0
    previous = _COMMA  # the last kind that was no space
    nesting = 0  # the brackets around the tiles
    at = start
    while at <= end:
        kind = kinds[_byte(data, at)] if at < end else _ROW_END
        if kind <= _DIGIT:
            token = at - start
            value, digits = _short_number(load_word(data.ctypes.data + unsigned(at)), end - at)
            at += digits
            while at < end and kinds[_byte(data, at)] == _DIGIT:  # a long one
                value = min(10 * value + int64(_byte(data, at)) - ord("0"), _PAST_ANY_TILE)
                at += 1
            if kind == _DIGIT and at < end and _byte(data, at) == ord("."):  # a whole float
                at += 1
                while at < end and _byte(data, at) == ord("0"):
                    at += 1
            kind = kinds[_byte(data, at)] if at < end else _ROW_END
            if kind <= _DIGIT:
                return _NOT_WHOLE, token
            code = value + (value > 0) if log2 else bit_count(2 * value - 1) % 64
            if code > top_code or (value & (value - 1) != 0 and not log2):
                return _NOT_A_TILE, token
            if count == _MOST_CELLS:
                return _TOO_MANY, 0
            if brackets > 2 or (count and brackets != nesting):
                return _BRACKETS, 0
            codes[start + count] = code
            count += 1
            previous = _COMMA if kind == _COMMA else _DIGIT
            nesting = brackets
            if kind <= _COMMA:  # a space or a comma after a tile needs no more checks
                at += 1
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
            rows += 1
            width = count - row_start
            row_start = count
        at += 1
    if brackets:
        return _BRACKETS, 0
    if count == 0:
        return _EMPTY, 0
    return FLAT if rows == 1 and nesting < 2 else rows, count


@inlined
def _short_number(word: int, most_digits: int) -> tuple[int, int]:
    """The value and count of up to four digits at a word's start. It has no branch, since no length can be foreseen."""
    digits = (word ^ 0x30303030) & 0xFFFFFFFF  # a byte of 0 to 9 for each digit
    others = ((digits + 0x76767676) | digits) & 0x80808080 | 1 << 32  # the first other byte has its top bit set
    count = min(bit_count(~others & (others - 1)) >> 3, most_digits)
    digits = digits << 32 - 8 * count & 0xFFFFFFFF  # with zeros in front
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF
    return (pairs & 0xFF) * 100 + (pairs >> 16), count


@inlined
def _byte(data: Array, at: int) -> int:
    return data[unsigned(at)]


@lru_cache(maxsize=4096)
def _no_tile(token: bytes, flaw: int, log2: bool, largest: int) -> str:
    shown = excerpt(token.decode(errors="ignore"), 20)
    if flaw == _NOT_WHOLE:
        return f"{shown} is not a tile: tiles are 0 or a power of two"
    if log2 or int(token.partition(b".")[0]) > largest:
        return f"{'exponent' if log2 else 'tile'} {shown} is {PAST_THE_LIMIT} of 2^{largest.bit_length() - 1}"
    return f"{shown} is not a power of two"


@lru_cache
def _no_board(flaw: int, detail: int) -> str:
    return {
        _EMPTY: "the board is missing or empty",
        _EMPTY_ROW: f"row {detail} of the board is empty",
        _TOO_MANY: TOO_LARGE,
        _RAGGED: f"row {detail} of the board is not as long as row 1",
        _BRACKETS: "the board's brackets are unmatched, or nested wrongly",
        _NO_TILE: f"tile {detail} is missing before a comma; write 0 for an empty cell",
    }[flaw]
