"""A document as one HTML file that needs no network and runs no script.

Run as a program, it turns a pickled document on standard input into the page on standard output.
"""

import pickle
import re
import sys
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from batch2048.board.rules import Board
from batch2048.reports.document import Document
from batch2048.reports.document.charts import as_svg
from batch2048.reports.document.wording import visible

_BOARD = re.compile(r"[0-9]{1,18}([ /][0-9]{1,18}){0,1023}")  # of up to 32 × 32 cells; an edited file may hold anything


def as_html(document: Document, title: str) -> str:
    source = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_visible)
    return template.render(
        title=title,
        document=document,
        kind=lambda part: type(part).__name__,
        svg=as_svg,
        tiles_of=_tiles_of,
    )


def _visible(value: object) -> object:
    return value if isinstance(value, Markup) else visible(str(value))


def _tiles_of(text: str | None) -> Board | None:
    return [list(map(int, row.split())) for row in text.split("/")] if text and _BOARD.fullmatch(text) else None


if __name__ == "__main__":
    sys.stdout.buffer.write(as_html(pickle.load(sys.stdin.buffer), "batch2048 report").encode())
