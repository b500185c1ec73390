"""The tables of a summary."""

from typing import Any

import pandas as pd

from batch2048.analysis.document import Frame, Table
from batch2048.analysis.document.wording import count, duration, figure, short
from batch2048.analysis.summary.figures import PERCENTILES, Figures
from batch2048.tally import SIZE_AND_DEPTH
from batch2048.tally.rows import GRADES
from batch2048.tally.totals import MOST_GROUPS, OTHER_VALUES

MOST_ROWS = 64
MOST_ASKED_ROWS = 1000  # of a table that the user asked for
_MOST_SOLVER_COLUMNS = 8
_HEADINGS = {"timeout": "timed out"}


def solvers(figures: Figures) -> Table:
    totals = figures.totals
    cells = {"solver": list(map(short, totals["solver"]))}
    for grade in GRADES:
        if grade in ("right", "wrong", "timeout", "crashed") or totals[grade].any():
            cells[_HEADINGS.get(grade, grade)] = list(map(count, totals[grade]))
    if figures.tally.has_targets:
        cells["reached"] = list(map(count, totals["reached"]))
    cells["total"] = list(map(duration, totals["seconds"]))
    cells["median"] = [duration(figures.percentile(solver, 0.5)) for solver in totals["solver"]]
    cells["worst"] = list(map(duration, totals["worst"]))
    for heading, column, spell in (("nodes", "nodes", count), ("peak MB", "peak_mb", figure)):
        if totals[column].notna().any():
            cells[heading] = list(map(spell, totals[column]))
    return Table("Solvers", pd.DataFrame(cells)).capped(MOST_ASKED_ROWS)


def distribution(figures: Figures, title: str, heading: str, counts: Frame) -> Table:
    if counts.shape[1] > _MOST_SOLVER_COLUMNS and counts.shape[1] > len(counts):
        title, heading, counts = f"{title} ({heading} across)", "solver", counts.T
    names = list(map(short, counts.columns)) if figures.several else ["boards"] * counts.shape[1]
    rows = [[short(name), *map(count, own)] for name, own in zip(counts.index, counts.to_numpy())]
    return Table(title, pd.DataFrame(rows, columns=[heading, *names])).capped(MOST_ROWS)


def by_size_and_depth(figures: Figures) -> list[Table]:
    """One table, unless two are needed to keep it short. One that has a single group says nothing."""
    together = len(figures.tally.groups[SIZE_AND_DEPTH].places) <= MOST_ROWS
    tables = []
    for columns in [SIZE_AND_DEPTH] if together else [("size",), ("depth",)]:
        groups = figures.grouped(SIZE_AND_DEPTH, columns)
        groups = groups[[None not in values for values in groups["values"]]]  # records that are no boards
        if len(set(groups["values"])) > 1:
            tables.append(_groups(figures, columns, groups, ["ok"]).capped(MOST_ROWS))
    return tables


def by(figures: Figures, column: str) -> Table:
    grades = [grade for grade in GRADES if grade != "unchecked" and figures.overall[grade]]
    table = _groups(figures, (column,), figures.grouped((column,)), ["ok", *grades])
    return table.capped(MOST_ASKED_ROWS)


def _groups(figures: Figures, columns: tuple[str, ...], groups: Frame, counts: list[str]) -> Table:
    cells = [(short(name), [spelled(values[at]) for values in groups["values"]]) for at, name in enumerate(columns)]
    if figures.several and columns != ("solver",):
        cells.append(("solver", list(map(short, groups["solver"]))))
    cells.append(("boards", list(map(count, groups["rows"]))))
    for name in [*counts, "reached"] if figures.tally.has_targets else counts:
        cells.append((_HEADINGS.get(name, name), list(map(count, groups[name]))))
    cells.append(("largest tile", [count(tile).replace(",", "") for tile in groups["max_tile"]]))
    if groups["with_length"].any():
        cells.append(("mean moves", list(map(figure, groups["mean_length"]))))
    cells.append(("mean time", list(map(duration, groups["mean_seconds"]))))
    frame = pd.DataFrame(list(zip(*(own for _, own in cells))), columns=[name for name, _ in cells])
    overflowed = any(OTHER_VALUES in values for values in groups["values"])
    note = f"Only the first {MOST_GROUPS:,} groups are told apart." if overflowed else ""
    return Table("By " + " and ".join(map(short, columns)), frame, note)


def spelled(value: Any) -> str:
    """A group's value."""
    if value is OTHER_VALUES:
        return "(others)"
    if value is None:
        return "(empty)"
    return str(value).lower() if isinstance(value, bool) else short(str(value))


def times(figures: Figures) -> Table:
    rows = [
        {"solver": short(solver)}
        | {name: duration(figures.percentile(solver, share)) for name, share in (PERCENTILES | {"worst": 1}).items()}
        for solver, own in figures.solvers.items()
        if len(own.times.values)
    ]
    return Table("Time per solved board", pd.DataFrame(rows)).capped(MOST_ASKED_ROWS)
