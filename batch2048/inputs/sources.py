"""One input: a file, a folder of tests, standard input or Python objects. Picks its reader."""

import glob
import hashlib
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import cast

from batch2048.board.values.names import DEPTH_FILE, INPUT_FORMATS, format_of, refuse_url
from batch2048.board.values.pictures import is_framed, is_printed, unbracketed, undrawn
from batch2048.errors import UserError, printable
from batch2048.inputs.arrow import read_parquet
from batch2048.inputs.block import SAMPLE, Block, joined
from batch2048.inputs.delimited import read_table
from batch2048.inputs.folders import contents_of, partitions_above
from batch2048.inputs.json_records import read_json, read_jsonl
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.judge_files import TestFiles, first_text, judge_blocks, read_tests
from batch2048.inputs.judge_names import Test, is_test
from batch2048.inputs.layout.format import by_first_lines
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal, about
from batch2048.inputs.lines import BLOCK_BYTES, decoded, passages_of, refuse_what_is_no_text
from batch2048.inputs.memory import count_of, read_memory, refuse_foreign_frame
from batch2048.inputs.settling import settle
from batch2048.options import spelled

_A_BOARD = re.compile(r"[\[(\s]*\d+[\s,;|/\]][\d\s,;|/\[\]()]*")


class Source:
    """It is checked for changes around each read, so a block never holds what was not there at the start."""

    origin: str  # its name in messages and ids
    path: Path | None = None
    folder: Path | None = None  # the one that was named, if it was found in one
    relative = Path()  # its path below the folder that was named, or else its name
    partitions: Mapping[str, str | None] = {}
    known_digest = ""
    size = 0  # in bytes or items, if that is known
    rereadable = may_be_empty = False
    _parts: "Sequence[FileSource]" = ()  # the files of a source that has several

    def blocks(self, reading: Reading, size: int = BLOCK_BYTES) -> Iterator[Block]:
        """Of about that many bytes each. The size changes no record, since the first ones settle the layout."""
        small_blocks = self._read(reading)
        count = 0
        while True:
            self.check_unchanged()
            with about(self.origin):
                try:
                    block = joined(small_blocks, size, 0 if count else SAMPLE)
                finally:
                    self.check_unchanged(while_read=True)  # that would be the real cause of any other error
                if not block:
                    return
                block.origin = self.origin
                block.first = count
                if count == 0:
                    layout = settle(block.sample(), reading, self.partitions)
            block.layout = layout
            count += len(block)
            yield block

    def size_read(self, records: int) -> int:
        """How much of its size is read, once so many records are."""
        return min(records, self.size)

    def files(self) -> list[Path | None]:
        """None stands for standard input."""
        return [part.path for part in self._parts]

    def digest(self) -> str:
        """A hash of the content."""
        parts = [f"{part.relative.as_posix()!r} {part.digest()}" for part in self._parts]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def check_unchanged(self, while_read: bool = False) -> None:
        for part in self._parts:
            part.check_unchanged(while_read)

    def _read(self, reading: Reading) -> Iterator[Block]:
        raise NotImplementedError


class MemorySource(Source):
    origin = "boards"
    may_be_empty = True

    def __init__(self, boards: object) -> None:
        refuse_foreign_frame(boards)
        self.boards = boards
        self.size = count_of(boards)

    def _read(self, reading: Reading) -> Iterator[Block]:
        return read_memory(self.boards, self.size, reading)


class BlocksSource(Source):
    """What a reader has cut already."""

    def __init__(self, origin: str, blocks: Iterator[Block]) -> None:
        self.origin = origin
        self._blocks = blocks

    def _read(self, reading: Reading) -> Iterator[Block]:
        return self._blocks


