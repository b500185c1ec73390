"""The page's charts, as SVG."""

import io
import warnings
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from batch2048.analysis.summary import Summary
from batch2048.errors import printable

# With these, the charts' size doesn't depend on the number of rows.
MOST_SOLVERS = 8
MOST_BARS = 44
MOST_POINTS = 600

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # solver names are text, whatever they hold
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eeeeee",
}


def charts(summary: Summary) -> list[tuple[str, str]]:
    """Titles and pictures."""
    solvers = summary.solvers[:MOST_SOLVERS]
    plots: dict[str, Callable[[Axes], bool]] = {
        "Largest tile": lambda axes: _tiles(axes, summary, solvers),
        "Boards solved against time": lambda axes: _solved(axes, summary, solvers),
    }
    for other in solvers[1:]:
        title = f"{_label(other)} against {_label(solvers[0])}"
        plots[title] = lambda axes, other=other: _scatter(axes, summary, solvers[0], other)  # type: ignore[misc]
    pictures = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        for title, plot in plots.items():
            figure, svg = Figure(figsize=(4.8, 3.2), layout="constrained"), io.StringIO()
            if plot(figure.subplots()):
                figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
                pictures.append((title, svg.getvalue()[svg.getvalue().index("<svg") :]))
    return pictures


def _label(solver: str) -> str:
    return printable(solver[:30])


def _tiles(axes: Axes, summary: Summary, solvers: list[str]) -> bool:
    counts = summary.by_solver(summary.tally.tiles).reindex(columns=solvers, fill_value=0)
    counts = counts.loc[counts.sum(axis=1).nlargest(MOST_BARS).index].sort_index()
    places, width = np.arange(len(counts)), 0.8 / len(solvers)
    bars = [axes.bar(places - 0.4 + (n + 0.5) * width, counts[name], width) for n, name in enumerate(solvers)]
    axes.set_xticks(places, list(map(str, counts.index)), rotation=60 if len(counts) > 8 else 0)
    axes.set(xlabel="max_tile", ylabel="boards")
    axes.legend(bars, map(_label, solvers), frameon=False)
    return len(counts) > 0


def _solved(axes: Axes, summary: Summary, solvers: list[str]) -> bool:
    lines = []
    for solver in solvers:
        solved = summary.times_of(solver).cumsum()
        solved = solved.iloc[np.unique(np.linspace(0, len(solved) - 1, min(len(solved), MOST_POINTS)).astype(int))]
        seconds = np.maximum(solved.index.to_numpy(float), 1e-9)
        lines += axes.step([*seconds[:1], *seconds], [0] * len(seconds[:1]) + list(solved), where="post")
    axes.set(xlabel="seconds allowed per board", ylabel="boards solved")
    axes.legend(lines, map(_label, solvers), frameon=False)
    return _logarithmic(axes, "x") if len(summary.tally.times) else False


def _scatter(axes: Axes, summary: Summary, first: str, other: str) -> bool:
    across, up = (
        times["seconds"].sort_index().head(MOST_POINTS).clip(lower=1e-9)
        for times in summary.paired_seconds(first, other, only_ok=False)
    )
    if not (across.notna() & up.notna()).any():
        return False
    span = min(across.min(), up.min()) / 2, max(across.max(), up.max()) * 2
    axes.plot(span, span, color="#999999", linewidth=0.8)
    axes.plot(across, up, ".", alpha=0.6, color=f"C{summary.solvers.index(other)}")
    axes.set(xlabel=f"{_label(first)}, seconds", ylabel=f"{_label(other)}, seconds")
    return _logarithmic(axes, "xy")


def _logarithmic(axes: Axes, which: str) -> bool:
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = axes.xaxis if name == "x" else axes.yaxis
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    return True
