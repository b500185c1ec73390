"""Cuts a chunk's boards into tasks of about a fifth of a second.

Nothing predicts what a board costs. A task stops when its time slice is over and gives the rest
back, and it sets aside any board that outlasts its *patience*. So a slow board holds up neither
finished rows nor waiting ones, and it is known to be worth splitting.
"""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from batch2048.boards import Array
from batch2048.rules import MOVES
from batch2048.runner.jobs import MOST_DEATHS, Chunk, Job, Lane, Load, Lost, Progress, Task, crashed
from batch2048.runner.split import SplitBoard
from batch2048.runner.subtrees import first_moves, merge
from batch2048.runner.tree import ROUNDS_UP_TO
from batch2048.solvers.interface import TIMEOUT, Outcomes, Work

TASK_SECONDS = 0.2
PATIENCE = 0.4
PATIENCE_WITH_IDLE_WORKERS = 0.1
FIRST_COUNT = 32


@dataclass
class Backlog:
    chunk: Chunk
    lane: Lane
    rows: Array
    most: int = 2**31  # boards in a task
    deaths: int = 0
    slow: bool = False  # known to outlast its patience, and not to be split
    _siblings: list[Task] = field(default_factory=list, init=False)
    _position: int = field(default=0, init=False)

    def position(self) -> int:
        return self.chunk.first + (self._position if self._siblings else self.rows[0])

    def waiting(self) -> int:
        return len(self.rows) + len(self._siblings)

    def is_over(self) -> bool:
        return not self.waiting()

    def next_task(self, load: Load) -> Task:
        if not self._siblings:
            count = self._count(load)
            rows, self.rows, self._position = self.rows[:count], self.rows[count:], self.rows[0]
            self._siblings = self._tasks(rows, load)
        return self._siblings.pop(0)

    def _count(self, load: Load) -> int:
        lane = self.lane
        if not lane.solver.built_in:  # a user's program can't be set aside, so it must hold up nothing
            return 1
        count = FIRST_COUNT if lane.pace is None else min(TASK_SECONDS / lane.pace, 32 * lane.last_count)
        share = math.inf if load.workers == 1 else load.waiting / load.workers + 0.99
        return max(1, int(min(count, share, self.most)))

    def _patience(self, count: int, load: Load) -> float:
        lane = self.lane
        may_split = lane.split != "never" and (load.workers > 1 or load.can_grow)
        if self.slow or not lane.solver.built_in:
            return math.inf
        if load.can_grow or (may_split and load.waiting - count < load.workers - 1):
            return PATIENCE_WITH_IDLE_WORKERS
        if count > 1:
            return PATIENCE
        # Among boards that are all slow, setting each aside would only waste its start.
        return max(PATIENCE, 10 * (lane.pace or 0)) if may_split else math.inf

    def _tasks(self, rows: Array, load: Load) -> list[Task]:
        lane, boards = self.lane, self.chunk.records.boards[rows]
        patience = self._patience(len(rows), load)
        time_slice = TASK_SECONDS / 2 if load.can_grow else 1.5 * TASK_SECONDS
        if lane.split != "always" and not lane.per_move:
            per_board = min(patience, lane.time_limit)
            works = [Work(boards, per_board, time_slice)]
        else:
            subtrees, per_board = first_moves(boards), min(patience, lane.time_limit, PATIENCE) / len(MOVES)
            if lane.split == "always":
                works = [Work(subtrees[move :: len(MOVES)], per_board, time_slice) for move in range(len(MOVES))]
            else:
                works = [Work(subtrees, per_board, time_slice + PATIENCE)]
        results: list[Outcomes | Lost | None] = [None] * len(works)

        def accept(index: int, result: Outcomes | Lost) -> Progress:
            results[index] = result
            if any(result is None for result in results):
                return Progress()
            if deaths := max(result.deaths if isinstance(result, Lost) else 0 for result in results):
                return self._lost(rows, deaths)
            return self._returned(rows, [result for result in results if isinstance(result, Outcomes)], per_board, load)

        return [Task(work, partial(accept, index)) for index, work in enumerate(works)]

    def _lost(self, rows: Array, deaths: int) -> Progress:
        """Halving the task corners a board that kills its worker, and spares the others."""
        if len(rows) > 1:
            return Progress(jobs=[replace(self, rows=rows, most=len(rows) // 2, deaths=0)])
        if self.deaths + deaths >= MOST_DEATHS:
            return crashed(rows)
        return Progress(jobs=[replace(self, rows=rows, deaths=self.deaths + deaths)])

    def _returned(self, rows: Array, parts: list[Outcomes], per_board: float, load: Load) -> Progress:
        lane, whole = self.lane, len(parts) == 1 and not self.lane.per_move
        outcomes = parts[0]
        if not whole:
            if len(parts) == 1:
                parts = [outcomes.take(slice(move, None, len(MOVES))) for move in range(len(MOVES))]
            count = min(map(len, parts))
            boards = self.chunk.records.boards[rows[:count]]
            outcomes = merge(boards, [part.take(slice(count)) for part in parts], lane.per_move)
        tried, untried = rows[: len(outcomes)], rows[len(outcomes) :]
        if len(tried):
            lane.pace = float(np.nansum(outcomes["seconds"])) / len(tried) + 1e-6
            lane.last_count = len(tried)

        set_aside = (outcomes["status"] == TIMEOUT) & (per_board < lane.time_limit)
        jobs: list[Job] = [replace(self, rows=untried)] if len(untried) else []
        for index in np.flatnonzero(set_aside).tolist():
            row, start = tried[index : index + 1], outcomes.take(slice(index, index + 1))
            # Deep searches of small boards live on the table, which subtrees would not share.
            pays = self.chunk.records.boards.depths[row[0]] <= ROUNDS_UP_TO and (load.workers > 1 or load.can_grow)
            apart = lane.split == "always" or (lane.split == "auto" and pays)
            if apart or lane.per_move:
                jobs.append(SplitBoard(self.chunk, lane, row, start, whole, apart))
            else:
                jobs.append(replace(self, rows=row, slow=True))
        if set_aside.any():
            tried, outcomes = tried[~set_aside], outcomes.take(~set_aside)
        return Progress(tried, outcomes, jobs)
