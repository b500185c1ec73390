"""The solution of one board, for showing it."""

from batch2048.board.boards import Boards
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.specs import USERS_TIME_LIMIT
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now


def true_solution(boards: Boards, time_limit: float = USERS_TIME_LIMIT) -> tuple[int, str] | None:
    """The tile and the moves, for a row whose solver gave none."""
    outcome = solve_now(FAST, boards, time_limit)
    return (int(outcome["tile"][0]), outcome["moves"][0]) if outcome["status"][0] == OK else None
