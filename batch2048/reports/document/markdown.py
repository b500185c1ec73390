"""A document as GitHub's Markdown, for a pull request.

A word that could be markup goes into a code span. Backslashes would not do: GitHub finds links,
@mentions and #numbers in the text after it has taken them off.
"""

import re

from batch2048.reports.document import Cases, Document, Lines, Table
from batch2048.reports.document.wording import visible

_PLAIN_WORD = re.compile(r"(?!.*(?i:www\.|gh-))(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[-+=/(),.;?%'×…])*:?|->")
_BLOCK_START = re.compile(r"[-+=]|\d+[.)]$")


def as_markdown(document: Document, title: str) -> str:
    blocks = ["## " + _text(title), _block(document.headline)]
    for part in document.parts_for("text"):
        lines = []
        if isinstance(part, Table):
            lines = _rows(part)
        elif isinstance(part, Lines | Cases):
            lines = ["- " + "\n  - ".join(map(_block, item)) for item in part.items()]
        blocks += ["### " + _text(part.title), "\n".join(lines), _block(part.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _rows(table: Table) -> list[str]:
    header, *rows = ([_text(cell).replace("|", r"\|") for cell in row] for row in [table.header, *table.content])
    alignments = [":--" if column in table.prose else "--:" for column in range(len(header))]
    return [f"| {' | '.join(row)} |" for row in [header, alignments, *rows]]


def _block(text: str) -> str:
    """For the start of a line, where more is markup."""
    first, space, rest = _text(text).lstrip().partition(" ")
    return (_code(first) if _BLOCK_START.match(first) else first) + space + rest


def _text(text: str) -> str:
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _code(word) for word in visible(text).split(" "))


def _code(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    fence = max(re.findall("`+", text)) + "`"  # longer than any in the text
    return f"{fence} {text} {fence}"
