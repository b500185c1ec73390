"""Folders of built programs and of git revisions, named by their content."""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from time import time

_UNUSED_SECONDS = 30 * 24 * 3600
_SEAL = ".batch2048-seal"
_for_this_run: list[TemporaryDirectory[str]] = []  # if two threads make one each, both use the first


def is_readable(file: str | Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.R_OK)


def digest(*words: str | Path) -> str:
    """A word that names a file counts by that file's content. Saved runs hold these hashes."""
    hashed = sha256()
    for word in map(str, words):
        if is_readable(word):
            with open(word, "rb") as stream:
                word = file_digest(stream, sha256).hexdigest()
        hashed.update(repr(word).encode())
    return hashed.hexdigest()[:12]


def cached_folder(key: str, fill: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all. Two processes may fill a draft each; the first one's is kept.

    One whose files have changed since, as when a cleaner removed some, is filled again.
    """
    folder = _cache() / key
    if folder.exists():
        with suppress(OSError):
            if (folder / _SEAL).read_bytes() == _seal(folder):
                os.utime(folder)
                return folder
        rmtree(folder, ignore_errors=True)
    _drop_unused(folder.parent)
    with TemporaryDirectory(dir=folder.parent) as name:
        draft = Path(name)
        fill(draft)
        (draft / _SEAL).write_bytes(_seal(draft))
        with suppress(OSError):  # another was first
            draft.rename(folder)
    return folder


def _seal(folder: Path) -> bytes:
    return digest(*sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _SEAL)).encode()


def _cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "batch2048", "solvers")
    with suppress(OSError):
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    if not _for_this_run:
        _for_this_run.append(TemporaryDirectory(prefix="batch2048-"))
    return Path(_for_this_run[0].name)


def _drop_unused(folders: Path) -> None:
    for folder in folders.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time() - _UNUSED_SECONDS:
                rmtree(folder)
