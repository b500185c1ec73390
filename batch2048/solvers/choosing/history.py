"""A history, `PATH@A..B`: a solver for the file at A, and one for each later commit that changed it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from batch2048.errors import UserError, notice, printable
from batch2048.solvers.interface import Solver
from batch2048.solvers.users.building.build import Build, DoesNotCompile
from batch2048.solvers.users.building.hashes import digest, is_readable
from batch2048.solvers.users.building.languages import is_source
from batch2048.solvers.users.building.revision import (
    FETCH_THE_REST,
    NotInRevision,
    as_of,
    git,
    is_shallow,
    object_of,
    place_of,
)
from batch2048.solvers.users.building.uses import files_of_source
from batch2048.solvers.users.programs import Source

WORKING_TREE = "working tree"
_SHORT_HASH = 7  # digits; git's own number grows with the repository, and would rename a stopped run's solvers


class Revision(NamedTuple):
    history: str  # the NAME that all its solvers share
    solver: str
    commit: str  # the full hash, or WORKING_TREE
    subject: str


class HistorySource(Source):
    def __init__(self, step: Revision, path: str, memory_limit: float | None) -> None:
        super().__init__(step.solver, path, memory_limit)
        self.step = step
        self.revision = None if step.commit == WORKING_TREE else step.commit

    def version_of(self, build: Build) -> str:
        """After a rebase, the same files are another solver, which takes up no saved work."""
        return digest(build.version, self.revision) if self.revision else build.version

    def file(self) -> Path:
        try:
            return super().file()
        except NotInRevision as error:
            raise DoesNotCompile(error) from None


def histories_in(solvers: Iterable[Solver]) -> list[list[Revision]]:
    """One for each range that was named, oldest revision first."""
    histories: dict[str, list[Revision]] = {}
    for solver in solvers:
        if isinstance(solver, HistorySource):
            histories.setdefault(solver.step.history, []).append(solver.step)
    return list(histories.values())


def history_solvers(name: str, path: str, span: str, memory_limit: float | None) -> list[HistorySource]:
    """`span` is A..B, or A.. for up to the working tree."""
    try:
        top, inside = place_of(Path(path))
        first, _, last = span.partition("..")
        if not first or last.startswith("."):
            raise UserError(f"{span} is no range; write A..B, or A.. for up to the working tree")
        commits = _commits(top, first, last)
        changes = [_changes(top, before.hash, after.hash) for before, after in pairwise(commits)]
        paths = _paths(top, inside, commits, changes)
        versions = list(_versions(top, commits, changes, paths))
        _check_start(versions, path, first, last)
    except UserError as error:
        raise UserError(f"solver {name}: {error}") from None

    def as_given(path_in_repository: Path) -> str:
        return path if path_in_repository == inside else os.path.relpath(top / path_in_repository)

    solvers = []
    for version, short in zip(versions, _short_hashes([version.commit.hash for version in versions])):
        step = Revision(name, f"{name}@{short}", version.commit.hash, version.commit.subject)
        solvers.append(HistorySource(step, as_given(version.path), memory_limit))
    today = top / paths[-1]
    if not last and is_readable(today) and digest(*files_of_source(today)) != versions[-1].content:
        solvers.append(HistorySource(Revision(name, name, WORKING_TREE, ""), as_given(paths[-1]), memory_limit))
    if len(solvers) == 1:
        if len(commits) == 1:
            raise UserError(f"solver {name}: the range {span} is empty: nothing has changed after {first}")
        notice(printable(f"solver {name}: no commit in {span} changed {path} or what it includes"))
    return solvers


class _Commit(NamedTuple):
    hash: str
    subject: str
    has_parent: bool


class _Version(NamedTuple):
    """The file from one commit until it next changes."""

    commit: _Commit
    path: Path
    content: str | None  # a hash; None where the file is missing


def _commits(top: Path, first: str, last: str) -> list[_Commit]:
    """The first, and those after it by first parents."""
    start = object_of(top, first, "commit")
    end = object_of(top, last or "HEAD", "commit")
    later = _log(top, "--first-parent", "--reverse", f"{start}..{end}")
    if not later and start != end:
        fix = f"write {last}..{first}" if last else "name an earlier start"
        raise UserError(f"the range {first}..{last} is empty: {first} comes after {last or 'HEAD'}; {fix}")
    if later and not later[0].has_parent:
        cause = FETCH_THE_REST if is_shallow(top) else "they have no history in common"
        raise UserError(f"git finds no way from {first} to {last or 'HEAD'}; {cause}")
    return _log(top, "--max-count=1", start) + later


def _log(top: Path, *words: str) -> list[_Commit]:
    listing = git(top, "rev-list", "--encoding=UTF-8", "--format=%P%x00%s%x00", *words, "--").decode(errors="replace")
    found = re.findall(r"commit (\w+)\n([^\0]*)\0([^\0]*)\0", listing)
    return [_Commit(commit, subject, bool(parents)) for commit, parents, subject in found]


def _changes(top: Path, before: str, after: str) -> dict[Path, str]:
    """Git's letter for each file that differs, such as A for added and D for deleted."""
    cells = _diff(top, "--no-renames", before, after)
    return dict(zip(map(Path, cells[1::2]), cells[::2]))


