"""One run: a dataset and options in, result rows out, in input order."""

import copy
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from batch2048.inputs.block import BLOCK_BYTES, Block
from batch2048.inputs.dataset import Dataset
from batch2048.results.tables import FileFormat
from batch2048.runner.jobs.appending import Appending
from batch2048.runner.jobs.block import BlockJob, Shared
from batch2048.runner.jobs.job import Job, Progress
from batch2048.runner.jobs.shard import ShardJob
from batch2048.runner.options import Options
from batch2048.runner.plan import plan_of
from batch2048.runner.pools import pool_for
from batch2048.runner.pools.this_process import ThisProcess
from batch2048.runner.progress import ProgressBar
from batch2048.runner.reorder import Reorder
from batch2048.runner.scheduler import Scheduler
from batch2048.runner.slow.first_moves import first_moves
from batch2048.solvers.specs import prepare_all
from batch2048.values.board_format import format_boards
from batch2048.values.board_text import one_board

if TYPE_CHECKING:
    from batch2048.runner.saving.journal import Journal


class Run:
    def __init__(self, dataset: Dataset, options: Options, tally: Any = None, quiet: bool = True) -> None:
        """All rows are added to the `tally`, which must be empty. Unless `quiet`, a terminal gets a progress bar."""
        self.dataset, self.options, self.tally, self.quiet = dataset, options, tally, quiet
        self.plan = replace(plan_of(dataset, options), tally=copy.deepcopy(tally))
        self.schema, self.all_is_well, self.finished_boards = self.plan.schema, True, 0
        self.solvers = [own.solver for own in self.plan.passes if own.shown and own.repeat == 0]
        prepare_all(self.plan.solvers())
        _load_compiled_code()

    def tables(self, columns: Sequence[str] | None = None) -> Generator[Any, None, None]:
        """Close the generator to end the run early."""
        shared = Shared(replace(self.plan, columns=columns))
        return self._parts(shared, _block_jobs(shared, self.dataset.blocks()))

    def write(self, stream: Any, file_format: FileFormat, journal: "Journal | None") -> None:
        """With a journal, the stream is that of a draft."""
        shared, appending = Shared(replace(self.plan, file_format=file_format, saving=bool(journal)), journal), None
        has_local_workers = self.options.scheduler is None and self.options.jobs != 1 and self._is_large()
        if journal and has_local_workers and file_format.kind != "parquet":
            shared.folder, appending = journal.folder, Appending(stream.draft, stream.name)
        with closing(self._parts(shared, _block_jobs(shared, self.dataset.blocks()), appending)) as parts:
            file_format.join(appending or stream, self.schema, parts)
        if appending:
            appending.finish()

    def write_shards(self, results: Sequence[Path], file_format: FileFormat, journal: "Journal") -> None:
        """A file for each input."""
        shared = Shared(replace(self.plan, file_format=file_format, saving=True), journal, journal.folder)
        jobs = (ShardJob(shared, self.dataset, number, result) for number, result in enumerate(results))
        for _ in self._parts(shared, jobs):
            pass

    def _parts(self, shared: Shared, jobs: Iterator[Job], writer: Job | None = None) -> Generator[Any, None, None]:
        """Each part's rows, in order. The `writer` may have a task after each."""
        scheduler, names = Scheduler(jobs), set[str]()
        with (
            closing(Reorder()) as parts,
            closing(ProgressBar(self.quiet)) as bar,
            closing(self._progress(scheduler)) as steps,
        ):
            for progress in steps:
                self.finished_boards += progress.solved + progress.known
                bar.advance(progress, self.dataset.estimated_count())
                if shared.journal:
                    shared.journal.commit_if_due()
                if progress.part:
                    parts.add(*progress.part)
                for part in parts.ready():
                    for tally in part.tallies:
                        self.tally.merge(tally)
                    self.all_is_well &= part.all_is_well
                    names |= part.names
                    yield part.rows
                    scheduler.add([writer] if writer else [])
        self.dataset.finish(self.plan.reader, names)

    def _is_large(self) -> bool:
        return sum(source.size for source in self.dataset.sources) > BLOCK_BYTES

    def _progress(self, scheduler: Scheduler) -> Generator[Progress, None, None]:
        """A trial in this process decides, once, whether the job is worth workers."""
        options, solvers = self.options, self.plan.solvers()
        is_plain = options.scheduler is None and options.jobs != 1 and options.split != "always"
        if not self._is_large() and is_plain and all(solver.built_in for solver in solvers):
            with closing(ThisProcess(solvers)) as trial:
                yield from scheduler.run(trial, trial=True)
        if not scheduler.is_over():
            with closing(pool_for(options.jobs, options.scheduler, solvers)) as pool:
                yield from scheduler.run(pool)


def _block_jobs(shared: Shared, blocks: Iterable[Block]) -> Iterator[Job]:
    first = 0
    for index, block in enumerate(blocks):
        yield BlockJob(shared, block, index, range(first, first + len(block)))
        first += len(block)


@cache
def _load_compiled_code() -> None:
    """Before any worker starts: they would all race to fill a cold cache."""
    board = one_board("2", 0)
    format_boards(board)
    first_moves(board)
