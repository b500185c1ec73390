"""What a real solver answers on one board. The truth is what `fast` answers."""

from functools import cache
from typing import NamedTuple

from batch2048.board.boards import Boards
from batch2048.board.rules import Grid
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import MEMORY, OK, TIMEOUT, Solver, Stop, task_stop
from batch2048.solvers.on_the_spot import solve_now

TRUTH_SECONDS = 2.0


class Stopped(Exception):
    """Ends a thread after Ctrl-C, or after another thread's error."""


class Answer(NamedTuple):
    """A board, and the fields of its outcome by their names."""

    board: Grid
    status: int
    tile: int = 0
    moves: str = ""  # they make the tile, but may not be the shortest
    error: str | None = None
    seconds: float = 0
    never_read: bool = False
    left_file: str | None = None

    @property
    def over_a_limit(self) -> bool:
        return self.status in (TIMEOUT, MEMORY)

    @property
    def tile_sum(self) -> int:
        return sum(map(sum, self.board))

    @property
    def is_impossible(self) -> bool:
        """Moves keep the sum of the tiles."""
        return self.status == OK and self.tile > self.tile_sum


def answer_of(solver: Solver, board: Grid, depth: int, limit: float, any_moves: bool = True) -> Answer:
    solved = solve_now(solver, Boards.from_lists([board], depth), limit, any_moves)
    if task_stop.get(Stop()).is_set():
        raise Stopped
    return Answer(board, **{name: solved[name].item() for name in Answer._fields if name != "board"})


@cache
def truth(board: Grid, depth: int) -> Answer:
    """On a large board it may be a timeout, with the best tile so far."""
    return answer_of(FAST, board, depth, TRUTH_SECONDS)


def shortest_truth(board: Grid, depth: int) -> Answer:
    """With the shortest moves, unless they take too long to prove."""
    answer = answer_of(FAST, board, depth, TRUTH_SECONDS, any_moves=False)
    return answer if answer.status == OK else truth(board, depth)
