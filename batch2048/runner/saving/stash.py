"""Large things that one process leaves on disk for another. None outlives its run."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from batch2048.errors import naming


@dataclass(frozen=True)
class Stashed:
    path: Path


def stash(value: object, folder: Path) -> Stashed:
    path = folder / f"{os.urandom(8).hex()}.stash"
    with naming(folder), path.open("wb") as file:
        pickle.dump(value, file, 5)
    return Stashed(path)


def fetch(value: Any) -> Any:
    """What is not stashed is at hand already."""
    if not isinstance(value, Stashed):
        return value
    with value.path.open("rb") as file:
        return pickle.load(file)


def discard(value: object) -> None:
    """For the parent, which alone knows that no task will be run again."""
    if isinstance(value, Stashed):
        value.path.unlink(missing_ok=True)
