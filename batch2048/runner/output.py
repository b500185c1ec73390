"""A run that writes files: where they go, and what makes it the same run when it is resumed."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from batch2048.board.values.names import RESULT_FORMATS
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError
from batch2048.inputs.folders import WORK_FOLDER
from batch2048.inputs.sources import Source
from batch2048.results.columns import FORMAT_VERSION
from batch2048.results.contents import RESULTS
from batch2048.results.files import OutputFile, check_writable, is_stream, output_format, refuse_folder, whole_file
from batch2048.runner.earlier import earlier_answers
from batch2048.runner.mirroring import refuse_other_depths
from batch2048.runner.options import Destination
from batch2048.runner.result_folder import result_paths
from batch2048.runner.run import Run
from batch2048.runner.saving.journal import UPDATE, Journal, Settings
from batch2048.runner.saving.older_work import takes_older_work
from batch2048.runner.saving.updates import Updates
from batch2048.runner.stale import StaleResults
from batch2048.solvers.interface import PER_MOVE


def folder_of(asked: Destination) -> Path | None:
    """If the results go to one."""
    return Path(asked.output) if asked.output and asked.output.endswith(("/", os.sep)) else None


class Output:
    """A file, a stream, or with a slash a folder. Make it before the inputs are read, since it hashes them."""

    def __init__(self, sources: Sequence[Source], asked: Destination) -> None:
        self._asked = asked
        self._folder = folder_of(asked)
        self._path = None if asked.output in (None, "", "-") else Path(str(asked.output))
        self._inputs: list[str] = []  # what tells them from others
        if self._folder:
            self._shards = result_paths(self._folder, asked.output_format or "csv", sources, asked.mirror)
            self._format = output_format(self._shards[0], RESULT_FORMATS, asked.output_format)
            self._inputs = [source.path.name for source in sources if source.path]  # workers hash them
            return

        if asked.mirror:
            raise UserError("--mirror writes a file for each input; name their folder, as in -o results/")
        refuse_folder(self._path)
        self._format = output_format(self._path, RESULT_FORMATS, asked.output_format)
        if is_stream(self._path):
            if asked.resume:
                raise UserError("--resume needs the -o FILE of the interrupted run")
            if asked.update:
                raise UserError("--update needs the earlier results, as in -o results.csv or -o results/")
            return
        if asked.output_format and output_format(self._path, RESULT_FORMATS) != self._format:
            advice = "it is for -o DIR/ and standard output"
            raise UserError(f"--output-format {asked.output_format} contradicts {self._path}; {advice}")
        self._inputs = [source.digest() for source in sources]

    @property
    def has_types(self) -> bool:
        return self._format.has_types

    def check(self, other_outputs: Sequence[OutputFile], inputs: Iterable[Path | None]) -> None:
        """Before any work. `inputs` are all the files that the command reads."""
        if not self._folder:
            check_writable(OutputFile(self._path, RESULTS), *other_outputs, inputs=inputs)
            return
        inputs = list(inputs)
        folder = self._folder.resolve()
        inside = [other for other in other_outputs if other.path and other.path.parent.resolve() == folder]
        shards = [OutputFile(shard, RESULTS) for shard in self._shards]
        check_writable(*shards, *inside, inputs=inputs, in_new_folder=True)
        check_writable(*(other for other in other_outputs if other not in inside), inputs=inputs)

    def write(self, run: Run) -> None:
        if self._asked.mirror:
            refuse_other_depths(run.dataset.sources, run.options.depth)
        with self._journal(run) as journal:
            if self._folder and journal:
                self._write_folder(run, self._folder, journal)
            else:
                self._write_file(run, journal)

    def _write_file(self, run: Run, journal: Journal | None) -> None:
        earlier = earlier_answers(self._path, run.plan) if self._asked.update and self._path else None
        with whole_file(self._path, journal.folder if journal else None) as stream:
            run.write(stream, self._format, journal, earlier)

    def _write_folder(self, run: Run, folder: Path, journal: Journal) -> None:
        options = _settings(run) | {"columns": run.schema.names, "option --time-limit": run.options.time_limit}
        if self._format.has_types:  # so that a lake has one schema
            options |= {"format": FORMAT_VERSION, "types": list(map(str, run.schema.types))}
        updates = Updates(folder.absolute(), options, journal.folder)
        stale = StaleResults(folder, self._shards, run.dataset.sources, updates, self._asked.mirror)
        stale.refuse_unknown()
        results = [result.absolute() for result in self._shards]
        run.write_shards(results, self._format, journal, updates, self._asked)
        stale.set_aside()

    @contextmanager
    def _journal(self, run: Run) -> Iterator[Journal | None]:
        journal = self._open_journal(run)
        if journal:
            settings = {"input": self._inputs, "partitioning": _asked_by_folders(run), **_settings(run)}
            settings[UPDATE] = self._asked.update
            check = partial(takes_older_work, run.dataset, run.plan.solvers())
            try:
                journal.begin(settings, self._asked.resume, self._asked.restart, check)
            except BaseException:
                journal.close(keep=True)
                raise
        try:
            yield journal
        except BaseException as error:
            is_saved = journal is not None and journal.close(keep=True)
            if is_saved or isinstance(error, KeyboardInterrupt):
                count = run.progress.finished_boards
                boards = "1 board" if count == 1 else f"{count:,} boards"
                error.add_note(f"{boards} finished; {self._way_on(error, is_saved)}")
            raise
        if journal:
            journal.close(keep=False)

    def _open_journal(self, run: Run) -> Journal | None:
        if self._path is None or is_stream(self._path):
            return None
        path = self._path.resolve()
        if self._folder:
            path.mkdir(parents=True, exist_ok=True)
        folder = path / WORK_FOLDER if self._folder else path.with_name(path.name + WORK_FOLDER)
        passes = [(way.solver.name, way.repeat) for way in run.plan.passes]
        # With -o DIR/, a cluster's workers write there, perhaps as other users.
        return Journal(folder, path, passes, is_shared=run.options.scheduler is not None)

    def _way_on(self, error: BaseException, is_saved: bool) -> str:
        if is_stream(self._path):
            return "nothing is saved (a run with -o FILE can be resumed)"
        if not is_saved:
            return "nothing is saved"
        if self._asked.update:
            return "repeat the command to continue"
        advice = "repeat the command with --resume to continue"
        return f"{advice}, or with --restart if you change it or its input" if isinstance(error, UserError) else advice


def _asked_by_folders(run: Run) -> list[tuple[int, str, str | None]] | None:
    """The depths and targets that KEY=VALUE folders give. The inputs' hashes don't cover those."""
    reading = run.dataset.reading
    names = [reading.columns.get("target", ""), reading.name_of("depth") if run.options.depth is None else ""]
    asked = [
        (number, key, value)
        for number, source in enumerate(run.dataset.sources)
        for key, value in source.partitions.items()
        if plain_name(key) in map(plain_name, names)
    ]
    return asked or None


def _settings(run: Run) -> Settings:
    """What may not change on resuming, apart from the input's bytes. An option that is not given is None."""
    return {
        "command": "compare" if run.options.comparing else "solve",
        **run.options.settings(),
        **run.dataset.reading.settings(),
        "solver version": [None if solver.in_process else solver.version for solver in run.solvers],
        "option --per-move": PER_MOVE[0] in run.schema.names,  # a retry takes it from its input
    }
