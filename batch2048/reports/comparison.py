"""The speed of each solver against another, overall and by group."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from batch2048.reports.document import Lines, Table
from batch2048.reports.document.wording import and_more, duration, figure
from batch2048.reports.figures import Figures
from batch2048.reports.speed import STRETCHES, Noise, Speed, noise_of_a_run
from batch2048.reports.tables import Record, tabled
from batch2048.reports.tally.pairs import OVERALL, joined_laps
from batch2048.solvers import history_in

SEPARATE_RUNS = "Separate runs are noisy: one program's time can differ by tens of percent. For a verdict, use compare."
_TIMES = ["first_seconds", "seconds"]
_SHOWN = ["boards", "first_seconds", "own_seconds", "speed", "interval", "verdict"]

Group = tuple[str, object]  # a solver, and a value of the column to group by


def steps_of(revisions: Iterable[str], figures: Figures) -> dict[str, str | None]:
    """For each of a history's solvers, the last right one before it."""
    has_failed = figures.solvers[["wrong", "timeout", "crashed", "memory"]].any(axis=1)
    steps: dict[str, str | None] = {}
    last_right = None
    for solver in revisions:
        steps[solver] = last_right
        if not has_failed[solver]:
            last_right = solver
    return steps


def saved_steps(figures: Figures) -> dict[str, str | None]:
    """In saved results, a history shows only in the names: NAME@COMMIT, and NAME for the working tree."""
    steps: dict[str, str | None] = {}
    if not figures.tally.pairs.one_run:
        return steps
    for _, solvers in groupby(figures.names, lambda solver: history_in(solver) or solver):
        revisions = list(solvers)
        if len(revisions) > 1:
            steps |= steps_of(revisions, figures)
    return steps


class Comparison:
    def __init__(self, figures: Figures, steps: Mapping[str, str | None] = {}) -> None:
        """Each is set against the first solver that finished a board, unless a history's `steps` say otherwise."""
        self._figures = figures
        self._steps = steps
        self._pairs = figures.tally.pairs
        solvers = figures.solvers
        self.first = next(iter(solvers.index[solvers["ok"] > 0]), "")
        self._has_failed = solvers[["wrong", "crashed", "memory"]].any(axis=1)
        against = {solver: steps.get(solver, self.first) for solver in figures.names}
        self._firsts = {solver: first for solver, first in against.items() if first and first != solver}
        keys = {name: key for key, name in figures.labels.items()}
        self._pairs.set_against({keys[solver]: keys[first] for solver, first in self._firsts.items()})
        self.speeds = {solver: speed for (solver, _), speed in self._speeds_by(OVERALL)}

    def fields(self, solver: str) -> Record | None:
        """For the JSON."""
        return self.speeds[solver].fields() if solver in self.speeds else None

    def beside(self, groups: pd.DataFrame, name: str) -> pd.DataFrame:
        """Adds to the groups of that column what people see of their speed, and its `fields` for the JSON."""
        cells = {group: self.cells(speed) | {"fields": speed.fields()} for group, speed in self._speeds_by(name)}
        rows = [cells.get(group, {}) for group in _groups_in(groups)]
        return groups.join(pd.DataFrame(rows, groups.index, ["fields", *_SHOWN]))

    def cells(self, speed: Speed) -> Record:
        times = {"first_seconds": speed.first_seconds, "own_seconds": speed.seconds}
        cells = {"boards": speed.boards, **times, "speed": speed.ratio}
        if not self._pairs.one_run:
            return cells
        return cells | {"interval": _interval(speed), "verdict": "failed" if speed.has_failed else speed.verdict}

    def _speeds_by(self, name: str) -> Iterator[tuple[Group, Speed]]:
        pile = self._pairs.laps[name]
        if not pile.parts:
            return
        laps = self._figures.named(pile)
        laps = laps[laps["against"].map(self._figures.labels) == laps["solver"].map(self._firsts)]
        laps = joined_laps(STRETCHES, laps)
        times = laps[_TIMES].to_numpy()
        runs = np.dstack([laps.filter(regex=f"^{column}_run").fillna(0) for column in _TIMES])
        counts = laps[["boards", "first_timeout", "timeout"]].to_numpy()
        places_of = defaultdict(list)
        for place, group in enumerate(_groups_in(laps)):
            places_of[group].append(place)
        for (solver, value), places in places_of.items():
            boards, first_timeouts, timeouts = counts[places].sum(axis=0)
            first_seconds, seconds = times[places].sum(axis=0)
            noise = noise_of_a_run(times[places], runs[places].sum(axis=0)) if self._pairs.one_run else Noise()
            first, has_failed = self._firsts[solver], self._has_failed[solver]
            speed = Speed(first, boards, first_seconds, seconds, noise, first_timeouts, timeouts, has_failed)
            yield (solver, value), speed

    def table(self) -> Table:
        """Without a history's steps."""
        return self._table(self.first, self.first, [solver for solver in self.speeds if solver not in self._steps])

    def table_of_steps(self) -> Table:
        stepped = [solver for solver in self.speeds if solver in self._steps]
        return self._table("the last right revision before it", "before", stepped)

    def _table(self, first: str, heading: str, solvers: Iterable[str]) -> Table:
        shown = {solver: self.speeds[solver] for solver in solvers}
        speeds = shown.values()
        rows = pd.DataFrame([{"solver": solver, **self.cells(speed)} for solver, speed in shown.items()])
        table = tabled("Speed against " + first, rows, ["solver", *_SHOWN], first_seconds=heading)
        notes = [f"Speed is the time of {first} over its own, on the same boards: higher is faster."]
        if any(speed.timeouts or speed.first_timeouts for speed in speeds):
            notes.append("A timeout of one of the two counts with the time that it was given.")
        if again := [solver for solver, speed in shown.items() if speed.rounds]:
            notes.append(f"The figures of {', '.join(again)} come from measuring again.")
        if not self._pairs.one_run:
            notes.append(SEPARATE_RUNS)
        elif any(speed.is_open for speed in speeds):
            notes.append("With too little data, add boards or use --repeat 5.")
        table.note = " ".join(notes)
        return table

    def unmeasured(self) -> Lines:
        names = [name for name in self._firsts if name not in self.speeds and name not in self._steps]
        return Lines(f"No speed: they finished no board that {self.first} did", [", ".join(names)] if names else [])

    def starts(self, start_seconds: Mapping[str, float | None]) -> Lines:
        lines = []
        for solver, ok, mean in self._figures.solvers[["ok", "mean_seconds"]].itertuples():
            start = start_seconds.get(solver)
            if ok and start and start > mean / 2:
                lines.append(f"{solver}: about {duration(min(start, mean))} of {duration(mean)} a board")
        advice = "That hides differences in speed. Use harder boards, or NAME=stream:COMMAND, which starts only once."
        return Lines("Time that is mostly the start of a process", and_more(lines[:3], len(lines)), note=advice)


def _groups_in(rows: pd.DataFrame) -> list[Group]:
    return [(solver, value) for solver, value in rows[["solver", "value"]].to_numpy(object, na_value=None)]


def _interval(speed: Speed) -> str:
    if speed.is_open:
        return "too little data"
    if speed.high == math.inf:
        return f"over {figure(speed.low)}"
    return f"{figure(speed.low)} to {figure(speed.high)}" if speed.low else f"under {figure(speed.high)}"
