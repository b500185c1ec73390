"""Moves as people and models write them: `LURD`, `l u r d`, `left, up`, arrows, or a list.

Anything that could mean two things is refused: digits, `wasd`, `<` and `>`, and prose around the moves.
"""

import re
import unicodedata
from collections.abc import Iterable

from batch2048.errors import excerpt
from batch2048.rules import MOVES

_NAMES = {"left": "L", "right": "R", "up": "U", "down": "D"} | {move.lower(): move for move in MOVES}
_ARROWS = {arrow: move for move, arrows in zip(MOVES, ("←⇐⇦⬅◀", "→⇒⇨➡⮕▶", "↑⇑⇧⬆▲", "↓⇓⇩⬇▼")) for arrow in arrows}
_NAME = re.compile("|".join(_NAMES))  # the words before the letters
_FILLER = " \t\r\n,;./|-*`\"'“”‘’[](){}、。\ufe0e\ufe0f"  # noqa: RUF001  # the last two choose an arrow's look
_LIST_MARKS = str.maketrans(dict.fromkeys(',[]"', " "))
_FILLER_WORDS = ("then", "and")
_TOKEN = re.compile(rf"[^\W_]+|[^{re.escape(_FILLER)}]")
_LINK = re.compile("[-=]?>|[→⇒]")
_LIST_NUMBER = re.compile(r"(?<![^\s,;])\d+[.)] +(?=\S)")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


def read_moves(written: str | Iterable[str]) -> str:
    """As letters, such as "LU". A blank or `[]` is no move at all. Raises ValueError with the reason."""
    if not isinstance(written, str):
        if not isinstance(written, Iterable):
            raise _refusal(str(written))
        return "".join(read_moves(str(item)) for item in written)
    if not written.strip(MOVES):
        return written
    words = written.lower().translate(_LIST_MARKS).split()
    if words and _NAMES.keys() >= set(words):  # the usual case, and much quicker
        return "".join(map(_NAMES.__getitem__, words))

    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), written)
    text = unicodedata.normalize("NFKC", text).lower()
    if _LIST_NUMBER.match(text.lstrip()):
        text = _LIST_NUMBER.sub("", text)
    chain = [step.strip() for step in _LINK.split(text.strip(_FILLER))]
    if all(step in _NAMES for step in chain):  # in `left → up`, the arrow means "then"
        return "".join(_NAMES[step] for step in chain)
    moves = "".join(_letters(token) for token in _TOKEN.findall(text) if token not in _FILLER_WORDS)
    if not moves and text.strip(" \t\r\n\"'[]()"):
        raise _refusal(written)
    return moves


def _letters(token: str) -> str:
    if token in _ARROWS:
        return _ARROWS[token]
    names = _NAME.findall(token)
    if "".join(names) != token:
        raise _refusal(token)
    return "".join(_NAMES[name] for name in names)


def _refusal(text: str) -> ValueError:
    return ValueError(f"{excerpt(text, 20)} is not a move; use L, R, U and D, their words, or arrows")
