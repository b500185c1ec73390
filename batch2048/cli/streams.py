"""Streams for people. Trouble with one must not touch a result or its exit status."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from batch2048.errors import naming

_NOBODY_READS = (errno.EPIPE, errno.EIO, errno.EBADF)


def say(text: str, stream: TextIO | None) -> None:
    """Prints the text if anybody still reads that stream. A full disk is still an error."""
    if stream is None:
        return
    try:
        with naming("standard output"):
            print(text, file=stream, flush=True)
    except OSError as error:
        if error.errno not in _NOBODY_READS:
            raise
        give_up(stream)


def give_up(stream: TextIO) -> None:
    """Sends the rest nowhere, or the interpreter's last flush would fail too."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def safe_streams() -> Iterator[None]:
    # The next file to be opened would take a closed stream's number, and get whatever is printed.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    before = sys.stdin, sys.stderr
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.BytesIO()))  # type: ignore[arg-type,unused-ignore]
    sys.stderr = _Forgiving(sys.stderr or io.StringIO())
    try:
        yield
    finally:
        sys.stdin, sys.stderr = before


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            give_up(self._stream)
        return len(text)
