"""Bytes to lines, in bounded memory."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any

from batch2048.errors import UserError
from batch2048.formats.sheet import MAX_RECORD

OVERLONG = "\0\n"  # stands for a line past the limit; real text has no NUL

_GZIP_MAGIC = b"\x1f\x8b"


def pieces(stream: Any, origin: str, encoding: str | None) -> Iterator[str]:
    """Lines with their endings. One that is longer than a record may be comes in several pieces."""
    encoding = encoding or "utf-8"
    line = 1
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        unzipped = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == _GZIP_MAGIC else stream
        text = io.TextIOWrapper(unzipped, codec, errors="surrogateescape", newline="")
        try:
            while piece := text.readline(MAX_RECORD + 2):
                if not piece.isascii():
                    piece.encode()  # fails on an escaped byte, on the very line that holds it
                if "\0" in piece:
                    raise UnicodeError
                yield piece
                line += piece[-1] in "\r\n"
        finally:
            if not stream.closed:
                text.detach()
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}") from None
    except UnicodeError:
        raise UserError(
            f"{origin}, line {line}: not {encoding} text; name its encoding, "
            "as in --encoding cp949, --encoding cp1252 or --encoding utf-16"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{origin}, line {line}: the gzip data is truncated or damaged ({error})") from None


def lines(text: Iterator[str]) -> Iterator[str]:
    for piece in text:
        if len(piece) <= MAX_RECORD + 1:
            yield piece
            continue
        while piece[-1] not in "\r\n":
            piece = next(text, "\n")
        yield OVERLONG


def preview(text: Iterator[str], most: int = 200) -> list[str]:
    """Takes the first lines that aren't blank, with the blank ones between. Chain them back on."""
    head, filled, length = [], 0, 0
    for piece in text:
        head.append(piece)
        filled += not piece.isspace()
        length += len(piece)
        if filled >= most or length > MAX_RECORD:
            break
    return head
