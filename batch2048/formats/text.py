"""Bytes to lines, in bounded memory."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from batch2048.errors import UserError
from batch2048.formats.sheet import MAX_RECORD

OVERLONG = "\ud800\n"  # stands for a line past the limit; decoded text has no surrogate

_BLOCK = 2**16
_GZIP_MAGIC = b"\x1f\x8b"


def decoded(stream: Any, origin: str, encoding: str | None) -> Iterator[str]:
    """The text in blocks of whole lines. Only a line that is longer than a record may be is cut."""
    encoding = encoding or "utf-8"
    line = 1
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        unzipped = gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == _GZIP_MAGIC else stream
        text = io.TextIOWrapper(unzipped, codec, errors="surrogateescape", newline="")
        try:
            if "\0" in (block := text.read(_BLOCK))[:4]:  # UTF-16 with no byte-order mark
                raise UnicodeError
            cut = False
            while block:
                if not cut or "\n" in block or "\r" in block:  # else an overlong line goes on
                    block += text.readline(MAX_RECORD + 2)
                if not block.isascii():
                    block.encode()  # fails on an escaped byte, and says where
                yield block
                line, cut = line + ("\n" in block and block.count("\n")), block[-1] not in "\r\n"
                block = text.read(MAX_RECORD if cut else _BLOCK)
        finally:
            if not stream.closed:
                text.detach()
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


def lines(text: Iterator[str]) -> Iterator[str]:
    """Lines with their endings."""

    return chain.from_iterable(_lines_by_block(text))


def _lines_by_block(text: Iterator[str]) -> Iterator[list[str]]:
    cut = False  # whether the last block ended inside an overlong line
    for block in text:
        if cut and "\n" not in block and "\r" not in block:
            continue
        found = io.StringIO(block, newline="").readlines()[cut:]
        cut = False
        if found and len(found[-1]) > MAX_RECORD + 1:
            cut, found[-1] = block[-1] not in "\r\n", OVERLONG
        yield found


def preview(text: Iterator[str], most: int) -> list[str]:
    """Takes the first pieces that aren't blank, with the blank ones between. Chain them back on."""
    head, filled, length = [], 0, 0
    for piece in text:
        head.append(piece)
        filled += not piece.isspace()
        length += len(piece)
        if filled >= most or length > MAX_RECORD:
            break
    return head
