"""Folders of built programs and of git revisions, named by their content."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

_UNUSED_DAYS = 30


def cached_folder(key: str, fill: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all. Two processes may fill a draft each; the first one's is kept."""
    folder = _cache() / key
    with suppress(FileNotFoundError):
        os.utime(folder)
        return folder
    _drop_unused(folder.parent)
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        fill(draft)
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "batch2048", "solvers")
    with suppress(OSError):
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return Path(_for_this_run().name)


@cache
def _for_this_run() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="batch2048-")


def _drop_unused(folders: Path) -> None:
    for folder in folders.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _UNUSED_DAYS * 86400:
                shutil.rmtree(folder.rename(f"{folder}.old"))  # half of one must never pass for the whole
