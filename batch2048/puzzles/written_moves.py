"""Moves as people and models write them: `LURD`, `l u r d`, `left, up`, arrows, or a list.

Anything that could mean two things is refused: digits, `wasd`, `<` and `>`, and prose around the moves.
"""

import re
import unicodedata
from collections.abc import Iterable

from batch2048.board.rules import MOVES
from batch2048.errors import excerpt

_WORDS = ("left", "right", "up", "down")
_SIGNS = ("←⇐⇦⬅◀", "→⇒⇨➡⮕▶", "↑⇑⇧⬆▲", "↓⇓⇩⬇▼")
_NAMES = dict(zip([*_WORDS, *MOVES.lower()], MOVES * 2))
_TOKENS = {arrow: move for move, arrows in zip(MOVES, _SIGNS) for arrow in arrows} | _NAMES | {"then": "", "and": ""}
_NAME = re.compile("|".join(_NAMES))  # the words before the letters
_WRAPPING = " \t\r\n*`\"'“”‘’[](){}\ufe0e\ufe0f"  # noqa: RUF001  # the last two choose an arrow's look
_FILLER = _WRAPPING + ",;./|-–—•、。"
_LIST_MARKS = str.maketrans(dict.fromkeys(',[]"', " "))
_MAY_JOIN = ">=:⟶"  # moves, or a move and its gloss
_TOKEN = re.compile(rf"[^\W_]+|[^{re.escape(_FILLER)}]")
_LIST_NUMBER = re.compile(r"(?<![^\s,;])\d+[.)] +(?=\S)")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")

# An arrow to the right may also mean "then", or just point at the answer.
_LINK = re.compile("[-=]?>|[→⇒➡⟶]")
_LINK_BY_A_NAME = re.compile(r"[a-z][ *`]*[→⇒➡]|[→⇒➡][ *`\ufe0f]*[a-z]")
_OTHER_ARROW = re.compile(f"[{_SIGNS[0]}{_SIGNS[2]}{_SIGNS[3]}]")

# A gloss says moves again: in brackets, as in `LU (left, up)`, or beside a word, as in `← left` and `left: L`.
_IN_BRACKETS = re.compile(rf"(?<=[a-z{''.join(_SIGNS)}])[ *`\ufe0f]*[(\[]([^()\[\]]*)[)\]]")
_BESIDE_ITS_WORD = re.compile(
    "|".join(
        rf"(?:[{arrows}][ *\ufe0f]*|\b{word[0]}[ *]*[-–—:=/)][ *]*)(?={word})"
        rf"|(?<={word})(?:[ *]*[{arrows}]|[ *]*[-–—:=/][ *]*{word[0]}\b)"
        for word, arrows in zip(_WORDS, _SIGNS)
    )
)


def read_moves(written: str | Iterable[str]) -> str:
    """As letters, such as "LU". A blank or `[]` is no move at all. Raises ValueError with the reason."""
    if not isinstance(written, str):
        if not isinstance(written, Iterable):
            raise _refusal(str(written))
        return "".join(read_moves(str(item)) for item in written)
    if not written.strip(MOVES):
        return written
    words = written.lower().translate(_LIST_MARKS).split()
    if words and _NAMES.keys() >= set(words) and "[" not in written[1:]:  # the usual case, and much quicker
        return _spelled(words)

    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), written)
    text = unicodedata.normalize("NFKC", text).lower()
    if _LIST_NUMBER.match(text.lstrip()):
        text = _LIST_NUMBER.sub("", text)
    for token in _TOKEN.finditer(text):  # refuses prose at its first word, before any slower pattern is tried
        if token[0] not in _MAY_JOIN:
            _letters(token[0])
    moves = _sequence(_IN_BRACKETS.sub("", text))
    glosses = _IN_BRACKETS.findall(text)
    if glosses and "".join(map(_sequence, glosses)) != moves:
        raise ValueError(f"the brackets in {excerpt(written)} don't repeat the moves before them")
    if not moves and text.strip(" \t\r\n\"'[]()"):
        raise _refusal(written)
    return moves


def _sequence(text: str) -> str:
    inner = text.strip(_FILLER)
    chain = [step.strip(_WRAPPING) for step in (inner.split(",") if "," in inner else _LINK.split(inner))]
    if _NAMES.keys() >= set(chain):  # in `left → up`, the arrow means "then"
        return _spelled(chain)
    text = _BESIDE_ITS_WORD.sub(" ", text)
    if _LINK_BY_A_NAME.search(text) and not _OTHER_ARROW.search(text):
        raise ValueError(f"the arrow in {excerpt(text)} may or may not be a move to the right")
    return "".join(map(_letters, _TOKEN.findall(text)))


def _letters(token: str) -> str:
    if token in _TOKENS:
        return _TOKENS[token]
    names = _NAME.findall(token)
    if "".join(names) != token:
        raise _refusal(token)
    return _spelled(names)


def _spelled(names: list[str]) -> str:
    return "".join(map(_NAMES.__getitem__, names))


def _refusal(text: str) -> ValueError:
    return ValueError(f"{excerpt(text, 20)} is not a move; use L, R, U and D, their words, or arrows")
