"""Solving a few boards on the spot, with no runner."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from batch2048.boards import Boards
from batch2048.solvers.interface import Outcomes, Solver, Stop, Work


def solve_now(solver: Solver, boards: Boards, time_limit: float = math.inf) -> Outcomes:
    stop = Stop()
    if not solver.built_in:
        return _solve_all(solver, boards, time_limit, stop)
    with ThreadPoolExecutor(1) as thread:  # compiled code takes no signals, so this thread waits for them
        try:
            return thread.submit(_solve_all, solver, boards, time_limit, stop).result()
        finally:
            stop.set()


def _solve_all(solver: Solver, boards: Boards, time_limit: float, stop: Stop) -> Outcomes:
    outcomes, done = Outcomes.blank(len(boards)), 0
    while done < len(boards) and not stop.is_set():
        part = solver.solve(Work(boards[done:], time_limit), stop)
        outcomes.put(np.arange(done, done + len(part)), part)
        done += len(part)
    return outcomes
