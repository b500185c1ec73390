"""What a summary says about the speed of several solvers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from batch2048.analysis.document import Lines, Scatter, Table
from batch2048.analysis.document.wording import count, counted, duration, factor, figure, short
from batch2048.analysis.figures import Figures
from batch2048.analysis.speed import STRETCHES, Speed
from batch2048.analysis.tables import Record, records
from batch2048.tally.pairs import Laps
from batch2048.tally.piles import Pile

SEPARATE_RUNS = "Separate runs are noisy: one program's time can differ by tens of percent. For a verdict, use compare."
_TIMES = ["first_seconds", "seconds"]
_POINTS_PER_PAGE = 5000
_MOST_CHARTS = 100


class Comparison:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._pairs = figures.tally.pairs
        solvers = records(figures.solvers)
        self._first = next((row["solver"] for row in solvers if row["ok"]), "")
        self._failed = {row["solver"] for row in solvers if row["wrong"] or row["crashed"] or row["memory"]}
        self._speeds = {solver: speed for (solver, _), speed in self._speeds_in(self._pairs.laps).items()}

    def _against_first(self, pile: Pile) -> pd.DataFrame:
        rows = self._figures.named(pile.frame())
        return rows[rows["against"].map(self._figures.labels) == self._first]

    def _speeds_in(self, pile: Pile) -> dict[tuple[str, object], Speed]:
        """For each solver and value."""
        if not pile.parts:
            return {}
        laps = Laps(STRETCHES).shrunk(self._against_first(pile))
        times = laps[_TIMES].to_numpy()
        runs = np.dstack([laps.filter(regex=f"^{name}_run").fillna(0) for name in _TIMES])
        counts = laps[["boards", "first_timeout", "timeout"]].to_numpy()
        groups = defaultdict(list)
        for place, key in enumerate(_keys(laps)):
            groups[key].append(place)
        return {
            (solver, value): Speed(
                times[places],
                runs[places].sum(axis=0),
                *counts[places].sum(axis=0),
                one_run=self._pairs.one_run,
                has_failed=solver in self._failed,
            )
            for (solver, value), places in groups.items()
        }

    def fields(self, solver: str) -> Record | None:
        return self._fields(self._speeds.get(solver))

    def _fields(self, speed: Speed | None) -> Record | None:
        return speed and {"against": self._first, **vars(speed), "low": speed.low or None}

    def beside(self, groups: pd.DataFrame, name: str) -> pd.DataFrame:
        """The groups of that column, with their `speed` as a number, its `verdict` for people, and its `fields`."""
        speeds = list(map(self._speeds_in(self._pairs.laps_by[name]).get, _keys(groups)))
        return groups.assign(
            speed=[speed.ratio if speed else math.nan for speed in speeds],
            verdict=list(map(self._verdict, groups["solver"], speeds)),
            fields=list(map(self._fields, speeds)),
        )

    def _verdict(self, solver: str, speed: Speed | None) -> str:
        if not speed or not self._pairs.one_run:
            return "-"
        return "failed" if solver in self._failed else speed.verdict

    def table(self) -> Table:
        first = short(self._first)
        speeds = self._speeds.values()
        header = ["solver", "boards", first, "its own", "speed", "95% interval", "verdict"]
        note = f"Speed is the time of {first} over its own, on the same boards: higher is faster."
        if any(speed.timeouts or speed.first_timeouts for speed in speeds):
            note += " A timeout of one of the two counts with the time that it was given."
        if not self._pairs.one_run:
            del header[-2:]
            note += f" {SEPARATE_RUNS}"
        elif any(speed.is_open for speed in speeds):
            note += " With too little data, add boards or use --repeat 5."
        rows = []
        for solver, speed in self._speeds.items():
            times = map(duration, (speed.first_seconds, speed.seconds))
            row = [short(solver), count(speed.boards), *times, factor(speed.ratio), _interval(speed)]
            rows.append([*row, self._verdict(solver, speed)][: len(header)])
        return Table(f"Speed against {first}", rows, header, note=note)

    def unmeasured(self) -> Lines:
        missing = ", ".join(short(name) for name in self._figures.names if name not in {self._first, *self._speeds})
        title = f"No speed: they finished no board that {short(self._first)} did"
        return Lines(title, [short(missing, 1000)] if missing and self._figures.overall["ok"] else [])

    def gate(self, percent: float, others_passed: bool) -> tuple[Lines, Record]:
        """For people, and for the JSON. A solver before the first finished no board, and is not judged."""
        place = self._figures.names.index
        gated = {solver: speed for solver, speed in self._speeds.items() if place(solver) > place(self._first)}
        too_slow = [solver for solver, speed in gated.items() if speed.fails(percent)]
        lines = [f"{short(solver)} {_at_gate(speed, percent, short(self._first))}" for solver, speed in gated.items()]
        outcome = "failed" if too_slow else "passed" if others_passed else "passed, but the run fails as above"
        fields = {"percent": percent, "passed": not too_slow, "too_slow": too_slow}
        return Lines(f"Speed gate of {percent:g}%: {outcome}", lines), fields

    def starts(self, start_seconds: Mapping[str, float | None]) -> Lines:
        lines = []
        for solver, ok, mean in self._figures.solvers[["solver", "ok", "mean_seconds"]].to_numpy():
            start = start_seconds.get(solver)
            if start and ok and start > mean / 2:
                lines.append(f"{short(solver)}: about {duration(min(start, mean))} of {duration(mean)} a board")
        if len(lines) > 3:
            lines[2:] = [f"and {len(lines) - 2} more solvers"]
        if lines:
            lines.append("That hides differences in speed. NAME=stream:COMMAND starts one process for many boards.")
        return Lines("Time that is mostly the start of a process", lines)

    def charts(self) -> list[Scatter]:
        if not self._speeds:
            return []
        first = short(self._first, 30)
        charts = []
        for solver, points in self._against_first(self._pairs.points).groupby("solver", sort=False):
            name = short(solver, 30)
            shown = points[_TIMES].to_numpy()[: _POINTS_PER_PAGE // len(self._speeds)]
            charts.append(Scatter(f"{name} against {first}", shown, first, name, self._figures.names.index(solver)))
        return charts[:_MOST_CHARTS]


def _keys(groups: pd.DataFrame) -> Iterator[tuple]:
    return map(tuple, groups[["solver", "value"]].to_numpy(object, na_value=None))


def _at_gate(speed: Speed, percent: float, first: str) -> str:
    if speed.timeouts:
        return f"fails: it timed out on {counted(speed.timeouts, 'board')} that {first} finished"
    if speed.is_open:
        return "passes for want of data, which proves nothing"
    change = f"takes {figure(1 / speed.ratio)} times as long as {first}"
    if speed.fails(percent):
        return f"fails: it {change}, and with 95% confidence at least {figure(1 / speed.at_most)} times"
    if speed.low * (1 + percent / 100) < 1:
        return f"passes: it {change}, but the times are too noisy to rule out {percent:g}% more"
    return f"passes: it {change}"


def _interval(speed: Speed) -> str:
    if speed.is_open:
        return "too little data"
    if speed.high == math.inf:
        return f"over {figure(speed.low)}"
    return f"{figure(speed.low)} to {figure(speed.high)}" if speed.low else f"under {figure(speed.high)}"
