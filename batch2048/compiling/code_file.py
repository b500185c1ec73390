"""Compiled code on disk: in the wheel, or in the cache."""

import functools
import os
from contextlib import suppress
from importlib.util import source_hash
from pathlib import Path

from batch2048.compiling import cache
from batch2048.compiling.sources import PACKAGE
from batch2048.errors import notice

SHIPPED = Path(PACKAGE, "compiling", "shipped")  # only in a wheel, from scripts/build_hook.py

_FILE = "code"


class CodeFile:
    def __init__(self, title: str, source: bytes | None, *made_for: object) -> None:
        """Without `source`, nothing can tell whether code is stale, so none is kept."""
        self.name = f"{title}-{source_hash(ascii((source, made_for)).encode()).hex()}"
        self._is_kept = source is not None

    def read(self) -> bytes | None:
        if entry := cache.find(self.name, [SHIPPED, *_places()]):
            with suppress(OSError):
                return (entry / _FILE).read_bytes()
        return None

    def write(self, code: bytes) -> bytes:
        """Returns the code, whether or not it could be saved."""
        if self._is_kept:
            for place in _places():
                with suppress(OSError):
                    self.write_in(place, code)
                    return code
            _say_not_saved()
        return code

    def write_in(self, place: Path, code: bytes) -> None:
        cache.add(self.name, place, lambda draft: (draft / _FILE).write_bytes(code))


def _places() -> list[Path]:
    """Beside the package, all its users share the code, and it goes when the package does."""
    places = [] if os.environ.get(cache.CHOSEN_PLACE) else [Path(PACKAGE, "__pycache__")]
    if users := cache.users_place():
        places.append(users)
    return places


@functools.cache
def _say_not_saved() -> None:
    advice = f"set {cache.CHOSEN_PLACE} to a folder that can be written"
    notice(f"the compiled code could not be saved for later runs; {advice}")
