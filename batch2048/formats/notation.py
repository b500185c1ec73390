"""One board or depth as text, in plain Python."""

import re

from batch2048.errors import excerpt
from batch2048.rules import MAX_DEPTH, Board

_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:[.,]0{0,2})?")  # 16.000 might be sixteen thousand
_NO_LIMIT = ("inf", "infinity", "∞")


def judge_text(board: Board) -> str:
    return f"{len(board)}\n" + "".join(" ".join(map(str, row)) + "\n" for row in board)


def whole_number(text: str) -> int | None:
    match = _WHOLE.fullmatch(text.strip())
    return int(match[1]) if match else None


def parse_depth(text: str) -> float:
    if text.strip().casefold() in _NO_LIMIT:
        return float("inf")
    depth = whole_number(text)
    if depth is None or depth > MAX_DEPTH:
        raise ValueError(f"depth {excerpt(text)} is not a whole number from 0 to {MAX_DEPTH}, or inf")
    return depth
