"""The solvers in folders, such as a class's submissions. Each submission is run, or is named as not run."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from batch2048.errors import UserError, notice, printable
from batch2048.solvers.built_in.solvers import BUILT_IN
from batch2048.solvers.users.building.languages import LANGUAGES, is_source
from batch2048.solvers.users.building.uses import files_of_source

# Besides READMEs, what is hidden on some system and what Python leaves.
_NO_SUBMISSION = re.compile(r"(?is)\..*|read_?me(\..*|[_-].*\.(md|txt))?|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")


class NotRun(Exception):
    """With the reason."""


class Folders:
    def __init__(self, folders: Iterable[str | os.PathLike[str]]) -> None:
        self.not_run: dict[str, str] = {}  # path: reason
        choices: dict[Path, list[str]] = {}
        for folder in map(Path, folders):
            choices |= _names(folder, self._sources(folder))
        named = _settled(choices)
        self.specs = [f"{named.get(source, source)}=src:{source}" for source in choices]
        self.name_of_not_run = _names_beside(named.values(), self.not_run)  # by path

    def _sources(self, folder: Path) -> dict[Path, Path]:
        """For each file or subfolder that has one."""
        sources = {}
        for entry in sorted(folder.iterdir()):
            if _NO_SUBMISSION.fullmatch(entry.name):
                continue
            try:
                sources[entry] = _source_of(entry)
            except NotRun as reason:
                self.not_run[str(entry)] = str(reason)
                notice(printable(f"{entry} is not run: {reason}"))
        if not sources:
            raise UserError(f"{folder}: no source file there; --solvers reads {', '.join(LANGUAGES)}")
        _refuse_hidden_library([source for entry, source in sources.items() if entry == source])
        return sources


def _refuse_hidden_library(neighbours: Iterable[Path]) -> None:
    """Python looks beside a script first, so a submission named queue.py would fail all that import queue."""
    scripts = [source for source in neighbours if source.suffix == ".py"]
    namesakes = [script for script in scripts if script.stem in sys.stdlib_module_names]
    for namesake, script in product(namesakes, scripts):
        if script != namesake and namesake in files_of_source(script):
            cause = f"{namesake} hides Python's own {namesake.stem} from {script.name}"
            raise UserError(printable(f"{cause}; rename it, or move it into a subfolder"))


def _names(folder: Path, sources: dict[Path, Path]) -> dict[Path, list[str]]:
    """Each source's name in its folder, and more for when another folder has that name too."""
    owner = folder.resolve().name
    stems = Counter([*BUILT_IN, *(entry.stem for entry in sources if entry.is_file())])
    names = {}
    for entry, source in sources.items():
        if entry.is_file():
            name = entry.stem if stems[entry.stem] == 1 else entry.name
        else:
            name = f"{entry.name}/" if entry.name in stems else entry.name
        names[source] = [name, owner if len(sources) == 1 else name, f"{owner}/{name}"]
    return names


def _settled(choices: dict[Path, list[str]]) -> dict[Path, str]:
    """A name that two want goes to neither, and both go on to their next. With none left, a source is left out."""
    named: dict[Path, str] = {}
    for turn in zip(*choices.values()):
        wanted = dict(zip(choices, map(_as_text, turn))) | named
        uses = Counter([*BUILT_IN, *wanted.values()])
        named |= {source: name for source, name in wanted.items() if uses[name] == 1 and name.strip()}
    return named


def _names_beside(solvers: Iterable[str], paths: Iterable[str]) -> dict[str, str]:
    """For each path, the shortest name that no solver has, and no earlier path."""
    taken = {*BUILT_IN, *solvers}
    names = {}
    for path in paths:
        entry = Path(path)
        short = entry.name if os.path.isdir(entry) else entry.stem
        free = [name for name in map(_as_text, (short, entry.name)) if name not in taken]
        names[path] = free[0] if free else _as_text(path)
        taken.add(names[path])
    return names


def _as_text(name: str) -> str:
    """An archive from another system may unpack to names that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _source_of(entry: Path) -> Path:
    if not os.access(entry, os.R_OK):
        raise NotRun("it can't be read")
    if _is_source_file(entry):
        return entry
    if not entry.is_dir():
        raise NotRun("it is no known source file")
    sources = [
        path for path in entry.rglob("*") if _is_source_file(path) and "/." not in str(path.relative_to(entry.parent))
    ]
    if not sources:
        raise NotRun("it holds no known source file")
    # They may lie further down, as in src/. Any that lie below the others are their modules.
    top = Path(os.path.commonpath([source.parent for source in sources]))
    uppermost = [source for source in sources if source.parent == top]
    mains = [source for source in uppermost if source.stem.casefold() == "main"] or uppermost
    if len(mains) != 1:
        raise NotRun(f"it holds {len(sources)} sources, and not just one named main above the rest")
    return mains[0]


def _is_source_file(path: Path) -> bool:
    return is_source(path) and os.path.isfile(path)
