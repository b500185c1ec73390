"""Streams for people. Trouble with one must not touch a result or its exit status."""

import errno
import io
import os
import sys
from contextlib import AbstractContextManager, redirect_stderr, suppress
from typing import TextIO

from batch2048.errors import naming

_NOBODY_READS = (errno.EPIPE, errno.EIO, errno.EBADF)


def say(text: str, stream: TextIO) -> None:
    """Prints the text if anybody still reads that stream. A full disk is still an error."""
    try:
        with naming("standard output"):
            print(text, file=stream, flush=True)
    except OSError as error:
        if error.errno not in _NOBODY_READS:
            raise
        _give_up(stream)


def _give_up(stream: TextIO) -> None:
    """Sends the rest nowhere, or the interpreter's last flush would fail too."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def safe_streams() -> AbstractContextManager[object]:
    # The next file to be opened would take a closed stream's number, and get whatever is printed.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    return redirect_stderr(Forgiving(sys.stderr or io.StringIO()))  # type: ignore[type-var]


class Forgiving:
    """A stream that is given up at its first error."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            print(text, end="", file=self._stream, flush=True)
        except OSError:
            _give_up(self._stream)
        return len(text)
