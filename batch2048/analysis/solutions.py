"""The boards and solutions of result rows."""

from batch2048.boards import Boards
from batch2048.solvers.built_in import FAST
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now
from batch2048.solvers.specs import USERS_TIME_LIMIT
from batch2048.values.board_text import one_board
from batch2048.values.notation import parse_depth
from batch2048.values.reading import ANY_SHAPE


def row_board(board: str | None, depth: str | None, size: int | None = None) -> Boards:
    """Raises ValueError if the row holds no board."""
    return one_board(board or "", parse_depth(depth or ""), ANY_SHAPE, size or 0)


def true_solution(boards: Boards, time_limit: float = USERS_TIME_LIMIT) -> tuple[int, str] | None:
    """The tile and the moves, for a row whose solver gave none."""
    outcome = solve_now(FAST, boards, time_limit)
    return (int(outcome["tile"][0]), outcome["moves"][0]) if outcome["status"][0] == OK else None
