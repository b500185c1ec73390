"""Solving a few boards on the spot, with no runner."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from batch2048.board.boards import Boards
from batch2048.solvers.interface import TIMEOUT, Outcomes, Solver, Stop, Work, task_stop

_MOMENT = 0.05  # seconds for which Ctrl-C may have to wait
_MOST_BOARDS = 2**15  # in one call: a solver sets up all that it is given, also those that it has no time for


def solve_now(solver: Solver, boards: Boards, time_limit: float = math.inf, any_moves: bool = False) -> Outcomes:
    stop = task_stop.get(None) or Stop()
    # Compiled code takes no signals. The main thread, which gets them, leaves a slow board to another and waits.
    hands_over = solver.pauses and time_limit > _MOMENT and threading.current_thread() is threading.main_thread()
    outcomes = _solve_all(solver, boards, _MOMENT if hands_over else time_limit, any_moves, stop)
    if hands_over and TIMEOUT in outcomes["status"].tolist():
        slow = np.flatnonzero(outcomes["status"] == TIMEOUT)
        with ThreadPoolExecutor(1) as thread:
            try:
                again = thread.submit(_solve_all, solver, boards[slow], time_limit, any_moves, stop)
                outcomes.put(slow, again.result())
            except BaseException:
                stop.set()
                raise
    return outcomes


def _solve_all(solver: Solver, boards: Boards, limit: float, any_moves: bool, stop: Stop) -> Outcomes:
    """A moment's worth at a time."""
    count, done = len(boards), 0
    outcomes = Outcomes(count)
    while done < count and not stop.is_set():
        some = boards[done : done + _MOST_BOARDS] if done or count > _MOST_BOARDS else boards
        part = solver.solve(Work(some, limit, _MOMENT, any_moves), stop)
        if len(part) == count:
            return part
        outcomes.put(slice(done, done + len(part)), part)
        done += len(part)
    return outcomes
