"""Compiled code on disk: in the wheel, or in a cache.

A file's name holds a hash of all that its code was made from, so stale code is never found.
The file starts with a seal, a hash of its name and code, which damaged or misplaced code fails.
"""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import source_hash
from pathlib import Path

from batch2048.compiling.sources import PACKAGE
from batch2048.errors import notice

SHIPPED = Path(PACKAGE, "compiling", "shipped")  # only in a wheel, from scripts/build_hook.py

_SEAL_LENGTH = len(source_hash(b""))
_UNUSED_FOR = 30 * 24 * 3600  # seconds until a file is taken for one of a source or machine that is gone


class CodeFile:
    def __init__(self, title: str, source: bytes | None, *made_for: object) -> None:
        """Without `source`, nothing can tell whether code is stale, so none is kept."""
        self.name = f"{title}-{source_hash(ascii((source, made_for)).encode()).hex()}.code"
        self._is_kept = source is not None

    def sealed(self, code: bytes) -> bytes:
        return source_hash(self.name.encode() + code) + code

    def read(self) -> bytes | None:
        for folder in (SHIPPED, *_folders()):
            with suppress(OSError):
                data = (folder / self.name).read_bytes()
                code = data[_SEAL_LENGTH:]
                if data == self.sealed(code):
                    return code
        return None

    def write(self, code: bytes) -> bytes:
        """Returns the code, whether or not it could be saved."""
        if self._is_kept:
            for folder in _folders():
                with suppress(OSError):
                    _replace(folder / self.name, self.sealed(code))
                    _remove_unused(folder)
                    return code
            _say_not_saved()
        return code


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "batch2048")]
    if sys.platform == "win32":
        users = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        users = "~/Library/Caches"
    else:
        users = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folders = [Path(PACKAGE, "__pycache__"), Path(os.path.expanduser(users), "batch2048")]
    return [folder for folder in folders if folder.is_absolute()]  # a user may have no home


def _replace(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f"{os.urandom(8).hex()}.code")
    try:
        unfinished.write_bytes(data)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)


def _remove_unused(folder: Path) -> None:
    for file in folder.glob("*.code"):
        with suppress(OSError):
            status = file.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > _UNUSED_FOR:
                file.unlink()


@cache
def _say_not_saved() -> None:
    notice("the compiled code could not be saved for later runs; set NUMBA_CACHE_DIR to a folder that can be written")
