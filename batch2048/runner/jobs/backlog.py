"""The boards that a block's visit left over.

They are dealt out in tasks of about a fifth of a second. A task gives back what it has no time for, and sets
aside any board that outlasts its patience, so a slow board holds up neither finished rows nor waiting ones.
"""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from batch2048.boards import Array
from batch2048.rules import MOVES
from batch2048.runner.first_try import Budget, first_try, is_slow, merged
from batch2048.runner.jobs.job import Job, Load, Progress
from batch2048.runner.pools.pool import MOST_DEATHS, Lost, Task, crashed
from batch2048.runner.slow.board import SlowBoard
from batch2048.solvers.interface import Outcomes

if TYPE_CHECKING:
    from batch2048.runner.jobs.block import BlockJob

TASK_SECONDS = 0.2
SHORT_TASK_SECONDS = 0.02  # in a comparison, so that solvers meet the same state of the machine
FIRST_COUNT = 32


@dataclass
class Pace:
    """How a pass's latest task went."""

    seconds: float | None = None  # per board
    count: int = 0

    def note(self, seconds: float, count: int) -> None:
        self.seconds, self.count = seconds + 1e-6, count


@dataclass
class _Try:
    """One task, or with --split always one for each first move."""

    rows: Array
    budget: Budget
    results: dict[int | None, Any] = field(default_factory=dict)


class Backlog(Job):
    def __init__(self, block: "BlockJob", which: int, rows: Array, most: float = math.inf, deaths: int = 0) -> None:
        """At `most` that many boards go into a task."""
        self.block, self.which, self.rows, self.most, self.deaths = block, which, rows, most, deaths
        self.own, self.pace = block.shared.plan.passes[which], block.shared.paces[which]
        self.comparing, self.position = block.shared.plan.comparing, _position(block, rows)
        self.moves = list(range(len(MOVES))) if self.own.split == "always" else [None]
        self._tasks: list[Task] = []

    def waiting(self) -> int:
        return len(self._tasks) + math.ceil(len(self.rows) / self._count(TASK_SECONDS))

    def next_task(self, load: Load) -> Task:
        if not self._tasks:
            count = self._count(SHORT_TASK_SECONDS if self.comparing else TASK_SECONDS)
            if load.ending and load.workers > 1:  # so that all workers end together
                count = min(count, max(math.ceil(len(self.rows) / load.workers), self._count(SHORT_TASK_SECONDS / 4)))
            tried, self.rows = (
                _Try(self.rows[:count], self._budget(load, min(count, len(self.rows)))),
                self.rows[count:],
            )
            arguments = self.own, self.block.boards[tried.rows], tried.budget
            self._tasks = [Task(first_try, (*arguments, move), self.own.solver, (tried, move)) for move in self.moves]
        if len(self._tasks) == 1 and len(self.rows):
            self.position = _position(self.block, self.rows)
        return self._tasks.pop(0)

    def accept(self, task: Task, result: Outcomes | Lost) -> Progress:
        tried, move = task.ticket
        tried.results[move] = result
        if len(tried.results) < len(self.moves):
            return Progress()
        results = [tried.results[move] for move in self.moves]
        if deaths := max(result.deaths if isinstance(result, Lost) else 0 for result in results):
            return self._lost(tried.rows, deaths)
        found = results[0] if len(results) == 1 else merged(self.own, self.block.boards[tried.rows], results)
        rows, untried = tried.rows[: len(found)], tried.rows[len(found) :]
        if len(rows):
            self.pace.note(float(np.nansum(found["seconds"])) / len(rows), len(rows))
        slow = is_slow(self.own, found, tried.budget)
        jobs = SlowJob.for_each(self.block, self.which, rows[slow], found.take(slow))
        jobs += [Backlog(self.block, self.which, untried, self.most)] if len(untried) else []
        progress = self.block.finish(self.which, rows[~slow], found.take(~slow))
        return replace(progress, jobs=progress.jobs + jobs)

    def _count(self, seconds: float) -> int:
        """Users' solvers start with care, since a board of theirs can't be set aside."""
        growth = FIRST_COUNT if self.own.solver.built_in else 4
        if self.pace.seconds is None:
            return int(min(FIRST_COUNT if self.own.solver.built_in else 1, self.most))
        return max(1, int(min(seconds / self.pace.seconds, growth * self.pace.count, self.most)))

    def _budget(self, load: Load, count: int) -> Budget:
        if not self.own.solver.built_in or self.slow:
            return replace(load.budget, patience=math.inf)
        # Among boards that are all slow, setting each aside would only waste its start.
        usual = 10 * (self.pace.seconds or 0) if count == 1 and not load.ending else 0
        return replace(load.budget, patience=max(load.budget.patience, usual))

    def _lost(self, rows: Array, deaths: int) -> Progress:
        """Halving the task corners a board that kills its worker, and spares the others."""
        if len(rows) > 1:
            return Progress([Backlog(self.block, self.which, rows, most=len(rows) // 2)])
        if self.deaths + deaths >= MOST_DEATHS:
            return self.block.finish(self.which, rows, crashed())
        return Progress([type(self)(self.block, self.which, rows, deaths=self.deaths + deaths)])


class TimedAfresh(Backlog):
    """A slow board of a comparison. Its time must be that of one whole search."""

    slow = True


class SlowJob(Job):
    slow = True

    def __init__(self, block: "BlockJob", which: int, row: Array, start: Outcomes) -> None:
        self.block, self.which, self.row, self.position = block, which, row, _position(block, row)
        self.board = SlowBoard(block.boards[row], block.shared.plan.passes[which], start)

    @classmethod
    def for_each(cls, block: "BlockJob", which: int, rows: Array, starts: Outcomes) -> list[Job]:
        plan, each = block.shared.plan, [slice(index, index + 1) for index in range(len(rows))]
        if plan.comparing and not plan.passes[which].starts_with_subtrees():
            return [TimedAfresh(block, which, rows[own]) for own in each]
        return [cls(block, which, rows[own], starts.take(own)) for own in each]

    def waiting(self) -> int:
        return self.board.waiting()

    def next_task(self, load: Load) -> Task:
        return self.board.next_task(load.workers)

    def accept(self, task: Task, result: Outcomes | Lost) -> Progress:
        outcome = self.board.accept(task.ticket, result)
        return Progress([self]) if outcome is None else self.block.finish(self.which, self.row, outcome)


def _position(block: "BlockJob", rows: Array) -> tuple[int, int]:
    return block.shard, block.records.start + int(rows[0])
