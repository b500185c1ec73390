"""Solving a few boards on the spot, with no runner."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.solvers.interface import TIMEOUT, Outcomes, Solver, Stop, Work, task_stop

_MOMENT = 0.05  # seconds for which Ctrl-C may have to wait


def solve_now(solver: Solver, boards: Boards, time_limit: float = math.inf, any_moves: bool = False) -> Outcomes:
    outcomes = Outcomes.blank(len(boards))
    stop = task_stop.get(Stop())

    def solve(rows: Array, limit: float) -> None:
        while len(rows) and not stop.is_set():
            part = solver.solve(Work(boards[rows], limit, _MOMENT, any_moves), stop)
            outcomes.put(rows[: len(part)], part)
            rows = rows[len(part) :]

    # Compiled code takes no signals. The main thread, which gets them, leaves a slow board to another and waits.
    hands_over = solver.pauses and time_limit > _MOMENT and threading.current_thread() is threading.main_thread()
    solve(np.arange(len(boards)), _MOMENT if hands_over else time_limit)
    slow = np.flatnonzero(outcomes["status"] == TIMEOUT)
    if hands_over and len(slow):
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(solve, slow, time_limit).result()
            except BaseException:
                stop.set()
                raise
    return outcomes
