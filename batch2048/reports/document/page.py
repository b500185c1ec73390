"""A document as one HTML file that needs no network and runs no script. Making it changes nothing in this process."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from batch2048.board.rules import Board
from batch2048.reports.document import Chart, Document, Part, Table
from batch2048.reports.document.wording import visible

_BOARD = re.compile(r"[0-9]{1,18}([ /][0-9]{1,18}){0,1023}")  # of up to 32 × 32 cells; an edited file may hold anything


def as_html(document: Document, title: str) -> str:
    source = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_visible)
    parts = document.parts_for("page")
    return template.render(
        title=title,
        document=document,
        parts=parts,
        kind=lambda part: type(part).__name__,
        svgs=_svgs(parts),
        widths_of=_widths_of,
        tiles_of=_tiles_of,
    )


def _svgs(parts: Sequence[Part]) -> dict[int, Markup]:
    """For the places of the charts among the parts.

    matplotlib must not meet a notebook's backend, which may not be installed, or a matplotlibrc of the user's.
    It looks for one in the current folder first.
    """
    charts = {place: part for place, part in enumerate(parts) if isinstance(part, Chart)}
    if not charts:
        return {}
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    drawn = subprocess.check_output(
        [sys.executable, "-P", "-m", "batch2048.reports.document.charts"],
        input=pickle.dumps(list(charts.values())),
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONPATH": search_path, "MPLBACKEND": "svg", "MATPLOTLIBRC": os.devnull},
    )
    return dict(zip(charts, map(Markup, pickle.loads(drawn))))


def _widths_of(table: Table) -> list[int]:
    return [max(map(len, column)) for column in zip(table.header, *table.content)]


def _visible(value: object) -> object:
    return value if isinstance(value, Markup) else visible(str(value))


def _tiles_of(text: str | None) -> Board | None:
    return [list(map(int, row.split())) for row in text.split("/")] if text and _BOARD.fullmatch(text) else None
