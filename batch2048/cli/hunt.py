"""Find a board that a solver gets wrong, shrink it, and name the mistake if it is a known one.

examples:
  batch2048 hunt solution.cpp
  batch2048 hunt --solvers class/ --time-limit 1 --memory-limit 512 -o tests/
"""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.cli.arguments import add_jobs, depth, output, seconds, tile, whole
from batch2048.errors import UsageError, UserError, printable
from batch2048.rules import DEFAULT_DEPTH, MAX_SIZE, Board, judge_text, tile_count
from batch2048.solvers import SOLVER_HELP

if TYPE_CHECKING:
    from batch2048.hunting.hunt import Hunt
    from batch2048.hunting.suspect import Failure, Suspect

JUDGE_MAX_SIZE = 20
JUDGE_MAX_TILE = 1024


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", help="a source file; short for --solver STEM=src:FILE")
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
    from batch2048.runner.progress import ProgressBar

    path = output(arguments.output)
    to_folder = arguments.output.endswith(("/", os.sep)) or (path is not None and path.is_dir())
    if to_folder:
        check_tests_folder(Path(arguments.output))
    else:
        check_writable(path)
    hunt = _hunt_of(arguments)
    deadline = time.monotonic() + arguments.seconds
    with closing(ProgressBar(quiet=False)) as bar:
        hunt.find(arguments.seconds, bar)
    for suspect in hunt.suspects:
        print(printable(_finding(suspect, hunt.standard)), file=sys.stderr)
    if not hunt.caught:
        return 0
    smallest = hunt.shrink(max(deadline - time.monotonic(), arguments.seconds / 3))
    if late := ", ".join(suspect.solver.name for suspect in hunt.caught if suspect.ran_out_of_time):
        print(printable(f"Time ran out for {late}; more --seconds may give a smaller board."), file=sys.stderr)

    alone = len(hunt.suspects) == 1
    hunted = hunt.test_set(smallest) if to_folder or (path and not alone) else []
    tests = hunt.with_standard_set([test for test, _ in hunted]) if hunted else []
    names = [f"{number:0{len(str(len(tests)))}}" for number in range(1, len(tests) + 1)]
    if to_folder:
        write_tests(Path(arguments.output), [(name, *test) for name, test in zip(names, tests)])
    elif path:
        with whole_file(path) as stream:
            stream.write("".join(judge_text(board) for board, *_ in tests or smallest).encode())

    print("\n\n".join(_account(*caught, arguments.depth, alone) for caught in zip(hunt.caught, smallest)))
    if tests:
        print(f"\n{printable(arguments.output)} holds {_count(len(tests), 'test')}:")
        for name, (test, failing) in zip(names, hunted):
            who = ", ".join(suspect.solver.name for suspect in failing)
            print(printable(f"  {name} ({_size(test.board)}) fails {who}"))
        print("  the others are the standard set, for mistakes that none of these solvers made")
    return 1


def _hunt_of(arguments: Namespace) -> "Hunt":
    import joblib

    from batch2048.boards import depth_number
    from batch2048.hunting.hunt import Hunt
    from batch2048.hunting.suspect import Referee, Suspect
    from batch2048.mistakes.standard import standard_set
    from batch2048.solvers.built_in import FAST
    from batch2048.solvers.specs import USERS_TIME_LIMIT, prepare_all, solvers_from, specs_in

    specs = [f"{Path(file).stem}=src:{file}" for file in arguments.files]
    specs += arguments.solver + specs_in(*arguments.solvers)
    if not specs:
        raise UsageError("name what to hunt, with a source file, --solver SPEC or --solvers DIR")
    solvers = solvers_from(specs, arguments.memory_limit)
    moves = depth_number(arguments.depth)
    for solver in solvers:
        if moves > solver.max_depth:
            raise UserError(f"{solver.name} can never finish depth {arguments.depth}")
    prepare_all([*solvers, FAST])
    referee = Referee(moves, arguments.time_limit or USERS_TIME_LIMIT)
    suspects = [Suspect(solver, referee) for solver in solvers]
    jobs = arguments.jobs or joblib.cpu_count()
    limits = arguments.max_size, arguments.max_tile
    return Hunt(suspects, referee, arguments.seed, *limits, jobs, standard_set(moves, *limits))


def _finding(suspect: "Suspect", standard: list[Board]) -> str:
    name = suspect.solver.name
    if not suspect.found:
        return _all_clear(suspect, standard)
    if _does_not_compile(suspect.found):
        return f"{name} does not compile."
    board = suspect.found.board
    tiles = _count(tile_count(board), "tile")
    return f"{name} fails on board {suspect.found_at:,} ({_size(board)}, {tiles}). Shrinking it."


def _all_clear(suspect: "Suspect", standard: list[Board]) -> str:
    """With what it rests on."""
    answers = suspect.answers
    met = sum(str(board) in answers for board in standard)
    slowest = max(answers.values(), key=lambda answer: answer.seconds)
    if met == len(standard):
        basis = f"the whole standard set of {met} among them"
    else:
        basis = f"but did not finish the standard set: {met} of {len(standard)}"
    return (
        f"{suspect.solver.name} was right on all {len(answers):,} boards tried, {basis}. "
        f"The slowest took {slowest.seconds:.3f} s, on a board of {_size(slowest.board)}."
    )


def _does_not_compile(failure: "Failure") -> bool:
    from batch2048.solvers.external.verdicts import NOT_COMPILED

    return (failure.answer.error or "").startswith(NOT_COMPILED)


def _size(board: Board) -> str:
    return f"{len(board)} × {len(board)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _account(suspect: "Suspect", smallest: "Failure", depth: float, alone: bool) -> str:
    """A solver that is hunted alone gets its board first, ready to paste, and the solution move by move."""
    from batch2048.analysis.drawing import describe_moves, draw_solution
    from batch2048.analysis.solutions import true_solution
    from batch2048.boards import Boards
    from batch2048.hunting.parting import parting

    board, tile, moves, answer = smallest
    name = printable(suspect.solver.name)
    said = "\n  ".join(map(printable, f"{name}: {answer.error or answer.tile}".splitlines()))
    lines = [] if alone else [f"== {name}"]
    if _does_not_compile(smallest):
        return "\n".join([*lines, said])
    tile, moves = true_solution(Boards.from_lists([board], suspect.referee.depth)) or (tile, moves)
    lines += [judge_text(board), f"true answer at depth {depth}: {tile}, {describe_moves(moves)}", said]
    if cause := suspect.cause:
        where, moves = parting(cause, smallest._replace(moves=moves), suspect.referee.depth)
        lines += [f"likely cause: {cause.sentence}" + (f" [{cause.key}]" if cause.key else ""), *where]
    if alone:
        lines += ["", draw_solution(board, moves)]
    return "\n".join(lines)
