"""The kinds of users' solvers. `NAME=KIND:TARGET` is made by `make` in the module of that kind's name."""

TARGETS = {"src": "PATH[@REV]", "cmd": "COMMAND", "stream": "COMMAND", "py": "MODULE_OR_FILE:FUNCTION"}

SOLVER_HELP = ", ".join(["fast", "backtrack", "exhaustive", *(f"NAME={kind}:{to}" for kind, to in TARGETS.items())])
