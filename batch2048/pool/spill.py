"""Large values that wait on disk, so that memory stays flat. None outlives its run."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from batch2048.errors import naming

Value = TypeVar("Value")

SUFFIX = ".stash"


@dataclass(frozen=True)
class Spilled(Generic[Value]):
    """Any process that sees the folder can load it."""

    path: Path

    def load(self) -> Value:
        with self.path.open("rb") as file:
            return pickle.load(file)

    def take(self) -> Value:
        """Loads it for the last time."""
        value = self.load()
        self.path.unlink()
        return value


def spill(value: Value, folder: Path | str) -> Spilled[Value]:
    """Whoever owns the folder clears it away."""
    path = Path(folder, os.urandom(8).hex() + SUFFIX)
    with naming(folder), path.open("wb") as file:
        pickle.dump(value, file, 5)
    return Spilled(path)
