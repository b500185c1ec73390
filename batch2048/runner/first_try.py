"""Every board's first try. Nothing predicts what a board costs, so the try is short, and finds out."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MOVES
from batch2048.pool.tasks import Load
from batch2048.runner.plan import Pass
from batch2048.solvers.built_in.first_moves import after_each_move, merged
from batch2048.solvers.interface import TIMEOUT, Outcomes, Solver, Work, task_stop


@dataclass(frozen=True)
class Budget:
    time_slice: float  # seconds, after which no further board is started
    patience: float  # seconds, after which a board is slow


USUAL = Budget(time_slice=0.3, patience=0.4)
HURRIED = Budget(time_slice=0.1, patience=0.02)  # while workers are idle, or not yet started

_MOVED_AT_ONCE = 4096  # boards. Each becomes four, and beside one large board all take that board's room


def budget_for(way: Pass, load: Load, usual_seconds: float = 0) -> Budget:
    """Among boards that are all slow, setting each aside would only waste its start."""
    budget = HURRIED if load.is_slack else USUAL
    if not way.solver.pauses:
        return Budget(budget.time_slice, math.inf)
    if way.split == "always":
        return Budget(budget.time_slice, 0)
    return budget if load.is_slack else Budget(budget.time_slice, max(budget.patience, 10 * usual_seconds))


def first_try(way: Pass, boards: Boards, budget: Budget) -> Outcomes:
    """Outcomes for as many of the first boards as fit the budget.

    So that no search is lost, the field `paused` of a slow board says where it can go on. That is the `Step` that was
    under way or, with `per_move`, the outcomes of the boards after its first moves.
    """
    per_board = min(budget.patience, way.time_limit)
    work = Work(boards, per_board, budget.time_slice, way.any_moves, time_limit=way.time_limit)
    if not way.per_move:
        return way.solver.solve(work, task_stop.get())

    deadline = time.perf_counter() + budget.time_slice + per_board
    outcomes = Outcomes(len(boards))
    count = 0
    while count < len(boards):
        some = boards[count : count + _MOVED_AT_ONCE]
        seconds_left = max(deadline - time.perf_counter(), 0)
        found = _after_each_move(way.solver, replace(work, boards=some, time_slice=seconds_left))
        outcomes.put(slice(count, count + len(found)), found)
        count += len(found)
        if len(found) < len(some):
            break
    return outcomes.take(slice(count))


def _after_each_move(solver: Solver, work: Work) -> Outcomes:
    moved = replace(work, boards=after_each_move(work.boards), per_board=work.per_board / len(MOVES))
    by_move = solver.solve(moved, task_stop.get())
    found = merged(work.boards, by_move)
    for row in np.flatnonzero(found["status"] == TIMEOUT):
        found["paused"][row] = by_move.take(slice(len(MOVES) * row, len(MOVES) * (row + 1)))
    return found


def is_slow(way: Pass, found: Outcomes, budget: Budget) -> Array:
    """Which boards were cut off before their time limit."""
    return np.logical_and(found["status"] == TIMEOUT, way.per_move or budget.patience < way.time_limit)
