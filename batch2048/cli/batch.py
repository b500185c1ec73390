"""What `solve` and `compare` both do: open the inputs, run, and write the result file."""

import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.cli.arguments import output
from batch2048.errors import UserError
from batch2048.formats.dataset import Dataset
from batch2048.formats.names import RESULT_FORMATS
from batch2048.formats.sheet import Reading
from batch2048.formats.sources import FileSource
from batch2048.formats.writers import WRITERS
from batch2048.runner.journal import Journal
from batch2048.runner.options import Options
from batch2048.runner.output import DRAFT_SUFFIX, check_writable, is_stream, output_format, whole_file
from batch2048.runner.progress import progress_bar
from batch2048.runner.run import Run

if TYPE_CHECKING:
    from batch2048.analysis.tally import Tally


def reading_of(arguments: Namespace) -> Reading:
    return Reading(arguments.format, arguments.encoding, arguments.log2, arguments.board_columns)


def open_inputs(names: list[str], *outputs: Path | None) -> list[FileSource]:
    """Also refuses outputs that can't be written, or that would replace an input or each other."""
    if names.count("-") > 1:
        raise UserError("standard input can be read only once")
    sources = [FileSource(name) for name in names]
    for path in outputs:
        check_writable(path, [file for source in sources for file in source.files()])
    files = [path.resolve() for path in outputs if path and not is_stream(path)]
    if len(set(files)) < len(files):
        raise UserError(f"{files[0]}: two outputs can't share one file")
    return sources


class Batch:
    def __init__(self, arguments: Namespace, tally: "Tally | None", page: Path | None = None, **own: object) -> None:
        self.arguments, self.tally = arguments, tally
        self.all_is_well = True
        shared = {
            name: vars(arguments)[name]
            for name in ("jobs", "split", "per_move", "time_limit", "scheduler", "memory_limit")
        }
        self.options = Options(**shared, **own)  # type: ignore[arg-type]
        self.path = output(arguments.output or "-")
        self.sources = open_inputs(arguments.inputs, self.path, page)
        self.write = WRITERS[output_format(self.path, RESULT_FORMATS)]
        if arguments.resume and is_stream(self.path):
            raise UserError("--resume needs the -o FILE of the interrupted run")

    def run(self, writing: bool = True) -> float:
        """Returns the seconds that it took, from when the solvers were ready."""
        arguments, saving = self.arguments, not is_stream(self.path)
        digests = [source.digest() for source in self.sources if saving]
        dataset = Dataset(
            self.sources, reading_of(arguments), arguments.depth, arguments.keep, bool(self.options.retry)
        )
        run = Run(dataset, self.options)
        began = time.perf_counter()
        with (
            self._journal(run, digests) as journal,
            progress_bar(run, arguments.quiet) as tick,
            closing(run.tables(journal, tick)) as tables,
        ):
            if writing:
                with whole_file(self.path, journal.folder if journal else None) as stream:
                    self.write(stream, run.schema, map(self._note, tables))
            else:
                for table in tables:
                    self._note(table)
        return time.perf_counter() - began

    def _note(self, table: pa.Table) -> pa.Table:
        all_ok = pc.all(pc.equal(table["status"], "ok")).as_py()
        self.all_is_well &= all_ok and pc.all(table["correct"], min_count=0).as_py()
        if self.tally:
            self.tally.add(table)
        return table

    @contextmanager
    def _journal(self, run: Run, digests: list[str]) -> Iterator[Journal | None]:
        journal, started = None, False
        try:
            if self.path and not is_stream(self.path):
                journal = Journal(self.path.resolve())
                journal.begin({"input": digests} | run.settings(), self.arguments.resume, self.arguments.restart)
                for draft in journal.folder.glob(f".*{DRAFT_SUFFIX}"):  # of a run that was killed
                    draft.unlink()
            started = True
            yield journal
        except BaseException as error:
            saved = journal is not None and journal.close(keep=True)
            if started and (saved or isinstance(error, KeyboardInterrupt)):
                advice = "repeat the command with --resume to continue" if saved else "nothing is saved"
                hint = " (a run with -o FILE can be resumed)" * (journal is None)
                hint += ", or with --restart if you change it or its input" * (saved and isinstance(error, UserError))
                done = f"{run.finished_boards:,} board{'s' * (run.finished_boards != 1)} finished"
                error.add_note(f"{done}; {advice}{hint}")
            raise
        if journal:
            journal.close(keep=False)
