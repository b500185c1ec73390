"""From a tally to the document that `solve`, `compare` and `report` show. It leads with what went wrong."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from batch2048.errors import printable
from batch2048.reports import cases
from batch2048.reports.comparison import Comparison
from batch2048.reports.document import Bars, Document, Lines, Part, Steps, Table
from batch2048.reports.document.wording import count, counted, duration, figure, short
from batch2048.reports.figures import ENOUGH_BOARDS, PERCENTILES, TOTALS, Figures
from batch2048.reports.scoreboard import Scoreboard
from batch2048.reports.tables import MOST_ROWS, crossed, groups_tabled, records, tabled
from batch2048.reports.tally import Tally
from batch2048.reports.tally.rows import GRADES, SHOWN_COLUMNS
from batch2048.results.columns import result_schema, to_pandas
from batch2048.solvers.interface import STATUSES

_MOST_UNASKED_ROWS = 64
_MOST_SOLVER_COLUMNS = 8
_MOST_COLOURS = 100
_GROUP = ["value", "solver", *TOTALS, "speed"]
_ALWAYS_SHOWN = ("right", "wrong", "timeout", "crashed")  # in the table of solvers
_COSTS = ["seconds", "p50_seconds", "worst_seconds", "nodes", "peak_mb"]
_NONE_LISTED = dict.fromkeys(["problems", "differences", "slowest"], to_pandas(result_schema().empty_table()))


def summarize(
    tally: Tally,
    wall_seconds: float | None = None,
    *,
    comparing: bool = False,
    allowed_percent: float | None = None,
    start_seconds: Mapping[str, float | None] = {},
    not_run: Mapping[str, str] = {},
    text_only: bool = False,
) -> Document:
    """When `comparing`, the statistics of the boards are left to the page. `allowed_percent` sets a speed gate.

    `not_run` has the reason for each path in a folder of solvers that is none. `text_only` saves the time for charts,
    data and frames.
    """
    figures = Figures(tally)
    comparison = Comparison(figures)
    scoreboard = Scoreboard(tally)
    failed_rows, failures = cases.failures(figures)
    slowest_rows, slowest = cases.slowest(figures, failures)
    by = {name: comparison.beside(groups, name) for name, groups in figures.by.items()}
    tiles = _side_by_side(figures.tiles, figures.names)
    lengths = _side_by_side(figures.lengths, figures.names)

    # For people. In a class, whoever comes first by name is no measure for the others.
    judging = bool(scoreboard.results)
    shows_speed = figures.several and (not judging or allowed_percent is not None)
    headline = scoreboard.standing() if judging else _headline(figures, wall_seconds)
    if not_run:
        headline += f" Files or folders not run: {len(not_run):,}."
    parts: list[Part] = scoreboard.tables()
    if comparing or figures.several:
        grades = [grade for grade in GRADES if grade in _ALWAYS_SHOWN or figures.overall[grade]]
        solvers = tabled("Solvers", figures.solvers, ["solver", *grades, "reached", *_COSTS])
        parts.append(replace(solvers, only="page" if judging else None))
    parts.append(Lines("Not run", [f"{path}: {reason}" for path, reason in not_run.items()]))
    if shows_speed:
        parts += [comparison.table(), comparison.unmeasured(), comparison.starts(start_seconds)]
    parts += failures
    for name, groups in (by if shows_speed else figures.by).items():
        parts.append(_groups(figures, name, groups).capped(MOST_ROWS))
    passed = not failures
    gate = None
    if allowed_percent is not None:
        lines, gate = comparison.gate(allowed_percent, passed)
        parts.insert(len(parts) if gate["passed"] and failures else 0, lines)
        passed &= gate["passed"]
    if not text_only:
        parts += _charts(figures, tiles)
    if shows_speed:
        parts += comparison.charts()
    statistics: Iterable[Part] = _statistics(figures, tiles, lengths) if figures.enough_boards and not judging else []
    parts += [replace(part, only="page" if comparing or by else None) for part in [*statistics, *slowest]]
    if text_only:
        return Document(headline, parts)

    # For programs.
    solvers = figures.solvers[["solver", "version", *TOTALS, *PERCENTILES]]
    listed = {name: rows[SHOWN_COLUMNS] for name, rows in (_NONE_LISTED | failed_rows | slowest_rows).items()}
    solver_fields = solvers.assign(tiles=_nonzero(tiles), lengths=_nonzero(lengths), speed=comparison.solvers["fields"])
    data = {
        "passed": passed,
        "rows": figures.overall["rows"],
        "wall_seconds": wall_seconds,
        "solvers": [fields | scoreboard.results.get(fields["solver"], {}) for fields in records(solver_fields)],
        "not_run": [{"path": printable(path), "reason": reason} for path, reason in not_run.items()],
        "gate": gate,
        "by": {name: records(groups[_GROUP].assign(speed=groups["fields"])) for name, groups in by.items()},
        **{name: records(rows) for name, rows in listed.items()},
    }
    frames = {"solvers": solvers, "tiles": figures.tiles, "lengths": figures.lengths, **listed}
    frames |= {"by_" + name: groups[_GROUP] for name, groups in by.items()}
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
        text += "; {right:,} as expected, {wrong:,} not".format_map(overall)
    if figures.tally.has_targets:
        text += "; {reached:,} reached the target, {missed:,} can't".format_map(overall)
    if seconds := wall_seconds or overall["seconds"]:
        text += f". {duration(seconds)} {'in all' if wall_seconds else 'in the solver'}"
        if rows >= ENOUGH_BOARDS:
            text += f", {figure(rows / seconds)} {noun}s/s"
    return text + "."


def _groups(figures: Figures, name: str, groups: pd.DataFrame) -> Table:
    solver = ["solver"] if figures.several and name != "solver" else []
    grades = [grade for grade in GRADES if grade != "unchecked" and groups[grade].any()]
    names = [*solver, "rows", "ok", *grades, "reached", "max_tile", "mean_length", "mean_seconds", "speed", "verdict"]
    return groups_tabled(name, groups, names, rows="boards")


def _side_by_side(counts: pd.DataFrame, solvers: list[str]) -> pd.DataFrame:
    """A row for each tile or length, and a column for each solver."""
    solver, value, rows = counts.to_numpy(object, na_value="other").T
    return crossed(value, solver, rows).reindex(columns=solvers).fillna(0).astype(int)


def _nonzero(counts: pd.DataFrame) -> list[dict[str, int]]:
    return [own[own > 0].to_dict() for _, own in counts.items()]


def _statistics(figures: Figures, tiles: pd.DataFrame, lengths: pd.DataFrame) -> Iterator[Table]:
    for title, heading, counts in ("Largest tile", "max_tile", tiles), ("Solution length", "moves", lengths):
        counts = counts.loc[:, counts.any()]
        if len(counts.columns) > max(_MOST_SOLVER_COLUMNS, len(counts)):
            title += f" ({heading} across)"
            heading = "solver"
            counts = counts.T
        header = map(short, counts) if figures.several else ["boards"]
        rows = [[short(name), *map(count, numbers)] for name, *numbers in counts.itertuples()]
        yield Table(title, rows, [heading, *header]).capped(_MOST_UNASKED_ROWS)
    boards = figures.totals.dropna(subset="size")  # other records are no boards
    for name in "size", "depth":
        if boards[name].nunique() > 1:
            groups = figures.grouped(boards.assign(value=boards[name]), "value")
            yield _groups(figures, name, groups).capped(_MOST_UNASKED_ROWS)
    timed = figures.solvers.dropna(subset="p50_seconds")
    yield tabled("Time per solved board", timed, ["solver", *PERCENTILES, "p100_seconds"])


def _charts(figures: Figures, tiles: pd.DataFrame) -> Iterator[Part]:
    solvers = figures.names[:_MOST_COLOURS]
    if solvers != figures.names:
        yield Lines("Charts", [f"They show the first {_MOST_COLOURS} solvers."], only="page")
    yield Bars("Largest tile", tiles[solvers], "max_tile", "boards")
    solved = figures.times.pivot(index="time", columns="solver", values="rows").reindex(columns=solvers)
    yield Steps("Boards solved against time", solved.fillna(0).cumsum(), "time allowed per board", "boards solved")
    for name, groups in figures.by.items():
        heights = crossed(groups["value"], groups["solver"], groups["mean_seconds"] * 1000)
        yield Bars("Mean time by " + name, heights.reindex(columns=solvers), name, "milliseconds")
