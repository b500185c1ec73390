"""The cache, for compiled code and for users' programs.

An *entry* is a folder. Its name holds a hash of all that it was made from, so a stale one is never found. It appears
whole or not at all, and holds a *seal*, a hash of its name and files, which a damaged or misplaced one fails.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import source_hash  # spares a run the import of hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

CHOSEN_PLACE = "BATCH2048_CACHE_DIR"

_SUFFIX = ".cached"  # nothing else is ever removed
_SEAL = ".batch2048-seal"
_UNUSED_SECONDS = 30 * 24 * 3600  # until an entry is taken for one of a source or machine that is gone

_for_this_run: list[TemporaryDirectory[str]] = []  # if two threads make one each, both use the first

Fill = Callable[[Path], object]  # writes an entry's files into that folder


def users_place() -> Path | None:
    """None for a user who has no home."""
    if chosen := os.environ.get(CHOSEN_PLACE):
        return Path(chosen, "batch2048").absolute()
    if sys.platform == "win32":
        caches = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        caches = os.environ.get("XDG_CACHE_HOME") or "~/Library/Caches"
    else:
        caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    place = Path(os.path.expanduser(caches), "batch2048")
    return place if place.is_absolute() else None


def find(name: str, places: Iterable[Path]) -> Path | None:
    for place in places:
        entry = place / (name + _SUFFIX)
        if _is_whole(entry):
            with suppress(OSError):
                os.utime(entry)
            return entry
    return None


def add(name: str, place: Path, fill: Fill) -> Path:
    """Two processes may fill a draft each; the first one's is kept."""
    entry = place / (name + _SUFFIX)
    draft = place / (os.urandom(8).hex() + _SUFFIX)
    draft.mkdir(parents=True)
    try:
        fill(draft)
        (draft / _SEAL).write_bytes(_seal_of(entry.name, draft))
        if entry.exists() and not _is_whole(entry):
            shutil.rmtree(entry, ignore_errors=True)
        try:
            draft.rename(entry)
        except OSError:
            if not entry.exists():
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _remove_unused(place)
    return entry


def cached_folder(name: str, fill: Fill) -> Path:
    """An entry for a user's files, which nobody else may read. Where there is no cache, it lasts for this run."""
    place = _private_place()
    return find(name, [place]) or add(name, place, fill)


def _private_place() -> Path:
    if parent := users_place():
        place = parent / "solvers"
        with suppress(OSError):
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(place, os.W_OK):
                return place
    if not _for_this_run:
        _for_this_run.append(TemporaryDirectory(prefix="batch2048-"))
    return Path(_for_this_run[0].name)


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / _SEAL).read_bytes() == _seal_of(entry.name, entry)
    except OSError:
        return False


def _seal_of(name: str, folder: Path) -> bytes:
    hashes = []
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, each) for each in names if each != _SEAL):
            if file.is_file():  # a link may lead nowhere
                hashes.append((file.relative_to(folder).as_posix(), source_hash(file.read_bytes())))
    return source_hash(ascii((name, sorted(hashes))).encode())


def _remove_unused(place: Path) -> None:
    for entry in place.glob("*" + _SUFFIX):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(entry)
