"""-o DIR/: each input's result file, and the earlier ones that would have rows counted twice."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from batch2048.board.values.names import format_of, without_gz
from batch2048.errors import UserError, notice, printable
from batch2048.inputs.folders import is_hidden
from batch2048.inputs.sources import Source
from batch2048.results.contents import RESULTS
from batch2048.runner.saving.updates import Updates, place_of

_HIDING_STARTS = "._~$"  # readers of a folder pass over such names


def result_paths(folder: Path, extension: str, sources: Sequence[Source], mirrors: bool) -> list[Path]:
    """One for each input."""
    paths = []
    owners: dict[str, Source] = {}
    for source in sources:
        if source.path is None or not source.rereadable:
            raise UserError(f"{source.origin} is no file, so it can't name a result in {folder}/; use -o FILE")
        place = folder / source.relative.parent if mirrors else folder
        result = place / f"{_stem_of(source.relative).lstrip(_HIDING_STARTS) or 'results'}.{extension}"
        key = str(result).casefold()  # some disks ignore case
        if other := owners.get(key):
            mirror_would_help = not mirrors and other.relative.parent != source.relative.parent
            advice = "keep their folders with --mirror" if mirror_would_help else "rename one"
            raise UserError(
                f"{other.origin} and {source.origin} would both be written to {result}; {advice}, or use -o FILE"
            )
        owners[key] = source
        paths.append(result)
    folders = {above for result in paths for above in result.parents}
    if clashes := folders.intersection(paths):
        cause = f"{min(clashes)} would be both a result file and a folder of results"
        raise UserError(f"{cause}; rename one of their inputs")
    return paths


def set_stale_aside(folder: Path, results: Sequence[Path], sources: Sequence[Source], updates: Updates) -> None:
    """Once the `results` are written, renames the other results of these inputs, so that no reader counts them."""
    inputs = {place_of(source.path) for source in sources if source.path}
    input_folders = {source.folder.resolve() for source in sources if source.folder}
    digests = {source.known_digest for source in sources}
    stems = {(result.parent, _stem_of(result)) for result in results}

    def is_stale(file: Path) -> bool:
        made_from = updates.provenance(file.absolute())
        if made_from is None:  # then only its name can show that it has the same rows in another format
            return (file.parent, _stem_of(file)) in stems
        was_renamed = made_from.digest in digests and not made_from.path.exists()
        return was_renamed or made_from.path in inputs or not input_folders.isdisjoint(made_from.path.parents)

    written = {str(result).casefold(): result for result in results}

    def is_written(file: Path) -> bool:
        result = written.get(str(file).casefold())  # a disk that ignores case may list it under an earlier name
        return result is not None and result.samefile(file)

    # No other subfolder is looked into, since the folder may be as large as a home.
    folders = {result.parent for result in results} | {folder / below for below in updates.earlier_folders()}
    files = [file for each in sorted(folders) for file in sorted(each.glob("*")) if _is_read_as_data(file)]
    present = [file for file in files if not is_written(file) and place_of(file) not in inputs]
    stale = [file for file in present if is_stale(file) and RESULTS.is_in(file)]
    new_paths = [file.rename(_stale_path(file)) for file in stale]
    if stale:
        notice(printable(f"{_and_more(stale)} is no result of these inputs any more, and is now {new_paths[0].name}"))
    if others := sorted(set(present) - set(stale)):
        notice(printable(f"{_and_more(others)} is not written by this run; it stays, and counts as part of {folder}/"))


def _is_read_as_data(file: Path) -> bool:
    return bool(format_of(file)) and not is_hidden(file) and file.is_file()


def _stem_of(path: Path) -> str:
    name = without_gz(path)
    return name.stem if format_of(name) else name.name


def _stale_path(file: Path) -> Path:
    """It replaces no earlier one."""
    numbers = ("" if number == 1 else f".{number}" for number in count(1))
    paths = (file.with_name(f"_{file.name}{number}.stale") for number in numbers)
    return next(path for path in paths if not path.exists())


def _and_more(files: Sequence[Path]) -> str:
    return str(files[0]) if len(files) == 1 else f"{files[0]}, like {len(files) - 1:,} more,"
