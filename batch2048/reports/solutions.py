"""The solution of one board, for showing it."""

from dataclasses import replace

import numpy as np

from batch2048.board.boards import UNLIMITED, Boards
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.specs import USERS_TIME_LIMIT
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now


def true_solution(boards: Boards, time_limit: float = USERS_TIME_LIMIT) -> tuple[int, str] | None:
    """The tile and the moves, for a row whose solver gave none."""
    outcome = solve_now(FAST, boards, time_limit)
    return (int(outcome["tile"][0]), outcome["moves"][0]) if outcome["status"][0] == OK else None


def fewest_moves_to(tile: int, board: Boards, time_limit: float) -> int | None:
    """The least depth at which the board's answer is that tile, if there is one and it is found in time."""
    if tile < 1 or tile.bit_count() != 1:
        return None
    unlimited = replace(board, depths=np.array([UNLIMITED]))
    solution = true_solution(unlimited.aiming_at(np.array([tile])), time_limit)
    return len(solution[1]) if solution and solution[0] == tile else None
