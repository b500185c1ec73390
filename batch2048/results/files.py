"""Output files that are checked before any work, and appear only when they are whole."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from batch2048.board.values.names import format_of, refuse_url, without_gz
from batch2048.errors import UserError, naming
from batch2048.results.tables import FileFormat

_WRITABLE = 0o222  # by anyone


def is_stream(path: Path | None) -> bool:
    """Standard output, a pipe or a device: written as rows come, with nothing to resume."""
    return path is None or (path.exists() and not path.is_dir() and not path.is_file()) or path == Path("/dev/stdout")


def output_format(path: Path | None, allowed: Sequence[str], given: str | None = None) -> FileFormat:
    """The one `given`, such as csv or csv.gz, or else that of the path's extension."""
    refuse_url(path)
    named = Path(f"file.{given}") if given else path or Path()
    kind = (given if given in allowed else None) or format_of(named)
    gzipped = any(file and file != without_gz(file) for file in (named, path))
    if kind in allowed and not (gzipped and kind == "parquet"):
        return FileFormat(str(kind), gzipped)
    if is_stream(path) and not given:
        return FileFormat("csv")
    choices = ", ".join(f".{name}".replace("judge", "txt") for name in allowed)
    cause = f"{given!r} is no format" if given else f"{path}: the extension picks the output's format"
    raise UserError(f"{cause}; use one of {choices}, and add .gz to gzip any but Parquet")


def check_writable(*paths: Path | None, inputs: Iterable[Path | None] = (), in_new_folder: bool = False) -> None:
    """Also refuses outputs that would replace an input or each other. Among the inputs, None is standard input."""
    files = [path for path in paths if path and not is_stream(path)]
    for path in files:
        refuse_url(path)
    existing = [path for path in files if path.exists()]
    taken = {_identity(file) for file in inputs} if existing else set()
    for path in existing:
        if path.is_dir():
            raise UserError(
                f"{path}: can't write there: it is a folder; for a file for each input, end it with a slash"
            )
        if _identity(path) in taken:
            raise UserError(f"{path}: the output is also an input; choose another name")
        if not os.access(path, os.W_OK) or not path.stat().st_mode & _WRITABLE:
            raise UserError(f"{path}: can't write there: the file is read-only")
    resolved = {path.resolve(): path for path in files}
    if len(resolved) < len(files):
        raise UserError(f"{files[0].resolve()}: two outputs can't share one file")
    for folder, path in {final.parent: path for final, path in resolved.items()}.items():
        try:
            try_folder(folder, in_new_folder)
        except OSError as error:
            raise UserError(f"{path}: can't write there: {error.strerror}") from None


def try_folder(folder: Path, may_be_new: bool) -> None:
    """Raises OSError unless a file can be made there. On Windows, `tempfile` would try for hours."""
    draft = _draft_in(next(filter(Path.exists, [folder, *folder.parents])) if may_be_new else folder)
    draft.touch(exist_ok=False)
    draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".{os.urandom(6).hex()}.draft"


def _identity(file: Path | None) -> tuple[int, int]:
    found = os.stat(file or 0)
    return found.st_dev, found.st_ino


@contextmanager
def whole_file(path: Path | None, drafts: Path | None = None) -> Iterator[Any]:
    """A binary stream. The draft is written in the folder `drafts`, or else beside the file."""
    if path is None or path == Path("/dev/stdout"):
        if sys.stdout is None:
            raise UserError("standard output is closed; name a file with -o")
        yield (stream := _NamedStream(sys.stdout.buffer, "standard output"))
        stream.flush()
        return
    final = path if is_stream(path) else path.resolve()
    draft = final if is_stream(path) else _draft_in(drafts or final.parent)
    with naming(path):
        file = draft.open("wb")
    try:
        yield _NamedStream(file, path)
        with naming(path):
            file.flush()
            if draft != final:
                os.fsync(file.fileno())
                file.close()
                with suppress(FileNotFoundError):
                    shutil.copymode(final, draft)
                draft.replace(final)
    finally:
        with suppress(OSError):
            file.close()
        if draft != final:
            draft.unlink(missing_ok=True)


class _NamedStream:
    """Its errors say which file it is."""

    closed = False

    def __init__(self, stream: Any, name: object) -> None:
        self._stream = stream
        self.name = name

    def write(self, data: Any) -> int:
        with naming(self.name):
            return self._stream.write(data)

    def writelines(self, lines: Iterable[Any]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        with naming(self.name):
            self._stream.flush()
