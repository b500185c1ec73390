"""Solving a few boards on the spot, with no runner."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.solvers.interface import TIMEOUT, Outcomes, Solver, Stop, Work

_MOMENT = 0.05  # seconds for which Ctrl-C may have to wait


def solve_now(solver: Solver, boards: Boards, time_limit: float = math.inf, any_moves: bool = False) -> Outcomes:
    outcomes, stop = Outcomes.blank(len(boards)), Stop()

    def solve(rows: Array, limit: float) -> None:
        while len(rows) and not stop.is_set():
            part = solver.solve(Work(boards[rows], limit, _MOMENT, any_moves), stop)
            outcomes.put(rows[: len(part)], part)
            rows = rows[len(part) :]

    solve(np.arange(len(boards)), min(time_limit, _MOMENT) if solver.pauses else time_limit)
    slow = np.flatnonzero(outcomes["status"] == TIMEOUT)
    if solver.pauses and len(slow) and time_limit > _MOMENT:
        with ThreadPoolExecutor(1) as thread:  # compiled code takes no signals, so this thread waits for them
            try:
                thread.submit(solve, slow, time_limit).result()
            finally:
                stop.set()
    return outcomes
