"""Solvers, all behind `interface.Solver`. `specs.solver_from` makes one from the text of `--solver`.

built_in.py   the compiled searches, plain.py and fast/, by way of kernel.py; they share common/
folders.py    the sources that `--solvers` finds
users.py      users' programs.py and functions.py, which external/ builds and runs
"""

SOLVER_HELP = (
    "fast, backtrack, exhaustive, NAME=[src:]PATH[@REV], NAME=cmd:COMMAND, NAME=stream:COMMAND, "
    "NAME=py:MODULE_OR_FILE:FUNCTION"
)
