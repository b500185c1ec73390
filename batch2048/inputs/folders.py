"""Which of a folder's files are data, and in which order."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path
from urllib.parse import unquote

from batch2048.board.values.names import format_of
from batch2048.errors import notice, printable

WORK_FOLDER = ".partial"  # ends the name of a run's saved work


def shards_in(folder: Path, format: str | None) -> Iterator[Path]:
    for path in filterfalse(is_hidden, listed(folder)):
        if path.is_dir() and ("=" in path.name or format_of(path)):  # as Spark and Dask nest them
            yield from shards_in(path, format)
        elif not path.is_dir() and (format_of(path) or (format and path.suffix.lower() != ".md")):
            yield path
        else:
            notice(f"{printable(str(path))} is no data file by its name, and is passed over with all such", str(folder))


def partitions_of(folder: Path) -> dict[str, str | None]:
    """What the folders named KEY=VALUE along a path say, as Hive writes it."""
    pairs = (map(unquote, printable(name).split("=", 1)) for name in folder.parts if name.find("=") > 0)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "_", "~$")) or path.suffix in (WORK_FOLDER, ".crc")


def listed(folder: Path) -> list[Path]:
    """In natural order: 2 before 10."""

    def natural(path: Path) -> tuple[list[str], str]:
        return [part.zfill(40) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)], path.name

    return sorted(folder.iterdir(), key=natural)
