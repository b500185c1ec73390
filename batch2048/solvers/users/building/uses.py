"""The files that a source uses, found by reading it. Its version is their hash, so finding too many does no harm."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product
from pathlib import Path

import batch2048
from batch2048.solvers.users.building import java
from batch2048.solvers.users.building.hashes import is_readable
from batch2048.solvers.users.building.languages import JAVA, LANGUAGES, PYTHON, Language

_OUR_PACKAGE = Path(batch2048.__file__).parent
_LIBRARIES = {"site-packages", "dist-packages"}


def files_of_source(source: Path, more_folders: Iterable[Path] = (), suffix: str = "") -> list[Path]:
    """The source first; saved runs hold the hash of these in this order. A script may need the `suffix` it lacks."""
    suffix = suffix or source.suffix
    language = LANGUAGES[suffix.lower()]
    if language is PYTHON and not is_users_own(source):  # beside it lie whole libraries
        return [source]
    root = java.outline(source).root if language is JAVA else source.parent
    folders = [root, *filter(is_users_own, [*more_folders, *_search_path(language)])]
    files = [source]
    seen = {source.resolve()}
    for file in files:  # it grows as we go
        text = file.read_text("utf-8", "replace")
        if language is PYTHON:
            folders += filter(is_users_own, _added_to_sys_path(file, text))
        for used in filter(is_readable, _candidates(file, text, language, suffix, folders)):
            if used.resolve() not in seen:
                seen.add(used.resolve())
                files.append(used)
    return files


def is_users_own(path: Path) -> bool:
    """Like the system's libraries, installed packages and Python's own are no part of a solver's version."""
    is_installed = not _LIBRARIES.isdisjoint(path.parts) or path.is_relative_to(Path(os.__file__).parent)
    return not is_installed and not path.is_relative_to(_OUR_PACKAGE)


def _search_path(language: Language) -> list[Path]:
    listed = (os.environ.get(variable, "").split(os.pathsep) for variable in language.search_path)
    return [Path(folder).absolute() for folders in listed for folder in folders if folder]


def _added_to_sys_path(file: Path, text: str) -> Iterator[Path]:
    """Wherever a line such as `sys.path.append(os.path.join(here, "..", "lib"))` may point."""
    for line in re.findall(r"\bsys\.path\b.*", text):
        parts = re.findall(r"""["']([^"']*)["']""", line)
        for start in (file.parent, file.parent.parent):
            yield start.joinpath(*parts)
            yield start.joinpath(*(part.lstrip("/") for part in parts))


def _candidates(file: Path, text: str, language: Language, suffix: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Most of these don't exist. The first of the `folders` is the source's own."""
    named = re.findall(language.paths, text)
    paths = [file.parent / path for path in named]
    paths += [folder / path for path, folder in product(named + re.findall(language.searched, text), folders[1:])]
    yield from paths
    names = re.findall(r"\w[\w.]*", " ".join(re.findall(language.modules, text)))
    names = [name for name in names if name.partition(".")[0] != _OUR_PACKAGE.name]
    for name, folder in dict.fromkeys(product(names, (file.parent, *folders))):
        paths += map(folder.joinpath, accumulate(name.split("."), os.path.join))  # a.b may lie in a, or in a/b
    for module in paths:
        yield Path(f"{module}{suffix}")
        if os.path.isdir(module):
            yield from sorted(module.glob(f"*{suffix}"))
