"""A hunt from top to bottom: look, name the mistake, shrink, and write what was found."""

import math
import os
import sys
from pathlib import Path
from time import monotonic

from batch2048.board.boards import depth_number
from batch2048.board.rules import DEFAULT_DEPTH, Grid, judge_text
from batch2048.errors import UserError, notice, printable
from batch2048.hunt.account import account, finding, size_of
from batch2048.hunt.cover import hunted_tests
from batch2048.hunt.fitting import fit_mistakes, refute_mistakes
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.draw import Draw
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.hunt.options import HuntOptions
from batch2048.hunt.shrink import shrink
from batch2048.hunt.side_by_side import side_by_side
from batch2048.hunt.suspect import OutOfTime, Suspect
from batch2048.hunt.traps import traps
from batch2048.hunt.turns import take_turns
from batch2048.pool.cores import job_count
from batch2048.reports.document.wording import counted
from batch2048.results.contents import JUDGE_TEXT
from batch2048.results.files import OutputFile, check_writable, whole_file
from batch2048.results.tests_folder import check_tests_folder, write_tests
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.history import histories_in
from batch2048.solvers.choosing.specs import USERS_TIME_LIMIT, files_read_by, prepare_all, solvers_from
from batch2048.solvers.interface import OK, Solver

_LOOKING, _SHRINKING, _FITTING = range(3)


def hunt(options: HuntOptions) -> bool:
    """Whether a solver was caught."""
    depth = DEFAULT_DEPTH if options.run.depth is None else options.run.depth
    jobs = job_count(options.run.jobs)
    file, folder = _file_or_folder(options.output)
    if folder:
        check_tests_folder(folder)
    solvers = _prepared_solvers(options, depth)
    check_writable(OutputFile(file, JUDGE_TEXT), inputs=files_read_by(solvers))
    titles = _titles(solvers)

    # 1. Each solver's first failure.
    search_depth = depth_number(depth)
    suspects = [Suspect(solver, search_depth, options.run.time_limit or USERS_TIME_LIMIT) for solver in solvers]
    standard = standard_set(search_depth, options.max_size, options.max_tile)
    others = traps(_draw(options, _LOOKING), search_depth, standard)
    deadline = monotonic() + options.seconds
    take_turns(suspects, standard, others, options.seconds, jobs, options.run.quiet)
    if not options.run.quiet:
        for suspect in suspects:
            print(printable(suspect.solver.name), finding(suspect, standard), file=sys.stderr)
    caught = [suspect for suspect in suspects if suspect.found_at]
    if not caught:
        return False

    # 2. The mistake that fits all its answers, and its smallest failure.
    seconds_each = max(deadline - monotonic(), options.seconds / 3)
    side_by_side(lambda suspect: _explain(suspect, options, seconds_each), caught, jobs)

    # 3. The one board, or a test set. The hunted boards alone would accept a late solver with another mistake.
    alone = len(suspects) == 1
    hunted: dict[Grid, list[str]] = {}
    boards = [caught[0].smallest.board]
    if folder or (file and not alone):
        hunted = hunted_tests(caught, jobs)
        boards = [board for board in dict.fromkeys([*hunted, *standard]) if truth(board, search_depth).status == OK]
    width = len(str(len(boards)))
    names = {board: f"{number:0{width}}" for number, board in enumerate(boards, 1)}
    if folder:
        write_tests(folder, [(names[board], board, truth(board, search_depth).tile) for board in boards], depth)
    elif file:
        with whole_file(file) as stream:
            stream.write("".join(map(judge_text, boards)).encode())

    # 4. What is said.
    if alone:
        print(account(caught[0], depth, with_drawing=True))
    else:
        accounts = (f"== {titles[each.solver.name]}\n{account(each, depth, with_drawing=False)}" for each in caught)
        print("\n\n".join(accounts))
    if hunted:
        print(f"\n{printable(options.output)} holds {counted(len(boards), 'test')}:")
        for board, failing in hunted.items():
            print(printable(f"  {names[board]} ({size_of(board)}) fails {', '.join(failing)}"))
        print("  the others are the standard set, for mistakes that none of these solvers made")
    return True


def _file_or_folder(output: str) -> tuple[Path | None, Path | None]:
    if output == "-":
        return None, None
    if output.endswith(("/", os.sep)) or os.path.isdir(output):
        return None, Path(output)
    return Path(output), None


def _prepared_solvers(options: HuntOptions, depth: float) -> list[Solver]:
    solvers = solvers_from(options.run.solvers, options.run.memory_limit)
    for solver in solvers:
        if depth_number(depth) > solver.max_depth:
            raise UserError(f"{solver.name} can never finish depth {depth}")
    prepare_all([*solvers, FAST])
    return solvers


def _titles(solvers: list[Solver]) -> dict[str, str]:
    """By the solver's name. That of a history's revision has the commit's hash already, and gets its subject."""
    titles = {solver.name: solver.name for solver in solvers}
    for history in histories_in(solvers):
        for revision in history:
            titles[revision.solver] += f" ({revision.subject or revision.commit})"
    return {name: printable(title) for name, title in titles.items()}


def _draw(options: HuntOptions, use: int) -> Draw:
    """Each use has random numbers of its own, so that no solver's boards depend on another's."""
    return Draw([options.seed, use], options.max_size, options.max_tile)


def _explain(suspect: Suspect, options: HuntOptions, seconds_to_shrink: float) -> None:
    fit_mistakes(suspect, _draw(options, _FITTING))
    suspect.deadline = monotonic() + seconds_to_shrink
    try:
        shrink(suspect, _draw(options, _SHRINKING))
    except OutOfTime:
        notice(printable(f"time ran out for {suspect.solver.name}; more --seconds may give a smaller board"))
    suspect.deadline = math.inf
    suspect.smallest = suspect.failure_on(suspect.smallest.board) or suspect.found  # a hang now gets its full limit
    refute_mistakes(suspect)
