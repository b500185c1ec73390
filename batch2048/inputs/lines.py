"""From bytes in any encoding to numbered lines, and from records to batches of them. This needs no Arrow."""

import codecs
import gzip
import io
import re
import select
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.values.faults import TOO_LONG
from batch2048.values.names import MAX_LINE, MAX_RECORD

Line = tuple[int, str]  # its number, and its text with the line end
Record = tuple[Any, ...]  # its place, its text, and perhaps more cells

BLOCK_BYTES = 3 * 2**19
MOST_ROWS = 2**16  # of a block: beside one large board, each small one takes that board's room

_PIECE_BYTES = 2**16
_BULK_BYTES = 2**15
_BULK_PAUSE = 0.05  # seconds; after so many bytes at once, a shorter pause is none
_LINE_END = re.compile(r"[\r\n]")
_GZIP_MAGIC = b"\x1f\x8b"
_UNPACK = "unpack it first, or use gzip, which is read as it is"
_NO_TEXT = {
    rb"BZh[1-9](1AY&SY|\x17rE8P)": f"it is compressed with bzip2 (bz2); {_UNPACK}",
    rb"\xfd7zXZ\x00": f"it is compressed with xz; {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"it is compressed with zstd; {_UNPACK}",
    rb"7z\xbc\xaf": "it is a 7z archive; unpack it first",
    rb"PK(\x03\x04|\x05\x06)": "it is a zip archive; unpack it first, or save an Excel workbook as CSV",
    rb"PAR1\x15": "it is a Parquet file; use --format parquet",
}


class Paused(str):
    """Text of a live stream, after which nothing more has arrived."""


class Run(bytes):
    """Python would be slow to look at every record. So a stretch of plain ones stays whole, as the text of one record
    whose place and other cells are columns."""

    bounds: Array  # of the records

    @classmethod
    def of(cls, data: bytes, bounds: Array) -> "Run":
        run = cls(data)
        run.bounds = bounds.astype(np.int32)
        return run


def refuse_what_is_no_text(stream: io.BufferedReader, origin: str) -> None:
    for magic, cause in _NO_TEXT.items():
        if re.match(magic, stream.peek(10)):
            raise UserError(f"{origin}: {cause}")


def decoded(
    stream: io.BufferedReader, origin: str, encoding: str | None, size: int = _PIECE_BYTES, live: bool = False
) -> Iterator[str]:
    """The text in pieces of at most that size. If `live`, they come as they arrive."""
    encoding = encoding or "utf-8"
    line = 1
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        "".encode(codec)  # some codecs are not for text
        decoder = codecs.getincrementaldecoder(codec)("surrogateescape")
        read = stream.read1 if live else stream.read
        if stream.peek(2).startswith(_GZIP_MAGIC):
            read = gzip.GzipFile(fileobj=stream).read
        data = None
        while data != b"":
            data = read(min(size, _PIECE_BYTES))
            piece = decoder.decode(data, not data)
            breaks = int(np.count_nonzero(_is_line_feed(piece)))  # fails on an escaped byte, and says where
            if line == 1 and "\0" in piece[:4]:  # UTF-16 with no byte-order mark
                raise UnicodeError
            yield Paused(piece) if live and not _has_more(stream, len(data)) else piece
            line += breaks
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):
            line += error.object.count("\n", 0, error.start)
        raise UserError(
            f"{origin}, line {line}: not {encoding} text; name its encoding, "
            "as in --encoding cp949, --encoding cp1252 or --encoding utf-16"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{origin}, from line {line}: the gzip data is truncated or damaged ({error})") from None


def passages_of(pieces: Iterable[str]) -> Iterator[Line]:
    """A passage is some whole lines, with the number of the first."""
    number = 1
    unfinished = ""
    for piece in filter(None, pieces):
        if len(unfinished) > MAX_LINE and not _LINE_END.search(unfinished[-1] + piece):
            continue  # enough is kept to tell that it is too long
        text = unfinished + piece
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last CR may be half a CRLF
        unfinished = text[end:]
        if text := type(piece)(text[:end]):
            yield number, text
            number += int(np.count_nonzero(_is_line_feed(text)))
            if "\r" in text:
                number += text.count("\r") - text.count("\r\n")
    if unfinished:
        yield number, unfinished


def lines_of(passages: Iterable[Line], limit: int = MAX_RECORD) -> Iterator[Line]:
    """A line past the limit is `TOO_LONG`, and the last line before a pause is `Paused`."""
    for number, text in passages:
        lines = io.StringIO(text, newline="").readlines()
        lines[-1] = type(text)(lines[-1])
        if len(lines[0].rstrip("\r\n")) > limit:  # the others fit in one piece
            lines[0] = TOO_LONG
        yield from enumerate(lines, number)


def lines_and_runs(passages: Iterable[Line], after: int, cut: Callable[[int, str], list[Record]]) -> Iterator[Record]:
    """`cut` gives a passage as lines and runs, or nothing if it has no run. No run starts before the line `after`."""
    for number, text in passages:
        is_whole = number > after and len(text) < MAX_RECORD and text.endswith("\n")
        is_plain = is_whole and not ("\r" in text and re.search("\r[^\n]", text))
        yield from (is_plain and cut(number, text)) or lines_of([(number, text)], MAX_LINE)


def run_of_lines(number: int, text: str) -> list[Record]:
    """Of a passage in which each line is one record."""
    bounds = line_bounds(text)
    return [(number + np.arange(len(bounds) - 1), Run.of(text.encode(), bounds))]


def line_bounds(text: str) -> Array:
    """In its UTF-8: 0, and the end of each whole line."""
    return np.append(0, np.flatnonzero(_is_line_feed(text)) + 1)


def _is_line_feed(text: str) -> Array:
    """Several times as quick as `str.count`."""
    return np.frombuffer(text.encode(), np.uint8) == ord("\n")


def in_batches(records: Iterable[Record], size: int, fewest: int = 0) -> Iterator[list[Record]]:
    """Each has about that much text, but the first has the `fewest` records, if they fit in BLOCK_BYTES."""
    batch = []
    length = rows = 0
    for record in records:
        batch.append(record)
        text = record[1]
        length += len(text)
        rows += len(record[0]) if type(text) is Run else 1
        if length >= (BLOCK_BYTES if rows < fewest else size) or rows >= MOST_ROWS:
            yield batch
            batch = []
            length = rows = fewest = 0
    if batch:
        yield batch


def _has_more(stream: io.BufferedReader, just_read: int) -> bool:
    try:
        return bool(select.select([stream], [], [], _BULK_PAUSE if just_read >= _BULK_BYTES else 0)[0])
    except (OSError, ValueError):  # Windows can't tell
        return False
