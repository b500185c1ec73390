"""A summary for programs. docs/reports.md lists these fields, and scripts depend on their names."""

import math
from typing import Any

from batch2048.analysis.document import Frame
from batch2048.analysis.summary.comparison import Comparison
from batch2048.analysis.summary.figures import Figures
from batch2048.analysis.summary.tables import spelled
from batch2048.tally.rows import GRADES, Row
from batch2048.tally.totals import OTHER_VALUES

Fields = dict[str, Any]

_ROW_FIELDS = ("id", "depth", "board", "solver", "status", "max_tile", "moves", "expected", "seconds", "error")


def of_solvers(figures: Figures, comparison: Comparison) -> list[Fields]:
    tiles, lengths = figures.tiles(), figures.lengths()
    return [
        {"solver": solver, "version": version}
        | totals
        | {f"p{percent}_seconds": figures.percentile(solver, percent / 100) for percent in (50, 90, 99)}
        | {"tiles": _counts(tiles, solver), "lengths": _counts(lengths, solver), "speed": _speed(comparison, solver)}
        for ((_, version), solver), totals in zip(figures.labels.items(), _totals(figures, figures.totals))
    ]


def of_groups(figures: Figures, column: str) -> list[Fields]:
    groups = figures.grouped((column,))
    return [
        {"value": spelled(value) if value is OTHER_VALUES else value, "solver": solver} | totals
        for (value,), solver, totals in zip(groups["values"], groups["solver"], _totals(figures, groups))
    ]


def of_rows(rows: list[Row]) -> list[Fields]:
    return [{name: row[name] for name in _ROW_FIELDS} for row in rows]


def of_gate(comparison: Comparison) -> Fields | None:
    if comparison.allowed_percent is None:
        return None
    return {"percent": comparison.allowed_percent, "passed": not comparison.too_slow, "too_slow": comparison.too_slow}


def _totals(figures: Figures, groups: Frame) -> list[Fields]:
    return [
        {name: _whole(group[name]) for name in ("rows", "ok", *GRADES, "max_tile", "nodes")}
        | {"reached": int(group["reached"]) if figures.tally.has_targets else None}
        | {name: group[name] for name in ("mean_length", "seconds", "peak_mb")}
        | {"worst_seconds": group["worst"]}
        for group in groups.to_dict("records")
    ]


def _whole(number: float) -> int | None:
    return None if math.isnan(number) else int(number)


def _counts(counts: Frame, solver: str) -> dict[str, int]:
    return {value: number for value, number in counts[solver].items() if number} if solver in counts else {}


def _speed(comparison: Comparison, solver: str) -> Fields | None:
    if (speed := comparison.speeds.get(solver)) is None:
        return None
    own = {"ratio": speed.ratio, "low": speed.low or None, "verdict": speed.verdict}
    return {"against": comparison.first} | vars(speed) | own
