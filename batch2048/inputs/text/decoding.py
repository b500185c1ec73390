"""Bytes in any encoding to UTF-8, which is how text is kept."""

import codecs
import gzip
import re
import select
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from batch2048.errors import UserError
from batch2048.values.names import MAX_RECORD

PAUSE = b""  # among the pieces of a live stream: nothing more has arrived

_BULK_BYTES, _BULK_PAUSE = 2**15, 0.05  # after so much at once, a shorter pause is none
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


def refuse_what_is_no_text(stream: Any, origin: str) -> None:
    start = stream.peek(10)
    for magic, cause in _NO_TEXT.items():
        if re.match(magic, start):
            raise UserError(f"{origin}: {cause}")


def decoded(
    stream: Any, origin: str, encoding: str | None, size: int = MAX_RECORD, live: bool = False
) -> Iterator[bytes]:
    """The text in pieces of whole characters, none longer than a record may be. If `live`, they come as they arrive."""
    encoding, line = encoding or "utf-8", 1
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        "".encode(codec)  # some codecs are not for text
        decoder = codecs.getincrementaldecoder(codec)("surrogateescape")
        unzipped = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == _GZIP_MAGIC else stream
        started = False
        for data in _reads(unzipped, min(size, MAX_RECORD), live and unzipped is stream):
            if data is None:
                yield PAUSE
                continue
            is_utf8_already = codec == "utf-8-sig" and started and data.isascii() and not decoder.getstate()[0]
            # Encoding fails on an escaped byte, and says where.
            if piece := data if is_utf8_already else decoder.decode(data, not data).encode():
                if not started and b"\0" in piece[:4]:  # UTF-16 with no byte-order mark
                    raise UnicodeError
                yield piece
                line, started = line + int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))), True
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        line += error.object.count("\n", 0, error.start) if isinstance(error, UnicodeEncodeError) else 0
        raise UserError(
            f"{origin}, line {line}: not {encoding} text; name its encoding, "
            "as in --encoding cp949, --encoding cp1252 or --encoding utf-16"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{origin}, from line {line}: the gzip data is truncated or damaged ({error})") from None


def _reads(stream: Any, size: int, live: bool) -> Iterator[bytes | None]:
    """The last is empty. None comes before a read that would wait."""
    while data := stream.read1(size) if live else stream.read(size):
        yield data
        if live and not _has_more(stream, _BULK_PAUSE if len(data) >= _BULK_BYTES else 0):
            yield None
    yield b""


def _has_more(stream: Any, seconds: float) -> bool:
    try:
        return bool(select.select([stream], [], [], seconds)[0])
    except (OSError, ValueError):  # Windows can't tell
        return False
