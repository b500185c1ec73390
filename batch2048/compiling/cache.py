"""Compiled code on disk.

A file's name says which function it holds, for which arguments and machine, so new code replaces the old.
It starts with a seal: a hash of the code and of all that it was made from. Stale or damaged code fails that.
"""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, source_hash
from pathlib import Path

import numpy as np

from batch2048.compiling.sources import PACKAGE
from batch2048.errors import notice

_SEAL_LENGTH = len(source_hash(b""))
_UNUSED_FOR = 30 * 24 * 3600  # seconds until a file is taken for one of a function or machine that is gone


class Entry:
    def __init__(self, name: str, variant: str, source: bytes | None) -> None:
        """Without `source`, nothing can tell whether code is stale, so none is kept."""
        place = ascii((variant, PACKAGE, sys.version_info[:2])).encode()
        self._name = f"{name}-{source_hash(place).hex()}.code"
        self._origin = source and b"".join([self._name.encode(), source, _tools()])

    def read(self) -> bytes | None:
        for folder in _folders():
            with suppress(OSError):
                data = (folder / self._name).read_bytes()
                seal, code = data[:_SEAL_LENGTH], data[_SEAL_LENGTH:]
                if self._origin and seal == source_hash(self._origin + code):
                    return code
        return None

    def write(self, code: bytes) -> None:
        if not self._origin:
            return
        for folder in _folders():
            with suppress(OSError):
                _replace(folder / self._name, source_hash(self._origin + code) + code)
                _remove_unused(folder)
                return
        _say_not_saved()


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


@cache
def _tools() -> bytes:
    """The versions that shape the code. numba's is read as text, since importing it is what a cache saves."""
    import llvmlite

    numba = find_spec("numba")
    numba_version = Path(numba.origin).with_name("_version.py").read_bytes() if numba and numba.origin else b""
    return ascii((sys.version, np.__version__, llvmlite.__version__, numba_version)).encode()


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
