"""The tables of a summary, ready to print or to put on a page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from batch2048.analysis.drawing import describe_moves
from batch2048.analysis.solutions import row_board, true_solution
from batch2048.analysis.tally import BOARD_KEY, VERDICTS, Frame, Tally
from batch2048.errors import printable
from batch2048.formats.results import REPEAT_COLUMN

MOST_TABLE_ROWS = 64
MOST_SOLVERS = 24
_PERCENTILES = {"median": 0.5, "90%": 0.9, "99%": 0.99}


@dataclass(frozen=True)
class Table:
    title: str
    cells: Frame  # text, with no index to show
    note: str = ""


@dataclass(frozen=True)
class Case:
    """A board that deserves a look."""

    id: str
    depth: str
    board: str
    story: str


class Summary:
    def __init__(self, tally: Tally, wall_seconds: float | None = None) -> None:
        tally.flush()
        self.tally, self.wall_seconds = tally, wall_seconds
        self.solvers = list(tally.solvers.values())[:MOST_SOLVERS]
        self.counts = tally.verdicts.unstack(fill_value=0).reindex(columns=VERDICTS, fill_value=0)
        self.disagreements = [] if tally.disagreements is None else self._disagreements()

    def all_is_well(self) -> bool:
        return not self.tally.disagreeing_rows and self.tally.problems.empty

    def headline(self) -> str:
        counts, rows = self.counts.sum(), self.tally.rows
        statuses = {"ok": counts[VERDICTS[:3]].sum()} | counts[VERDICTS[3:]].to_dict()
        noun = "board" if len(self.solvers) == 1 else "row"
        text = f"{rows:,} {noun}{'s' * (rows != 1)}: " + ", ".join(f"{n:,} {name}" for name, n in statuses.items() if n)
        if counts["right"] or counts["wrong"]:
            text += f"; {counts['right']:,} as expected, {counts['wrong']:,} not"
        seconds = self.wall_seconds or self.tally.totals["seconds"].sum()
        if seconds:
            clock = "in all" if self.wall_seconds else "in the solver"
            text += f". {duration(seconds)} {clock}, {_figure(rows / seconds)} {noun}s/s"
        return text + "."

    def tables(self, brief: bool = False) -> list[Table]:
        tables = [self._solver_table()] if brief or len(self.solvers) > 1 else []
        if not brief:
            tables += [
                self._distribution("Largest tile", "max_tile", self.tally.tiles),
                self._distribution("Solution length", "moves", self.tally.lengths),
                *self._by_size_and_depth(),
                self._time_table(),
            ]
        return [table for table in tables if len(table.cells)]

    def slowest(self) -> list[Case]:
        return [
            _case(row, f"{duration(row.seconds)}, {_name(row.solver)}, {row.status}")
            for row in self.tally.slowest.itertuples()
        ]

    def problems(self) -> list[Case]:
        return [
            _case(row, f"{_name(row.solver)}, {row.status}: {_short(_text(row.error) or _so_far(row), 700)}")
            for row in self.tally.problems.itertuples()
        ]

    def paired_seconds(self, first: str, second: str, only_ok: bool = True) -> tuple[Frame, Frame]:
        """The two solvers' sampled rows, board by board."""
        sample = self.tally.sample
        sample = sample[sample["ok"]] if only_ok else sample
        left, right = (
            sample[sample["solver"] == name].drop_duplicates("key").set_index("key").drop(columns=["solver", "ok"])
            for name in (first, second)
        )
        return left.align(right, join="inner", axis=0)

    def times_of(self, solver: str) -> Frame:
        """How many boards took each time, from the quickest."""
        times = self.tally.times
        return times[times.index.get_level_values(0) == solver].droplevel(0).sort_index()

    def _percentile(self, solver: str, share: float) -> float:
        passed = self.times_of(solver).cumsum()
        return passed.index[passed.searchsorted(share * passed.iloc[-1])] if len(passed) else np.nan

    def _solver_table(self) -> Table:
        counts, totals = self.counts.loc[self.solvers], self.tally.totals.loc[self.solvers]
        rare = [name for name in ("unchecked", "invalid") if not counts[name].any()]
        cells = counts.drop(columns=rare).rename(columns={"timeout": "timed out"}).map(_count)
        cells["total"] = totals["seconds"].map(duration)
        cells["median"] = [duration(self._percentile(solver, 0.5)) for solver in self.solvers]
        cells["worst"] = totals["worst"].map(duration)
        cells["nodes"] = [_count(nodes) for nodes in totals["nodes"]]
        if totals["peak_mb"].notna().any():
            cells["peak MB"] = totals["peak_mb"].map(_figure)
        note = ""
        if self.tally.pairing and len(self.solvers) > 1:
            cells["speed"] = [self._speed(solver) for solver in self.solvers]
            boards = "a sample of the boards" if self.tally.is_sampled else "the boards"
            note = f"Speed is against {_name(self.solvers[0])}, on {boards} that both finished; higher is faster."
        cells.insert(0, "solver", list(map(_name, self.solvers)))
        return Table("Solvers", cells, note)

    def _speed(self, solver: str) -> str:
        first, own = (times.sum() for times in self.paired_seconds(self.solvers[0], solver))
        ratios = (first / own.where(own > 0)).dropna()
        runs = ratios[[name for name in ratios.index if REPEAT_COLUMN.fullmatch(name)]]
        if "seconds" not in ratios:
            return "-"
        if runs.empty or solver == self.solvers[0]:
            return f"{_figure(ratios['seconds'])}x"
        return f"{_figure(runs.median())}x ({_figure(runs.min())} to {_figure(runs.max())})"

    def _distribution(self, title: str, column: str, counts: Frame) -> Table:
        table = self.by_solver(counts)
        cells = table.map(_count).set_axis(
            list(map(_name, table.columns)) if len(self.solvers) > 1 else ["boards"] * table.shape[1], axis=1
        )
        cells.insert(0, column, list(map(str, table.index)), allow_duplicates=True)
        return _capped(title, cells)

    def by_solver(self, counts: Frame) -> Frame:
        table = counts.unstack(0, fill_value=0).sort_index()
        return table[[solver for solver in self.solvers if solver in table]]

    def _by_size_and_depth(self) -> list[Table]:
        """One table, unless two are needed to keep it short."""
        together = len(self.tally.groups) <= MOST_TABLE_ROWS
        return [self._by(keys) for keys in ([["size", "depth"]] if together else [["size"], ["depth"]])]

    def _by(self, keys: list[str]) -> Table:
        labels = [*keys, "solver"] if len(self.solvers) > 1 else keys
        sums = dict.fromkeys(("boards", "ok", "seconds"), "sum") | {"max_tile": "max"}
        groups = self.tally.groups.groupby(labels).agg(sums).reset_index()
        groups = groups.sort_values(keys, key=lambda column: column.astype(float), kind="stable")
        cells = groups[labels].astype(str).map(_name).join(groups[["boards", "ok"]].map(_count))
        cells["largest tile"] = groups["max_tile"].astype(str).fillna("-")
        cells["mean time"] = (groups["seconds"] / groups["boards"]).map(duration)
        return _capped("By " + " and ".join(keys), cells)

    def _time_table(self) -> Table:
        rows = [
            {"solver": _name(solver)}
            | {name: duration(self._percentile(solver, share)) for name, share in _PERCENTILES.items()}
            | {"worst": duration(self._percentile(solver, 1))}
            for solver in self.solvers
            if len(self.times_of(solver))
        ]
        return Table("Time per solved board", pd.DataFrame(rows))

    def _disagreements(self) -> list[Case]:
        cases = []
        for _, rows in self.tally.disagreements.groupby(BOARD_KEY, sort=False, dropna=False):
            first = next(rows.itertuples())
            said = ", ".join(dict.fromkeys(f"{_name(row.solver)} says {row.max_tile}" for row in rows.itertuples()))
            cases.append(_case(first, f"{_short(said, 400)}; {_truth(first)}"))
        return cases


