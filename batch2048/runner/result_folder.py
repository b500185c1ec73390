"""-o DIR/: each input's result file."""

from collections.abc import Sequence
from pathlib import Path

from batch2048.board.values.names import format_of, without_gz
from batch2048.errors import UserError
from batch2048.inputs.sources import Source

_HIDING_STARTS = "._~$"  # readers of a folder pass over such names


def result_paths(folder: Path, extension: str, sources: Sequence[Source], mirrors: bool) -> list[Path]:
    """One for each input."""
    paths = []
    owners: dict[str, Source] = {}
    for source in sources:
        if source.path is None or not source.rereadable:
            raise UserError(f"{source.origin} is no file, so it can't name a result in {folder}/; use -o FILE")
        place = folder / source.relative.parent if mirrors else folder
        result = place / f"{stem_of(source.relative).lstrip(_HIDING_STARTS) or 'results'}.{extension}"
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


def stem_of(path: Path) -> str:
    name = without_gz(path)
    return name.stem if format_of(name) else name.name
