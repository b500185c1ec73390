"""Finds the answer in a model's whole reply, for `grade --extract` and `score`.

Every pattern here takes linear time: what it repeats is possessive, or ends where another try could start.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from batch2048.puzzles.thinking import without_thinking
from batch2048.puzzles.written_moves import read_moves


class Found(NamedTuple):
    text: str | None = None  # what was read as moves
    moves: str | None = None  # as letters
    cause: str | None = None  # of there being none


_BALANCED = "[^{}]*+"
for _ in range(20):  # no deeper, or each of many unclosed boxes would be searched to the end
    _BALANCED = rf"(?:[^{{}}]++|\{{{_BALANCED}\}})*+"

_BOX = re.compile(rf"(?i)\\boxed\s*+\{{(?P<whole>{_BALANCED})\}}")
_BOX_OF_TOKENS = re.compile(r"<\|begin_of_box\|>(?P<whole>(?:[^<]++|<(?!\|))*+)<\|end_of_box\|>")  # GLM's
_FEW_LINES = 7  # enough for two that are more than markup

_LATEX_ARROW = re.compile(r"(?i)\\(?:long)?(left|right|up|down)arrow|\\(to|implies)\b")
_ARROWS = {"left": "←", "up": "↑", "down": "↓"}
_LINE_MARKUP = re.compile(r"\n *+(?:#++|>(?= )|-{3,}+)")  # a heading, a quotation or a rule
_LANGUAGE = r"(?: (?![lrudLRUD]++\b) \w++ (?=[ \r]*+\n) )?"
_MARKUP = re.compile(  # each choice starts with one fixed character, so that all other text is passed over quickly
    rf"""``` {_LANGUAGE} | ~~~ {_LANGUAGE}
       | \\ (?: (?:text|math)(?:bf|it|tt|rm|sf)? | operatorname | displaystyle | emph | q?quad | left | right )
         (?![a-z])
       | \\ (?: begin | end ) \{{ [a-z*]++ \}}
       | \\ [][(){{}},;:!\\ ]                                          # LaTeX's brackets and spaces
       | </? (?: b | i | em | strong | code | p | response ) > | </answer> | \[END[ ]FINAL[ ]RESPONSE\]
       | < (?: /s | (?:seed:)? eos | end_of_turn | turn\| | [|\uff5c] [\w▁]++ [|\uff5c] ) >  # a model's own tokens
       | \* (?![ ]) | \* (?<=\S\*)                                     # but not a list's bullet
       | ~ (?<!~~) (?!~)                                               # but not what is struck out
       | \$ | _ | ` | \{{ | \}} | ! | ✅ | \r | \u200b
       | \. (?<=\w\.) (?=[ *\r]*+$)
       | \( \d++ [ ] moves? \)
    """,
    re.MULTILINE | re.VERBOSE,
)

_ONE_MOVE = r"[ •*-]*+(?:left|right|up|down|[lrud←→↑↓])(?:[ ]?\(.{1,5}\))?[ ,.]*+"
_FIRST_LINE = re.compile(  # with those that go on with it, since the first move of a list is not the answer
    rf"""(?: [ ]*+ (?:\d++[.)]|[-*•]) [ ] .*+ \n*+ )++
       | (?: {_ONE_MOVE} $ \n*+ )++
       | (?: \[ [^]]*+ \] | " [^"]*+ " ) (?= , \s*+ " [\w ]++ ": )  # in JSON, up to the next key
       | \[ [^]]*+ \] .*+
       | (?: .* , [ ]*+ \n )*+ .*+
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_END_OF_A_LIST = re.compile(rf"(?i).*+\n *+\d++[.)] .*|{_ONE_MOVE}\n{_ONE_MOVE}")
_NO_MOVE = re.compile(r"""(?i)|\[\s*\]|""|''|∅|\\emptyset|[(\["]?(none|empty|no moves?( needed)?)[)\]"]?\.?""")
NO_ANSWER = "the reply has no `Answer:` line, whole <answer> or \\boxed{}, and ends in no line of moves"


def find_answer(reply: str, labels: tuple[str, ...] = ()) -> Found:
    """Each of the `labels` marks an answer as the word `answer` does."""
    said = without_thinking(reply)
    if not said.strip():
        return Found(cause="the reply holds only thinking" if reply.strip() else "the reply is empty")
    answer = _last_answer(said, labels)
    if answer is None:
        return _on_the_last_line(said)
    if answer.lastgroup == "whole":
        return _read(_without_markup(answer["whole"]))
    rest = answer["rest"]
    for label in labels:
        rest = re.sub(f"(?i)</{re.escape(label)}>", "", rest)
    return _after_the_label(rest)


def _after_the_label(rest: str) -> Found:
    """A few lines mostly show where the answer ends, which spares the cleaning of a long explanation."""
    for lines in (rest.split("\n", _FEW_LINES)[:_FEW_LINES], [rest]):
        text = _without_markup("\n".join(lines))
        first = next(_FIRST_LINE.finditer(text))[0]
        if first != text and first.count("[") == first.count("]"):
            break
    return _read(first.strip()) if text else Found(cause="nothing follows the answer's label")


def _last_answer(said: str, labels: tuple[str, ...]) -> re.Match[str] | None:
    """Most of a reply is no mark, and `rfind` passes over that far more quickly than a pattern would."""
    words = _searchable(said)
    last = None
    for word, pattern in _marks_of_answers(labels):
        earliest = last.start() if last else 0
        end = len(words)
        while (start := words.rfind(word, earliest, end)) >= 0:
            if answer := pattern.match(said, start):
                last = answer
                break
            end = start + len(word) - 1
    return last


@lru_cache
def _marks_of_answers(labels: tuple[str, ...]) -> list[tuple[bytes, re.Pattern[str]]]:
    """Each pattern, after the word that it starts with."""
    marks = [(b"\\boxed", _BOX), (b"<|begin_of_box", _BOX_OF_TOKENS)]
    for label in ("answer", *labels):
        name = re.escape(label)
        element = rf"(?<=<){name}>(?P<whole>(?:[^<]++|<(?!/?{name}>))*+)</{name}>"
        line = rf"""(?<![a-z]){name}[ *_`"}}]*+[:\uff1a](?P<rest>.*)"""
        marks.append((_searchable(label), re.compile(f"{element}|{line}", re.IGNORECASE | re.DOTALL)))
    return marks


def _searchable(text: str) -> bytes:
    """In lower case, with each character in its place."""
    return text.encode("ascii", "replace").lower()


def _on_the_last_line(said: str) -> Found:
    end = "\n".join(said.rstrip().rsplit("\n", _FEW_LINES)[-_FEW_LINES:])
    before, _, line = _without_markup(end).rpartition("\n")
    found = _read(line.strip())
    is_end_of_a_list = _END_OF_A_LIST.fullmatch(before.rstrip().rpartition("\n")[-1] + "\n" + line)
    is_moves = found.moves or found.text == "[]"
    return found if is_moves and not is_end_of_a_list else Found(cause=NO_ANSWER)


def _without_markup(text: str) -> str:
    text = _LATEX_ARROW.sub(lambda arrow: _ARROWS.get(str(arrow[1]).lower(), "→"), text)
    return _MARKUP.sub("", _LINE_MARKUP.sub("\n", "\n" + text)).strip()


def _read(text: str) -> Found:
    if _NO_MOVE.fullmatch(text):
        return Found(text, "")
    try:
        moves = read_moves(text)
    except ValueError as error:
        return Found(text, cause=str(error))
    return Found(text, moves) if moves else Found(text, cause="the answer is only brackets or quotes")