def _truth(row: Frame) -> str:
    if pd.isna(row.expected):
        return "the true answer is not known"
    if not pd.isna(row.moves):  # a built-in solver's own solution
        return f"expected {row.expected}; the row's own answer comes {describe_moves(_short(row.moves, 1000))}"
    try:
        solution = true_solution(row_board(_text(row.board), _text(row.depth)))
    except ValueError:
        solution = None
    if solution is None:
        return f"expected {row.expected}"
    if solution[0] != row.expected:
        return f"expected {row.expected}, but the true answer is {solution[0]}, {describe_moves(solution[1])}"
    return f"the true answer is {row.expected}, {describe_moves(solution[1])}"


def _so_far(row: Frame) -> str:
    return f"best so far {row.max_tile}, at most {row.upper_bound}"


def _case(row: Frame, story: str) -> Case:
    return Case(_short(row.id, 80), _text(row.depth), printable(_text(row.board)), story)


def _capped(title: str, cells: Frame) -> Table:
    left_out = len(cells) - MOST_TABLE_ROWS
    return Table(title, cells.head(MOST_TABLE_ROWS), f"{left_out:,} more rows are left out." if left_out > 0 else "")


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _short(text: str, length: int) -> str:
    return printable(text if len(text) <= length else text[:length] + "…")


def _name(solver: str) -> str:
    return _short(solver, 40)


def _count(value: float) -> str:
    return "-" if pd.isna(value) else f"{int(value):,}"


def _figure(value: float) -> str:
    if pd.isna(value):
        return "-"
    return f"{value:,.0f}" if value >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")


def duration(seconds: float) -> str:
    if pd.isna(seconds):
        return "-"
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{_figure(seconds * scale)} {unit}"
