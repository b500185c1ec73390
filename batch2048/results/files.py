"""Output files that are checked before any work, and appear only when they are whole."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from batch2048.board.values.names import format_of, refuse_url, without_gz
from batch2048.errors import UserError, naming
from batch2048.results.contents import Content
from batch2048.results.tables import FileFormat

_WRITABLE = 0o222  # by anyone
_STANDARD_OUTPUT = 1
_STANDARD_STREAMS = {"/dev/stdout": _STANDARD_OUTPUT, "/dev/stderr": 2}


class OutputFile(NamedTuple):
    path: Path | None  # None is standard output
    content: Content


def is_stream(path: Path | None) -> bool:
    """An open descriptor, a pipe or a device: written as rows come, with nothing to resume."""
    if path is None or _descriptor_of(path) is not None:
        return True
    return path.exists() and not path.is_dir() and not path.is_file()


def _descriptor_of(path: Path) -> int | None:
    """The shell may have opened it to append to a file, which opening it by name would empty."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", path.as_posix())
    return int(numbered[1]) if numbered else _STANDARD_STREAMS.get(path.as_posix())


def output_format(path: Path | None, allowed: Sequence[str], given: str | None = None) -> FileFormat:
    """The one `given`, such as csv or csv.gz, or else that of the path's extension."""
    refuse_url(path)
    named = Path(f"file.{given}") if given else path or Path()
    kind = given if given in allowed else format_of(named)
    gzipped = any(file and file != without_gz(file) for file in (named, path))
    if kind in allowed and not (gzipped and kind == "parquet"):
        return FileFormat(str(kind), gzipped)
    if is_stream(path) and not given:
        return FileFormat("csv")
    choices = ", ".join(f".{name}".replace("judge", "txt") for name in allowed)
    cause = f"{given!r} is no format" if given else f"{path}: the extension picks the output's format"
    raise UserError(f"{cause}; use one of {choices}, and add .gz to gzip any but Parquet")


def check_writable(*outputs: OutputFile, inputs: Iterable[Path | None] = (), in_new_folder: bool = False) -> None:
    """Refuses outputs that can't be written, or would replace an input, each other or a file with other content.

    `inputs` are all the files that the command reads, with None for standard input.
    """
    for path, _ in outputs:
        if path and (descriptor := _descriptor_of(path)) is not None:
            with naming(path):
                os.fstat(descriptor)
    files = [(path, content) for path, content in outputs if path and not is_stream(path)]
    existing = [(path, content) for path, content in files if path.exists()]
    read = set(map(_identity, inputs)) if existing else set()
    for path, content in existing:
        _check_replaceable(path, content, is_input=_identity(path) in read)

    finals: set[Path] = set()
    folders: dict[Path, Path] = {}  # each with one of its outputs
    for path, _ in files:
        refuse_url(path)
        final = path.resolve()
        if final in finals:
            raise UserError(f"{final}: two outputs can't share one file")
        finals.add(final)
        folders[final.parent] = path
    for folder, path in folders.items():
        try:
            try_folder(folder, in_new_folder)
        except OSError as error:
            raise UserError(f"{path}: can't write there: {error.strerror}") from None


def refuse_folder(path: Path | None) -> None:
    if path and path.is_dir():
        raise UserError(f"{path}: can't write there: it is a folder; for a file for each input, end it with a slash")


def _check_replaceable(path: Path, content: Content, is_input: bool) -> None:
    refuse_folder(path)
    if is_input:
        raise UserError(f"{path}: the output is also an input; choose another name")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & _WRITABLE:
        raise UserError(f"{path}: can't write there: the file is read-only")
    if not content.is_in(path):
        cause = f"it holds no {content.name}, so it is not replaced"
        raise UserError(f"{path}: {cause}; remove the file, or choose another name")


def try_folder(folder: Path, may_be_new: bool) -> None:
    """Raises OSError unless a file can be made there. On Windows, `tempfile` would try for hours."""
    if may_be_new:
        folder = next(filter(Path.exists, [folder, *folder.parents]))
    draft = _draft_in(folder)
    draft.touch(exist_ok=False)
    draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".{os.urandom(6).hex()}.draft"


def _identity(file: Path | None) -> tuple[int, int] | None:
    """None if there is no such file."""
    try:
        found = os.stat(0 if file is None else file)
    except OSError:
        return None
    return found.st_dev, found.st_ino


@contextmanager
def whole_file(path: Path | None, drafts: Path | None = None) -> Iterator[BinaryIO]:
    """A stream to write to. The draft is written in the folder `drafts`, or else beside the file."""
    if path is None or _descriptor_of(path) == _STANDARD_OUTPUT:
        if sys.stdout is None:
            raise UserError("standard output is closed; name a file with -o")
        stream = cast(BinaryIO, _NamedStream(sys.stdout.buffer, "standard output"))
        yield stream
        stream.flush()
    elif is_stream(path):
        descriptor = _descriptor_of(path)
        with _opened(path if descriptor is None else descriptor, path) as stream:
            yield stream
    else:
        final = path.resolve()
        draft = _draft_in(drafts or final.parent)
        try:
            with _opened(draft, path) as stream:
                with suppress(OSError):  # the file may be new, and some disks have no modes
                    shutil.copymode(final, draft)
                yield stream
                stream.flush()
                with naming(path):
                    os.fsync(stream.fileno())
            _replace(final, draft)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _opened(target: Path | int, name: Path) -> Iterator[BinaryIO]:
    with naming(name):
        file = open(target, "wb", closefd=isinstance(target, Path))  # noqa: SIM115 - closing may fail a second time
    try:
        stream = cast(BinaryIO, _NamedStream(file, name))
        yield stream
        stream.flush()
    finally:
        with suppress(OSError):
            file.close()


def _replace(final: Path, draft: Path) -> None:
    try:
        with naming(final):
            draft.replace(final)
    except PermissionError as error:
        if not hasattr(error, "winerror"):
            raise
        raise UserError(f"{final}: can't replace it while another program has it open; close it there") from None


class _NamedStream:
    """Its errors say which file it is."""

    closed = False

    def __init__(self, stream: BinaryIO, name: object) -> None:
        self._stream = stream
        self.name = name

    def write(self, data: bytes) -> int:
        with naming(self.name):
            return self._stream.write(data)

    def writelines(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        with naming(self.name):
            self._stream.flush()

    def fileno(self) -> int:
        return self._stream.fileno()
