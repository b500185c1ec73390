"""Solvers, all behind `interface.Solver`.

built_in/   the compiled searches
users/      users' programs and functions, and what builds and runs them
choosing/   makes either kind from the text of `--solver`
"""

import re

STATUSES = ("ok", "timeout", "crashed", "invalid", "memory")  # saved runs hold these by their position

SOLVER_HELP = (
    "fast, backtrack, exhaustive, [NAME=]PATH[@REV|@A..B], NAME=cmd:COMMAND, NAME=stream:COMMAND, "
    "NAME=py:MODULE_OR_FILE:FUNCTION"
)


def history_in(name: str) -> str | None:
    """The NAME of a solver that is called NAME@COMMIT, as those of a history are."""
    found = re.fullmatch(r"(?s)(.+)@[0-9a-f]{7,}", name)
    return found[1] if found else None
