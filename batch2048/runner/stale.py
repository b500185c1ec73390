"""-o DIR/: the earlier results that would have rows counted twice."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from batch2048.board.values.names import format_of
from batch2048.errors import UserError, each_notice_once, notice, printable
from batch2048.inputs.folders import is_hidden
from batch2048.inputs.result_files import ResultBlock, source_blocks
from batch2048.inputs.sources import FileSource, Source
from batch2048.results.contents import RESULTS
from batch2048.runner.result_folder import stem_of
from batch2048.runner.saving.updates import Updates, place_of

_FIRST_STAMPED_VERSION = 3  # of the result format


class StaleResults:
    """Among the data files of the folder that this run does not write."""

    def __init__(
        self, folder: Path, results: Sequence[Path], sources: Sequence[Source], updates: Updates, mirrors: bool
    ) -> None:
        self._folder = folder
        self._sources = sources
        self._updates = updates
        self._written = {str(result).casefold(): result for result in results}
        self._stems = {(result.parent, stem_of(result)) for result in results}
        self._inputs = {place_of(source.path) for source in sources if source.path}
        self._parents_of_inputs = {path.parent for path in self._inputs}
        self._input_folders = {source.folder.resolve() for source in sources if source.folder}
        # No other subfolder is looked into, since the folder may be as large as a home.
        self._folders = {result.parent for result in results} | {folder / below for below in updates.earlier_folders()}
        if mirrors and self._input_folders:  # a partition may be gone from the input
            self._folders.update(_partition_folders(folder))

    def refuse_unknown(self) -> None:
        """Before any work. Releases up to 0.3.0 did not note where an input lay, so any may be of these folders."""
        if not self._input_folders:
            return
        unknown = list(filter(self._is_unknown, self._others()))
        if unknown:
            raise UserError(
                printable(
                    f"{_and_more(unknown)} is a result that this run would not write, and nothing says which input it "
                    "is of, so its boards may be counted twice; write to a new folder, or first move it out of "
                    f"{self._folder}/ (or into a plain subfolder, if it is to be counted)"
                )
            )

    def set_aside(self) -> None:
        """Once the results are written, renames the other results of these inputs, so that no reader counts them."""
        present = self._others()
        digests = {source.known_digest for source in self._sources}
        stale = [file for file in present if self._is_stale(file, digests) and RESULTS.is_in(file)]
        new_paths = [file.rename(_stale_path(file)) for file in stale]
        if stale:
            cause = f"{_and_more(stale)} is no result of these inputs any more"
            notice(printable(f"{cause}, and is now {new_paths[0].name}"))
        if others := sorted(set(present) - set(stale)):
            cause = f"{_and_more(others)} is not written by this run"
            notice(printable(f"{cause}; it stays, and counts as part of {self._folder}/"))

    def _others(self) -> list[Path]:
        files = [file for each in sorted(self._folders) for file in sorted(each.glob("*")) if _is_read_as_data(file)]
        return [file for file in files if not self._is_written(file) and place_of(file) not in self._inputs]

    def _is_written(self, file: Path) -> bool:
        result = self._written.get(str(file).casefold())  # a disk that ignores case may list it under an earlier name
        return result is not None and result.exists() and result.samefile(file)

    def _has_a_twin(self, file: Path) -> bool:
        """Whether this run writes a file of its name in another format."""
        return (file.parent, stem_of(file)) in self._stems

    def _is_unknown(self, file: Path) -> bool:
        made_from = self._updates.provenance(file.absolute())
        if made_from:
            return not made_from.is_sure and not self._is_found(made_from.path)
        first = None if self._has_a_twin(file) else _first_rows(file)
        # A later release's result lacks a stamp only if it was not written as part of the folder.
        is_older = first is not None and first.block.layout.result_version < _FIRST_STAMPED_VERSION
        return is_older and not self._is_found(_input_in_ids(first))

    def _is_found(self, path: Path | None) -> bool:
        """For an input that was named from some working folder, which is taken to be today's."""
        return path is not None and (self._is_of_these_inputs(path) or os.path.exists(path))

    def _is_stale(self, file: Path, digests: set[str]) -> bool:
        made_from = self._updates.provenance(file.absolute())
        if made_from is None:
            return self._has_a_twin(file) or self._is_of_these_inputs(_input_in_ids(_first_rows(file)))
        # A shell's `lake/*` names the files and not their folder.
        was_replaced = made_from.digest in digests or made_from.path.parent in self._parents_of_inputs
        return (was_replaced and not made_from.path.exists()) or self._is_of_these_inputs(made_from.path)

    def _is_of_these_inputs(self, path: Path | None) -> bool:
        return path is not None and (path in self._inputs or not self._input_folders.isdisjoint(path.parents))


def _first_rows(file: Path) -> ResultBlock | None:
    """If it holds results."""
    if not RESULTS.is_in(file):
        return None
    with suppress(UserError), each_notice_once(held=True):
        return next(source_blocks(FileSource(file)), None)
    return None


def _input_in_ids(first: ResultBlock | None) -> Path | None:
    """Default ids start with FILE:1, where the result has that file's name."""
    if first is None:
        return None
    name, _, number = first.table(["id"])["id"][0].as_py().rpartition(":")
    is_default = number == "1" and stem_of(Path(name)) == stem_of(Path(first.block.origin))
    return place_of(Path(name)) if is_default else None


def _partition_folders(folder: Path) -> Iterator[Path]:
    for below in folder.glob("?*=*"):
        if below.is_dir() and not below.is_symlink() and not is_hidden(below):
            yield below
            yield from _partition_folders(below)


def _is_read_as_data(file: Path) -> bool:
    return bool(format_of(file)) and not is_hidden(file) and file.is_file()


def _stale_path(file: Path) -> Path:
    """It replaces no earlier one."""
    numbers = ("" if number == 1 else f".{number}" for number in count(1))
    paths = (file.with_name(f"_{file.name}{number}.stale") for number in numbers)
    return next(path for path in paths if not path.exists())


def _and_more(files: Sequence[Path]) -> str:
    return str(files[0]) if len(files) == 1 else f"{files[0]}, like {len(files) - 1:,} more,"
