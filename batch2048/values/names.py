"""The formats' names and extensions. The command line's help imports this, so it stays light."""

from pathlib import PurePath

INPUT_FORMATS = ("csv", "tsv", "jsonl", "json", "judge", "judge-depth", "grid", "parquet")
RESULT_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet")
ROLES = ("id", "board", "depth", "expected", "target")  # what an input column can be
ANSWER_ROLES = ("id", "moves", "max_tile")
HEX_ORDERS = ("forward", "reverse")

MAX_RECORD = 2**20  # characters

_BY_EXTENSION = {f".{name}": name for name in RESULT_FORMATS} | {
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".txt": "judge",
    ".in": "judge",
}


def without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_of(path: PurePath) -> str | None:
    return _BY_EXTENSION.get(without_gz(path).suffix.lower())
