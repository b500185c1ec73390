"""From bytes in any encoding to numbered lines, and from records to stretches of them. This needs no Arrow."""

import codecs
import gzip
import io
import re
import select
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from batch2048.board.boards import Array
from batch2048.board.values.faults import TOO_LONG
from batch2048.board.values.names import MAX_LINE, MAX_RECORD
from batch2048.errors import UserError
from batch2048.inputs.layout.refusal import Refusal

Line = tuple[int, str]  # its number, and its text with the line end
Record = tuple[Any, ...]  # its place, its text, and perhaps more cells
Stretch = Sequence[Any]  # some records, as a column for each of those

BLOCK_BYTES = 1_500_000

_PIECE_BYTES = 64_000
_BULK_BYTES = 32_000
_BULK_PAUSE = 0.05  # seconds; after so many bytes at once, a shorter pause is none
_GZIP_MAGIC = b"\x1f\x8b"
_NO_TEXT = {
    rb"BZh[1-9](1AY&SY|\x17rE8P)": "it is compressed with bzip2 (bz2); unpack it first, or use gzip",
    rb"\xfd7zXZ\x00": "it is compressed with xz; unpack it first, or use gzip",
    rb"\x28\xb5\x2f\xfd": "it is compressed with zstd; unpack it first, or use gzip",
    rb"7z\xbc\xaf": "it is a 7z archive; unpack it first",
    rb"PK(\x03\x04|\x05\x06)": "it is a zip archive; unpack it first, or save an Excel workbook as CSV",
    rb"PAR1\x15": "it is a Parquet file; use --format parquet",
}


class Paused(str):
    """Text of a live stream, after which nothing more has arrived."""


def refuse_what_is_no_text(stream: io.BufferedReader) -> None:
    for magic, cause in _NO_TEXT.items():
        if re.match(magic, stream.peek(10)):
            raise Refusal(cause)


def decoded(stream: io.BufferedReader, encoding: str | None, live: bool = False) -> Iterator[str]:
    """The text in pieces. If `live`, they come as they arrive."""
    encoding = encoding or "utf-8"
    read = stream.read1 if live else stream.read
    if stream.peek(2).startswith(_GZIP_MAGIC):
        read = gzip.GzipFile(fileobj=stream).read
    line = 1
    try:
        "".encode(encoding)  # some codecs are not for text
        for piece in codecs.iterdecode(iter(partial(read, _PIECE_BYTES), b""), encoding, "surrogateescape"):
            if line == 1:
                piece = piece.removeprefix("\ufeff")
                if "\0" in piece[:4]:  # UTF-16 with no byte-order mark
                    raise UnicodeError
            line += _count_line_feeds(piece)  # fails on an escaped byte, and says where
            yield Paused(piece) if live and not _has_more(stream, len(piece)) else piece
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):
            line += error.object.count("\n", 0, error.start)
        raise Refusal(
            f"not {encoding} text; name its encoding, as in --encoding cp949, --encoding cp1252 or --encoding utf-16",
            line,
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Refusal(f"from here on, the gzip data is truncated or damaged ({error})", line) from None


def passages_of(pieces: Iterable[str]) -> Iterator[Line]:
    """A passage is some whole lines, with the number of the first."""
    number = 1
    unfinished = ""
    for piece in pieces:
        if len(unfinished) > MAX_LINE and not re.search(r"[\r\n]", unfinished[-1] + piece):
            continue  # enough is kept to tell that it is too long
        text = unfinished + piece
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last CR may be half a CRLF
        unfinished = text[end:]
        if text := type(piece)(text[:end]):
            yield number, text
            number += _count_line_feeds(with_line_feeds(text))
    if unfinished:
        yield number, unfinished


def from_line(passages: Iterable[Line], first: int) -> Iterator[Line]:
    for number, text in passages:
        if number >= first:
            yield number, text
        elif rest := _lines_in(text)[first - number :]:
            yield first, type(text)("".join(rest))


def lines_of(passages: Iterable[Line], limit: int = MAX_RECORD) -> Iterator[Line]:
    """A line past the limit is `TOO_LONG`, and the last line before a pause is `Paused`."""
    for number, text in passages:
        lines = _lines_in(text)
        lines[-1] = type(text)(lines[-1])
        if len(lines[0].rstrip("\r\n")) > limit:  # the others fit in one piece
            lines[0] = TOO_LONG
        yield from enumerate(lines, number)


def with_line_feeds(text: str) -> str:
    """In place of lone carriage returns."""
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def line_bounds(data: Array) -> Array:
    """0, and the end of each whole line."""
    return np.flatnonzero(np.append(True, data == ord("\n")))


def stretches_of(records: Iterator[Record]) -> Iterator[Stretch]:
    while some := take(records, _PIECE_BYTES):
        yield list(zip(*some))


def take(records: Iterator[Record], size: int) -> list[Record]:
    """The next, until they have more than that much text."""
    some = []
    while size >= 0 and (record := next(records, None)):
        some.append(record)
        size -= len(record[1])
    return some


def _lines_in(text: str) -> list[str]:
    """`str.splitlines` knows more line ends than any format does."""
    return io.StringIO(text, newline="").readlines()


def _count_line_feeds(text: str) -> int:
    """Several times as quick as `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))


def _has_more(stream: io.BufferedReader, just_read: int) -> bool:
    try:
        return bool(select.select([stream], [], [], _BULK_PAUSE if just_read >= _BULK_BYTES else 0)[0])
    except (OSError, ValueError):  # Windows can't tell
        return False
