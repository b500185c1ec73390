"""The summary of `compare`, which knows more than its rows hold, and still has its solvers to ask.

It has three forms: a history, a class with its verdicts, or just some solvers side by side.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import pandas as pd

from batch2048.errors import notice, printable
from batch2048.reports.comparison import Comparison
from batch2048.reports.document import Case, Cases, Document, Lines, Part, Roster
from batch2048.reports.figures import Figures
from batch2048.reports.gate import Gate
from batch2048.reports.history import History
from batch2048.reports.scoreboard import NOT_RUN, NotRun, Scoreboard
from batch2048.reports.speed import Speed
from batch2048.reports.stories import TRUTH_SECONDS, Cause, case_of_solver
from batch2048.reports.summary import Summary, on_the_page
from batch2048.reports.tables import Record, tabled
from batch2048.reports.tally import Tally
from batch2048.reports.timing import Stopwatch, measured_again
from batch2048.solvers.choosing.history import Revision


class Compared:
    def __init__(
        self,
        tally: Tally,
        percent: float | None = None,
        revisions: Sequence[Revision] = (),
        not_run: Sequence[NotRun] = (),
    ) -> None:
        """`percent` sets a speed gate, and `revisions` are those of a history."""
        self._figures = figures = Figures(tally)
        self.scoreboard = Scoreboard(tally, not_run)
        self._history = History(revisions, figures, self.scoreboard, percent) if revisions and figures.names else None
        self._comparison = self._history.comparison if self._history else Comparison(figures)
        self._summary = Summary(figures, self._comparison)
        without_step = self._history.without_step() if self._history else []
        self._gated = [solver for solver in figures.names[1:] if solver not in without_step]
        self._gate = None if percent is None else Gate(percent, len(self._gated))
        self.failures = self._summary.lists.smallest_failures()
        self.causes: dict[str, Cause] = {}

    def measure_again(self, stopwatch: Stopwatch, is_quiet: bool = False) -> None:
        """Each speed that the gate or the history needs, and that the run left in doubt."""
        limit = self._gate or (self._history and self._history.limit)
        if not limit:
            return
        speeds = self._comparison.speeds
        for solver in self._gated:
            speed = speeds.get(solver)
            if speed and not limit.is_settled(speed) and self._finished_all(solver, speed):
                if not is_quiet:
                    notice("the run leaves a speed in doubt, so it is measured again")
                sample = self._figures.tally.pairs.sample.boards()
                speeds[solver] = measured_again(solver, speed, sample, stopwatch, limit.is_settled)

    def document(self, wall_seconds: float | None = None, start_seconds: Mapping[str, float | None] = {}) -> Document:
        summary = self._summary
        starts = self._comparison.starts(start_seconds)
        answers: list[Part] = []
        if self._history:
            headline = self._history.headline()
            answers = self._history.answers(self._cases)
            parts = self._parts_of_history(self._history, starts)
        elif self.scoreboard.standings:
            headline = self.scoreboard.counts()
            parts = self._parts_of_class(starts)
        else:
            headline = summary.headline(wall_seconds)
            parts = self._parts_side_by_side(starts)

        data = summary.fields(wall_seconds)
        data["passed"] = summary.all_is_well and not self.scoreboard.not_run
        data["solvers"] = [fields | self._fields_of(fields["solver"]) for fields in data["solvers"]]
        data["not_run"] = [{"path": printable(path), "reason": reason} for _, path, reason in self.scoreboard.not_run]
        data["history"] = self._history and self._history.fields()
        if self._gate:
            speeds = {solver: self._comparison.speeds.get(solver) for solver in self._gated}
            is_unchanged = len(self._figures.names) == 1  # a history in which no commit touched the solver
            gate, data["gate"] = self._gate.outcome(speeds, data["passed"], is_unchanged)
            # A gate that was passed must not look like good news.
            is_last = data["gate"]["passed"] and not data["passed"]
            parts.insert(len(parts) if is_last else 0, gate)
            data["passed"] = data["passed"] and data["gate"]["passed"]
        return Document(headline, [*answers, *parts], data, summary.frames)

    def _parts_side_by_side(self, starts: Lines) -> list[Part]:
        summary = self._summary
        not_run = [f"{path}: {reason}" for _, path, reason in self.scoreboard.not_run]
        causes = [f"{solver}: {cause.story()}" for solver, cause in self.causes.items() if cause.sentence]
        failures = [*summary.lists.failures(), *summary.lists.unjudged()]
        return [
            summary.solvers(),
            Lines("Not run (NR)", not_run),
            *self._speed_parts(starts),
            *summary.groups(),
            *summary.charts(),
            Lines("Likely causes", causes),
            *failures,
            *on_the_page([*summary.costs(), *summary.lists.slowest(failures)]),
        ]

    def _parts_of_class(self, starts: Lines) -> list[Part]:
        """Without a gate it has no speeds, since whoever comes first by name is no measure for the others."""
        summary = self._summary
        rows: list[Record] = []
        for solver, standing in self.scoreboard.standings.items():
            cause = self.causes[solver].key if solver in self.causes else ""
            cells = {"solver": solver, "verdict": standing.verdict, "score": standing.score, "cause": cause}
            rows.append(cells | {"worst_seconds": self._figures.solvers.at[solver, "worst_seconds"]})
        failures = self._cases
        cases = list(map(failures.get, self.scoreboard.standings))
        for name, path, reason in self.scoreboard.not_run:
            rows.append({"solver": name, "verdict": NOT_RUN, "cause": ""})
            cases.append(Case(name, None, None, [f"{path} is not run: {reason}"], gist=reason))
        names = ["solver", "verdict", "score", "worst_seconds", "cause"]
        table = tabled("Verdicts", pd.DataFrame(rows), names, worst_seconds="time")
        return [
            Roster.of(table, cases, "The time is that of its slowest board."),
            *summary.lists.unjudged(),
            Cases("Failures", list(filter(None, cases)), True, only="text"),
            *summary.lists.invalid_records(),
            *(self._speed_parts(starts) if self._gate or self._history else []),
            *summary.groups(with_speeds=self._gate is not None),
            *summary.charts_of_groups(),
        ]

    def _parts_of_history(self, history: History, starts: Lines) -> list[Part]:
        summary = self._summary
        parts: list[Part] = [history.chart(), history.roster(self._cases)]
        if len(self._figures.names) > len(history.steps) or self.scoreboard.not_run:  # other solvers ran beside it
            return [*parts, *self._parts_of_class(starts)]
        return [*parts, *summary.lists.unjudged(), *summary.lists.invalid_records(), starts, *summary.groups()]

    def _speed_parts(self, starts: Lines) -> list[Part]:
        return [self._comparison.table(), self._comparison.unmeasured(), starts] if self._figures.several else []

    @cached_property
    def _cases(self) -> dict[str, Case]:
        """One for each solver that failed."""
        time_limit = TRUTH_SECONDS / max(len(self.failures), 1)
        return {
            solver: case_of_solver(row, self.scoreboard.failed_boards(solver), self.causes.get(solver), time_limit)
            for solver, row in self.failures.items()
        }

    def _fields_of(self, solver: str) -> Record:
        fields: Record = {"cause": self.causes[solver].key if solver in self.causes else ""}
        if standing := self.scoreboard.standings.get(solver):
            fields |= {"verdict": standing.verdict, "passed": standing.passed, "first_failed": standing.first_failed}
        return fields

    def _finished_all(self, solver: str, speed: Speed) -> bool:
        """If either of the two did not, the run fails in any case, and each round would wait out its timeouts."""
        finished = self._figures.solvers["ok"]
        return not (speed.timeouts or speed.first_timeouts) and speed.boards == finished.max()
