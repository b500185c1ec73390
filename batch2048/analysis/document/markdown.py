"""A document as GitHub's Markdown, for a pull request.

A word that could be markup goes into a code span. Backslashes would not do: GitHub finds links,
@mentions and #numbers in the text after it has taken them off.
"""

import re

from batch2048.analysis.document import Cases, Document, Part, Table
from batch2048.analysis.document.wording import short_board
from batch2048.errors import printable

_PLAIN_WORD = re.compile(r"(?!.*(?i:www\.|gh-))(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[-+=/(),.;?%'×…])*:?|->")
_BLOCK_START = re.compile(r"[-+=]|\d+[.)]( |$)")


def as_markdown(document: Document, title: str) -> str:
    blocks = [f"## {_text(title)}", _block(document.headline)]
    for part in document.parts_for("text"):
        blocks += [f"### {_text(part.title)}", "\n".join(_lines(part))]
        if part.note:
            blocks.append(_block(part.note))
    return "\n\n".join(blocks) + "\n"


def _lines(part: Part) -> list[str]:
    if isinstance(part, Table):
        header, *rows = ([_text(cell).replace("|", r"\|") for cell in row] for row in [part.header, *part.content])
        return [f"| {' | '.join(row)} |" for row in [header, ["--:"] * len(header), *rows]]
    if not isinstance(part, Cases):
        return [f"- {_block(line)}" for line in part.content]
    lines = []
    for case in part.content:
        board = f": {_code(printable(short_board(case.board)))}" if part.spell_boards and case.board else ""
        lines.append(f"- {_block(case.first_line)}{board}")
        lines += [f"  - {_block(story)}" for story in case.more]
    return lines


def _block(text: str) -> str:
    """For the start of a line, where more is markup."""
    text = printable(text).lstrip()
    if not _BLOCK_START.match(text):
        return _text(text)
    first, space, rest = text.partition(" ")
    return _code(first) + space + _text(rest)


def _text(text: str) -> str:
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _code(word) for word in printable(text).split(" "))


def _code(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
