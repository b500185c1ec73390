"""One run: a dataset and options in, result rows out, in input order."""

import copy
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pyarrow as pa

from batch2048.inputs.dataset import Dataset
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.pool.local import LocalPool
from batch2048.pool.scheduler import SMALL_JOB_SECONDS, Scheduler
from batch2048.pool.tasks import Job
from batch2048.results.tables import FileFormat
from batch2048.runner.block import Part, part_of, warm_up
from batch2048.runner.options import Options
from batch2048.runner.plan import Plan, plan_of
from batch2048.runner.progress import ProgressBar
from batch2048.runner.saving.journal import Journal
from batch2048.runner.saving.updates import Updates
from batch2048.runner.shard import Shards
from batch2048.solvers.choosing.specs import prepare_all

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally


class Run:
    def __init__(self, dataset: Dataset, options: Options, tally: "Tally | None" = None, quiet: bool = True) -> None:
        """All rows are added to the `tally`, which must be empty. Unless `quiet`, a terminal gets a progress bar."""
        self.dataset, self.options, self.tally, self.quiet = dataset, options, tally, quiet
        self.plan = replace(plan_of(dataset, options), tally=copy.deepcopy(tally))
        self.schema = self.plan.schema
        self.solvers = self.plan.shown_solvers()
        self.all_is_well = True
        self.finished_boards = 0
        prepare_all(self.plan.solvers())
        warm_up()

    def tables(self, columns: Sequence[str] | None = None) -> Generator[pa.Table, None, None]:
        """Close the generator to end the run early."""
        return self._rows(self._blocks(replace(self.plan, columns=columns), None), None)

    def write(self, stream: BinaryIO, file_format: FileFormat, journal: Journal | None) -> None:
        plan = replace(self.plan, file_format=file_format, saving=bool(journal))
        with closing(self._rows(self._blocks(plan, journal), journal)) as parts:
            file_format.join(stream, self.schema, parts)

    def write_shards(
        self, results: Sequence[Path], file_format: FileFormat, journal: Journal, mirrors: bool, updates: Updates | None
    ) -> None:
        """A file for each input."""
        plan = replace(self.plan, file_format=file_format, saving=True, mirrors=mirrors, spill_folder=journal.folder)
        if updates:  # a second input may come later, and must not change the ids of the first
            plan = replace(plan, reader=replace(plan.reader, several_inputs=True))
        shards = starmap(Shards(self.dataset, plan, journal, updates, self._count).parts_of, enumerate(results))
        for _ in self._rows(shards, journal):
            pass

    def _blocks(self, plan: Plan, journal: Journal | None) -> Iterator[Job[list[Part]]]:
        def job(*arguments: Any) -> Job[list[Part]]:
            return [(yield from part_of(*arguments))]

        first = 0
        for block in self.dataset.blocks():
            yield job(block, range(first, first + len(block)), plan, journal, self._count)
            first += len(block)

    def _rows(self, jobs: Iterable[Job[list[Part]]], journal: Journal | None) -> Generator[Any, None, None]:
        """The rows of each part, in order."""

        def tick() -> None:
            self._count(0, 0)
            if journal:
                journal.commit_if_due()

        names: set[str] = set()
        self._bar = ProgressBar(self.quiet)
        results = self._scheduler(jobs).results(tick, journal.folder if journal else None)
        with closing(self._bar), closing(results):
            for parts in results:
                for part in parts:
                    if self.tally is not None and part.tally is not None:
                        self.tally.merge(part.tally)
                    self.all_is_well &= part.all_is_well
                    names |= part.names
                    yield part.rows
        self.dataset.finish(self.plan.reader, names)

    def _scheduler(self, jobs: Iterable[Job[list[Part]]]) -> Scheduler:
        options, solvers = self.options, self.plan.solvers()
        if options.scheduler is not None:
            from batch2048.pool.cluster import ClusterPool

            return Scheduler(jobs, ClusterPool(options.scheduler, solvers), trial_seconds=0)
        pool = LocalPool(options.jobs, solvers, stand_in=options.split != "always", warm_up=(warm_up, ()))
        is_small = sum(source.size for source in self.dataset.sources) <= BLOCK_BYTES
        has_trial = is_small and options.jobs != 1 and pool.has_room(0)
        return Scheduler(jobs, pool, SMALL_JOB_SECONDS if has_trial else 0)

    def _count(self, solved: int, known: int) -> None:
        self.finished_boards += int(solved + known)
        self._bar.advance(solved, self.dataset.estimated_count(), known)
