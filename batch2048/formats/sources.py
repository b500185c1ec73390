"""One input: a file, a folder, standard input or Python objects. Picks its reader."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from batch2048.errors import UserError, printable
from batch2048.formats import memory
from batch2048.formats.delimited import read_table
from batch2048.formats.folder import read_folder, test_files
from batch2048.formats.json_records import read_json, read_jsonl
from batch2048.formats.judge import read_judge, starts_like_judge_text
from batch2048.formats.names import INPUT_FORMATS, format_of
from batch2048.formats.sheet import Reading, Sheet
from batch2048.formats.text import decoded, preview

_TEXT_READERS = {"jsonl": read_jsonl, "json": read_json, "judge": read_judge} | dict.fromkeys(
    ("csv", "tsv", "grid"), read_table
)
_JSON_DOCUMENT = re.compile(r"\s*(\[\s*\{|\[\s*\[\s*\[|[\[{][ \t]*[\r\n]|\[\s*\]\s*$)")
_NUMPY_PRINT = re.compile(r"[\[\s]+[\d.]+ +\d")
_JSON_LINES = re.compile(r"[^\r\n]*[\]}][ \t]*[\r\n]\s*[\[{]")


class Source(Protocol):
    origin: str  # its name in messages and ids
    rereadable: bool

    def sheets(self, reading: Reading) -> Iterator[Sheet]: ...

    def share_read(self) -> float:
        """From 0 to 1, or 0 if there is no telling."""


class MemorySource:
    origin, rereadable = memory.ORIGIN, False

    def __init__(self, boards: object) -> None:
        self.boards, self._read = boards, 0

    def sheets(self, reading: Reading) -> Iterator[Sheet]:
        for sheet in memory.read_memory(self.boards, reading):
            self._read += len(sheet)
            yield sheet

    def share_read(self) -> float:
        return self._read / len(self.boards) if isinstance(self.boards, Sized) else 0


class FileSource:
    def __init__(self, name: str | os.PathLike[str]) -> None:
        self.path = None if name == "-" else Path(name)
        self.origin = "standard input" if self.path is None else printable(os.fspath(name))
        if self.path:
            self.path.stat()  # a missing file is reported before any work
        self.rereadable = self.path is not None and (self.path.is_file() or self.path.is_dir())
        self._copy: Any = None
        self._stream: Any = None
        self._size = 0

    def files(self) -> list[Path | None]:
        """None stands for standard input."""
        if self.path and self.path.is_dir():
            return [file for pair in test_files(self.path) for file in pair if file]
        return [self.path]

    def digest(self) -> str:
        """A hash of the content. A pipe is copied to a temporary file first, as it can be read only once."""
        if self.path and self.path.is_dir():
            parts = [f"{file.name!r} {FileSource(file).digest()}" for file in self.files() if file]
            return hashlib.sha256(repr(parts).encode()).hexdigest()
        if not self.rereadable:
            self._keep_copy()
        with self._open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def share_read(self) -> float:
        return self._stream.tell() / self._size if self._size and not self._stream.closed else 0

    def sheets(self, reading: Reading) -> Iterator[Sheet]:
        if self.path and self.path.is_dir():
            yield from read_folder(self.path, reading)
            return
        kind = reading.format or (format_of(self.path) if self.path else None)
        if kind is None and self.path and self.path.is_file():
            raise UserError(
                f"{self.origin}: can't tell the format from the extension; use --format {'|'.join(INPUT_FORMATS)}"
            )
        if kind == "parquet" and not self.rereadable:
            self._keep_copy()  # its index is at the end
        with self._open() as stream:
            self._stream, self._size = stream, os.fstat(stream.fileno()).st_size if self.rereadable else 0
            if kind == "parquet":
                from batch2048.formats.parquet import read_parquet

                yield from read_parquet(stream, self.origin, reading)
                return
            text = decoded(stream, self.origin, reading.encoding)
            head = preview(text, 1)
            read = _TEXT_READERS[reading.format or _by_first_lines(kind, "".join(head).lstrip())]
            yield from read(chain(head, text), self.origin, reading)

    def _open(self) -> AbstractContextManager[Any]:
        if self._copy:
            self._copy.seek(0)
            return nullcontext(self._copy)
        return self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer)

    def _keep_copy(self) -> None:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this source
        with self._open() as stream:
            shutil.copyfileobj(stream, copy)
        self._copy, self.rereadable = copy, True


def _by_first_lines(kind: str | None, start: str) -> str:
    """A pipe has no extension, .json and .jsonl are often swapped, and a .txt may be a table."""
    if kind in ("json", "jsonl") or (kind is None and start[:1] in ("[", "{") and not _NUMPY_PRINT.match(start)):
        if _JSON_DOCUMENT.match(start):
            return "json"
        return "jsonl" if _JSON_LINES.match(start) else kind or "jsonl"
    if kind in ("judge", None):
        return "judge" if starts_like_judge_text(start.splitlines()[:20]) else "csv"
    return str(kind)
