"""The formats' names and extensions. The command line's help imports this, so it stays light."""

from pathlib import PurePath

INPUT_FORMATS = ("csv", "tsv", "jsonl", "json", "judge", "grid", "parquet")
RESULT_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet")

_BY_EXTENSION = {f".{name}": name for name in RESULT_FORMATS} | {
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".txt": "judge",
    ".in": "judge",
}


def format_of(path: PurePath, gzipped_too: bool = True) -> str | None:
    name = path.name.lower()
    return _BY_EXTENSION.get(PurePath(name.removesuffix(".gz") if gzipped_too else name).suffix)
