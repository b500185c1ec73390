"""One input with a result file of its own. Workers do all the reading and writing, on a disk that they share.

A shard of one block needs one task. A larger one is cut up and stashed, so that all workers can take its blocks.
"""

import socket
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from batch2048.errors import UserError
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sources import Source
from batch2048.results.files import whole_file
from batch2048.runner.first_try import Budget
from batch2048.runner.jobs.block import BlockJob, Shared
from batch2048.runner.jobs.job import Load, Progress, StepByStep
from batch2048.runner.plan import Plan
from batch2048.runner.pools.pool import Task
from batch2048.runner.saving.stash import Stashed, discard, fetch, stash
from batch2048.runner.visit import Part, Visit, visit
from batch2048.solvers.interface import Stop

BLOCK_BYTES = 2**24  # large, since a task is nearly all that the parent pays for
_TIME_SLICE = 1.0


@dataclass
class Opened:
    digest: str
    blocks: list[tuple[Stashed | None, range]]  # with their records' numbers
    visit: Visit | None = None  # of an only block


def open_shard(stop: Stop, plan: Plan, source: Source, result: Path, folder: Path, budget: Budget | None) -> Opened:
    for path in (source.path, folder):
        if not path or not path.exists():
            cause = f"the worker on {socket.gethostname()} can't see {path}"
            raise UserError(f"{cause}; with -o DIR/, all workers need the inputs and DIR under the same paths")
    digest, blocks = source.digest(), source.blocks(plan.reader.reading, BLOCK_BYTES)
    head, done = list(islice(blocks, 2)), None
    if len(head) == 1 and budget:
        done = visit(stop, plan, head[0], 0, [], budget, None)
        if done.part:
            write_shard(stop, plan, [done.part.rows], result, folder)
            done.part.rows = None
            return Opened(digest, [(None, range(len(head[0])))], done)
    stashed = [(stash(block, folder), range(block.first, block.first + len(block))) for block in chain(head, blocks)]
    return Opened(digest, list(stashed), done)


def write_shard(stop: Stop, plan: Plan, parts: list[object], result: Path, folder: Path) -> None:
    assert plan.file_format
    if not stop.is_set():
        with whole_file(result, folder) as stream:
            plan.file_format.join(stream, plan.schema, map(fetch, parts))


class ShardJob(StepByStep):
    def __init__(self, shared: Shared, dataset: Dataset, number: int, result: Path) -> None:
        self.shared, self.dataset, self.number, self.result = shared, dataset, number, result
        self.source = dataset.sources[number]
        self.position, self.subject = (number, -1), self.source.origin
        self.parts: dict[int, Part] = {}
        self.block_count: int | None = None

    def step(self, load: Load) -> Task:
        plan, journal, folder = self.shared.plan, self.shared.journal, self.shared.folder
        assert journal
        if self.block_count is not None:
            return Task(write_shard, (plan, [part.rows for part in self._in_order()], self.result, folder))
        is_fresh = plan.solves_on_first_visit() and not self.deaths and not journal.has_pieces(self.number)
        return Task(open_shard, (plan, self.source, self.result, folder, _longer(load).budget if is_fresh else None))

    def stepped(self, result: Opened | None) -> Progress:
        if result is None:
            return self._written()
        assert self.shared.journal
        self.shared.journal.check_shard(self.number, self.source.origin, result.digest)
        self.source.known_digest, self.block_count = result.digest, len(result.blocks)
        self.dataset.count(sum(len(records) for _, records in result.blocks), self.source.size)
        blocks = [_BlockOfShard(self, block, index, records) for index, (block, records) in enumerate(result.blocks)]
        if result.visit:
            blocks[0].is_ready = False
            return blocks[0].stepped(result.visit)
        return Progress(list(blocks)) if blocks else self.again()

    def take(self, index: int, part: Part) -> Progress:
        self.parts[index] = part
        if part.rows is None:
            return self._written()
        return self.again() if len(self.parts) == self.block_count else Progress()

    def _written(self) -> Progress:
        parts = self._in_order()
        for part in parts:
            discard(part.rows)
        tallies, names = (
            [own for part in parts for own in part.tallies],
            set[str]().union(*(part.names for part in parts)),
        )
        return Progress(part=(self.number, Part(None, tallies, all(part.all_is_well for part in parts), names)))

    def _in_order(self) -> list[Part]:
        return [self.parts[index] for index in sorted(self.parts)]


class _BlockOfShard(BlockJob):
    def __init__(self, job: ShardJob, block: Stashed | None, index: int, records: range) -> None:
        super().__init__(job.shared, block, index, records, job.number)  # type: ignore[arg-type]
        self.job, self.subject = job, job.subject

    def step(self, load: Load) -> Task:
        return super().step(_longer(load))

    def written(self, part: Part) -> Progress:
        discard(self.block)
        return self.job.take(self.index, part)


def _longer(load: Load) -> Load:
    return replace(load, budget=replace(load.budget, time_slice=_TIME_SLICE)) if load.workers > 1 else load
