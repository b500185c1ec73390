"""From the text of `--solver` to a solver."""

import importlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from batch2048.errors import UserError, excerpt, notice, printable
from batch2048.solvers.built_in import BUILT_IN
from batch2048.solvers.external.building.languages import LANGUAGES, language_of
from batch2048.solvers.external.kinds import SOLVER_HELP, TARGETS
from batch2048.solvers.interface import Solver

USERS_TIME_LIMIT = 10.0

Spec = str | Callable[..., object] | tuple[str, str | Callable[..., object]]

_DEFINITION = re.compile(rf"({'|'.join(TARGETS)}):(.*\S.*)", re.DOTALL)
_NAMED = re.compile(rf"(.*?)=({_DEFINITION.pattern})", re.DOTALL)


def prepared(solver: Solver) -> Solver:
    """Compiled here, before any worker starts: several workers would race to fill a cold cache."""
    try:
        solver.prepare()
    finally:
        solver.release()
    return solver


def prepare_all(solvers: Sequence[Solver]) -> None:
    """Users' solvers are built side by side."""
    users = [solver for solver in solvers if not solver.in_process]
    if len(users) > 1:
        import joblib

        joblib.Parallel(-1, backend="threading")(map(joblib.delayed(prepared), users))
    for solver in solvers:
        if solver.in_process or len(users) == 1:
            prepared(solver)


def solvers_from(specs: Iterable[Spec] | Mapping[str, Spec], memory_limit: float | None = None) -> list[Solver]:
    """No two have one name. Functions that would, such as lambdas, are numbered."""
    solvers: dict[str, Solver] = {}
    for spec in specs.items() if isinstance(specs, Mapping) else specs:
        if callable(spec):
            names = chain([_name_of(spec)], (f"{_name_of(spec)} {number}" for number in count(2)))
            spec = next(name for name in names if name not in solvers and name not in BUILT_IN), spec
        solver = solver_from(spec, memory_limit)
        if solver.name in solvers:
            raise UserError(f"two solvers are named {excerpt(solver.name)}; each needs a name of its own")
        solvers[solver.name] = solver
    return list(solvers.values())


def solver_from(spec: object, memory_limit: float | None = None) -> Solver:
    """`spec` is the text of `--solver`, a function, or a pair of a name and either."""
    name, definition = _name_and_definition(spec)
    if name in BUILT_IN and definition != name:
        raise UserError(f"{name} is the name of a built-in solver; give yours another")
    if callable(definition):
        from batch2048.solvers.external.kinds.function import Function

        return Function(name, definition, memory_limit)
    if definition in BUILT_IN:
        return BUILT_IN[definition] if name == definition else replace(BUILT_IN[definition], name=name)
    parts = _DEFINITION.fullmatch(definition)
    if not parts or not name.strip():
        is_source = language_of(definition) and os.path.isfile(definition)
        fix = f"write {Path(definition).stem}=src:{definition}" if is_source else f"use {SOLVER_HELP}"
        raise UserError(f"unknown solver {excerpt(str(spec), 80)}; {fix}")
    return importlib.import_module(f"batch2048.solvers.external.kinds.{parts[1]}").make(name, parts[2], memory_limit)


def _name_and_definition(spec: object) -> tuple[str, str | Callable[..., object]]:
    if isinstance(spec, tuple | list) and len(spec) == 2:
        return str(spec[0]), _name_and_definition(spec[1])[1]
    if callable(spec):
        return _name_of(spec), spec
    text = str(spec)
    if text in BUILT_IN:
        return text, text
    named = _NAMED.fullmatch(text)
    return (named[1], named[2]) if named else ("", text)


def _name_of(function: object) -> str:
    function = getattr(function, "func", function)  # of a partial
    return str(getattr(function, "__name__", type(function).__name__))


def specs_in(folder: str | os.PathLike[str]) -> list[str]:
    """A spec for each source file in the folder. Where its stem is taken, the whole file name is its name."""
    files = sorted(path for path in Path(folder).iterdir() if path.is_file() and not path.name.startswith("."))
    sources = [path for path in files if language_of(path.name)]
    if not sources:
        raise UserError(f"{folder}: no source file there; --solvers reads {', '.join(LANGUAGES)}")
    if others := [path.name for path in files if path not in sources]:
        named = ", ".join(map(excerpt, others[:5])) + ", …" * (len(others) > 5)
        notice(printable(f"{folder}: passed over, as no known source file: {named}"))
    uses = Counter([*BUILT_IN, *(path.stem for path in sources)])
    return [f"{path.stem if uses[path.stem] == 1 else path.name}=src:{path}" for path in sources]
