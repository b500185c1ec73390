"""From DataFrames of numbers to a document's tables and bars, and to the records of its JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from batch2048.analysis.document import Table
from batch2048.analysis.document.wording import count, duration, factor, figure, percent, short
from batch2048.tally import piles

Record = dict[str, Any]

MOST_ROWS = 1000
MOST_BARS = 44

_EMPTY = "(empty)"
_SHOWN_IF_FILLED = ("reached", "nodes", "peak_mb", "mean_length")


def text_of(value: Any) -> str:
    """A group's value."""
    if pd.isna(value):
        return _EMPTY
    return str(value).lower() if pd.api.types.is_bool(value) else str(value)


def _name(value: Any) -> str:
    return short(text_of(value))


# How people see a column: its heading, and how a cell is written. Any other is a count under its own name.
_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    **{name: (name, _name) for name in ("solver", "value", "size", "depth", "verdict")},
    "timeout": ("timed out", count),
    "max_tile": ("largest tile", lambda tile: count(tile).replace(",", "")),
    "mean_length": ("mean moves", figure),
    "speed": ("speed", factor),
    "peak_mb": ("peak MB", figure),
    "seconds": ("total", duration),
    "mean_seconds": ("mean time", duration),
    "p50_seconds": ("median", duration),
    "p90_seconds": ("90%", duration),
    "p99_seconds": ("99%", duration),
    "p100_seconds": ("worst", duration),
    "worst_seconds": ("worst", duration),
    "accuracy": ("accuracy", percent),
    "share": ("share", percent),
    "tiles_correct": ("tile correct", count),
}


def tabled(
    title: str, frame: pd.DataFrame, names: Sequence[str], headings: Mapping[str, str] = {}, most: int = MOST_ROWS
) -> Table:
    """Those columns of the frame, some under other `headings` than usual."""
    header, columns = [], []
    for name in names:
        if name in _SHOWN_IF_FILLED and frame[name].isna().all():
            continue
        heading, spell = _COLUMNS.get(name, (name, count))
        header.append(headings.get(name, heading))
        columns.append(map(spell, frame[name]))
    has_others = "value" in names and len(frame) > piles.MOST_GROUPS
    note = f"Only the first {piles.MOST_GROUPS:,} groups are told apart." if has_others else ""
    return Table(title, list(zip(*columns)), header, note=note).capped(most)


def records(frame: pd.DataFrame) -> list[Record]:
    """Of plain Python values, with None for an empty cell."""
    return [dict(zip(frame.columns, row)) for row in frame.to_numpy(object, na_value=None)]


def by_value(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Sorted by those columns. Rows that agree in them keep their order."""
    ranks = zip(*(map(_rank, frame[name]) for name in names), range(len(frame)))
    return frame.take([place for *_, place in sorted(ranks)])


def crossed(down: Iterable[Any], across: Iterable[Any], numbers: Iterable[float]) -> pd.DataFrame:
    """Each number in the row and the column of its two values. Those are sorted, and written as text."""
    columns: dict[str, dict[str, float]] = defaultdict(dict)
    for row, column, number in zip(down, across, numbers):
        columns[text_of(column)][text_of(row)] = number
    rows = sorted(set().union(*columns.values()), key=_rank)
    return pd.DataFrame(columns, rows, sorted(columns, key=_rank), float)


def _rank(value: Any) -> tuple[int, float, str]:
    """Numbers by size, even if written as text; then other text; then what stands for no value."""
    text = text_of(value)
    with suppress(ValueError):
        if pd.notna(number := float(text)):
            return 0, number, text
    return {_EMPTY: 2, piles.OTHERS: 3}.get(text, 1), 0, text
