"""What each output holds, and how to tell that an existing file holds the same. An output replaces nothing else."""

import gzip
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from batch2048.results.columns import COLUMNS

_START_BYTES = 8192
_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1"
_EMPTY = re.compile(r"\s*(\[\s*\]\s*)?")  # a .json file without rows has its brackets


@dataclass(frozen=True)
class Content:
    name: str  # as in "the file holds no ..."
    starts_with: Callable[[str], object]  # whether such a file could start with that text

    def is_in(self, file: Path) -> bool:
        """Also if the file is empty."""
        try:
            start = _start_of(file)
        except (OSError, EOFError, zlib.error, pa.ArrowException):
            return False
        return bool(_EMPTY.fullmatch(start) or self.starts_with(start))


def _start_of(file: Path) -> str:
    """For Parquet, that is a line with its columns' names."""
    with file.open("rb") as stream:
        start = stream.read(_START_BYTES)
        stream.seek(0)
        if start.startswith(_PARQUET):
            import pyarrow.parquet as pq

            return ",".join(pq.read_schema(stream).names)
        if start.startswith(_GZIP):
            start = gzip.GzipFile(fileobj=stream).read(_START_BYTES)
    return start.decode("utf-8-sig", "replace")


def _column_names(start: str) -> list[str]:
    """Of a table's header, or of its first record in JSON."""
    first_line = start.lstrip("[\r\n").partition("\n")[0]
    if first_line.startswith("{"):
        return re.findall(r'[{,] ?"([^"]*)":', first_line)
    return [name.strip('"\r') for name in re.split("[,;\t]", first_line)]


def _is_result(start: str) -> bool:
    """A dataset that was joined with its results has columns of its own before them."""
    names = _column_names(start)
    return "solver_version" in names and set(names[: names.index("solver_version")]) <= set(COLUMNS) - {"board"}


def _is_graded(start: str) -> bool:
    return {"verdict", "tile_correct", "best_moves"} <= set(_column_names(start))


def _is_judge_text(start: str) -> bool:
    """A list of numbers, such as answers, is not."""
    found = re.fullmatch(r"(?P<size>\d{1,2})\n(?P<row>[\d ]+)(\n[\d \n]*)?", start)
    return found is not None and len(found["row"].split()) == int(found["size"])


def _is_generated(start: str) -> bool:
    header = ",".join(_column_names(start))
    columns = "id,(depth,)?board(,expected)?(,expected_moves,length)?(,prompt)?"
    return re.fullmatch(columns, header) is not None or _is_judge_text(start)


RESULTS = Content("results", _is_result)
GRADED_ROWS = Content("graded rows", _is_graded)
GENERATED = Content("boards as generate writes them", _is_generated)
JUDGE_TEXT = Content("boards in judge format", _is_judge_text)
VERDICTS = Content("verdicts", re.compile(r"solver,verdict,").match)
PAGE = Content("page of batch2048", re.compile(r"<title>batch2048\b").search)
JSON_SUMMARY = Content("summary of batch2048", re.compile(r'\{\s*"command": "\w+",\s*"version": ').match)
MARKDOWN_SUMMARY = Content("summary of batch2048", re.compile(r"## batch2048 \w+:").match)
