"""From the text of `--solver` to solvers that are ready to run."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from batch2048.errors import UserError, excerpt
from batch2048.solvers import SOLVER_HELP
from batch2048.solvers.built_in.solvers import BUILT_IN
from batch2048.solvers.interface import Solver
from batch2048.solvers.users import USERS_TIME_LIMIT as USERS_TIME_LIMIT
from batch2048.solvers.users.building.languages import is_source, path_and_revision
from batch2048.threads import in_threads

_WITH_A_KIND = re.compile(r"(?s)(?:(.*?)=)?(src|cmd|stream|py):(.*\S.*)")


class _Parts(NamedTuple):
    """Of NAME=KIND:DEFINITION. A built-in solver has no kind, and nor has what is not understood."""

    name: str
    kind: str
    definition: object


def prepared(solver: Solver) -> Solver:
    """Compiled here, before any worker starts: several workers would race to fill a cold cache."""
    try:
        solver.prepare()
    finally:
        solver.release()
    return solver


def prepare_all(solvers: Sequence[Solver]) -> None:
    """Users' solvers are built side by side."""
    users_solvers = sum(not solver.in_process for solver in solvers)
    if users_solvers > 1:
        in_threads(prepared, solvers, min(users_solvers, os.cpu_count() or 1))
    else:
        for solver in solvers:
            prepared(solver)


def files_read_by(solvers: Iterable[Solver]) -> list[Path]:
    """The sources, headers, modules and programs of prepared solvers. No output may replace one."""
    return list(dict.fromkeys(file for solver in solvers for file in getattr(solver, "files", ())))


def solvers_from(specs: Iterable[object], memory_limit: float | None = None) -> list[Solver]:
    """A spec is the text of `--solver`, a function, or a pair of a name and either. A history gives several solvers."""
    solvers: dict[str, Solver] = {}
    for parts in _all_named(list(map(_parts_of, specs))):
        for solver in _solvers_of(parts, memory_limit):
            if solver.name in solvers:
                raise UserError(f"two solvers are named {excerpt(solver.name)}; each needs a name of its own")
            solvers[solver.name] = solver
    return list(solvers.values())


def solver_from(spec: object, memory_limit: float | None = None) -> Solver:
    """For where only one will do."""
    solver, *others = solvers_from([spec], memory_limit)
    if others:
        raise UserError(f"{excerpt(str(spec), 80)} is a history of several solvers, which is for compare and hunt")
    return solver


def _solvers_of(parts: _Parts, memory_limit: float | None) -> Sequence[Solver]:
    name, kind, definition = parts
    if name in BUILT_IN and (kind or definition != name):
        raise UserError(f"{name} is the name of a built-in solver; give yours another")
    if not kind:
        if definition not in BUILT_IN:
            raise UserError(f"unknown solver {excerpt(str(definition), 80)}; use {SOLVER_HELP}")
        return [replace(BUILT_IN[str(definition)], name=name)]
    if not name.strip():
        text = f"{kind}:{definition}"
        raise UserError(f"the solver {excerpt(text, 80)} needs a name; write {shlex.quote(f'mine={text}')}")

    # Most runs need none of these, and start sooner without.
    from batch2048.solvers.choosing.history import history_solvers
    from batch2048.solvers.users.functions import Function
    from batch2048.solvers.users.programs import Command, Source, Stream

    if kind == "src":
        path, revision = path_and_revision(os.path.expanduser(str(definition)))
        if revision and _is_range(revision):
            return history_solvers(name, path, revision, memory_limit)
    kinds = {"src": Source, "cmd": Command, "stream": Stream, "py": Function}
    return [kinds[kind](name, definition, memory_limit)]


def _parts_of(spec: object) -> _Parts:
    match spec:
        case (name, unnamed):
            return _parts_of(unnamed)._replace(name=str(name))
    if callable(spec):
        return _Parts("", "py", spec)
    text = str(spec)
    if text in BUILT_IN:
        return _Parts(text, "", text)
    if parts := _WITH_A_KIND.fullmatch(text):
        return _Parts(*parts.groups(""))
    path = path_and_revision(text)[0]
    if not is_source(path):
        return _Parts(text, "", text)
    name, _, file = text.partition("=")
    if "=" in path and not os.path.isfile(path):
        return _Parts(name, "src", file)
    return _Parts("", "src", text)


def _all_named(specs: Sequence[_Parts]) -> list[_Parts]:
    """A source with no name gets the shortest that is its own. Functions that would share one are numbered."""
    wishes = [_names_for_source(str(spec.definition)) if spec.kind == "src" and not spec.name else [] for spec in specs]
    taken = {*BUILT_IN, *(spec.name for spec in specs)}
    uses = Counter(chain(taken, *map(set, wishes)))
    named = []
    for spec, names in zip(specs, wishes):
        name = spec.name
        if names:
            name = next((name for name in names if uses[name] == 1), names[-1])
        elif callable(spec.definition) and not name:
            function = getattr(spec.definition, "func", spec.definition)  # of a partial
            stem = getattr(function, "__name__", type(function).__name__)
            numbered = (f"{stem} {number}" for number in count(2))
            name = next(name for name in chain([stem], numbered) if name not in taken)
        taken.add(name)
        named.append(spec._replace(name=name))
    return named


def _names_for_source(target: str) -> list[str]:
    """As `sol@main`, `sol.cpp@main` and `ann/sol.cpp@main`. The solvers of a history add their own commits."""
    path, revision = path_and_revision(target)
    ending = f"@{revision}" if revision and not _is_range(revision) else ""
    return [name + ending for name in (Path(path).stem, Path(path).name, path)]


def _is_range(revision: str) -> bool:
    """No branch or tag may have two dots in a row."""
    return ".." in revision
