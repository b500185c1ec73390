"""What a summary says about the speed of several solvers."""

import math
from collections.abc import Mapping

import pandas as pd

from batch2048.analysis.document import Lines, Scatter, Table
from batch2048.analysis.document.wording import count, counted, duration, figure, short
from batch2048.analysis.summary.figures import Figures
from batch2048.analysis.summary.speed import Speed, speed_of

SEPARATE_RUNS = "Separate runs are noisy: one program's time can differ by tens of percent. For a verdict, use compare."
_POINTS_PER_PAGE = 5000
_MOST_CHARTS = 100


class Comparison:
    def __init__(self, figures: Figures, allowed_percent: float | None = None) -> None:
        self.figures, self.allowed_percent = figures, allowed_percent
        pairs = figures.tally.pairs
        self.one_run = pairs is None or pairs.one_run
        self.first = next(iter(figures.solvers), "")
        races = pairs.races if pairs else {}
        self.races = {label: races[solver] for solver, label in figures.labels.items() if solver in races}
        self.speeds = {solver: speed_of(race, self.one_run) for solver, race in self.races.items()}
        self.too_slow = [
            solver
            for solver, speed in self.speeds.items()
            if allowed_percent is not None and speed.fails(allowed_percent)
        ]

    def table(self) -> Table:
        first = short(self.first)
        rows = [
            [
                *(short(solver), count(speed.boards), duration(speed.first_seconds), duration(speed.seconds)),
                *("-" if math.isnan(speed.ratio) else f"{figure(speed.ratio)}x", _interval(speed), speed.verdict),
            ]
            for solver, speed in self.speeds.items()
        ]
        cells = pd.DataFrame(rows, columns=["solver", "boards", first, "its own", "speed", "95% interval", "verdict"])
        note = f"Speed is the time of {first} over its own, on the same boards: higher is faster."
        if any(speed.timeouts or speed.first_timeouts for speed in self.speeds.values()):
            note += " A timeout of one of the two counts with the time that it was given."
        if not self.one_run:
            cells, note = cells.iloc[:, :-2], f"{note} {SEPARATE_RUNS}"
        elif any(_is_open(speed) for speed in self.speeds.values()):
            note += " With too little data, add boards or use --repeat 5."
        return Table(f"Speed against {first}", cells, note)

    def unmeasured(self) -> Lines:
        missing = [short(solver) for solver in list(self.figures.solvers)[1:] if solver not in self.speeds]
        title = f"No speed: they finished no board that {short(self.first)} did"
        return Lines(title, [short(", ".join(missing), 1000)] if missing else [])

    def gate(self) -> Lines:
        if self.allowed_percent is None:
            return Lines("", [])
        title = f"Speed gate of {self.allowed_percent:g}%: {'failed' if self.too_slow else 'passed'}"
        return Lines(title, [f"{short(solver)} {self._at_gate(solver)}" for solver in self.speeds])

    def _at_gate(self, solver: str) -> str:
        speed, first = self.speeds[solver], short(self.first)
        if speed.timeouts:
            return f"fails: it timed out on {counted(speed.timeouts, 'board')} that {first} finished"
        if _is_open(speed):
            return "passes for want of data, which proves nothing"
        change = f"takes {figure(1 / speed.ratio)} times as long as {first}"
        if solver in self.too_slow:
            return f"fails: it {change}, and with 95% confidence at least {figure(1 / speed.at_most)} times"
        assert self.allowed_percent is not None
        if speed.low * (1 + self.allowed_percent / 100) < 1:
            return f"passes: it {change}, but the times are too noisy to rule out {self.allowed_percent:g}% more"
        return f"passes: it {change}"

    def starts(self, start_seconds: Mapping[str, float | None]) -> Lines:
        lines = []
        for own in self.figures.totals.itertuples():
            start = start_seconds.get(own.solver)
            if start and own.ok and start > own.mean_seconds / 2:
                share = duration(min(start, own.mean_seconds))
                lines.append(f"{short(own.solver)}: about {share} of {duration(own.mean_seconds)} a board")
        if len(lines) > 3:
            lines[2:] = [f"and {len(lines) - 2} more solvers"]
        if lines:
            lines.append("That hides differences in speed. NAME=stream:COMMAND starts one process for many boards.")
        return Lines("Time that is mostly the start of a process", lines)

    def charts(self) -> list[Scatter]:
        first, order = short(self.first, 30), list(self.figures.solvers)
        charts = []
        for solver, race in list(self.races.items())[:_MOST_CHARTS]:
            own, stride = short(solver, 30), math.ceil(len(race.points) * len(self.races) / _POINTS_PER_PAGE)
            charts.append(Scatter(f"{own} against {first}", first, own, race.points[::stride], order.index(solver)))
        return charts


def _is_open(speed: Speed) -> bool:
    return speed.low == 0 and speed.high == math.inf


def _interval(speed: Speed) -> str:
    if _is_open(speed):
        return "too little data"
    if speed.high == math.inf:
        return f"over {figure(speed.low)}"
    return f"{figure(speed.low)} to {figure(speed.high)}" if speed.low else f"under {figure(speed.high)}"
