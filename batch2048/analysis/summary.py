"""From a tally to the document that `solve`, `compare` and `report` show. It leads with what went wrong."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from batch2048.analysis import cases
from batch2048.analysis.comparison import Comparison
from batch2048.analysis.document import Bars, Document, Lines, Part, Steps, Table
from batch2048.analysis.document.wording import count, counted, duration, figure, short
from batch2048.analysis.figures import PERCENTILES, TOTALS, Figures
from batch2048.analysis.scoreboard import Scoreboard
from batch2048.analysis.tables import MOST_BARS, MOST_ROWS, crossed, records, tabled
from batch2048.errors import printable
from batch2048.solvers.interface import STATUSES
from batch2048.tally import Tally
from batch2048.tally.rows import GRADES, SHOWN_COLUMNS

_ENOUGH_BOARDS = 10  # statistics of fewer say less than the rows themselves
_MOST_UNASKED_ROWS = 64
_MOST_SOLVER_COLUMNS = 8
_MOST_COLOURS = 100
_GROUP = ["value", "solver", *TOTALS]
_COSTS = ["seconds", "p50_seconds", "worst_seconds", "nodes", "peak_mb"]
_AS_A_JUDGE = {"right": "AC", "wrong": "WA", "timeout": "TLE", "memory": "MLE", "crashed": "no answer"}


def summarize(
    tally: Tally,
    wall_seconds: float | None = None,
    *,
    comparing: bool = False,
    allowed_percent: float | None = None,
    start_seconds: Mapping[str, float | None] = {},
    not_run: Mapping[str, str] = {},
) -> Document:
    """When `comparing`, the statistics of the boards are left to the page. `allowed_percent` sets a speed gate.

    `not_run` has the reason for each path in a folder of solvers that is none.
    """
    figures = Figures(tally)
    comparison = Comparison(figures)
    scoreboard = Scoreboard(tally)
    failed = cases.failed(figures)
    enough_boards = (figures.solvers["ok"] >= _ENOUGH_BOARDS).any()
    slowest_rows, slowest = cases.slowest(figures, enough_boards, failed.parts)
    by = {name: comparison.beside(groups, name) for name, groups in figures.by.items()}
    tiles = _side_by_side(figures.tiles, "max_tile", figures.names)
    lengths = _side_by_side(figures.lengths, "length", figures.names)

    # For people. In a class, whoever comes first by name is no measure for the others.
    shows_speed = figures.several and (not scoreboard.results or allowed_percent is not None)
    speed_columns = ["speed", "verdict"] if shows_speed else []
    grades = [grade for grade in GRADES if grade != "unchecked" and figures.overall[grade]]
    asked_for = [_groups(figures, groups, {"value": short(name)}, grades, speed_columns) for name, groups in by.items()]
    left_out = Lines("Not run", [f"{short(path, 200)}: {reason}" for path, reason in not_run.items()])
    speeds: list[Part] = [comparison.table(), comparison.unmeasured()] if shows_speed else []
    headline = _headline(figures, wall_seconds)
    parts: list[Part] = [*failed.parts, *asked_for]
    statistics: list[Part] = [*_statistics(figures, tiles, lengths), slowest] if enough_boards else [slowest]
    if scoreboard.results:
        headline = scoreboard.standing() + "."
        parts = [*scoreboard.tables(), left_out, *speeds, *parts]
        statistics = [tabled("Time and memory", figures.solvers, ["solver", *_COSTS])]
    elif comparing or figures.several:  # their table is what tells who went wrong
        parts = [_solvers(figures), left_out, *speeds, *asked_for, comparison.starts(start_seconds), *failed.parts]
    if not_run:
        headline += f" Files or folders not run: {len(not_run):,}."
    passed = not failed.parts
    gate = None
    if allowed_percent is not None:
        lines, gate = comparison.gate(allowed_percent, passed)
        parts.insert(len(parts) if gate["passed"] and not passed else 0, lines)
        passed &= gate["passed"]
    parts += [*_charts(figures, tiles), *(comparison.charts() if shows_speed else [])]
    parts += [replace(part, only="page" if comparing or tally.by else None) for part in statistics]

    # For programs.
    solvers = figures.solvers[["solver", "version", *TOTALS, *PERCENTILES]]
    lists = {"problems": failed.problems, "differences": failed.differences, "slowest": slowest_rows}
    listed = {name: rows[SHOWN_COLUMNS] for name, rows in lists.items()}
    solver_fields = records(solvers)
    for name, fields in zip(figures.names, solver_fields):
        fields["tiles"] = _nonzero(tiles[name])
        fields["lengths"] = _nonzero(lengths[name])
        fields["speed"] = comparison.fields(name)
        fields |= scoreboard.results.get(name, {})
    data = {
        "passed": passed,
        "rows": figures.overall["rows"],
        "wall_seconds": wall_seconds,
        "solvers": solver_fields,
        "not_run": [{"path": printable(path), "reason": reason} for path, reason in not_run.items()],
        "gate": gate,
        "by": {name: records(groups[_GROUP].assign(speed=groups["fields"])) for name, groups in by.items()},
        **{name: records(rows) for name, rows in listed.items()},
    }
    frames = {"solvers": solvers, "tiles": figures.tiles, "lengths": figures.lengths, **listed}
    frames |= {f"by_{name}": groups[[*_GROUP, "speed"]] for name, groups in by.items()}
    return Document(headline, parts, data, frames)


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
    return tabled("Solvers", figures.solvers, ["solver", *grades, "reached", *_COSTS])


def _groups(
    figures: Figures,
    groups: pd.DataFrame,
    keys: dict[str, str],
    grades: list[str],
    speed: list[str],
    most: int = MOST_ROWS,
) -> Table:
    """`keys` are the columns that make the groups, with the names that the user knows them by."""
    solver = ["solver"] if figures.several and "solver" not in keys.values() else []
    names = [*keys, *solver, "rows", "ok", *grades, "reached", "max_tile", "mean_length", "mean_seconds", *speed]
    headings = keys | {"rows": "boards"} | (_AS_A_JUDGE if figures.tally.keeps_verdicts else {})
    return tabled("By " + " and ".join(keys.values()), groups, names, headings, most)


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
            tables.append(_groups(figures, groups, dict(zip(keys, keys)), [], [], _MOST_UNASKED_ROWS))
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
