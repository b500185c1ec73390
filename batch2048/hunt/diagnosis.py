"""The causes and the smallest boards of solvers that failed in a comparison, in a given time."""

import math
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from batch2048.board.boards import depth_number
from batch2048.board.rules import Grid
from batch2048.hunt.causes import cause_of
from batch2048.hunt.fitting import fit_mistakes, refute_mistakes
from batch2048.hunt.mistakes.answers import Answer, shortest_truth, truth
from batch2048.hunt.mistakes.draw import Draw
from batch2048.hunt.shrink import shrink
from batch2048.hunt.side_by_side import side_by_side
from batch2048.hunt.suspect import OutOfTime, Suspect
from batch2048.pool.cores import job_count
from batch2048.solvers import STATUSES
from batch2048.solvers.interface import OK, Solver
from batch2048.solvers.users.verdicts import left_file_in, never_read_in


class Failed(NamedTuple):
    solver: Solver  # prepared
    board: Grid  # one that it failed on
    depth: float
    status: str  # of that board's row
    error: str | None


class Diagnosis(NamedTuple):
    cause: str  # its key, or ""
    sentence: str  # may be there without a key
    board: Grid
    depth: float
    true_tile: int
    true_moves: str
    tile: int | None
    error: str | None


def diagnose(
    failed: Sequence[Failed], time_limit: float | None, seconds: float, jobs: int | None
) -> dict[str, Diagnosis]:
    """By the solver's name. One whose failure can't be seen again in time is left out, as is a built-in one."""
    deadline = monotonic() + seconds
    threads = job_count(jobs)
    cases = {
        Suspect(case.solver, depth_number(case.depth), time_limit or case.solver.time_limit): case
        for case in failed
        if not case.solver.in_process and len(case.board) == len(case.board[0])
    }
    unnamed = set(cases)

    def name(suspect: Suspect) -> None:
        if failure := _seen_again(suspect, cases[suspect]):
            suspect.catch(failure)
            fit_mistakes(suspect, Draw(0))
        unnamed.remove(suspect)

    def make_small(suspect: Suspect) -> None:
        shrink(suspect, Draw(1))
        refute_mistakes(suspect)

    # Names matter most. Answers are kept, so a slow solver goes on where it stopped, in the time that others left.
    names_are_due = deadline - seconds / 5
    while unnamed and monotonic() < names_are_due:
        _share_time(name, [suspect for suspect in cases if suspect in unnamed], names_are_due, threads)
    caught = [suspect for suspect in cases if suspect.found_at]
    _share_time(make_small, [suspect for suspect in caught if not suspect.found.over_a_limit], deadline, threads)
    return {suspect.solver.name: _diagnosis(suspect, cases[suspect].depth) for suspect in caught}


def _seen_again(suspect: Suspect, case: Failed) -> Answer | None:
    """A failure that is over a limit would take too long, so its row is believed."""
    stored = Answer(case.board, STATUSES.index(case.status), error=case.error)
    if stored.over_a_limit and truth(case.board, suspect.depth).status == OK:
        return stored._replace(never_read=never_read_in(case.error), left_file=left_file_in(case.error))
    return suspect.failure_on(case.board)


def _share_time(step: Callable[[Suspect], None], suspects: list[Suspect], deadline: float, threads: int) -> None:
    """Each gets an equal share of the time that is left. Those that start quickly go first, and leave some over."""
    waiting = len(suspects)
    lock = threading.Lock()

    def take_step(suspect: Suspect) -> None:
        nonlocal waiting
        with lock:
            turns = math.ceil(waiting / threads)
            waiting -= 1
        now = monotonic()
        suspect.deadline = now + (deadline - now) / turns
        with suppress(OutOfTime):
            step(suspect)

    side_by_side(take_step, sorted(suspects, key=lambda suspect: suspect.solver.start_seconds or 0), threads)


def _diagnosis(suspect: Suspect, depth: float) -> Diagnosis:
    failure = suspect.smallest
    mistake, remarks = cause_of(suspect)
    key = mistake.key if mistake else ""
    sentences = [mistake.sentence, *remarks] if mistake else remarks
    true = shortest_truth(failure.board, suspect.depth)
    tile = failure.tile if failure.status == OK else None
    return Diagnosis(key, "; ".join(sentences), failure.board, depth, true.tile, true.moves, tile, failure.error)
