"""Streams for people. Trouble with one must not touch a result or its exit status."""

import errno
import io
import os
import sys
from contextlib import AbstractContextManager, redirect_stderr, suppress
from typing import TextIO

from batch2048.errors import naming

_IS_WINDOWS = sys.platform == "win32"
_NOBODY_READS = (errno.EIO, errno.EBADF)  # a terminal that has gone, and a closed stream


def is_closed_pipe(error: BaseException) -> bool:
    """Windows calls that an invalid argument."""
    if isinstance(error, BrokenPipeError):
        return True
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename == "standard output"
    return _IS_WINDOWS and is_invalid


def say(text: str, stream: TextIO) -> None:
    """Prints the text if anybody still reads that stream. A full disk is still an error."""
    try:
        with naming("standard output"):
            print(text, file=stream, flush=True)
    except OSError as error:
        if error.errno not in _NOBODY_READS and not is_closed_pipe(error):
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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file or a pipe in its code page, which lacks most characters.
            needs_utf8 = _IS_WINDOWS and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if needs_utf8 else None, errors="backslashreplace")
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
