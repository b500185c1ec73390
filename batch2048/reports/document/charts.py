"""The page's charts, as SVG. They look the same whatever the user's own settings for matplotlib are.

Importing matplotlib and drawing change settings of a whole process, so this is a program of its own, which page.py
runs. It turns a pickled list of charts on standard input into a pickled list of their SVG texts.
"""

import io
import math
import pickle
import sys
import warnings
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import colormaps, rcParamsDefault, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from batch2048.reports.document import Bars, Chart, Scatter, Stacks, Steps, Timeline
from batch2048.reports.document.wording import duration, visible

_FEW_SERIES = 8
_LEGEND_CHARACTERS = 220  # more get a wide chart
_LINEAR_SPAN = 20  # times that differ by more get a logarithmic axis
_NAMED_COMMITS = 20
_POINTS_PER_CHART = 2400
_DASHES = ["-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]  # with ten colours, fifty lines all differ
_MARKS = {"right": ("o", "#1f77b4"), "slower": ("^", "#e08a00"), "wrong": ("X", "#d62728")}
_STYLE = {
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


def as_svg(chart: Chart) -> str:
    figure = Figure(figsize=(3.75, 2.7), layout="constrained")
    axes = figure.subplots()
    match chart:
        case Stacks():
            _stacks(figure, axes, chart)
        case Bars():
            _bars(figure, axes, chart)
        case Timeline():
            _timeline(figure, axes, chart)
        case Steps():
            _steps(axes, chart)
        case Scatter():
            _scatter(axes, chart)
    axes.set(xlabel=_label(chart.x_label), ylabel=_label(chart.y_label))
    axes.minorticks_off()  # they take most of the time to draw
    _add_legend(figure, axes.get_legend_handles_labels()[1], is_always_needed=isinstance(chart, Stacks))
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + svg.getvalue().partition("<svg")[2]


def _add_legend(figure: Figure, labels: list[str], is_always_needed: bool) -> None:
    if len(labels) < 2 and not is_always_needed:
        return
    width = max(map(len, labels)) + 7  # characters, of which 15 go to the inch
    if width * len(labels) > _LEGEND_CHARACTERS:
        figure.set_size_inches(12, figure.get_figheight() + 0.7 + 0.03 * len(labels))
    columns = int(figure.get_figwidth() * 15 // width)
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, handlelength=2.8)


def _plot(axes: Axes, frame: pd.DataFrame, **options: object) -> None:
    """The space keeps a name that starts with `_` in the legend."""
    frame.rename(columns=_label).add_prefix(" ").plot(ax=axes, legend=False, **options).set_ylim(0)


def _bars(figure: Figure, axes: Axes, chart: Bars) -> None:
    heights = chart.content
    if len(heights.columns) > _FEW_SERIES and chart.margins is None:  # so many bars would be hairs
        _plot(axes, heights, marker=".")
    else:
        _plot(axes, heights, kind="bar", width=0.8, yerr=chart.margins)
    _name_places(figure, axes, heights.index)
    axes.locator_params("y", integer=True)  # if there is room for two


def _stacks(figure: Figure, axes: Axes, chart: Stacks) -> None:
    colours = colormaps["viridis_r"](np.linspace(0, 1, len(chart.content.columns)))
    _plot(axes, chart.content, kind="bar", width=0.8, stacked=True, color=colours, edgecolor="white", linewidth=0.3)
    axes.set_ylim(0, 100)
    _name_places(figure, axes, chart.content.index)


def _timeline(figure: Figure, axes: Axes, chart: Timeline) -> None:
    points = chart.content.assign(place=range(len(chart.content)))
    figure.set_figwidth(4.5)  # a wider one would shrink too much on a phone
    is_crowded = len(points) > _NAMED_COMMITS
    right = points[points["mark"] != "wrong"]
    axes.plot(right["place"], right["seconds"], color="#bbbbbb", linewidth=1)
    axes.vlines(points["place"], points["low"], points["high"], color="#555555", linewidth=1)
    for mark, (shape, colour) in _MARKS.items():
        marked = points[points["mark"] == mark]
        if len(marked):
            size = 3 if is_crowded and mark == "right" else 6
            axes.plot(marked["place"], marked["seconds"], shape, markersize=size, color=colour, label=mark)
    longest = points["seconds"].max()
    if longest > _LINEAR_SPAN * points["seconds"].min() > 0:
        axes.set_yscale("log")
    else:  # a very wide interval is cut off, and doesn't flatten the rest
        axes.set_ylim(0, 1.08 * np.fmin(points[["seconds", "high"]].max(axis=None), 1.5 * longest))
    axes.set_xlim(-0.5, len(points) - 0.5)
    axes.yaxis.set_major_formatter(_time_label)
    named = _named_commits(points)
    _name_places(figure, axes, points.index[named], named)


def _named_commits(points: pd.DataFrame) -> list[int]:
    """The places of as many as there is room to name. The wrong and the slower ones come first."""
    distance = math.ceil(len(points) / _NAMED_COMMITS)
    is_right = points["mark"] == "right"
    named: list[int] = []
    for place in [*points["place"][~is_right], *points["place"][is_right]]:
        if all(abs(place - other) >= distance for other in named):
            named.append(place)
    return sorted(named)


def _name_places(figure: Figure, axes: Axes, values: pd.Index, places: Sequence[int] = ()) -> None:
    """By default the values stand at 0, 1, 2 and so on."""
    names = list(map(_label, values))
    places = places or range(len(names))
    if len(" ".join(names)) < 36:
        axes.set_xticks(places, names, rotation=0)
    else:
        axes.set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")
        figure.set_figheight(2.5 + 0.06 * max(map(len, names)))  # room for the labels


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


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # matplotlib warns of missing glyphs, but the browser draws the text
    style.use(_STYLE)
    pickle.dump(list(map(as_svg, pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
