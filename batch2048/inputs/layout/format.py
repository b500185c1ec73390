"""Which format a text is in, where its extension leaves room for doubt."""

import re

from batch2048.inputs.layout.judge_text import is_judge_text
from batch2048.values.reading import Reading

_REMARKS = re.compile(r"(\s*(#|//|```|~~~)[^\r\n]*)*\s*")
_JSON_DOCUMENT = re.compile(r"\s*(\[\s*\{|\[\s*\[\s*\[|[\[{][ \t]*[\r\n]|\[\s*\]\s*$)")
_LIST_UNDER_A_KEY = re.compile(r'\{(?=.*?": ?\[\{).*')
_NUMPY_PRINT = re.compile(r"[\[\s]+[\d.]+ +\d")
_JSON_LINES = re.compile(r"[^\r\n]*[\]}][ \t]*[\r\n]\s*[\[{]")


def by_first_lines(kind: str | None, start: str, reading: Reading) -> str:
    """A pipe has no extension, .json and .jsonl are often swapped, and a .txt may be a table."""
    if kind in ("csv", "tsv"):
        return kind
    if reading.records:
        return "json"
    start = _REMARKS.sub("", start, count=1)
    if kind in ("json", "jsonl") or (kind is None and start[:1] in ("[", "{") and not _NUMPY_PRINT.match(start)):
        if _JSON_DOCUMENT.match(start) or (kind is None and _LIST_UNDER_A_KEY.fullmatch(start.rstrip())):
            return "json"
        return "jsonl" if _JSON_LINES.match(start) else kind or "jsonl"
    is_judge = is_judge_text(start[: 2**16].splitlines(), reading.shape is not None)
    return "judge" if is_judge and not reading.hex else "csv"
