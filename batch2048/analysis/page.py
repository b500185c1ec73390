"""A summary as one HTML file that needs no network and runs no script."""

from pathlib import Path

import jinja2

from batch2048.analysis.charts import charts
from batch2048.analysis.solutions import row_board
from batch2048.analysis.summary import Summary
from batch2048.rules import Board


def as_html(summary: Summary, title: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html.jinja").read_text("utf-8"))
    return template.render(title=title, summary=summary, charts=charts(summary), tiles_of=_tiles_of)


def _tiles_of(text: str) -> Board:
    try:
        return row_board(text, "0").as_list(0)
    except ValueError:
        return []
