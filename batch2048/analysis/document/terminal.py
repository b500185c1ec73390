"""A document as plain text."""

import re
import unicodedata

from batch2048.analysis.document import Cases, Document, Part, Table
from batch2048.analysis.document.wording import short_board
from batch2048.errors import printable

_DETAILED_UP_TO = 3  # cases in a list
_SENTENCE_END = re.compile(r"(?<=\.) ")


def as_text(document: Document) -> str:
    sections = [printable(document.headline)]
    for part in document.parts_for("text"):
        sections.append("\n  ".join(map(printable, [part.title, *_lines(part)])))
    return "\n\n".join(sections)


def _lines(part: Part) -> list[str]:
    if isinstance(part, Table):
        return _aligned(part) + (_SENTENCE_END.split(part.note) if part.note else [])
    if not isinstance(part, Cases):
        return part.content
    lines = []
    for case in part.content:
        below = list(case.more)
        if part.spell_boards and case.board:
            below.append(short_board(case.board))
        if len(part.content) <= _DETAILED_UP_TO:
            below += case.detail.expandtabs(4).splitlines()
        lines += [case.first_line, *("  " + line for line in below)]
    return lines


def _aligned(table: Table) -> list[str]:
    """pandas' own `to_string` cuts long cells, and follows the caller's display options."""
    rows = [list(map(printable, row)) for row in [table.header, *table.content]]
    widths = [max(map(_width, column)) for column in zip(*rows)]
    return ["  ".join(" " * (width - _width(cell)) + cell for cell, width in zip(row, widths)) for row in rows]


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
