"""From the text of `--solver` to a solver."""

import os
from collections import Counter
from pathlib import Path

from batch2048.errors import UserError, excerpt, notice, printable
from batch2048.solvers.built_in import BUILT_IN
from batch2048.solvers.external.languages import LANGUAGES, language_of
from batch2048.solvers.interface import Solver

USERS_TIME_LIMIT = 10.0


def prepared(solver: Solver) -> Solver:
    """Compiled here, before any worker starts: several workers would race to fill a cold cache."""
    try:
        solver.prepare()
    finally:
        solver.release()
    return solver


def solver_from(spec: object, memory_limit: float | None = None) -> Solver:
    spec = str(spec)
    if spec in BUILT_IN:
        return BUILT_IN[spec]
    name, _, definition = spec.partition("=")
    kind, _, target = definition.partition(":")
    if not name.strip() or kind not in ("cmd", "py") or not target.strip():
        raise UserError(
            f"unknown solver {excerpt(spec, 80)}; use {', '.join(BUILT_IN)}, "
            "NAME=cmd:COMMAND or NAME=py:MODULE_OR_FILE:FUNCTION"
        )
    if name in BUILT_IN:
        raise UserError(f"{name} is the name of a built-in solver; give yours another")

    from batch2048.solvers.external.solver import Command, Function

    return Command(name, target) if kind == "cmd" else Function(name, target)


def specs_in(folder: str | os.PathLike[str]) -> list[str]:
    """A spec for each source file in the folder. Where its stem is taken, the whole file name is its name."""
    files = sorted(path for path in Path(folder).iterdir() if path.is_file() and not path.name.startswith("."))
    sources = [path for path in files if language_of(path.name)]
    if not sources:
        raise UserError(f"{folder}: no source file there; --solvers reads {', '.join(LANGUAGES)}")
    if others := [path.name for path in files if path not in sources]:
        notice("%s", printable(f"{folder}: passed over, as no known source file: {excerpt(', '.join(others), 200)}"))
    uses = Counter([*BUILT_IN, *(path.stem for path in sources)])
    return [f"{path.stem if uses[path.stem] == 1 else path.name}=src:{path}" for path in sources]
