"""From a tally to the document that `solve` and `report` show: the totals, and then what went wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import pandas as pd

from batch2048.reports.cases import Lists
from batch2048.reports.comparison import Comparison, saved_steps
from batch2048.reports.document import Bars, Document, Lines, Part, Stacks, Steps, Table
from batch2048.reports.document.wording import count, counted, duration, figure, short
from batch2048.reports.figures import ENOUGH_BOARDS, PERCENTILES, TOTALS, Figures
from batch2048.reports.tables import MOST_ROWS, Record, crossed, groups_tabled, records, tabled
from batch2048.reports.tally import Tally
from batch2048.reports.tally.rows import GRADES, SHOWN_COLUMNS
from batch2048.results.columns import result_schema, to_pandas
from batch2048.solvers.interface import STATUSES

_MOST_UNASKED_ROWS = 64
_MOST_SOLVER_COLUMNS = 8
_MOST_COLOURS = 100
_LAUNCHER_MB = 16  # no program's peak is reported below that of the process that starts it, which is under this
_GROUP = ["value", "solver", *TOTALS, "speed"]
_ALWAYS_SHOWN = ("right", "wrong", "timeout", "crashed")  # in the table of solvers
_COSTS = ["seconds", "p50_seconds", "worst_seconds", "nodes", "peak_mb"]
_LISTS = ["problems", "differences", "slowest"]


def summarize(tally: Tally, wall_seconds: float | None = None, *, text_only: bool = False) -> Document:
    """`text_only` saves the time for charts, data and frames."""
    figures = Figures(tally)
    comparison = Comparison(figures, saved_steps(figures))
    summary = Summary(figures, comparison)
    parts: list[Part] = []
    if figures.several:
        parts += [summary.solvers(), comparison.table_of_steps(), comparison.table(), comparison.unmeasured()]
    parts += summary.groups()
    statistics = [*summary.distributions(), *summary.costs()]
    failures = [*summary.lists.failures(), *summary.lists.unjudged()]
    slowest = summary.lists.slowest(failures)
    charts = [] if text_only else list(summary.charts())
    if tally.by:  # then the terminal shows just what was asked for
        parts += [*on_the_page(statistics), *charts, *failures, *on_the_page(slowest)]
    else:
        parts += [*statistics, *charts, *failures, *slowest]
    headline = summary.headline(wall_seconds)
    if text_only:
        return Document(headline, parts)
    return Document(headline, parts, summary.fields(wall_seconds), summary.frames)


def on_the_page(parts: Iterable[Part]) -> list[Part]:
    return [replace(part, only="page") for part in parts]


class Summary:
    """The parts that a summary can have."""

    def __init__(self, figures: Figures, comparison: Comparison) -> None:
        self.figures = figures
        self.comparison = comparison
        self.lists = Lists(figures)
        self._by = {name: comparison.beside(groups, name) for name, groups in figures.by.items()}
        self._tiles = _side_by_side(figures.tiles, figures.names)
        self._lengths = _side_by_side(figures.lengths, figures.names)

    @property
    def all_is_well(self) -> bool:
        overall = self.figures.overall
        is_disputed = self.figures.tally.pairs.disputed_rows > 0
        return bool(overall["right"] + overall["unchecked"] == overall["rows"]) and not is_disputed

    def headline(self, wall_seconds: float | None) -> str:
        overall = self.figures.overall
        rows = overall["rows"]
        if not rows:
            return "No boards."
        noun = "row" if self.figures.several else "board"
        statuses = ", ".join(f"{count(overall[name])} {name}" for name in STATUSES if overall[name])
        text = f"{counted(rows, noun)}: {statuses}"
        if overall["right"] or overall["wrong"]:
            text += "; {right:,} as expected, {wrong:,} not".format_map(overall)
        if overall["unjudged"]:
            text += "; {unjudged:,} can't be judged (JE)".format_map(overall)
        if self.figures.tally.has_targets:
            text += "; {reached:,} reached the target, {missed:,} can't".format_map(overall)
        if seconds := wall_seconds or overall["seconds"]:
            text += f". {duration(seconds)} {'in all' if wall_seconds else 'in the solver'}"
            if rows >= ENOUGH_BOARDS:
                text += f", {figure(rows / seconds)} {noun}s/s"
        return text + "."

    def solvers(self) -> Table:
        solvers = self.figures.solvers
        solvers = solvers.assign(peak_mb=solvers["peak_mb"].where(solvers["peak_mb"] > _LAUNCHER_MB))
        grades = [grade for grade in GRADES if grade in _ALWAYS_SHOWN or self.figures.overall[grade]]
        return tabled("Solvers", solvers, ["solver", *grades, "reached", *_COSTS])

    def groups(self, with_speeds: bool = True) -> list[Table]:
        """A table for each column of --by."""
        by = self._by if with_speeds else self.figures.by
        return [self._groups(name, groups).capped(MOST_ROWS) for name, groups in by.items()]

    def distributions(self) -> Iterator[Table]:
        if not self.figures.enough_boards:
            return
        yield self._distribution("Largest tile", "max_tile", self._tiles)
        yield self._distribution("Solution length", "moves", self._lengths)

    def costs(self) -> Iterator[Table]:
        figures = self.figures
        if not figures.enough_boards:
            return
        boards = figures.totals.dropna(subset="size")  # other records are no boards
        for name in "size", "depth":
            if name not in figures.by and boards[name].nunique() > 1:
                groups = figures.grouped(boards.assign(value=boards[name]), "value")
                yield self._groups(name, groups).capped(_MOST_UNASKED_ROWS)
        timed = figures.solvers.dropna(subset="p50_seconds")
        yield tabled("Time per solved board", timed, ["solver", *PERCENTILES, "p100_seconds"])

    def charts(self) -> Iterator[Part]:
        """The tiles tell of the boards, so they say nothing where solvers are compared."""
        figures = self.figures
        solvers = figures.names[:_MOST_COLOURS]
        if solvers != figures.names:
            yield Lines("Charts", [f"They show the first {_MOST_COLOURS} solvers."], only="page")
        if not figures.several:
            yield Bars("Largest tile", self._tiles, "max_tile", "boards")
        yield from self.charts_of_groups()
        solved = figures.times.pivot(index="time", columns="solver", values="rows").reindex(columns=solvers)
        yield Steps("Boards solved against time", solved.fillna(0).cumsum(), "time allowed per board", "boards solved")

    def charts_of_groups(self) -> Iterator[Part]:
        figures = self.figures
        for name, groups in figures.by.items():
            if figures.several:
                times = crossed(groups["value"], groups["solver"], groups["mean_seconds"] * 1000)
                times = times.reindex(columns=figures.names[:_MOST_COLOURS])
                yield Bars("Mean time by " + name, times, name, "milliseconds")
            else:
                tiles = figures.tally.tiles_by[name].frame().query("ok > 0")
                counts = crossed(tiles["value"], tiles["tile"].astype(object).fillna("other"), tiles["ok"]).fillna(0)
                shares = 100 * counts.div(counts.sum(axis=1), axis=0)
                yield Stacks("Largest tile by " + name, shares, name, "solved boards, %")

    def fields(self, wall_seconds: float | None) -> Record:
        """For the JSON."""
        solvers = self.frames["solvers"].assign(tiles=_nonzero(self._tiles), lengths=_nonzero(self._lengths))
        return {
            "passed": self.all_is_well,
            "rows": self.figures.overall["rows"],
            "wall_seconds": wall_seconds,
            "solvers": [fields | {"speed": self.comparison.fields(fields["solver"])} for fields in records(solvers)],
            "not_run": [],
            "gate": None,
            "history": None,
            "by": {name: records(groups[_GROUP].assign(speed=groups["fields"])) for name, groups in self._by.items()},
            **{name: records(self.frames[name]) for name in _LISTS},
        }

    @cached_property
    def frames(self) -> dict[str, pd.DataFrame]:
        figures = self.figures
        no_rows = to_pandas(result_schema().empty_table())
        return {
            "solvers": figures.solvers[["solver", "version", *TOTALS, *PERCENTILES]],
            "tiles": figures.tiles,
            "lengths": figures.lengths,
            **{name: self.lists.rows.get(name, no_rows)[SHOWN_COLUMNS] for name in _LISTS},
            **{"by_" + name: groups[_GROUP] for name, groups in self._by.items()},
        }

    def _groups(self, name: str, groups: pd.DataFrame) -> Table:
        solver = ["solver"] if self.figures.several and name != "solver" else []
        grades = [grade for grade in GRADES if grade != "unchecked" and groups[grade].any()]
        costs = ["mean_seconds", "speed", "verdict"]
        names = [*solver, "rows", "ok", *grades, "reached", "max_tile", "mean_length", *costs]
        return groups_tabled(name, groups, names, rows="boards")

    def _distribution(self, title: str, heading: str, counts: pd.DataFrame) -> Table:
        counts = counts.loc[:, counts.any()]
        if len(counts.columns) > max(_MOST_SOLVER_COLUMNS, len(counts)):
            title += f" ({heading} across)"
            heading = "solver"
            counts = counts.T
        header = map(short, counts) if self.figures.several else ["boards"]
        rows = [[short(name), *map(count, numbers)] for name, *numbers in counts.itertuples()]
        return Table(title, rows, [heading, *header]).capped(_MOST_UNASKED_ROWS)


def _side_by_side(counts: pd.DataFrame, solvers: list[str]) -> pd.DataFrame:
    """A row for each tile or length, and a column for each solver."""
    solver, value, rows = counts.to_numpy(object, na_value="other").T
    return crossed(value, solver, rows).reindex(columns=solvers).fillna(0).astype(int)


def _nonzero(counts: pd.DataFrame) -> list[dict[str, int]]:
    return [own[own > 0].to_dict() for _, own in counts.items()]
