"""Which format a text is in, where its extension leaves room for doubt."""

import re

from batch2048.inputs.layout.judge_text import is_judge_text
from batch2048.inputs.layout.reading import Reading

_REMARKS = re.compile(r"\A(\s*(#|//|```|~~~)[^\r\n]*)*\s*")
_JSON_DOCUMENT = re.compile(r"\s*(\[\s*\{|\[\s*\[\s*\[|[\[{][ \t]*[\r\n]|\[\s*\]\s*$)")
_LIST_UNDER_A_KEY = re.compile(r'\{(?=.*?": ?\[\{).*+\s*$')
_JSON = re.compile(r"(?![\[\s]+[\d.]+ +\d)[\[{]")  # but not as NumPy prints
_JSON_LINES = re.compile(r"[^\r\n]*[\]}][ \t]*[\r\n]\s*[\[{]")


def by_first_lines(kind: str | None, start: str, reading: Reading) -> str:
    """A pipe has no extension, .json and .jsonl are often swapped, and a .txt may be a table."""
    if kind in ("csv", "tsv"):
        return kind
    start = _REMARKS.sub("", start)
    if reading.records:
        kind = kind or "json"
    if kind in ("json", "jsonl") or (kind is None and _JSON.match(start)):
        if _JSON_DOCUMENT.match(start) or (kind is None and _LIST_UNDER_A_KEY.match(start)):
            return "json"
        return "jsonl" if _JSON_LINES.match(start) else kind or "jsonl"
    is_judge = is_judge_text(start.splitlines(), bool(reading.shape))
    return "judge" if is_judge and not reading.hex else "csv"
