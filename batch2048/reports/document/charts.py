"""The page's charts, as SVG. They look the same whatever the user's own settings for matplotlib are.

Importing this and drawing change settings of the whole process, so the Python API does neither in its caller's.
"""

import io
import os
import warnings
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any, cast
from unittest.mock import patch

import pandas as pd
from markupsafe import Markup

from batch2048.reports.document import Bars, Chart, Scatter, Steps
from batch2048.reports.document.wording import duration, visible

# The import itself fails on a notebook's backend that is not installed here, or on an unreadable
# matplotlibrc. It looks for that file in the current folder first.
with patch.dict(os.environ, MPLBACKEND="svg", MATPLOTLIBRC=os.devnull), chdir(Path(__file__).parent):
    from matplotlib import rcParamsDefault, style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

_FEW_SERIES = 8  # more get a wide chart
_POINTS_PER_CHART = 2400
_DASHES = ["-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]  # with ten colours, fifty lines all differ
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "",  # or each run gives other ids
    "text.parse_math": False,  # solver names are text, whatever they hold
    "axes.prop_cycle": cycler(linestyle=_DASHES) * rcParamsDefault["axes.prop_cycle"],
    "axes.autolimit_mode": "round_numbers",  # so that an axis of times has ticks at both ends
    "axes.xmargin": 0,
    "axes.ymargin": 0,
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eeeeee",
}

_label = partial(visible, length=30)


def as_svg(chart: Chart) -> Markup:
    # matplotlib warns of missing glyphs, but the browser draws the text, with its own fonts.
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(3.75, 2.7), layout="constrained")
        axes = figure.subplots()
        _DRAW[type(chart)](axes, chart)
        axes.set(xlabel=_label(chart.x_label), ylabel=_label(chart.y_label))
        axes.minorticks_off()  # they take most of the time to draw
        labels = axes.get_legend_handles_labels()[1]
        if len(labels) > _FEW_SERIES:
            figure.set_size_inches(12, figure.get_figheight() + 0.7 + 0.03 * len(labels))
        if len(labels) > 1:
            columns = figure.get_figwidth() * 15 // (max(map(len, labels)) + 7)  # 15 characters to the inch
            figure.legend(loc="outside lower center", ncols=int(columns), frameon=False, handlelength=2.8)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup("<svg" + svg.getvalue().partition("<svg")[2])


def _plot(axes: Axes, frame: pd.DataFrame, **options: object) -> None:
    """The space keeps a name that starts with `_` in the legend."""
    frame.rename(columns=_label).add_prefix(" ").plot(ax=axes, legend=False, **options).set_ylim(0)


def _bars(axes: Axes, chart: Bars) -> None:
    heights = chart.content.rename(index=_label)
    if len(heights.columns) > _FEW_SERIES and chart.margins is None:  # so many bars would be hairs
        _plot(axes, heights, marker=".")
    else:
        _plot(axes, heights, kind="bar", width=0.8, yerr=chart.margins)
    slant: Any = {"rotation": 0}
    if len(" ".join(heights.index)) >= 36:
        slant = {"rotation": 60, "ha": "right"}
        cast(Figure, axes.figure).set_figheight(2.5 + 0.06 * heights.index.str.len().max())  # room for the labels
    axes.set_xticks(range(len(heights)), heights.index, **slant)
    axes.locator_params("y", integer=True)  # if there is room for two


def _steps(axes: Axes, chart: Steps) -> None:
    """With many times, every so many are drawn, back from the last."""
    stride = chart.content.size // _POINTS_PER_CHART + 1
    _plot(axes, chart.content.iloc[::-stride], logx=True, drawstyle="steps-pre", marker=".", markevery=[0])
    axes.locator_params("x", numticks=6)
    axes.xaxis.set_major_formatter(_time_label)


def _scatter(axes: Axes, chart: Scatter) -> None:
    points = chart.content.clip(1e-9)
    axes.update_datalim(points[:, ::-1])  # both axes get the same span
    axes.loglog(*points.T, ".", alpha=0.6)
    axes.plot(axes.get_xlim(), axes.get_ylim(), color="#999999", linewidth=0.8, scalex=False, scaley=False)
    axes.xaxis.set_major_formatter(_time_label)
    axes.yaxis.set_major_formatter(_time_label)


def _time_label(seconds: float, _: float) -> str:
    return duration(seconds)


_DRAW: dict[type, Any] = {Bars: _bars, Steps: _steps, Scatter: _scatter}
