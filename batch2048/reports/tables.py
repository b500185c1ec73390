"""From DataFrames of numbers to a document's tables and bars, and to the records of its JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from batch2048.reports.document import Table
from batch2048.reports.document.wording import count, duration, figure, percent, short
from batch2048.reports.tally import piles

Record = dict[str, Any]  # a row, or an object of the JSON: each name has a type of its own

MOST_ROWS = 1000

_EMPTY = "(empty)"
_PROSE = ("cause", "subject")

# How people see a column, where that is not as a count under its own name.
_HEADINGS = {
    "timeout": "timed out",
    "max_tile": "largest tile",
    "mean_length": "mean moves",
    "peak_mb": "peak MB",
    "seconds": "total",
    "mean_seconds": "mean time",
    "p50_seconds": "median",
    "p90_seconds": "90%",
    "p99_seconds": "99%",
    "p100_seconds": "worst",
    "worst_seconds": "worst",
    "own_seconds": "its own",
    "score": "passed",
    "unjudged": "JE",
    "interval": "95% interval",
    "tiles_correct": "tile correct",
}
_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "solver": short,
    "value": short,
    "verdict": str,
    "interval": str,
    **dict.fromkeys(["commit", "score", "step", *_PROSE], str),
    "max_tile": str,
    "mean_length": figure,
    "peak_mb": figure,
    "speed": lambda ratio: figure(ratio) + "x",
    "accuracy": percent,
    "share": percent,
}


def tabled(title: str, frame: pd.DataFrame, names: Sequence[str], **headings: str) -> Table:
    """Those of the named columns that the frame has filled. A missing number is a dash."""
    shown = frame.filter(names).dropna(axis=1, how="all")
    columns = []
    for name, values in shown.items():
        spell = duration if "seconds" in name else _SPELLINGS.get(name, count)
        columns.append(["-" if pd.isna(value) else spell(value) for value in values])
    header = list(shown.rename(columns=_HEADINGS | headings))
    prose = [column for column, name in enumerate(shown) if name in _PROSE]
    return Table(title, list(zip(*columns)), header, prose=prose)


def groups_tabled(name: str, groups: pd.DataFrame, names: Sequence[str], **headings: str) -> Table:
    """By the `value` of the column of that name."""
    groups = groups.assign(value=list(map(text_of, groups["value"])))
    return tabled("By " + name, groups, ["value", *names], value=name, **headings)


def records(frame: pd.DataFrame) -> list[Record]:
    """Of plain Python values, with None for an empty cell."""
    return [dict(zip(frame.columns, row)) for row in frame.to_numpy(object, na_value=None)]


def by_value(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Sorted by those columns. Rows that agree in them keep their order."""
    return frame.sort_values(list(names), key=lambda values: values.astype(object).map(_rank), kind="stable")


def crossed(down: Iterable[object], across: Iterable[object], numbers: Iterable[float]) -> pd.DataFrame:
    """Each number in the row and the column of its two values. Those are sorted, and written as text."""
    columns: dict[str, dict[str, float]] = defaultdict(dict)
    for row, column, number in zip(down, across, numbers):
        columns[text_of(column)][text_of(row)] = number
    rows = sorted(set().union(*columns.values()), key=_rank)
    return pd.DataFrame(columns, rows, sorted(columns, key=_rank), float)


def text_of(value: object) -> str:
    """A group's value."""
    if pd.isna(value):
        return _EMPTY
    return str(value).lower() if pd.api.types.is_bool(value) else str(value)


def _rank(value: object) -> tuple[int, float, str]:
    """Numbers by size, even if written as text; then other text; then what stands for no value."""
    text = text_of(value)
    with suppress(ValueError):
        if pd.notna(number := float(text)):
            return 0, number, text
    return {_EMPTY: 2, piles.OTHERS: 3}.get(text, 1), 0, text
