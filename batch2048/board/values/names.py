"""The formats' names and extensions. The command line's help imports this, so it stays light."""

import re
from pathlib import PurePath

from batch2048.errors import UserError

INPUT_FORMATS = ("csv", "tsv", "jsonl", "json", "judge", "judge-depth", "grid", "parquet")
RESULT_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet")
ROLES = ("id", "board", "depth", "expected", "target")  # what an input column can be
ANSWER_ROLES = ("id", "moves", "max_tile")
HEX_ORDERS = ("forward", "reverse")

DEPTH_FILE = "depth.txt"  # in a folder of tests, holds their depth

MAX_RECORD = 2**20  # characters
MAX_LINE = 8 * MAX_RECORD  # of a result file, whose rows hold a record's text and more, and escape it
TOO_LONG = "the record is longer than the limit of 1 MB"
LINE_TOO_LONG = "the record is longer than the limit of 8 MB"

_BY_EXTENSION = {f".{name}": name for name in RESULT_FORMATS} | {
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".txt": "judge",
    ".in": "judge",
}


def refuse_url(path: object) -> None:
    """Takes text, or a Path, which has only one of the two slashes."""
    if scheme := re.match(r"([A-Za-z][A-Za-z0-9+.-]+):[/\\]", str(path)):
        raise UserError(
            f"{scheme[1]}:// paths are not supported, only local ones; copy the files, or mount their store"
        )


def without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_of(path: PurePath) -> str | None:
    return _BY_EXTENSION.get(without_gz(path).suffix.lower())
