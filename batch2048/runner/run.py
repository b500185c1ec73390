"""One run: a dataset and options in, result rows out, in input order."""

import copy
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa

from batch2048.inputs.block import Block
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.pool.choice import scheduler_for, workers_for
from batch2048.pool.scheduler import SMALL_JOB_SECONDS, Scheduler
from batch2048.pool.tasks import Job
from batch2048.results.columns import schema_with_real_depth
from batch2048.results.tables import FileFormat
from batch2048.runner.block import Part, Rows, Store, part_of, warm_up
from batch2048.runner.earlier import EarlierAnswers
from batch2048.runner.options import Destination, Options
from batch2048.runner.plan import Plan, plan_of
from batch2048.runner.progress import Progress
from batch2048.runner.saving.journal import Journal
from batch2048.runner.saving.updates import Updates
from batch2048.runner.shard import Shards
from batch2048.solvers.choosing.depths import refuse_another_depth
from batch2048.solvers.choosing.specs import prepare_all

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally


class Run:
    def __init__(
        self, dataset: Dataset, options: Options, tally: "Tally | None" = None, quiet: bool = True, typed: bool = False
    ) -> None:
        """All rows are added to the `tally`, which must be empty. Unless `quiet`, a terminal gets a progress bar.

        If `typed`, kept columns keep their types and `depth` is a float. Otherwise both are text.
        """
        self.dataset = dataset
        self.options = options
        self.tally = tally
        self.quiet = quiet
        self.plan = replace(plan_of(dataset, options, typed), tally=copy.deepcopy(tally))
        self.schema = schema_with_real_depth(self.plan.schema) if typed else self.plan.schema
        self.solvers = self.plan.shown_solvers()
        self.all_is_well = True
        self.progress = Progress(dataset.estimated_count)
        self._workers = workers_for(options.jobs, options.backend, options.scheduler)
        prepare_all(self.plan.solvers())
        if self.plan.only_depth is not None and not options.comparing:  # compare names it as a cause
            refuse_another_depth(self.solvers[0], self.plan.only_depth, self.plan.passes[0].time_limit)
        warm_up()

    def tables(self, columns: Sequence[str] | None = None) -> Generator[pa.Table, None, None]:
        """Close the generator to end the run early."""
        return self._rows(self._blocks(replace(self.plan, columns=columns), Store()), None)

    def write(
        self, stream: BinaryIO, file_format: FileFormat, journal: Journal | None, earlier: EarlierAnswers | None = None
    ) -> None:
        plan = replace(self.plan, file_format=file_format, saving=journal is not None)
        jobs = self._blocks(plan, Store(journal, earlier=earlier))
        with closing(self._rows(jobs, journal)) as parts:
            file_format.join(stream, plan.schema, parts)

    def write_shards(
        self, results: Sequence[Path], file_format: FileFormat, journal: Journal, updates: Updates, asked: Destination
    ) -> None:
        """A file for each input."""
        plan = replace(self.plan, file_format=file_format, saving=True, spill_folder=journal.folder)
        if asked.update:  # a second input may come later, and must not change the ids of the first
            plan = replace(plan, reader=replace(plan.reader, several_inputs=True))
        shards = Shards(self.dataset, plan, journal, updates, asked.update, asked.mirror, self.progress)
        for _ in self._rows(starmap(shards.parts_of, enumerate(results)), journal):
            pass

    def _blocks(self, plan: Plan, store: Store) -> Iterator[Job[list[Part]]]:
        def job(block: Block, records: range) -> Job[list[Part]]:
            part = yield from part_of(block, records, plan.for_input(block.origin), store, self.progress)
            return [part]

        first = 0
        for block in self.dataset.blocks():
            yield job(block, range(first, first + len(block)))
            first += len(block)

    def _rows(self, jobs: Iterable[Job[list[Part]]], journal: Journal | None) -> Generator[Rows, None, None]:
        """The rows of each part, in order."""

        def tick() -> None:
            self.progress.tick()
            if journal:
                journal.commit_if_due()

        names: set[str] = set()
        results = self._scheduler(jobs).results(tick, journal.folder if journal else None)
        with self.progress.shown(self.quiet), closing(results):
            for parts in results:
                for part in parts:
                    if self.tally is not None and part.tally is not None:
                        self.tally.merge(part.tally)
                    self.all_is_well &= part.all_is_well
                    names |= part.names
                    yield part.rows
        self.dataset.finish(self.plan.reader, names)

    def _scheduler(self, jobs: Iterable[Job[list[Part]]]) -> Scheduler[list[Part]]:
        is_small = sum(source.size for source in self.dataset.sources) <= BLOCK_BYTES
        trial_seconds = SMALL_JOB_SECONDS if is_small else 0
        starts_in_parent = self.options.split != "always"
        return scheduler_for(jobs, self._workers, trial_seconds, self.plan.solvers(), warm_up, starts_in_parent)
