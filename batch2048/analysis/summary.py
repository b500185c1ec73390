"""From a tally to the document that `solve`, `compare` and `report` show. It leads with what went wrong."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from batch2048.analysis import cases
from batch2048.analysis.comparison import Comparison
from batch2048.analysis.document import Bars, Document, Part, Steps, Table
from batch2048.analysis.document.wording import count, counted, duration, figure, short
from batch2048.analysis.figures import PERCENTILES, TOTALS, Figures
from batch2048.analysis.scoreboard import Scoreboard
from batch2048.analysis.tables import MOST_BARS, MOST_ROWS, crossed, records, tabled
from batch2048.solvers.interface import STATUSES
from batch2048.tally import Tally
from batch2048.tally.rows import GRADES, SHOWN_COLUMNS

_ENOUGH_BOARDS = 10  # statistics of fewer say less than the rows themselves
_MOST_UNASKED_ROWS = 64
_MOST_SOLVER_COLUMNS = 8
_MOST_COLOURS = 100


def summarize(
    tally: Tally,
    wall_seconds: float | None = None,
    *,
    comparing: bool = False,
    allowed_percent: float | None = None,
    start_seconds: Mapping[str, float | None] | None = None,
) -> Document:
    """When `comparing`, the statistics of the boards are left to the page. `allowed_percent` sets a speed gate."""
    figures = Figures(tally)
    comparison = Comparison(figures, allowed_percent)
    scoreboard = Scoreboard(tally)
    enough_boards = (figures.solvers["ok"] >= _ENOUGH_BOARDS).any()
    lists = {
        "problems": cases.problems(figures),
        "differences": cases.differences(figures),
        "slowest": cases.slowest(figures, enough_boards),
    }
    problems, differences, slowest = (told for _, told in lists.values())
    tiles = _side_by_side(figures.tiles, "max_tile", figures.names)
    lengths = _side_by_side(figures.lengths, "length", figures.names)

    # For people.
    grades = [grade for grade in GRADES if grade != "unchecked" and figures.overall[grade]]
    asked_for = [_groups(figures, groups, {"value": short(name)}, grades) for name, groups in figures.by.items()]
    parts: list[Part] = [problems, differences, *asked_for]
    if comparing or figures.several:  # their table is what tells who went wrong
        parts = [comparison.gate(), *scoreboard.tables(), _solvers(figures), comparison.table()]
        parts += [comparison.unmeasured(), *asked_for, comparison.starts(start_seconds or {}), problems, differences]
    parts += [*_charts(figures, tiles), *comparison.charts()]
    statistics: list[Part] = [*_statistics(figures, tiles, lengths), slowest] if enough_boards else [slowest]
    parts += [replace(part, only="page" if comparing or tally.by else None) for part in statistics]

    # For programs.
    solvers = figures.solvers[["solver", "version", *TOTALS, *PERCENTILES]]
    by = {name: groups[["value", "solver", *TOTALS]] for name, groups in figures.by.items()}
    listed = {name: rows[SHOWN_COLUMNS] for name, (rows, _) in lists.items()}
    solver_fields = records(solvers)
    for name, fields in zip(figures.names, solver_fields):
        fields["tiles"] = _nonzero(tiles[name])
        fields["lengths"] = _nonzero(lengths[name])
        fields["speed"] = comparison.fields(name)
        fields |= scoreboard.results.get(name, {})
    data = {
        "passed": not (problems.content or differences.content or comparison.too_slow),
        "rows": figures.overall["rows"],
        "wall_seconds": wall_seconds,
        "solvers": solver_fields,
        "gate": comparison.gate_fields(),
        "by": {name: records(groups) for name, groups in by.items()},
        **{name: records(rows) for name, rows in listed.items()},
    }
    frames = {"solvers": solvers, "tiles": figures.tiles, "lengths": figures.lengths, **listed}
    frames |= {f"by_{name}": groups for name, groups in by.items()}
    return Document(_headline(figures, wall_seconds), parts, data, frames)


def _headline(figures: Figures, wall_seconds: float | None) -> str:
    overall = figures.overall
    rows = overall["rows"]
    if not rows:
        return "No boards."
    noun = "row" if figures.several else "board"
    statuses = ", ".join(f"{count(overall[name])} {name}" for name in STATUSES if overall[name])
    text = f"{counted(rows, noun)}: {statuses}"
    if overall["right"] or overall["wrong"]:
        text += f"; {count(overall['right'])} as expected, {count(overall['wrong'])} not"
    if figures.tally.has_targets:
        text += f"; {count(overall['reached'])} reached the target, {count(overall['missed'])} can't"
    seconds = wall_seconds or overall["seconds"]
    if seconds:
        text += f". {duration(seconds)} {'in all' if wall_seconds else 'in the solver'}"
        if rows >= _ENOUGH_BOARDS:
            text += f", {figure(rows / seconds)} {noun}s/s"
    return text + "."


def _solvers(figures: Figures) -> Table:
    grades = [grade for grade in GRADES if grade in ("right", "wrong", "timeout", "crashed") or figures.overall[grade]]
    names = ["solver", *grades, "reached", "seconds", "p50_seconds", "worst_seconds", "nodes", "peak_mb"]
    return tabled("Solvers", figures.solvers, names)


def _groups(
    figures: Figures, groups: pd.DataFrame, keys: dict[str, str], grades: list[str], most: int = MOST_ROWS
) -> Table:
    """`keys` are the columns that make the groups, with the names that the user knows them by."""
    solver = ["solver"] if figures.several and "solver" not in keys.values() else []
    names = [*keys, *solver, "rows", "ok", *grades, "reached", "max_tile", "mean_length", "mean_seconds"]
    return tabled("By " + " and ".join(keys.values()), groups, names, keys | {"rows": "boards"}, most)


def _side_by_side(counts: pd.DataFrame, column: str, solvers: list[str]) -> pd.DataFrame:
    """A row for each value of the column, and a column for each solver."""
    values = counts[column].to_numpy(object, na_value="other")
    return crossed(values, counts["solver"], counts["rows"]).reindex(columns=solvers).fillna(0).astype(int)


def _nonzero(counts: pd.Series) -> dict[str, int]:
    return counts[counts > 0].to_dict()


def _statistics(figures: Figures, tiles: pd.DataFrame, lengths: pd.DataFrame) -> list[Table]:
    tables = [
        _distribution(figures, "Largest tile", "max_tile", tiles),
        _distribution(figures, "Solution length", "moves", lengths.loc[:, lengths.any()]),
    ]
    # Size and depth share a table, unless two are needed to keep it short. One with a single group says nothing.
    totals = figures.by_size_and_depth
    for keys in [["size", "depth"]] if len(totals) <= _MOST_UNASKED_ROWS else [["size"], ["depth"]]:
        boards = totals.dropna(subset=keys)  # other records are no boards
        if len(boards.drop_duplicates(keys)) > 1:
            groups = figures.grouped(boards, keys)
            tables.append(_groups(figures, groups, dict(zip(keys, keys)), [], most=_MOST_UNASKED_ROWS))
    timed = figures.solvers.dropna(subset="p50_seconds")
    return [*tables, tabled("Time per solved board", timed, ["solver", *PERCENTILES, "p100_seconds"])]


def _distribution(figures: Figures, title: str, heading: str, counts: pd.DataFrame) -> Table:
    if len(counts.columns) > max(_MOST_SOLVER_COLUMNS, len(counts)):
        title += f" ({heading} across)"
        heading = "solver"
        counts = counts.T
    header = [short(name) if figures.several else "boards" for name in counts]
    rows = [[short(name), *map(count, numbers)] for name, *numbers in counts.itertuples()]
    return Table(title, rows, [heading, *header]).capped(_MOST_UNASKED_ROWS)


def _charts(figures: Figures, tiles: pd.DataFrame) -> list[Part]:
    solvers = figures.names[:_MOST_COLOURS]
    which = f", of the first {_MOST_COLOURS} solvers" if solvers != figures.names else ""
    charts: list[Part] = [Bars("Largest tile" + which, tiles[solvers], "max_tile", "boards")]
    solved = {solver: figures.solved_within[solver] for solver in solvers}
    if any(map(len, solved.values())):
        charts.append(Steps("Boards solved against time" + which, solved, "time allowed per board", "boards solved"))
    for name, groups in figures.by.items():
        if groups["value"].nunique(dropna=False) <= MOST_BARS:
            heights = crossed(groups["value"], groups["solver"], groups["mean_seconds"] * 1000).reindex(columns=solvers)
            charts.append(Bars(f"Mean time by {short(name)}{which}", heights, name, "milliseconds"))
    return charts
