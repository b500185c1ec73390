"""Every board's first try. Nothing predicts what a board costs, so the try is short, and finds out."""

import math
from dataclasses import dataclass

import numpy as np

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MOVES
from batch2048.pool.tasks import Load
from batch2048.runner.plan import Pass
from batch2048.solvers.built_in.first_moves import after_each_move, merged
from batch2048.solvers.interface import TIMEOUT, Outcomes, Work, task_stop


@dataclass(frozen=True)
class Budget:
    time_slice: float  # seconds, after which no further board is started
    patience: float  # seconds, after which a board is slow


USUAL = Budget(time_slice=0.3, patience=0.4)
HURRIED = Budget(time_slice=0.1, patience=0.02)  # while workers are idle, or not yet started


def budget_for(way: Pass, load: Load, usual_seconds: float = 0) -> Budget:
    """Among boards that are all slow, setting each aside would only waste its start."""
    budget = HURRIED if load.is_slack else USUAL
    if not way.solver.pauses:
        return Budget(budget.time_slice, math.inf)
    if way.split == "always":
        return Budget(budget.time_slice, 0)
    return budget if load.is_slack else Budget(budget.time_slice, max(budget.patience, 10 * usual_seconds))


def first_try(way: Pass, boards: Boards, budget: Budget) -> Outcomes:
    """Outcomes for as many of the first boards as fit the budget."""
    per_board = min(budget.patience, way.time_limit)
    if not way.per_move:
        return way.solver.solve(Work(boards, per_board, budget.time_slice, way.any_moves), task_stop.get())
    work = Work(after_each_move(boards), per_board / len(MOVES), budget.time_slice + per_board, way.any_moves)
    return merged(boards, way.solver.solve(work, task_stop.get()))


def is_slow(way: Pass, found: Outcomes, budget: Budget) -> Array:
    """Which boards were cut off before their time limit."""
    return np.logical_and(found["status"] == TIMEOUT, way.per_move or budget.patience < way.time_limit)
