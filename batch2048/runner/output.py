"""A run that writes files: where they go, and what makes it the same run when it is resumed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from batch2048.board.values.names import RESULT_FORMATS, format_of, without_gz
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError, each_notice_once, notice, printable
from batch2048.inputs.folders import WORK_FOLDER, is_hidden, shards_in
from batch2048.inputs.sources import Source
from batch2048.results.files import check_writable, is_stream, output_format, whole_file
from batch2048.runner.options import Destination
from batch2048.runner.run import Run
from batch2048.runner.saving.journal import UPDATE, Journal
from batch2048.runner.saving.updates import Updates
from batch2048.solvers.interface import PER_MOVE


class Output:
    """A file, a stream, or with a slash a folder. Make it before the inputs are read, since it hashes them."""

    def __init__(self, sources: Sequence[Source], asked: Destination) -> None:
        name = asked.output or "-"
        self.path = None if name == "-" else Path(name)
        self.asked = asked
        given_format = asked.output_format
        self.shards = []
        if self.is_folder(name):
            self.shards = _shard_results(Path(name), given_format or "csv", sources, asked.mirror)
        elif asked.mirror or asked.update:
            raise UserError("--mirror and --update write a file for each input; name their folder, as in -o results/")
        self.format = output_format(self.shards[0] if self.shards else self.path, RESULT_FORMATS, given_format)
        self.is_saved = bool(self.shards) or not is_stream(self.path)
        if self.shards:
            files = (file for source in sources for file in source.files())
            check_writable(*self.shards, inputs=files, in_new_folder=True)
            _doubt_folder(Path(name), self.shards)
            self.inputs = [source.path and source.path.name for source in sources]  # workers hash them
        elif self.is_saved:
            if given_format and output_format(self.path, RESULT_FORMATS) != self.format:
                advice = "it is for -o DIR/ and standard output"
                raise UserError(f"--output-format {given_format} contradicts {name}; {advice}")
            self.inputs = [source.digest() for source in sources]
        elif asked.resume:
            raise UserError("--resume needs the -o FILE of the interrupted run")

    @staticmethod
    def is_folder(name: str) -> bool:
        return name.endswith(("/", os.sep))

    def write(self, run: Run) -> None:
        with self._journal(run) as journal:
            if self.path and journal and self.shards:
                options = _settings(run) | {"columns": run.schema.names, "option --time-limit": run.options.time_limit}
                updates = Updates(self.path.absolute(), options, journal.folder) if self.asked.update else None
                results = [result.absolute() for result in self.shards]
                run.write_shards(results, self.format, journal, self.asked.mirror, updates)
                return
            with whole_file(self.path, journal.folder if journal else None) as stream:
                run.write(stream, self.format, journal)

    @contextmanager
    def _journal(self, run: Run) -> Iterator[Journal | None]:
        journal, started = None, False
        try:
            if self.path and self.is_saved:
                path = self.path.resolve()
                if self.shards:
                    path.mkdir(parents=True, exist_ok=True)
                folder = path / WORK_FOLDER if self.shards else path.with_name(path.name + WORK_FOLDER)
                journal = Journal(folder, path, [(way.solver.name, way.repeat) for way in run.plan.passes])
                settings = {"input": self.inputs, "partitioning": _asked_by_folders(run), **_settings(run)}
                # An update's results count as made with today's limit, so it takes up no work under another.
                settings[UPDATE] = [run.options.time_limit] if self.asked.update else None
                journal.begin(settings, self.asked.resume, self.asked.restart)
            started = True
            yield journal
        except BaseException as error:
            saved = journal is not None and journal.close(keep=True)
            if started and (saved or isinstance(error, KeyboardInterrupt)):
                advice = "repeat the command with --resume to continue" if saved else "nothing is saved"
                if journal is None:
                    advice += " (a run with -o FILE can be resumed)"
                if saved and isinstance(error, UserError):
                    advice += ", or with --restart if you change it or its input"
                error.add_note(f"{run.finished_boards:,} board{'s' * (run.finished_boards != 1)} finished; {advice}")
            raise
        if journal:
            journal.close(keep=False)


def _shard_results(folder: Path, extension: str, sources: Sequence[Source], mirrors: bool) -> list[Path]:
    results: dict[str, tuple[Path, Source]] = {}
    for source in sources:
        if source.path is None or not source.rereadable:
            raise UserError(f"{source.origin} is no file, so it can't name a result in {folder}/; use -o FILE")
        name = without_gz(source.relative)
        place = folder / name.parent if mirrors else folder
        result = place / f"{name.stem if format_of(name) else name.name}.{extension}"
        key = str(result).casefold()  # some disks ignore case
        if key in results:
            other = results[key][1]
            advice = (
                "rename one" if mirrors or other.relative.parent == name.parent else "keep their folders with --mirror"
            )
            raise UserError(
                f"{other.origin} and {source.origin} would both be written to {result}; {advice}, or use -o FILE"
            )
        results[key] = result, source
    paths = [result for result, _ in results.values()]
    for clash in {above for result in paths for above in result.parents} & set(paths):
        raise UserError(f"{clash} would be both a result file and a folder of results; rename one of their inputs")
    return paths


def _doubt_folder(folder: Path, results: Sequence[Path]) -> None:
    """Where reading the folder back would not give just this run's rows."""
    with each_notice_once(held=True):
        present = set(shards_in(folder, None)) if folder.is_dir() else set()
    if stale := sorted(present - set(results)):
        more = f", like {len(stale) - 1:,} more" * (len(stale) > 1)
        notice(
            printable(
                f"{stale[0]} is not written by this run{more}; it stays, and whatever reads {folder}/ will read it too"
            )
        )
    if hidden := next(filter(is_hidden, results), None):
        notice(printable(f"{hidden} has a name that whatever reads {folder}/ passes over; rename it afterwards"))


def _asked_by_folders(run: Run) -> list[list[Any]] | None:
    """The depths and targets that KEY=VALUE folders give. The inputs' hashes don't cover those."""
    reading = run.dataset.reading
    names = [reading.columns.get("target", ""), reading.name_of("depth") if run.options.depth is None else ""]
    asked = [
        [number, key, value]
        for number, source in enumerate(run.dataset.sources)
        for key, value in source.partitions.items()
        if plain_name(key) in map(plain_name, names)
    ]
    return asked or None


def _settings(run: Run) -> dict[str, Any]:
    """What may not change on resuming, apart from the input's bytes. An option that is not given is None."""
    return {
        "command": "compare" if run.options.comparing else "solve",
        **run.options.settings(),
        **run.dataset.reading.settings(),
        "solver version": [None if solver.in_process else solver.version for solver in run.solvers],
        "option --per-move": PER_MOVE[0] in run.schema.names,  # a retry takes it from its input
    }
