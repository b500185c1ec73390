"""A run that writes files: where they go, and what makes it the same run when it is resumed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from batch2048.errors import UserError, notice, printable
from batch2048.inputs.folders import WORK_FOLDER, is_hidden, listed
from batch2048.inputs.sources import Source
from batch2048.results.files import check_writable, is_stream, output_format, whole_file
from batch2048.runner.journal import Journal
from batch2048.runner.run import Run
from batch2048.solvers.interface import PER_MOVE
from batch2048.values.names import RESULT_FORMATS, format_of, without_gz
from batch2048.values.notation import ALL_TILES


class Output:
    """A file, a stream, or with a slash a folder. Make it before the inputs are read, since it hashes them."""

    def __init__(
        self, name: str, given_format: str | None, sources: Sequence[Source], resume: bool, restart: bool
    ) -> None:
        self.path, self.resume, self.restart = None if name == "-" else Path(name), resume, restart
        self.shards = _shard_results(Path(name), given_format or "csv", sources) if self.is_folder(name) else []
        self.format = output_format(self.shards[0] if self.shards else self.path, RESULT_FORMATS, given_format)
        self.is_saved = bool(self.shards) or not is_stream(self.path)
        if (
            given_format
            and self.is_saved
            and not self.shards
            and output_format(self.path, RESULT_FORMATS) != self.format
        ):
            raise UserError(f"--output-format {given_format} contradicts {name}; it is for -o DIR/ and standard output")
        if resume and not self.is_saved:
            raise UserError("--resume needs the -o FILE of the interrupted run")
        if self.shards:
            check_writable(
                *self.shards, inputs=(file for source in sources for file in source.files()), in_new_folder=True
            )
            _doubt_folder(Path(name), self.shards)
        # Shards are hashed by the workers.
        self.inputs = [own.path.name if self.shards and own.path else own.digest() for own in sources if self.is_saved]

    @staticmethod
    def is_folder(name: str) -> bool:
        return name.endswith(("/", os.sep))

    def write(self, run: Run) -> None:
        with self._journal(run) as journal:
            if journal and self.shards:
                run.write_shards([result.absolute() for result in self.shards], self.format, journal)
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
                journal = Journal(folder, path, run.plan.passes)
                journal.begin({"input": self.inputs} | _settings(run), self.resume, self.restart)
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


def _shard_results(folder: Path, extension: str, sources: Sequence[Source]) -> list[Path]:
    results: dict[str, tuple[Path, Source]] = {}
    for source in sources:
        if source.path is None or not source.rereadable:
            raise UserError(f"{source.origin} is no file, so it can't name a result in {folder}/; use -o FILE")
        name = without_gz(source.path)
        result = folder / f"{name.stem if format_of(name) else name.name}.{extension}"
        if clash := results.get(result.name.casefold()):  # some disks ignore case
            raise UserError(
                f"{clash[1].origin} and {source.origin} would both be written to {result}; rename one, or use -o FILE"
            )
        results[result.name.casefold()] = result, source
    return [result for result, _ in results.values()]


def _doubt_folder(folder: Path, results: Sequence[Path]) -> None:
    """Where reading the folder back would not give just this run's rows."""
    own, present = set(results), listed(folder) if folder.is_dir() else []
    if stale := next((path for path in present if path not in own and format_of(path) and not is_hidden(path)), None):
        notice(printable(f"{stale} is not written by this run, but whatever reads {folder}/ will read it too"))
    if hidden := next(filter(is_hidden, results), None):
        notice(printable(f"{hidden} has a name that whatever reads {folder}/ passes over; rename it afterwards"))


def _settings(run: Run) -> dict[str, Any]:
    """What may not change on resuming, apart from the input's bytes. An option that is not given is None."""
    options, reading = run.options, run.dataset.reading
    return {
        "command": "compare" if options.comparing else "solve",
        "depth": None if options.depth is None else str(options.depth),
        "solver": list(options.solvers),
        "solver version": [None if solver.in_process else solver.version for solver in run.solvers],
        "option --per-move": PER_MOVE[0] in run.schema.names,
        "option --repeat": options.repeat,
        "option --retry": sorted(options.retry),
        "option --format": reading.format,
        "option --encoding": reading.encoding,
        "option --log2": reading.log2,
        "option --board-columns": reading.board_columns,
        "option --column": reading.columns or None,
        "option --shape": reading.shape,
        "option --hex": reading.hex,
        "option --target": "all" if options.target == ALL_TILES else options.target,
        "option --moves": "any" if options.moves == "any" else None,
        "option --memory-limit": options.memory_limit,
    }
