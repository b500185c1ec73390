"""From bytes in any encoding to numbered passages and lines. This needs no Arrow."""

import codecs
import gzip
import io
import re
import select
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from batch2048.board.boards import Array
from batch2048.board.values.names import MAX_LINE
from batch2048.errors import UserError
from batch2048.inputs.layout.refusal import Refusal
from batch2048.options import spelled

BLOCK_BYTES = 1_500_000
PIECE_BYTES = 64_000

_BULK_BYTES = 32_000
_BULK_PAUSE = 0.05  # seconds; after so many bytes at once, a shorter pause is none
_GZIP_MAGIC = b"\x1f\x8b"
_PARQUET_MAGIC = b"PAR1\x15"
_NO_TEXT = {
    rb"BZh[1-9](1AY&SY|\x17rE8P)": "it is compressed with bzip2 (bz2); unpack it first, or use gzip",
    rb"\xfd7zXZ\x00": "it is compressed with xz; unpack it first, or use gzip",
    rb"\x28\xb5\x2f\xfd": "it is compressed with zstd; unpack it first, or use gzip",
    rb"7z\xbc\xaf": "it is a 7z archive; unpack it first",
    rb"PK(\x03\x04|\x05\x06)": "it is a zip archive; unpack it first, or save an Excel workbook as CSV",
}


class Passage(NamedTuple):
    """Some whole lines."""

    number: int  # of the first
    text: str
    is_paused: bool = False  # whether it is from a live stream, and nothing more has arrived

    def lines(self) -> list[str]:
        """With their ends. `str.splitlines` knows more line ends than any format does."""
        return io.StringIO(self.text, newline="").readlines()


def refuse_what_is_no_text(stream: io.BufferedReader) -> None:
    for magic, cause in _NO_TEXT.items():
        if re.match(magic, stream.peek(10)):
            raise Refusal(cause)
    if stream.peek(5).startswith(_PARQUET_MAGIC):
        raise Refusal(f"it is a Parquet file; use {spelled('format', 'parquet')}")


def decoded(
    stream: io.BufferedReader, encoding: str | None, live: bool = False, option: str = "encoding"
) -> Iterator[str]:
    """The text in pieces. If `live`, they come as they arrive. The `option` is the one that names its encoding."""
    encoding = encoding or "utf-8"
    read = stream.read1 if live else stream.read
    if stream.peek(2).startswith(_GZIP_MAGIC):
        read = gzip.GzipFile(fileobj=stream).read
    line = 1
    try:
        "".encode(encoding)  # some codecs are not for text
        for piece in codecs.iterdecode(iter(partial(read, PIECE_BYTES), b""), encoding, "surrogateescape"):
            if line == 1:
                piece = piece.removeprefix("\ufeff")
                if "\0" in piece[:4]:  # UTF-16 with no byte-order mark
                    raise UnicodeError
            line += _count_line_feeds(piece)  # fails on an escaped byte, and says where
            yield piece
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):
            line += error.object.count("\n", 0, error.start)
        examples = " or ".join(spelled(option, name) for name in ("cp949", "cp1252", "utf-16"))
        raise Refusal(f"not {encoding} text; name its encoding, as in {examples}", line) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Refusal(f"from here on, the gzip data is truncated or damaged ({error})", line) from None


def has_paused(stream: io.BufferedReader, just_read: str) -> bool:
    try:
        return not select.select([stream], [], [], _BULK_PAUSE if len(just_read) >= _BULK_BYTES else 0)[0]
    except (OSError, ValueError):  # Windows can't tell
        return True


def passages_of(pieces: Iterable[str], pauses_after: Callable[[str], bool] | None = None) -> Iterator[Passage]:
    """Of a line past MAX_LINE, only enough is kept to tell that it is."""
    number = 1
    unfinished = ""
    for piece in pieces:
        if len(unfinished) > MAX_LINE and not re.search(r"[\r\n]", unfinished[-1] + piece):
            continue
        text = unfinished + piece
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last CR may be half a CRLF
        unfinished = text[end:]
        if end:
            passage = Passage(number, text[:end], pauses_after is not None and pauses_after(piece))
            yield passage
            number += _count_line_feeds(with_line_feeds(passage.text))
    if unfinished:
        yield Passage(number, unfinished)


def from_line(passages: Iterable[Passage], first: int) -> Iterator[Passage]:
    for passage in passages:
        if passage.number >= first:
            yield passage
        elif rest := passage.lines()[first - passage.number :]:
            yield Passage(first, "".join(rest), passage.is_paused)


def with_line_feeds(text: str) -> str:
    """In place of lone carriage returns."""
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def line_bounds(data: Array) -> Array:
    """0, and the end of each whole line."""
    return np.flatnonzero(np.append(True, data == ord("\n")))


def _count_line_feeds(text: str) -> int:
    """Several times as quick as `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
