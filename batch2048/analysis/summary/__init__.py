"""From a tally to the document that `solve`, `compare` and `report` show. It leads with what went wrong."""

from collections.abc import Mapping
from dataclasses import replace

from batch2048.analysis.document import Bars, Cases, Document, Part, Steps, Table
from batch2048.analysis.document.wording import count, counted, duration, figure, short
from batch2048.analysis.summary import cases, fields, tables
from batch2048.analysis.summary.comparison import Comparison
from batch2048.analysis.summary.figures import Figures
from batch2048.analysis.summary.verdicts import VerdictTable
from batch2048.solvers.interface import STATUSES
from batch2048.tally import Tally

ENOUGH_BOARDS = 10  # statistics of fewer say less than the rows themselves
_MOST_BARS = 44
_MOST_LINES = 100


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
    verdicts = VerdictTable(tally.verdicts) if tally.verdicts else None
    enough_boards = figures.totals["ok"].max() >= ENOUGH_BOARDS
    problems, differing = cases.problem_rows(figures), cases.differing_boards(figures)
    slowest = cases.slowest_rows(figures, enough_boards)

    failures = [cases.problems(figures, problems), cases.differences(figures, differing)]
    asked_for = [tables.by(figures, column) for column in tally.by]
    statistics: list[Table | Cases] = [
        *(_statistics(figures) if enough_boards else []),
        cases.slowest(figures, slowest),
    ]
    if comparing or tally.by:
        statistics = [replace(part, only="page") for part in statistics]
    parts: list[Part]
    if comparing or figures.several:  # their table is what tells who went wrong
        parts = [
            comparison.gate(),
            *(verdicts.tables() if verdicts else []),
            tables.solvers(figures),
            comparison.table(),
            comparison.unmeasured(),
            *asked_for,
            comparison.starts(start_seconds or {}),
        ]
        parts += [*failures, *_charts(figures), *comparison.charts(), *statistics]
    else:
        parts = [*failures, *asked_for, *_charts(figures), *statistics]

    data = {
        "passed": tally.all_is_well() and not comparison.too_slow,
        "rows": tally.rows,
        "wall_seconds": wall_seconds,
        "solvers": [
            own | (verdicts.of(own["solver"]) if verdicts else {}) for own in fields.of_solvers(figures, comparison)
        ],
        "gate": fields.of_gate(comparison),
        "by": {column: fields.of_groups(figures, column) for column in tally.by},
        "problems": fields.of_rows(problems),
        "differences": fields.of_rows([row for rows in differing for row in rows]),
        "slowest": fields.of_rows(slowest),
    }
    return Document(_headline(figures, wall_seconds), parts, data)


def _headline(figures: Figures, wall_seconds: float | None) -> str:
    rows, overall = figures.tally.rows, figures.overall
    noun = "row" if figures.several else "board"
    if not rows:
        return "No boards."
    text = f"{counted(rows, noun)}: " + ", ".join(
        f"{count(overall[name])} {name}" for name in STATUSES if overall[name]
    )
    if overall["right"] or overall["wrong"]:
        text += f"; {count(overall['right'])} as expected, {count(overall['wrong'])} not"
    if figures.tally.has_targets:
        missed = figures.totals["decided"].sum() - overall["reached"]
        text += f"; {count(overall['reached'])} reached the target, {count(missed)} can't"
    seconds = wall_seconds or figures.totals["seconds"].sum()
    if seconds:
        text += f". {duration(seconds)} {'in all' if wall_seconds else 'in the solver'}"
        if rows >= ENOUGH_BOARDS:
            text += f", {figure(rows / seconds)} {noun}s/s"
    return text + "."


def _statistics(figures: Figures) -> list[Table]:
    return [
        tables.distribution(figures, "Largest tile", "max_tile", figures.tiles()),
        tables.distribution(figures, "Solution length", "moves", figures.lengths()),
        *tables.by_size_and_depth(figures),
        tables.times(figures),
    ]


def _charts(figures: Figures) -> list[Part]:
    solvers = list(figures.solvers)[:_MOST_LINES]
    which = f", of the first {_MOST_LINES} solvers" if len(figures.solvers) > _MOST_LINES else ""
    solved = {solver: figures.solved_within(solver) for solver in solvers}
    charts: list[Part] = [
        Bars("Largest tile" + which, "max_tile", "boards", figures.tiles().iloc[:, :_MOST_LINES]),
        Steps("Boards solved against time" + which, "time allowed per board", "boards solved", solved),
    ]
    for column in figures.tally.by:
        groups = figures.grouped((column,))
        places = {values: place for place, values in enumerate(dict.fromkeys(groups["values"]))}
        if len(places) <= _MOST_BARS:
            groups["place"] = [places[values] for values in groups["values"]]
            heights = groups.pivot(index="place", columns="solver", values="mean_seconds").reindex(columns=solvers)
            heights.index = [tables.spelled(value) for (value,) in places]
            charts.append(Bars(f"Mean time by {short(column)}{which}", column, "milliseconds", heights * 1000))
    return charts
