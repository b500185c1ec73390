"""What a summary says about the speed of several solvers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from batch2048.reports.document import Lines, Scatter, Table
from batch2048.reports.document.wording import and_more, counted, duration, figure
from batch2048.reports.figures import Figures
from batch2048.reports.speed import STRETCHES, Speed
from batch2048.reports.tables import Record, tabled
from batch2048.reports.tally.pairs import OVERALL, joined_laps
from batch2048.reports.tally.piles import Pile

SEPARATE_RUNS = "Separate runs are noisy: one program's time can differ by tens of percent. For a verdict, use compare."
_TIMES = ["first_seconds", "seconds"]
_SHOWN = ["boards", "first_seconds", "own_seconds", "speed", "interval", "verdict"]
_POINTS_PER_PAGE = 5000
_MOST_CHARTS = 100


class Comparison:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._pairs = figures.tally.pairs
        solvers = figures.solvers
        self._first = next(iter(solvers.index[solvers["ok"] > 0]), "")
        self._has_failed = solvers[["wrong", "crashed", "memory"]].any(axis=1)

    @cached_property
    def solvers(self) -> pd.DataFrame:
        return self.beside(self._figures.solvers.assign(value=None), OVERALL)

    @cached_property
    def _speeds(self) -> pd.Series:
        return self.solvers["measured"].dropna()

    def beside(self, groups: pd.DataFrame, name: str) -> pd.DataFrame:
        """Adds to the groups of that column their `measured` Speed, its `fields` for the JSON, and what people see."""
        speeds = dict(self._speeds_in(self._pairs.laps[name]))
        cells = [speeds.get(key, {}) for key in _keys(groups)]
        return groups.join(pd.DataFrame(cells, groups.index, ["measured", "fields", *_SHOWN]))

    def _speeds_in(self, pile: Pile) -> Iterator[tuple[tuple, Record]]:
        """For each solver and value."""
        if not pile.parts:
            return
        laps = joined_laps(STRETCHES, self._against_first(pile))
        times = laps[_TIMES].to_numpy()
        runs = np.dstack([laps.filter(regex=f"^{name}_run").fillna(0) for name in _TIMES])
        counts = laps[["boards", "first_timeout", "timeout"]].to_numpy()
        groups = defaultdict(list)
        for place, key in enumerate(_keys(laps)):
            groups[key].append(place)
        for key, places in groups.items():
            has_failed = self._has_failed[key[0]]
            speed = Speed(times[places], runs[places].sum(0), counts[places].sum(0), self._pairs.one_run, has_failed)
            cells = {
                "measured": speed,
                "fields": {"against": self._first, **vars(speed), "low": speed.low or None},
                "boards": speed.boards,
                "first_seconds": speed.first_seconds,
                "own_seconds": speed.seconds,
                "speed": speed.ratio,
            }
            if self._pairs.one_run:
                cells |= {"interval": _interval(speed), "verdict": "failed" if has_failed else speed.verdict}
            yield key, cells

    def _against_first(self, pile: Pile) -> pd.DataFrame:
        rows = self._figures.named(pile)
        return rows[rows["against"].map(self._figures.labels) == self._first]

    def table(self) -> Table:
        first = self._first
        compared = self.solvers.loc[self._speeds.index]
        table = tabled("Speed against " + first, compared, ["solver", *_SHOWN], first_seconds=first)
        table.note = f"Speed is the time of {first} over its own, on the same boards: higher is faster."
        if any(speed.timeouts or speed.first_timeouts for speed in self._speeds):
            table.note += " A timeout of one of the two counts with the time that it was given."
        if not self._pairs.one_run:
            table.note += " " + SEPARATE_RUNS
        elif any(speed.is_open for speed in self._speeds):
            table.note += " With too little data, add boards or use --repeat 5."
        return table

    def unmeasured(self) -> Lines:
        names = [name for name in self._figures.names if name != self._first and name not in self._speeds]
        title = f"No speed: they finished no board that {self._first} did"
        return Lines(title, [", ".join(names)] if names and self._figures.overall["ok"] else [])

    def starts(self, start_seconds: Mapping[str, float | None]) -> Lines:
        lines = []
        for solver, ok, mean in self.solvers[["ok", "mean_seconds"]].itertuples():
            start = start_seconds.get(solver)
            if ok and start and start > mean / 2:
                lines.append(f"{solver}: about {duration(min(start, mean))} of {duration(mean)} a board")
        advice = "That hides differences in speed. NAME=stream:COMMAND starts one process for many boards."
        return Lines("Time that is mostly the start of a process", and_more(lines[:3], len(lines)), note=advice)

    def charts(self) -> Iterator[Scatter]:
        if self._speeds.empty:
            return
        first = self._first
        samples = self._against_first(self._pairs.points).groupby("solver", sort=False)
        for solver, points in islice(samples, _MOST_CHARTS):
            shown = points[_TIMES].to_numpy()[: _POINTS_PER_PAGE // len(samples)]
            yield Scatter(f"{solver} against {first}", shown, first, solver)

    def gate(self, percent: float, others_passed: bool) -> tuple[Lines, Record]:
        """For people, and for the JSON. A solver before the first finished no board, and is not judged."""
        gated = self.solvers["measured"][self.solvers["ok"].cumsum() > 0].dropna()
        too_slow = [solver for solver, speed in gated.items() if speed.fails(percent)]
        lines = [f"{solver} {_at_gate(speed, percent, self._first)}" for solver, speed in gated.items()]
        outcome = "failed" if too_slow else "passed" if others_passed else "passed, but the run fails as above"
        fields = {"percent": percent, "passed": not too_slow, "too_slow": too_slow}
        return Lines(f"Speed gate of {percent:g}%: {outcome}", lines), fields


def _keys(groups: pd.DataFrame) -> Iterator[tuple]:
    return map(tuple, groups[["solver", "value"]].to_numpy(object, na_value=None))


def _at_gate(speed: Speed, percent: float, first: str) -> str:
    if speed.timeouts:
        return f"fails: it timed out on {counted(speed.timeouts, 'board')} that {first} finished"
    if speed.is_open:
        return "passes for want of data, which proves nothing"
    change = f"it takes {figure(1 / speed.ratio)} times as long as {first}"
    if speed.fails(percent):
        return f"fails: {change}, and with 95% confidence at least {figure(1 / speed.at_most)} times"
    if speed.low * (1 + percent / 100) < 1:
        return f"passes: {change}, but the times are too noisy to rule out {percent:g}% more"
    return "passes: " + change


def _interval(speed: Speed) -> str:
    if speed.is_open:
        return "too little data"
    low, high = figure(speed.low), figure(speed.high)
    return f"over {low}" if speed.high == math.inf else f"{low} to {high}" if speed.low else f"under {high}"
