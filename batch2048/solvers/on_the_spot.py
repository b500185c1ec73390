"""Solving a few boards on the spot, with no runner."""

import math
import threading
from dataclasses import replace

import numpy as np

from batch2048.board.boards import Boards
from batch2048.solvers.interface import TIMEOUT, Outcomes, Solver, Stop, Work, task_stop
from batch2048.threads import in_threads

_MOMENT = 0.05  # seconds for which Ctrl-C may have to wait
_MOST_BOARDS = 2**15  # in one call: a solver sets up all that it is given, also those that it has no time for


def solve_now(solver: Solver, boards: Boards, time_limit: float = math.inf, any_moves: bool = False) -> Outcomes:
    stop = task_stop.get(None) or Stop()
    # Compiled code takes no signals. The main thread, which gets them, leaves a slow board to another and waits.
    hands_over = solver.pauses and time_limit > _MOMENT and threading.current_thread() is threading.main_thread()
    work = Work(boards, _MOMENT if hands_over else time_limit, _MOMENT, any_moves, time_limit=time_limit)
    outcomes = _solve_all(solver, work, stop)
    if hands_over and TIMEOUT in outcomes["status"].tolist():
        slow = np.flatnonzero(outcomes["status"] == TIMEOUT).tolist()
        in_threads(lambda row: _go_on(solver, work, outcomes, row, stop), slow, 1, stop.set)
    return outcomes


def _go_on(solver: Solver, work: Work, outcomes: Outcomes, row: int, stop: Stop) -> None:
    """From where that board was paused. A solver that doesn't say where starts again."""
    if stop.is_set():
        return
    rows = slice(row, row + 1)
    start = outcomes.take(rows)
    time_left = max(work.time_limit - start["seconds"][0], 0)
    found = solver.solve(replace(work, boards=work.boards[rows], per_board=time_left, step=start["paused"][0]), stop)
    if found["tile"][0] == start["tile"][0] and not found["moves"][0]:
        found.set(0, moves=start["moves"][0])
    for cost in ("nodes", "seconds"):
        found[cost][0] += start[cost][0]
    outcomes.put(rows, found)


def _solve_all(solver: Solver, work: Work, stop: Stop) -> Outcomes:
    """A moment's worth at a time."""
    count, done = len(work.boards), 0
    outcomes = Outcomes(count)
    while done < count and not stop.is_set():
        is_whole = done == 0 and count <= _MOST_BOARDS
        part = solver.solve(work if is_whole else replace(work, boards=work.boards[done : done + _MOST_BOARDS]), stop)
        if len(part) == count:
            return part
        outcomes.put(slice(done, done + len(part)), part)
        done += len(part)
    return outcomes
