"""Folders of built programs and of git revisions, named by their content."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_UNUSED_SECONDS = 30 * 24 * 3600
_SEAL = ".batch2048-seal"
_for_this_run: list[tempfile.TemporaryDirectory[str]] = []  # if two threads make one each, both use the first


def digest(*words: str | Path) -> str:
    """A word that names a file counts by that file's content. Saved runs hold these hashes."""
    hashed = hashlib.sha256()
    for word in map(str, words):
        if os.path.isfile(word) and os.access(word, os.R_OK):
            with open(word, "rb") as stream:
                word = hashlib.file_digest(stream, "sha256").hexdigest()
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
        shutil.rmtree(folder, ignore_errors=True)
    _drop_unused(folder.parent)
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        fill(draft)
        (draft / _SEAL).write_bytes(_seal(draft))
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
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
        _for_this_run.append(tempfile.TemporaryDirectory(prefix="batch2048-"))
    return Path(_for_this_run[0].name)


def _drop_unused(folders: Path) -> None:
    for folder in folders.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(folder)