def _renames(top: Path, before: str, after: str) -> dict[Path, Path]:
    """The new name of each source that has one."""
    cells = _diff(top, "--find-renames", "--diff-filter=R", before, after)
    return {Path(old): Path(new) for old, new in zip(cells[1::3], cells[2::3]) if is_source(old) and is_source(new)}


def _diff(top: Path, *words: str) -> list[str]:
    return os.fsdecode(git(top, "diff-tree", "-r", "-z", "--name-status", *words)).split("\0")[:-1]


def _paths(top: Path, named: Path, commits: Sequence[_Commit], changes: Sequence[dict[Path, str]]) -> list[Path]:
    """The file's path at each commit. It is followed both ways from the last commit in which it has that name."""
    touching = [number for number, changed in enumerate(changes) if named in changed]
    is_gone = bool(touching) and changes[touching[-1]][named] == "D"
    anchor = touching[-1] if is_gone else len(changes)
    paths = [named]
    for number in reversed(range(anchor)):
        path = paths[-1]
        if changes[number].get(path) == "A":
            renames = _renames(top, commits[number].hash, commits[number + 1].hash)
            path = next((old for old, new in renames.items() if new == path), path)
        paths.append(path)
    paths.reverse()
    for number in range(anchor, len(changes)):
        path = paths[-1]
        if changes[number].get(path) == "D":
            path = _renames(top, commits[number].hash, commits[number + 1].hash).get(path, path)
        paths.append(path)
    return paths


def _versions(
    top: Path, commits: Sequence[_Commit], changes: Sequence[dict[Path, str]], paths: Sequence[Path]
) -> Iterator[_Version]:
    """A commit is copied and read only if it touches a file that the source uses, or adds one that it mentions."""
    used: set[Path] = set()
    text = ""
    content: str | None = ""
    for commit, changed, path in zip(commits, [{paths[0]: "A"}, *changes], paths):
        is_mentioned = any(_mentions(text, file) for file, letter in changed.items() if letter == "A")
        if path not in changed and used.isdisjoint(changed) and not is_mentioned:
            continue
        before = content
        try:
            source = as_of(top / path, commit.hash)
        except NotInRevision:
            used, text, content = set(), "", None
        else:
            files = files_of_source(source)
            used = _paths_in_copy(files, source.parents[len(path.parts) - 1])
            text = "".join(file.read_text("utf-8", "replace") for file in files)
            content = digest(*files)
        if content != before:
            yield _Version(commit, path, content)


def _mentions(text: str, file: Path) -> bool:
    """A module may be named by its folder alone."""
    return any(name in text for name in (file.stem, file.parent.name) if name)


def _paths_in_copy(files: Iterable[Path], copy: Path) -> set[Path]:
    """Of a link, both its own and its target's."""
    paths = set()
    for file in files:
        paths.add(Path(os.path.relpath(file, copy)))
        paths.add(Path(os.path.relpath(file.resolve(), copy.resolve())))
    return paths


def _check_start(versions: Sequence[_Version], path: str, first: str, last: str) -> None:
    if versions[0].content is not None:
        return
    if len(versions) == 1:
        raise UserError(f"{path} is in no commit of {first}..{last}")
    added = versions[1].commit.hash[:_SHORT_HASH]
    raise UserError(f"{path} is not in revision {first}; it was added in {added}, so write {path}@{added}..{last}")


def _short_hashes(commits: Sequence[str]) -> list[str]:
    uses = Counter(commit[:_SHORT_HASH] for commit in commits)
    return [commit[:_SHORT_HASH] if uses[commit[:_SHORT_HASH]] == 1 else commit for commit in commits]
