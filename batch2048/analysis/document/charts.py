"""The page's charts, as SVG. They look the same whatever the user's own settings for matplotlib are.

Importing this and drawing change settings of the whole process, so the Python API does neither in its caller's.
"""

import io
import os
import warnings
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from batch2048.analysis.document import Bars, Chart, Ranges, Scatter
from batch2048.analysis.document.wording import duration, short
from batch2048.errors import printable

# The import itself fails on a notebook's backend that is not installed here, or on an unreadable
# matplotlibrc. It looks for that file in the current folder first.
with patch.dict(os.environ, MPLBACKEND="svg", MATPLOTLIBRC=os.devnull), chdir(Path(__file__).parent):
    import matplotlib
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FEW_SERIES = 8  # more get a wide chart
_POINTS_PER_CHART = 2400
_DASHES = ["-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]  # with ten colours, fifty lines all differ
_STYLE: Any = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"} | {
    "svg.fonttype": "none",
    "svg.hashsalt": "",  # or each run gives other ids
    "text.parse_math": False,  # solver names are text, whatever they hold
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eeeeee",
}


def as_svg(chart: Chart) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # the browser draws the text, with its own fonts
        figure = Figure(figsize=(3.75, 2.7), layout="constrained")
        axes = figure.subplots()
        axes.set(xlabel=_label(chart.x_label, 60), ylabel=_label(chart.y_label, 60))
        if isinstance(chart, Scatter):
            _scatter(axes, chart)
        else:
            draw = _bars if isinstance(chart, Bars) else _ranges if isinstance(chart, Ranges) else _steps
            _legend(figure, draw(axes, chart.content), list(chart.content))
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _label(text: object, length: int = 30) -> str:
    return printable(short(str(text), length))


def _line_style(series: int) -> dict[str, Any]:
    return {"color": f"C{series % 10}", "linestyle": _DASHES[series // 10 % len(_DASHES)]}


def _legend(figure: Figure, drawn: list[Artist], names: list[str]) -> None:
    labels = list(map(_label, names))
    if len(labels) > _FEW_SERIES:
        figure.set_size_inches(12, 3.4 + 0.03 * len(labels))
    if len(labels) > 1:
        columns = min(int(figure.get_figwidth() * 15 / (max(map(len, labels)) + 7)), 8)  # 15 characters to the inch
        blanks = [" "] * len(labels)  # older matplotlib drops a label that starts with an underscore
        legend = figure.legend(
            drawn, blanks, loc="outside lower center", ncols=columns, frameon=False, handlelength=2.8
        )
        for text, label in zip(legend.get_texts(), labels):
            text.set_text(label)


def _bars(axes: Axes, frame: pd.DataFrame) -> list[Any]:
    heights = frame.to_numpy(float).T
    places = np.arange(len(frame))
    labels = [_label(name, 20) for name in frame.index]
    axes.set_xticks(places, labels)
    if len(" ".join(labels)) >= 36:
        axes.set_xticks(places, labels, rotation=60, ha="right", rotation_mode="anchor")
    if (heights % 1 == 0).all():
        axes.locator_params("y", integer=True)
    if len(heights) > _FEW_SERIES:  # so many bars would be hairs
        return [axes.plot(places, line, marker=".", **_line_style(series))[0] for series, line in enumerate(heights)]
    width = 0.8 / len(heights)
    return [axes.bar(places - 0.4 + (series + 0.5) * width, bars, width) for series, bars in enumerate(heights)]


def _steps(axes: Axes, curves: Mapping[str, pd.Series]) -> list[Any]:
    most = max(_POINTS_PER_CHART // len(curves), 20)
    lines = []
    for series, counts in enumerate(curves.values()):
        counts = counts.iloc[np.linspace(0, len(counts) - 1, min(len(counts), most)).astype(int)]
        across, up = ([*counts.index[:1], *counts.index], [0, *counts]) if len(counts) else ([], [])
        lines += axes.step(across, up, where="post", **_line_style(series))
    _make_logarithmic(axes, "x")
    return lines


def _scatter(axes: Axes, chart: Scatter) -> None:
    points = np.maximum(chart.content, 1e-9)
    span = points.min(), points.max()
    axes.update_datalim(np.column_stack([span, span]))  # the same on both axes
    axes.plot(*points.T, ".", alpha=0.6, color=f"C{chart.colour % 10}")
    _make_logarithmic(axes, "xy")
    axes.plot(axes.get_xlim(), axes.get_ylim(), color="#999999", linewidth=0.8)


def _make_logarithmic(axes: Axes, which: str) -> None:
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = axes.xaxis if name == "x" else axes.yaxis
        low, high = np.log10(axis.get_data_interval())
        axes.set(**{f"{name}lim": (10 ** np.floor(low - 0.001), 10 ** np.ceil(high + 0.001))})  # ticks at both ends
        axis.set_major_formatter(lambda seconds, _: duration(seconds))
        axis.set_minor_locator(matplotlib.ticker.NullLocator())  # they take most of the time to draw


def _ranges(axes: Axes, ranges: Mapping[str, pd.DataFrame]) -> list[Any]:
    points = []
    for series, frame in enumerate(ranges.values()):
        values, lows, highs = frame.to_numpy().T
        places = np.arange(len(frame))
        beside = places + (series + 1) / (len(ranges) + 1) - 0.5
        points.append(axes.errorbar(values, beside, xerr=[values - lows, highs - values], fmt="o", clip_on=False))
    axes.set_yticks(places, [_label(name, 20) for name in frame.index])
    axes.set(xlim=(0, 100), ylim=(len(frame) - 0.5, -0.5))
    return points
