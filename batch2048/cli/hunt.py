"""Find a board that a solver gets wrong, shrink it, and name the mistake if it is a known one.

examples:
  batch2048 hunt solution.cpp
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from batch2048.cli.arguments import add_jobs, add_option, add_solvers, depth, output, seconds, tile, whole
from batch2048.errors import UsageError, UserError, printable
from batch2048.rules import DEFAULT_DEPTH, MAX_SIZE, judge_text

if TYPE_CHECKING:
    from batch2048.hunting.hunt import Hunt


def add_arguments(parser: ArgumentParser) -> None:
    add_option(parser, "files FILE", "a source file; short for --solver STEM=src:FILE", nargs="*")
    add_solvers(parser)
    add_option(parser, "--depth K", "moves allowed (default: 5)", depth, default=DEFAULT_DEPTH)
    add_option(parser, "--seed N", "the same seed gives the same boards (default: 0)", whole(0), default=0)
    add_option(parser, "--seconds T", "how long to look (default: 30)", seconds, default=30)
    add_option(parser, "--time-limit SECONDS", "longer on one board is a hang (default: 10)", seconds, default=10)
    add_option(parser, "--memory-limit MB", "more is a failure (default: none)", whole(1))
    add_option(parser, "--max-size N", "(default: the judge's 20)", whole(1, MAX_SIZE), default=20)
    add_option(parser, "--max-tile T", "(default: the judge's 1024)", tile, default=1024)
    add_jobs(parser, "solvers that run at a time")
    add_option(parser, "-o --output FILE|DIR/", "FILE gets judge format, and DIR/ a test set", default="-")


def run(arguments: Namespace) -> int:
    from batch2048.analysis.document.wording import counted
    from batch2048.hunting.account import account, finding, size_of
    from batch2048.mistakes.answers import truth
    from batch2048.results.files import check_writable, whole_file
    from batch2048.results.tests_folder import check_tests_folder, write_tests

    path = output(arguments.output)
    folder = path if path and (arguments.output.endswith(("/", os.sep)) or path.is_dir()) else None
    if folder:
        check_tests_folder(folder)
    else:
        check_writable(path)
    hunt = _hunt_of(arguments)

    deadline = monotonic() + arguments.seconds
    caught = hunt.find(arguments.seconds)
    for suspect in hunt.suspects:
        print(printable(suspect.solver.name), finding(suspect, hunt.standard), file=sys.stderr)
    if not caught:
        return 0
    hunt.explain(caught, max(deadline - monotonic(), arguments.seconds / 3))

    alone = len(hunt.suspects) == 1
    failing = hunt.test_set(caught) if folder or (path and not alone) else {}
    tests = [(f"{number:02}", board, truth(board, hunt.depth).tile) for number, board in enumerate(failing, 1)]
    if folder:
        write_tests(folder, tests)
    elif path:
        with whole_file(path) as stream:
            stream.write("".join(map(judge_text, failing or [caught[0].smallest.board])).encode())

    print("\n\n".join(account(suspect, arguments.depth, alone) for suspect in caught))
    if tests:
        print(f"\n{printable(arguments.output)} holds {counted(len(tests), 'test')}:")
        for name, board, _ in tests:
            if failing[board]:
                print(printable(f"  {name} ({size_of(board)}) fails {', '.join(failing[board])}"))
        print("  the others are the standard set, for mistakes that none of these solvers made")
    return 1


def _hunt_of(arguments: Namespace) -> "Hunt":
    from joblib import cpu_count

    from batch2048.boards import depth_number
    from batch2048.hunting.hunt import Hunt
    from batch2048.hunting.suspect import Suspect
    from batch2048.mistakes.standard import standard_set
    from batch2048.solvers.built_in import FAST
    from batch2048.solvers.folders import Folders
    from batch2048.solvers.specs import prepare_all, solvers_from

    specs = [f"{Path(file).stem}=src:{file}" for file in arguments.files]
    specs += arguments.solver + Folders(arguments.folders).specs
    if not specs:
        raise UsageError("name what to hunt, with a source file, --solver SPEC or --solvers DIR")
    solvers = solvers_from(specs, arguments.memory_limit)
    moves = depth_number(arguments.depth)
    for solver in solvers:
        if moves > solver.max_depth:
            raise UserError(f"{solver.name} can never finish depth {arguments.depth}")
    prepare_all([*solvers, FAST])
    suspects = [Suspect(solver, moves, arguments.time_limit) for solver in solvers]
    limits = arguments.max_size, arguments.max_tile
    return Hunt(suspects, moves, arguments.seed, limits, standard_set(moves, *limits), arguments.jobs or cpu_count())
