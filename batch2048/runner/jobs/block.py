"""One block, from its first visit to its rows."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.inputs.block import Block
from batch2048.runner.jobs.backlog import Backlog, Pace, SlowJob
from batch2048.runner.jobs.job import Job, Load, Progress, StepByStep
from batch2048.runner.plan import Plan
from batch2048.runner.pools.pool import Task
from batch2048.runner.saving.pieces import Piece
from batch2048.runner.saving.stash import Stashed
from batch2048.runner.visit import Part, Visit, visit
from batch2048.solvers.interface import Outcomes

if TYPE_CHECKING:
    from batch2048.runner.saving.journal import Journal


@dataclass
class Shared:
    """What all jobs of a run have in common."""

    plan: Plan
    journal: "Journal | None" = None
    folder: Path | None = None  # where workers leave rows, if they share the parent's disk
    paces: list[Pace] = field(init=False)

    def __post_init__(self) -> None:
        self.paces = [Pace() for _ in self.plan.passes]


class BlockJob(StepByStep):
    boards: Boards  # if some are left over

    def __init__(self, shared: Shared, block: Block | Stashed, index: int, records: range, shard: int = 0) -> None:
        """`records` are the numbers under which its outcomes are saved."""
        self.shared, self.block, self.index, self.records, self.shard = shared, block, index, records, shard
        self.position, self.subject = (shard, records.start), f"the records from number {records.start + 1}"
        self.pieces: list[Piece] = []
        self.open_passes: Array | None = None  # by row, after the first visit

    def step(self, load: Load) -> Task:
        plan, journal, is_first = self.shared.plan, self.shared.journal, self.open_passes is None
        if is_first and journal:
            self.pieces = journal.pieces(self.shard, self.records)
        # After a death the boards come back, so that one which kills its worker can be cornered.
        budget = load.budget if is_first and plan.solves_on_first_visit() and not self.deaths else None
        return Task(visit, (plan, self.block, self.records.start, self.pieces, budget, self.shared.folder))

    def stepped(self, result: Visit) -> Progress:
        is_first, self.open_passes = (
            self.open_passes is None,
            np.zeros(0 if result.part else len(self.records), np.int64),
        )
        for piece in result.pieces:
            self._keep(piece)
        jobs: list[Job] = []
        if result.boards is not None:
            self.boards = result.boards
            if result.pace is not None:
                self.shared.paces[0].note(result.pace, len(self.records) - result.known - len(result.untried[0]))
            for which, rows in enumerate(result.untried):
                self.open_passes[rows] += 1
                jobs += [Backlog(self, which, rows)] if len(rows) else []
            if result.slow:
                self.open_passes[result.slow[0]] += 1
                jobs += SlowJob.for_each(self, 0, *result.slow)
        progress = self.written(result.part) if result.part else Progress(jobs)
        if not is_first:
            return progress
        finished = len(self.records) - int(np.count_nonzero(self.open_passes))
        return replace(progress, solved=finished - result.known, known=result.known)

    def finish(self, which: int, rows: Array, outcomes: Outcomes) -> Progress:
        """Takes the last word on some boards that were left over."""
        assert self.open_passes is not None
        if len(rows):
            self._keep(Piece.of(which, self.records.start + rows, outcomes))
        self.open_passes[rows] -= 1
        progress = Progress() if self.open_passes.any() else self.again()
        return replace(progress, solved=int((self.open_passes[rows] == 0).sum()))

    def written(self, part: Part) -> Progress:
        return Progress(part=(self.index, part))

    def _keep(self, piece: Piece) -> None:
        self.pieces.append(piece)
        if self.shared.journal:
            self.shared.journal.save(self.shard, piece)
