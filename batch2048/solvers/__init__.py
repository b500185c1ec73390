"""Solvers, all behind `interface.Solver`.

built_in/   the compiled searches
users/      users' programs and functions, and what builds and runs them
choosing/   makes either kind from the text of `--solver`
"""

STATUSES = ("ok", "timeout", "crashed", "invalid", "memory")  # saved runs hold these by their position

SOLVER_HELP = (
    "fast, backtrack, exhaustive, [NAME=]PATH[@REV|@A..B], NAME=cmd:COMMAND, NAME=stream:COMMAND, "
    "NAME=py:MODULE_OR_FILE:FUNCTION"
)
