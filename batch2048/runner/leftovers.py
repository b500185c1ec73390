"""The boards that a block's first visit left over, for one pass.

They are dealt out in small tasks. A task gives back what it has no time for, and sets aside any board that
outlasts its patience, so a slow board holds up neither finished rows nor waiting ones.
"""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array, Boards
from batch2048.pool.tasks import Job, Task, Turn
from batch2048.runner.first_try import Budget, budget_for, first_try, is_slow
from batch2048.runner.plan import Pass
from batch2048.runner.progress import Progress, Standing
from batch2048.runner.slow_board import CRASHED_ROW, SlowBoard
from batch2048.solvers.interface import Outcomes

TASK_SECONDS = 0.2
SHORT_TASK_SECONDS = 0.02  # in a comparison, so that solvers meet the same state of the machine
GROWTH = 4  # of a task over the latest, since a few boards say little about the rest


@dataclass
class Leftovers:
    way: Pass
    boards: Boards  # the whole block's
    first: int  # the number of its first record
    is_timed: bool  # against other solvers
    keep: Callable[[Array, Outcomes], None]  # takes the last word on some rows
    ids: pa.Array  # the whole block's
    progress: Progress
    pace: float = math.inf  # seconds a board in the latest task
    latest_count: int = 0

    def deal(self, rows: Array) -> Job[None]:
        while len(rows):
            load = yield Turn(self.first + rows[0], math.ceil(len(rows) / self._count()))
            count = min(self._count(), math.ceil(len(rows) / load.workers))  # so that all workers end together
            yield self._try(rows[:count], budget_for(self.way, load, self.pace if self.latest_count == 1 else 0))
            rows = rows[count:]

    def set_aside(self, rows: Array, starts: Outcomes) -> Job[None]:
        """`starts` are what the first tries of those slow boards found."""
        for index in range(len(rows)):
            yield self._finish_slow(rows[index : index + 1], starts.take(slice(index, index + 1)))

    def _count(self) -> int:
        seconds = SHORT_TASK_SECONDS if self.is_timed else TASK_SECONDS
        return max(int(min(seconds / self.pace, GROWTH * self.latest_count)), 1)

    def _try(self, rows: Array, budget: Budget) -> Job[None]:
        # Going on with one board alone corners any that kills its worker, and spares the others.
        alone = Task(first_try, (self.way, self.boards[rows[:1]], budget), last_resort=CRASHED_ROW)
        found = yield alone if len(rows) == 1 else Task(first_try, (self.way, self.boards[rows], budget), alone)
        tried, slow = rows[: len(found)], is_slow(self.way, found, budget)
        self.latest_count = len(found)  # 0 if a stall used up the time between one board's first moves
        self.pace = np.nansum(found["seconds"]) / max(len(found), 1) + 1e-6
        self.keep(tried[~slow], found.take(~slow))
        yield from self.set_aside(tried[slow], found.take(slow))
        yield from self.deal(rows[len(found) :])

    def _finish_slow(self, row: Array, start: Outcomes) -> Job[None]:
        if self.is_timed and self.way.split == "never" and not self.way.per_move:
            yield from self._search_whole(row, start)
            return
        board = SlowBoard(self.boards[row], self.way, start, self.first + row[0])
        with self._watching(row, board.standing):
            outcome = yield from board.finish()
        self.keep(row, outcome)

    def _search_whole(self, row: Array, start: Outcomes) -> Job[None]:
        """From the beginning and in one task, so that its time is that of one search."""
        load = yield Turn(self.first + row[0], slow=True)
        began = time.perf_counter()

        def standing() -> Standing:
            return Standing(time.perf_counter() - began, int(start["tile"][0]), int(start["bound"][0]))

        with self._watching(row, standing):
            yield from self._try(row, replace(budget_for(self.way, load), patience=math.inf))

    def _watching(self, row: Array, standing: Callable[[], Standing]) -> AbstractContextManager[None]:
        return self.progress.watching(self.ids[row[0]].as_py(), standing, self.way.time_limit)
