"""A document as one HTML file that needs no network and runs no script.

Run as a program, it turns a pickled document on standard input into the page on standard output.
"""

import pickle
import re
import sys
from pathlib import Path

import jinja2
from markupsafe import Markup

from batch2048.analysis.document import Chart, Document
from batch2048.analysis.document.charts import as_svg
from batch2048.errors import printable
from batch2048.rules import MAX_SIZE, Board

_ROW = rf"[0-9]{{1,18}}( [0-9]{{1,18}}){{0,{MAX_SIZE - 1}}}"
_BOARD = re.compile(rf"{_ROW}(/{_ROW}){{0,{MAX_SIZE - 1}}}")


def as_html(document: Document, title: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_visible)
    template = environment.from_string(Path(__file__).with_name("page.html.jinja").read_text("utf-8"))
    return template.render(
        title=title,
        headline=document.headline,
        parts=document.parts_for("page"),
        kind=lambda part: "Chart" if isinstance(part, Chart) else type(part).__name__,
        svg=lambda chart: Markup(as_svg(chart)),
        tiles_of=_tiles_of,
    )


def _visible(value: object) -> object:
    return value if isinstance(value, Markup) else printable(str(value))


def _tiles_of(text: str) -> Board:
    return [list(map(int, row.split())) for row in text.split("/")] if _BOARD.fullmatch(text) else []


if __name__ == "__main__":
    sys.stdout.buffer.write(as_html(pickle.load(sys.stdin.buffer), "batch2048 report").encode())
