"""Find a board that a solver gets wrong, shrink it, and name the mistake if it is a known one.

examples:
  batch2048 hunt solution.cpp
  batch2048 hunt solution.cpp@v1.0..HEAD
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

from argparse import Namespace

from batch2048.cli.arguments import Parser, add_solver_folders
from batch2048.errors import UsageError
from batch2048.hunt.options import HuntOptions
from batch2048.runner.options import Options

_SHARED_WITH_A_RUN = {
    "depth": "moves allowed (default: 5)",
    "time_limit": "longer on one board is a hang (default: 10)",
    "memory_limit": "more is a failure (default: none)",
    "jobs": "solvers that run at a time; -2 is all cores but one (default: all usable cores)",
    "quiet": "no progress bar, and no word of solvers that are not caught",
}


def add_arguments(parser: Parser) -> None:
    parser.add_positional("files FILE", "a source file, perhaps with @REV or @A..B; short for --solver src:FILE", "*")
    parser.add_declared(HuntOptions)
    parser.add_declared(Options, "solvers")
    add_solver_folders(parser)
    parser.add_declared(Options, *_SHARED_WITH_A_RUN, **_SHARED_WITH_A_RUN)


def run(arguments: Namespace) -> int:
    from batch2048.hunt.hunting import hunt
    from batch2048.solvers.choosing.folders import Folders

    files = [f"src:{file}" for file in arguments.files]
    specs = [*files, *(arguments.solvers or ()), *Folders(arguments.folders).specs]
    if not specs:
        raise UsageError("name what to hunt, with a source file, --solver SPEC or --solvers DIR")
    given = vars(arguments)
    caught = hunt(HuntOptions.of(given, run=Options.of(given, solvers=specs)))
    return 1 if caught else 0
