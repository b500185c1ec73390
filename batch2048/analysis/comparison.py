"""What a summary says about the speed of several solvers."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from batch2048.analysis.document import Lines, Scatter, Table
from batch2048.analysis.document.wording import count, counted, duration, figure, short
from batch2048.analysis.figures import Figures
from batch2048.analysis.speed import Speed
from batch2048.analysis.tables import Record
from batch2048.tally.piles import Pile

SEPARATE_RUNS = "Separate runs are noisy: one program's time can differ by tens of percent. For a verdict, use compare."
_TIMES = ["first_seconds", "seconds"]
_POINTS_PER_PAGE = 5000
_MOST_CHARTS = 100


class Comparison:
    def __init__(self, figures: Figures, allowed_percent: float | None = None) -> None:
        self._figures = figures
        self._pairs = figures.tally.pairs
        self._first = next(iter(figures.names), "")
        self._allowed_percent = allowed_percent
        self._speeds: dict[str, Speed] = {}
        for solver, laps in self._by_solver(self._pairs.laps):
            totals = laps.sum(numeric_only=True)
            runs = np.column_stack([totals.filter(regex=f"^{name}_run") for name in _TIMES])
            counts = totals[["boards", "first_timeout", "timeout"]].astype(int)
            self._speeds[solver] = Speed(laps[_TIMES].to_numpy(), runs, *counts, one_run=self._pairs.one_run)
        self.too_slow = [
            solver
            for solver, speed in self._speeds.items()
            if allowed_percent is not None and speed.fails(allowed_percent)
        ]

    def _by_solver(self, pile: Pile) -> Iterable[tuple[str, pd.DataFrame]]:
        return self._figures.named(pile.frame()).groupby("solver", sort=False) if pile.parts else []

    def fields(self, solver: str) -> Record | None:
        speed = self._speeds.get(solver)
        return {"against": self._first, **vars(speed), "low": speed.low or None} if speed else None

    def gate_fields(self) -> Record | None:
        if self._allowed_percent is None:
            return None
        return {"percent": self._allowed_percent, "passed": not self.too_slow, "too_slow": self.too_slow}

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
        rows = [_row(solver, speed)[: len(header)] for solver, speed in self._speeds.items()]
        return Table(f"Speed against {first}", rows, header, note=note)

    def unmeasured(self) -> Lines:
        missing = ", ".join(short(solver) for solver in self._figures.names[1:] if solver not in self._speeds)
        title = f"No speed: they finished no board that {short(self._first)} did"
        return Lines(title, [short(missing, 1000)] if missing else [])

    def gate(self) -> Lines:
        percent = self._allowed_percent
        if percent is None:
            return Lines("", [])
        lines = [f"{short(solver)} {self._at_gate(speed, percent)}" for solver, speed in self._speeds.items()]
        return Lines(f"Speed gate of {percent:g}%: {'failed' if self.too_slow else 'passed'}", lines)

    def _at_gate(self, speed: Speed, percent: float) -> str:
        first = short(self._first)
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
        first = short(self._first, 30)
        charts = []
        for solver, points in self._by_solver(self._pairs.points):
            name = short(solver, 30)
            shown = points[_TIMES].to_numpy()[: _POINTS_PER_PAGE // len(self._speeds)]
            charts.append(Scatter(f"{name} against {first}", shown, first, name, self._figures.names.index(solver)))
        return charts[:_MOST_CHARTS]


def _row(solver: str, speed: Speed) -> list[str]:
    ratio = "-" if math.isnan(speed.ratio) else f"{figure(speed.ratio)}x"
    times = map(duration, (speed.first_seconds, speed.seconds))
    return [short(solver), count(speed.boards), *times, ratio, _interval(speed), speed.verdict]


def _interval(speed: Speed) -> str:
    if speed.is_open:
        return "too little data"
    if speed.high == math.inf:
        return f"over {figure(speed.low)}"
    return f"{figure(speed.low)} to {figure(speed.high)}" if speed.low else f"under {figure(speed.high)}"
