"""Output files that are checked before any work, and appear only when they are whole."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from batch2048.errors import UserError
from batch2048.formats.names import format_of

DRAFT_SUFFIX = ".draft"


def is_stream(path: Path | None) -> bool:
    """Standard output, a pipe or a device: written as rows come, with nothing to resume."""
    return path is None or (path.exists() and not path.is_dir() and not path.is_file()) or path == Path("/dev/stdout")


def output_format(path: Path | None, allowed: Sequence[str]) -> str:
    kind = format_of(path, gzipped_too=False) if path else None
    if kind and kind in allowed:
        return kind
    if is_stream(path):
        return "csv"
    extensions = ", ".join(f".{name}".replace("judge", "txt") for name in allowed)
    raise UserError(f"{path}: the extension picks the output's format; use one of {extensions}")


def check_writable(path: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Among the inputs, None is standard input."""
    if path is None or is_stream(path):
        return
    if path.is_dir():
        raise UserError(f"{path}: can't write there: it is a folder")
    if path.exists():
        for other in inputs:
            if os.path.samestat(path.stat(), other.stat() if other else os.fstat(0)):
                raise UserError(f"{path}: the output is also an input; choose another name")
        if not os.access(path, os.W_OK) or not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
            raise UserError(f"{path}: can't write there: the file is read-only")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise UserError(f"{path}: can't write there: {error.strerror}") from None


@contextmanager
def whole_file(path: Path | None, drafts: Path | None = None) -> Iterator[Any]:
    """A binary stream. The draft is written in the folder `drafts`, or else beside the file."""
    if path is None or path == Path("/dev/stdout"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = (drafts or path.parent) / f".{os.urandom(6).hex()}{DRAFT_SUFFIX}"
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