class FileSource(Source):
    """Or standard input, whose name is `-`."""

    origin = "standard input"
    _stamp: tuple[int, ...] = ()
    _copy: io.BufferedReader | None = None  # of a pipe
    _position = 0

    def __init__(self, name: str | os.PathLike[str], may_be_empty: bool = False, folder: Path | None = None) -> None:
        self.may_be_empty = may_be_empty
        self.folder = folder.absolute() if folder else None
        self.relative = Path(name).relative_to(folder) if folder else Path(Path(name).name)
        if name != "-":
            self.origin = _origin_of(name)
            self.path = Path(name).absolute()
            if self.path.is_file():  # a pipe's folder says nothing about what comes through it
                self.partitions = partitions_above(self.path.parent)
            self.size = os.stat(name).st_size
            self._stamp = _stamp(self.path)
            self.rereadable = bool(self._stamp)

    def size_read(self, records: int) -> int:
        return self._position

    def files(self) -> list[Path | None]:
        return [self.path]

    def digest(self) -> str:
        """A pipe is copied to a temporary file first, as it can be read only once."""
        self._keep_copy()
        self.known_digest = self._hashed()
        self.check_unchanged(while_read=True)
        return self.known_digest

    def check_unchanged(self, while_read: bool = False) -> None:
        if self.path and self._stamp and (stamp := _stamp(self.path)) != self._stamp:
            # A backup tool may change the times alone, and that is harmless between two reads.
            if while_read or not stamp or self.known_digest != self._hashed() or stamp != _stamp(self.path):
                raise UserError(f"{self.origin}: the input changed during the run")
            self._stamp = stamp

    def _hashed(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def _read(self, reading: Reading) -> Iterator[Block]:
        kind = reading.format or format_of(self.path or Path())
        if reading.records and kind not in (None, "json", "jsonl"):
            raise Refusal(
                f"{reading.spelled_records()} is for a .json or .jsonl file, or with {spelled('format', 'json')}"
            )
        if kind == "parquet":
            self._keep_copy()  # its index is at the end
        with self.open() as stream:
            for block in read_parquet(stream, reading) if kind == "parquet" else self._read_text(stream, kind, reading):
                self._position = stream.tell() if self.rereadable else 0
                yield block

    def _read_text(self, stream: io.BufferedReader, kind: str | None, reading: Reading) -> Iterator[Block]:
        refuse_what_is_no_text(stream)
        if self._stamp and not kind:
            formats = ", ".join(INPUT_FORMATS)
            raise Refusal(f"can't tell the format from the extension; give {spelled('format')}, one of {formats}")
        option = "encoding" if reading.anchor == "board" else "answer_encoding"
        pieces = decoded(stream, reading.encoding, option=option)
        start = next(pieces, "")
        pieces = chain([start], pieces)
        match reading.format or by_first_lines(kind, start, reading):
            case "jsonl":
                return read_jsonl(pieces, reading)
            case "json":
                return read_json(start, pieces, reading)
            case "judge" | "judge-depth":
                return judge_blocks(judge_stretches(pieces, self.origin, reading), reading)
        if reading.anchor == "board" and (is_framed(start) or is_printed(start)):
            as_rows = undrawn if is_framed(start) else unbracketed
            pieces = (as_rows(passage.text) for passage in passages_of(chain(pieces, "\n")))
            reading = replace(reading, format="grid")
        return read_table(pieces, self.origin, reading)

    def open(self) -> AbstractContextManager[io.BufferedReader]:
        if self._copy:
            self._copy.seek(0)
            return nullcontext(self._copy)
        return self.path.open("rb") if self.path else nullcontext(cast(io.BufferedReader, sys.stdin.buffer))

    def _keep_copy(self) -> None:
        if not self.rereadable:
            copy = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this source
            with self.open() as stream:
                shutil.copyfileobj(stream, copy)
            self._copy = cast(io.BufferedReader, copy)
            self.rereadable = True
            self.size = copy.tell()


class TestsSource(Source):
    rereadable = True

    def __init__(self, folder: Path, tests: Sequence[Test]) -> None:
        self.origin = _origin_of(folder)
        self.path = folder.absolute()
        self.relative = Path(Path(os.path.abspath(folder)).name)
        self.partitions = partitions_above(folder)
        self.size = len(tests)
        self._tests = []
        parts: list[FileSource] = []
        depth_files = {above: _depth_file(above, folder) for above in {test.board.parent for test in tests}}
        depths = {file: _recorded_depth(file) for file in depth_files.values()}
        for test in tests:
            board = FileSource(test.board, folder=folder)
            board.partitions = {**board.partitions, **depths[depth_files[test.board.parent]]}
            answer = FileSource(test.answer, folder=folder) if test.answer else None
            self._tests.append(TestFiles(printable(test.name), board, answer))
            parts += filter(None, (board, answer))
        self._parts = parts + [FileSource(file, folder=folder) for file in sorted(filter(None, depths))]

    def _read(self, reading: Reading) -> Iterator[Block]:
        return read_tests(self._tests, reading)


def sources_named(names: Sequence[str], format: str | None = None, output_folder: Path | None = None) -> list[Source]:
    """A command's inputs."""
    if names.count("-") > 1:
        raise UserError("standard input can be read only once")
    if sys.platform == "win32":  # its shells leave that to the program
        names = [match for name in names for match in _expanded(name)]
    return [source for name in names for source in sources_of(name, format, output_folder)]


def sources_of(given: object, format: str | None = None, output_folder: Path | None = None) -> list[Source]:
    """A path, or Python objects. A folder is its tests or its shards, but for those in the `output_folder`."""
    if not isinstance(given, str | os.PathLike):
        return [MemorySource(given)]
    name = os.fspath(given)
    refuse_url(name)
    if given == "-" or not os.path.isdir(name):
        return [_lone_file(given)]
    folder = Path(name)
    tests, shards = contents_of(folder, format, output_folder)
    if tests:
        return [TestsSource(folder, tests)]
    return [FileSource(shard, len(shards) > 1, folder) for shard in shards]


def _lone_file(name: str | os.PathLike[str]) -> FileSource:
    try:
        source = FileSource(name)
    except OSError as error:
        if _A_BOARD.fullmatch(os.fspath(name)):
            error.add_note(f"to solve this board, pipe it in: echo {os.fspath(name)!r} | batch2048 solve -")
        raise
    if source.path and is_test(source.path):
        folder = source.path.parent
        source.partitions = {**source.partitions, **_recorded_depth(_depth_file(folder, folder))}
    return source


def _depth_file(folder: Path, top: Path) -> Path | None:
    """The nearest, from that folder up to the top one."""
    if (folder / DEPTH_FILE).is_file():
        return folder / DEPTH_FILE
    return None if folder == top else _depth_file(folder.parent, top)


def _recorded_depth(file: Path | None) -> dict[str, str]:
    return {"depth": first_text(FileSource(file), None)} if file else {}


def _expanded(name: str) -> list[str]:
    """A pattern that matches nothing stays, as in a POSIX shell. Brackets are plain characters, as on Windows."""
    if "*" not in name and "?" not in name:
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]


def _origin_of(name: str | os.PathLike[str]) -> str:
    """With the same slashes on every system, since ids hold it."""
    return printable(os.fspath(name).replace(os.sep, "/"))


def _stamp(path: Path) -> tuple[int, ...]:
    """Empty unless it is a plain file."""
    return attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")(path.stat()) if path.is_file() else ()
