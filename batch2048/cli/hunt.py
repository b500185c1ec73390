"""Find a board that a solver gets wrong, and shrink it.

examples:
  batch2048 hunt --solver mine=src:solution.cpp --seconds 15 -o counterexample.txt
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import add_jobs, depth, output, seconds, tile, whole
from batch2048.errors import UsageError, UserError, printable
from batch2048.rules import DEFAULT_DEPTH, MAX_SIZE, judge_text, tile_count
from batch2048.solvers import SOLVER_HELP

if TYPE_CHECKING:
    from batch2048.hunting.hunt import Hunt
    from batch2048.hunting.suspect import Failure, Suspect

JUDGE_MAX_SIZE = 20
JUDGE_MAX_TILE = 1024


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--solver", metavar="SPEC", action="append", default=[], help=SOLVER_HELP + "; repeatable")
    add("--solvers", metavar="DIR", action="append", default=[], help="every source file in that folder")
    add("--depth", metavar="K", type=depth, default=DEFAULT_DEPTH, help="moves allowed (default: 5)")
    add("--seed", metavar="N", type=whole(0), default=0, help="the same seed gives the same boards (default: 0)")
    add("--seconds", metavar="T", type=seconds, default=30, help="how long to look (default: 30)")
    add("--time-limit", metavar="SECONDS", type=seconds, help="longer on one board is a hang (default: 10)")
    add("--memory-limit", metavar="MB", type=whole(1), help="more is a failure (default: none)")
    add("--max-size", metavar="N", type=whole(1, MAX_SIZE), default=JUDGE_MAX_SIZE, help="(default: the judge's 20)")
    add("--max-tile", metavar="T", type=tile, default=JUDGE_MAX_TILE, help="(default: the judge's 1024)")
    add_jobs(parser, "solvers that run at a time")
    add("-o", "--output", metavar="FILE|DIR/", default="-", help="FILE gets judge format, and DIR/ a test set")


def run(arguments: Namespace) -> int:
    from batch2048.results.files import check_writable, whole_file
    from batch2048.results.tests_folder import check_tests_folder, write_tests

    path = output(arguments.output)
    to_folder = arguments.output.endswith(("/", os.sep)) or (path is not None and path.is_dir())
    if to_folder:
        check_tests_folder(Path(arguments.output))
    else:
        check_writable(path)
    hunt = _hunt_of(arguments)
    deadline = time.monotonic() + arguments.seconds
    hunt.find(arguments.seconds)
    for suspect in hunt.suspects:
        print(printable(_progress(suspect)), file=sys.stderr)
    if not hunt.caught:
        return 0
    smallest = hunt.shrink(max(deadline - time.monotonic(), arguments.seconds / 3))
    if late := ", ".join(suspect.solver.name for suspect in hunt.caught if suspect.ran_out_of_time):
        print(printable(f"Time ran out for {late}; more --seconds may give a smaller board."), file=sys.stderr)

    alone = len(hunt.suspects) == 1
    tests = hunt.test_set(smallest) if to_folder or (path and not alone) else []
    names = [f"{number:0{len(str(len(tests)))}}" for number in range(1, len(tests) + 1)]
    if to_folder:
        write_tests(Path(arguments.output), [(name, test.board, test.tile) for name, (test, _) in zip(names, tests)])
    elif path:
        failures = [test for test, _ in tests] or smallest
        with whole_file(path) as stream:
            stream.write("".join(judge_text(failure.board) for failure in failures).encode())

    print("\n\n".join(_account(*caught, arguments.depth, alone) for caught in zip(hunt.caught, smallest)))
    if tests:
        print(f"\n{printable(arguments.output)} holds {len(tests)} test{'' if len(tests) == 1 else 's'}:")
    for name, (test, failing) in zip(names, tests):
        size = len(test.board)
        who = ", ".join(suspect.solver.name for suspect in failing)
        print(printable(f"  {name} ({size} × {size}) fails {who}"))
    return 1


def _hunt_of(arguments: Namespace) -> "Hunt":
    import joblib

    from batch2048.boards import depth_number
    from batch2048.hunting.hunt import Hunt
    from batch2048.hunting.suspect import Referee, Suspect
    from batch2048.solvers.built_in import FAST
    from batch2048.solvers.specs import USERS_TIME_LIMIT, prepare_all, solvers_from, specs_in

    specs = arguments.solver + [spec for folder in arguments.solvers for spec in specs_in(folder)]
    if not specs:
        raise UsageError("name what to hunt, with --solver SPEC or --solvers DIR")
    solvers = solvers_from(specs, arguments.memory_limit)
    moves = depth_number(arguments.depth)
    for solver in solvers:
        if moves > solver.max_depth:
            raise UserError(f"{solver.name} can never finish depth {arguments.depth}")
    prepare_all([*solvers, FAST])
    referee = Referee(moves, arguments.time_limit or USERS_TIME_LIMIT)
    suspects = [Suspect(solver, referee) for solver in solvers]
    jobs = arguments.jobs or joblib.cpu_count()
    return Hunt(suspects, referee, arguments.seed, arguments.max_size, arguments.max_tile, jobs)


def _progress(suspect: "Suspect") -> str:
    if not suspect.found:
        return f"{suspect.solver.name} was right on all {len(suspect.answers):,} boards tried."
    size = len(suspect.found.board)
    tiles = tile_count(suspect.found.board)
    board = f"board {suspect.found_at:,} ({size} × {size}, {tiles} tile{'' if tiles == 1 else 's'})"
    return f"{suspect.solver.name} fails on {board}. Shrinking it."


def _account(suspect: "Suspect", smallest: "Failure", depth: float, alone: bool) -> str:
    """A solver that is hunted alone gets its board first, ready to paste, and the solution move by move."""
    from batch2048.analysis.drawing import describe_moves, draw_solution
    from batch2048.analysis.solutions import true_solution
    from batch2048.boards import Boards
    from batch2048.solvers.external.verdicts import NOT_COMPILED

    board, tile, moves, answer = smallest
    name = printable(suspect.solver.name)
    said = "\n  ".join(map(printable, f"{name}: {answer.error or answer.tile}".splitlines()))
    lines = [] if alone else [f"== {name}"]
    if (answer.error or "").startswith(NOT_COMPILED):
        return "\n".join([*lines, said])
    tile, moves = true_solution(Boards.from_lists([board], suspect.referee.depth)) or (tile, moves)
    lines += [judge_text(board), f"true answer at depth {depth}: {tile}, {describe_moves(moves)}", said]
    if suspect.cause:
        lines.append(f"likely cause: {suspect.cause}")
    if alone:
        lines += ["", draw_solution(board, moves)]
    return "\n".join(lines)
