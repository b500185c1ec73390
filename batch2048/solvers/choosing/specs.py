"""From the text of `--solver` to a solver that is ready to run."""

import os
import re
import shlex
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from batch2048.errors import UserError, excerpt
from batch2048.solvers import SOLVER_HELP
from batch2048.solvers.built_in.solvers import BUILT_IN
from batch2048.solvers.interface import Solver
from batch2048.solvers.users.building.languages import is_source, path_and_revision

USERS_TIME_LIMIT = 10.0

Spec = str | Callable[..., object] | tuple[str, str | Callable[..., object]]

_WITH_A_KIND = re.compile(r"(?s)(?:(.*?)=)?(src|cmd|stream|py):(.*\S.*)")


def prepared(solver: Solver) -> Solver:
    """Compiled here, before any worker starts: several workers would race to fill a cold cache."""
    try:
        solver.prepare()
    finally:
        solver.release()
    return solver


def prepare_all(solvers: Sequence[Solver]) -> None:
    """Users' solvers are built side by side: by this thread, and by daemons, which Ctrl-C need not wait for."""
    waiting = iter(solvers)
    errors: list[Exception] = []

    def prepare_the_rest() -> None:
        try:
            for solver in waiting:
                prepared(solver)
        except Exception as error:
            errors.append(error)

    count = min(sum(not solver.in_process for solver in solvers), os.cpu_count() or 1)
    helpers = [threading.Thread(target=prepare_the_rest, daemon=True) for _ in range(1, count)]
    for helper in helpers:
        helper.start()
    prepare_the_rest()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]


def solvers_from(specs: Iterable[Spec], memory_limit: float | None = None) -> list[Solver]:
    """No two have one name. Functions that would, such as lambdas, are numbered."""
    solvers: dict[str, Solver] = {}
    for spec in specs:
        if callable(spec):
            name = stem = _parts_of(spec)[0]
            number = 1
            while name in solvers or name in BUILT_IN:
                number += 1
                name = f"{stem} {number}"
            spec = name, spec
        solver = solver_from(spec, memory_limit)
        if solver.name in solvers:
            raise UserError(f"two solvers are named {excerpt(solver.name)}; each needs a name of its own")
        solvers[solver.name] = solver
    return list(solvers.values())


def solver_from(spec: object, memory_limit: float | None = None) -> Solver:
    """`spec` is the text of `--solver`, a function, or a pair of a name and either."""
    name, kind, definition = _parts_of(spec)
    if name in BUILT_IN and (kind or definition != name):
        raise UserError(f"{name} is the name of a built-in solver; give yours another")
    if not kind and definition in BUILT_IN:
        return replace(BUILT_IN[str(definition)], name=name)
    if not callable(definition) and not (kind and name.strip()):
        fix = f"write {shlex.quote(f'mine={kind}:{definition}')}" if kind else f"use {SOLVER_HELP}"
        raise UserError(f"unknown solver {excerpt(str(spec), 80)}; {fix}")

    from batch2048.solvers.users.functions import Function
    from batch2048.solvers.users.programs import Command, Source, Stream

    kinds = {"src": Source, "cmd": Command, "stream": Stream, "py": Function}
    return kinds[kind](name, definition, memory_limit)


def _parts_of(spec: object) -> tuple[str, str, object]:
    """Those of NAME=KIND:DEFINITION. A built-in solver has no kind, and nor has what is not understood."""
    match spec:
        case (name, unnamed):
            return str(name), *_parts_of(unnamed)[1:]
    if callable(spec):
        function = getattr(spec, "func", spec)  # of a partial
        return getattr(function, "__name__", type(function).__name__), "py", spec
    text = str(spec)
    if parts := _WITH_A_KIND.fullmatch(text):
        return parts.groups("")  # type: ignore[return-value]
    if not is_source(path_and_revision(text)[0]):
        return text, "", text
    name, _, file = text.partition("=")
    return (name, "src", file) if file and not os.path.isfile(text) else ("", "src", text)
