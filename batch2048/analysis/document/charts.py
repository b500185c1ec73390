"""The page's charts, as SVG. They look the same whatever the user's own settings for matplotlib are.

Importing this and drawing change settings of the whole process, so the Python API does neither in its caller's.
"""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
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
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_FEW_SERIES = 8  # more get a wide chart
_POINTS_PER_CHART = 2400
_DASHES = ["-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]  # with ten colours, fifty lines all differ
_STYLE: Any = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"} | {
    "svg.fonttype": "none",
    "svg.hashsalt": "",  # or each run gives other ids
    "text.parse_math": False,  # solver names are text, whatever they hold
    "axes.prop_cycle": matplotlib.cycler(linestyle=_DASHES) * matplotlib.rcParamsDefault["axes.prop_cycle"],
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
            draw(axes, chart.content)
            _legend(figure, axes.containers or axes.lines, chart.content)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _label(text: str, length: int = 30) -> str:
    return printable(short(text, length))


def _legend(figure: Figure, drawn: Sequence[Any], names: Iterable[str]) -> None:
    labels = [re.sub("^_", " _", _label(name)) for name in names]  # matplotlib drops one that starts with `_`
    if len(labels) > _FEW_SERIES:
        figure.set_size_inches(12, 3.4 + 0.03 * len(labels))
    if len(labels) > 1:
        columns = min(int(figure.get_figwidth() * 15 / (max(map(len, labels)) + 7)), 8)  # 15 characters to the inch
        figure.legend(drawn, labels, loc="outside lower center", ncols=columns, frameon=False, handlelength=2.8)


def _bars(axes: Axes, frame: pd.DataFrame) -> None:
    heights = frame.to_numpy(float).T
    places = np.arange(len(frame))
    labels = [_label(name, 20) for name in frame.index]
    slant: Any = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if len(" ".join(labels)) >= 36 else {}
    axes.set_xticks(places, labels, **slant)
    axes.locator_params("y", integer=(heights % 1 == 0).all())
    if len(heights) > _FEW_SERIES:  # so many bars would be hairs
        axes.plot(heights.T, marker=".")
        return
    width = 0.8 / len(heights)
    for series, bars in enumerate(heights):
        axes.bar(places - 0.4 + (series + 0.5) * width, bars, width)


def _steps(axes: Axes, curves: Mapping[str, pd.Series]) -> None:
    most = max(_POINTS_PER_CHART // len(curves), 20)
    for counts in curves.values():
        counts = counts.iloc[np.linspace(0, len(counts) - 1, min(len(counts), most), dtype=int)]
        points = pd.concat([0 * counts.head(1), counts])
        axes.semilogx(points, drawstyle="steps-post")
    _in_seconds(axes.xaxis, axes.set_xlim)


def _scatter(axes: Axes, chart: Scatter) -> None:
    points = np.maximum(chart.content, 1e-9)
    axes.update_datalim(points[:, ::-1])  # both axes get the same span
    axes.loglog(*points.T, ".", alpha=0.6, color=f"C{chart.colour}")
    _in_seconds(axes.xaxis, axes.set_xlim)
    _in_seconds(axes.yaxis, axes.set_ylim)
    axes.plot(axes.get_xlim(), axes.get_ylim(), color="#999999", linewidth=0.8)


def _in_seconds(axis: Axis, set_limits: Callable[[float, float], object]) -> None:
    low, high = np.log10(axis.get_data_interval())
    set_limits(10 ** np.floor(low - 0.001), 10 ** np.ceil(high + 0.001))  # ticks at both ends
    axis.set_major_formatter(lambda seconds, _: duration(seconds))
    axis.set_minor_locator(matplotlib.ticker.NullLocator())  # they take most of the time to draw


def _ranges(axes: Axes, ranges: Mapping[str, pd.DataFrame]) -> None:
    for series, frame in enumerate(ranges.values(), 1):
        values, lows, highs = frame.to_numpy().T
        places = np.arange(len(frame))
        beside = places + series / (len(ranges) + 1) - 0.5
        axes.errorbar(values, beside, xerr=[values - lows, highs - values], fmt="o", clip_on=False)
    axes.set_yticks(places, [_label(name, 20) for name in frame.index])
    axes.set(xlim=(0, 100), ylim=(len(frame) - 0.5, -0.5))
