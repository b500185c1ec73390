"""What a real solver answers on one board. The truth is what `fast` answers."""

from functools import cache
from typing import NamedTuple

from batch2048.board.boards import Boards
from batch2048.board.rules import Grid
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import MEMORY, TIMEOUT, Solver, Stop, task_stop
from batch2048.solvers.on_the_spot import solve_now

TRUTH_SECONDS = 2.0


class Stopped(Exception):
    """Ends a thread after Ctrl-C, or after another thread's error."""


class Answer(NamedTuple):
    board: Grid
    status: int
    tile: int
    moves: str  # they make the tile, but may not be the shortest
    error: str | None
    seconds: float

    @property
    def over_a_limit(self) -> bool:
        return self.status in (TIMEOUT, MEMORY)


def answer_of(solver: Solver, board: Grid, depth: int, limit: float) -> Answer:
    solved = solve_now(solver, Boards.from_lists([board], depth), limit, any_moves=True)
    if task_stop.get(Stop()).is_set():
        raise Stopped
    return Answer(board, *(solved[name].item() for name in ("status", "tile", "moves", "error", "seconds")))


@cache
def truth(board: Grid, depth: int) -> Answer:
    """On a large board it may be a timeout, with the best tile so far."""
    return answer_of(FAST, board, depth, TRUTH_SECONDS)
