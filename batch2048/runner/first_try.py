"""Every board's first try. Nothing predicts what a board costs, so the try is short, and finds out."""

from dataclasses import dataclass

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.rules import MOVES
from batch2048.runner.plan import Pass
from batch2048.runner.slow.first_moves import first_moves, merge
from batch2048.solvers.interface import TIMEOUT, Outcomes, Stop, Work


@dataclass(frozen=True)
class Budget:
    time_slice: float  # seconds, after which no further board is started
    patience: float  # seconds, after which a board is slow


def first_try(stop: Stop, own: Pass, boards: Boards, budget: Budget, move: int | None = None) -> Outcomes:
    """Outcomes for as many boards as fit the budget; with a `move`, for their subtrees after that move."""
    per_board = min(budget.patience, own.time_limit)
    if not own.starts_with_subtrees():
        return own.solver.solve(Work(boards, per_board, budget.time_slice, own.any_moves), stop)
    subtrees, step = first_moves(boards), len(MOVES)
    if move is not None:
        return own.solver.solve(Work(subtrees[move::step], per_board / step, budget.time_slice, own.any_moves), stop)
    found = own.solver.solve(Work(subtrees, per_board / step, budget.time_slice + per_board, own.any_moves), stop)
    return merged(own, boards, [found.take(slice(move, None, step)) for move in range(step)])


def merged(own: Pass, boards: Boards, by_move: list[Outcomes]) -> Outcomes:
    count = min(map(len, by_move))
    return merge(boards[:count], [found.take(slice(count)) for found in by_move], own.per_move)


def is_slow(own: Pass, found: Outcomes, budget: Budget) -> Array:
    """Which boards were cut off before their time limit."""
    if own.starts_with_subtrees() or budget.patience < own.time_limit:
        return found["status"] == TIMEOUT
    return np.zeros(len(found), np.bool_)
