"""A hunt from top to bottom: look, shrink, name the mistake, and write what was found."""

import os
import sys
from argparse import Namespace
from itertools import chain
from pathlib import Path
from time import monotonic

from joblib import cpu_count

from batch2048.board.boards import depth_number
from batch2048.board.rules import judge_text
from batch2048.cli.arguments import output
from batch2048.errors import UsageError, UserError, printable
from batch2048.hunt.account import account, finding, size_of
from batch2048.hunt.causes import likely_cause
from batch2048.hunt.cover import hunted_tests
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.draw import Draw
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.hunt.shrink import shrink
from batch2048.hunt.suspect import Suspect
from batch2048.hunt.threads import in_threads
from batch2048.hunt.traps import traps
from batch2048.hunt.turns import take_turns
from batch2048.reports.document.wording import counted
from batch2048.results.files import check_writable, whole_file
from batch2048.results.tests_folder import check_tests_folder, write_tests
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.folders import Folders
from batch2048.solvers.choosing.specs import prepare_all, solvers_from
from batch2048.solvers.interface import OK


def hunt(arguments: Namespace) -> int:
    path = output(arguments.output)
    folder = path if path and (arguments.output.endswith(("/", os.sep)) or path.is_dir()) else None
    if folder:
        check_tests_folder(folder)
    else:
        check_writable(path)
    depth = depth_number(arguments.depth)
    suspects = _suspects(arguments, depth)
    limits = arguments.max_size, arguments.max_tile
    standard = standard_set(depth, *limits)
    jobs = arguments.jobs or cpu_count()

    def draw(step: int) -> Draw:
        """Each use has random numbers of its own, so that no solver's boards depend on another's."""
        return Draw([arguments.seed, step], *limits)

    # 1. Each solver's first failure.
    deadline = monotonic() + arguments.seconds
    take_turns(suspects, chain(standard, traps(draw(0), depth)), deadline, jobs)
    for suspect in suspects:
        print(printable(suspect.solver.name), finding(suspect, standard), file=sys.stderr)
    caught = [suspect for suspect in suspects if suspect.found_at]
    if not caught:
        return 0

    # 2. Its smallest failure, and the mistake that fits all its answers.
    seconds_each = max(deadline - monotonic(), arguments.seconds / 3)

    def explain(suspect: Suspect) -> None:
        suspect.smallest = shrink(suspect, draw(1), seconds_each)
        suspect.cause = likely_cause(suspect, draw(2))

    in_threads(explain, caught, jobs)

    # 3. A test set. The hunted boards alone would accept a late solver with another mistake.
    alone = len(suspects) == 1
    failing = {}
    boards = [caught[0].smallest.board]
    if folder or (path and not alone):
        failing = hunted_tests(caught, jobs)
        boards = [board for board in failing | dict.fromkeys(standard) if truth(board, depth).status == OK]
    width = len(str(len(boards)))
    tests = [(f"{number:0{width}}", board, truth(board, depth).tile) for number, board in enumerate(boards, 1)]
    if folder:
        write_tests(folder, tests)
    elif path:
        with whole_file(path) as stream:
            stream.write("".join(map(judge_text, boards)).encode())

    print("\n\n".join(account(suspect, arguments.depth, alone) for suspect in caught))
    if failing:
        print(f"\n{printable(arguments.output)} holds {counted(len(tests), 'test')}:")
        for (name, board, _), solvers in zip(tests, failing.values()):
            print(printable(f"  {name} ({size_of(board)}) fails {', '.join(solvers)}"))
        print("  the others are the standard set, for mistakes that none of these solvers made")
    return 1


def _suspects(arguments: Namespace, depth: int) -> list[Suspect]:
    specs = [f"{Path(file).stem}=src:{file}" for file in arguments.files]
    specs += (arguments.solvers or []) + Folders(arguments.folders).specs
    if not specs:
        raise UsageError("name what to hunt, with a source file, --solver SPEC or --solvers DIR")
    solvers = solvers_from(specs, arguments.memory_limit)
    for solver in solvers:
        if depth > solver.max_depth:
            raise UserError(f"{solver.name} can never finish depth {arguments.depth}")
    prepare_all([*solvers, FAST])
    return [Suspect(solver, depth, arguments.time_limit) for solver in solvers]
