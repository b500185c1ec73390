"""The revisions of one solver: which commit broke it, and which slowed it."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from batch2048.reports.comparison import Comparison, steps_of
from batch2048.reports.document import Case, Cases, Lines, Part, Roster, Timeline
from batch2048.reports.document.wording import counted, figure, short
from batch2048.reports.figures import Figures
from batch2048.reports.gate import Limit, slowdown
from batch2048.reports.scoreboard import Scoreboard
from batch2048.reports.speed import Speed
from batch2048.reports.tables import Record, tabled
from batch2048.reports.tally import FAILURES
from batch2048.solvers.choosing.history import WORKING_TREE, Revision

_SLOWER_PERCENT = 5  # without a gate
_NOTE = (
    "Speed is against the last right revision before it: higher is faster. "
    "A step is slower if it takes over {percent:g}% longer, with confidence that allows for {steps}."
)


class History:
    def __init__(
        self, revisions: Sequence[Revision], figures: Figures, scoreboard: Scoreboard, percent: float | None
    ) -> None:
        self._revisions = revisions
        self._figures = figures
        self._standings = scoreboard.standings
        self.steps = steps_of([revision.solver for revision in revisions], figures)
        self.steps |= {revision.solver: None for revision in revisions if self._verdict(revision) == "CE"}
        self.comparison = Comparison(figures, self.steps)
        self._speeds_of_the_run = dict(self.comparison.speeds)
        step_count = len(revisions) - len(self.without_step())
        self.limit = Limit(_SLOWER_PERCENT if percent is None else percent, step_count)

    def without_step(self) -> list[str]:
        """The revisions that don't compile, or that have no right one before them."""
        return [solver for solver, last_right in self.steps.items() if last_right is None]

    @property
    def first_wrong(self) -> Revision | None:
        return next(filter(self._is_wrong, self._revisions), None)

    @property
    def first_slower(self) -> Revision | None:
        return next(filter(self._is_slower, self._revisions), None)

    def headline(self) -> str:
        wrong, slower = self.first_wrong, self.first_slower
        overall = self._figures.overall
        none_wrong = "None is proven wrong." if overall["unjudged"] or overall["invalid"] else "None is wrong."
        sentences = [
            f"{counted(len(self._revisions), 'revision')} of {self._revisions[0].history}.",
            f"First wrong: {_label(wrong)}." if wrong else none_wrong,
            f"First slower: {_label(slower)}." if slower else "None is proven slower.",
        ]
        return " ".join(sentences)

    def answers(self, failures: Mapping[str, Case]) -> list[Part]:
        parts: list[Part] = []
        if wrong := self.first_wrong:
            parts.append(Cases(f"First wrong: {_titled(wrong)}", [failures[wrong.solver]], True, folded=False))
        if slower := self.first_slower:
            parts.append(Lines(f"First slower: {_titled(slower)}", self._how_much_slower(slower)))
        return parts

    def roster(self, failures: Mapping[str, Case]) -> Roster:
        rows = []
        for revision in self._revisions:
            standing = self._standings[revision.solver]
            speed = self._speed(revision)
            cells = self.comparison.cells(speed) if speed else {}
            cells["step"] = "slower" if self._is_slower(revision) else None
            cells |= {"commit": _label(revision), "verdict": standing.verdict, "score": standing.score}
            rows.append(cells | {"seconds": self._seconds(revision), "subject": short(revision.subject, 60)})
        names = ["commit", "verdict", "score", "seconds", "speed", "interval", "step", "subject"]
        table = tabled("Revisions", pd.DataFrame(rows), names, seconds="time")
        note = _NOTE.format(percent=self.limit.percent, steps=counted(self.limit.steps, "step"))
        if any(speed.rounds for speed in self.comparison.speeds.values()):
            note += " Speeds that the run's own times left in doubt were measured again."
        cases = [failures.get(revision.solver) for revision in self._revisions]
        return Roster.of(table, cases, note)

    def chart(self) -> Timeline:
        """It shows the times of the run itself, which alone are all from one state of the machine."""
        points = []
        for revision in self._revisions:
            seconds, speed = self._seconds(revision), self._speeds_of_the_run.get(revision.solver)
            if speed and speed.is_open:
                speed = self._speed(revision)
            spread = speed.ratio / speed.low if speed and speed.low else math.nan
            mark = "wrong" if self._is_wrong(revision) else "slower" if self._is_slower(revision) else "right"
            points.append((seconds, seconds / spread, seconds * spread, mark))
        labels = list(map(_label, self._revisions))
        frame = pd.DataFrame(points, labels, ["seconds", "low", "high", "mark"])
        note = "An upright line is the 95% interval of that step."
        return Timeline("Time over the commits", frame.dropna(subset="seconds"), "", "time on all boards", note=note)

    def fields(self) -> Record:
        """For the JSON."""
        revisions = [
            {
                "solver": revision.solver,
                "commit": revision.commit,
                "subject": revision.subject,
                "verdict": self._verdict(revision),
                "speed": self.comparison.fields(revision.solver),
            }
            for revision in self._revisions
        ]
        wrong, slower = self.first_wrong, self.first_slower
        return {"revisions": revisions, "first_wrong": wrong and wrong.commit, "first_slower": slower and slower.commit}

    def _how_much_slower(self, revision: Revision) -> list[str]:
        speed = self.comparison.speeds[revision.solver]
        if speed.timeouts:
            return [f"it timed out on {counted(speed.timeouts, 'board')} that {speed.against} finished"]
        lines = [slowdown(speed), f"the 95% interval is {figure(1 / speed.high)} to {figure(1 / speed.low)} times"]
        if speed.rounds:
            lines.append(f"that was measured again, in {speed.rounds} rounds")
        return lines

    def _verdict(self, revision: Revision) -> str:
        return self._standings[revision.solver].verdict

    def _speed(self, revision: Revision) -> Speed | None:
        return self.comparison.speeds.get(revision.solver)

    def _seconds(self, revision: Revision) -> float:
        return self._figures.solvers.at[revision.solver, "seconds"]

    def _is_wrong(self, revision: Revision) -> bool:
        verdict = self._verdict(revision)
        return verdict in FAILURES and verdict != "CE"

    def _is_slower(self, revision: Revision) -> bool:
        speed = self._speed(revision)
        return speed is not None and self.limit.is_surely_exceeded(speed)


def _label(revision: Revision) -> str:
    return WORKING_TREE if revision.commit == WORKING_TREE else revision.solver.rpartition("@")[2]


def _titled(revision: Revision) -> str:
    return f"{_label(revision)} {short(revision.subject, 200)}".strip()
