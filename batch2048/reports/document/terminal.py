"""A document as plain text."""

import re
import unicodedata
from itertools import starmap

from batch2048.reports.document import Cases, Document, Lines, Table
from batch2048.reports.document.wording import visible

_SENTENCE = re.compile(r"\S.*?(?:\.(?= )|$)")


def as_text(document: Document) -> str:
    sections = [visible(document.headline)]
    for part in document.parts_for("text"):
        lines = []
        if isinstance(part, Table):
            lines = _aligned(part)
        elif isinstance(part, Lines | Cases):
            lines = ["\n    ".join(map(visible, item)) for item in part.items()]
        sections.append("\n  ".join([visible(part.title), *lines, *_SENTENCE.findall(visible(part.note))]))
    return "\n\n".join(sections)


def _aligned(table: Table) -> list[str]:
    """pandas' own `to_string` cuts long cells, and follows the caller's display options."""
    rows = [list(map(visible, row)) for row in [table.header, *table.content]]
    widths = [max(map(_width, column)) for column in zip(*rows)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return cell + padding if column in table.prose else padding + cell

    return ["  ".join(starmap(padded, enumerate(row))).rstrip() for row in rows]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
