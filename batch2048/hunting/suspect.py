"""One solver's answers, against the truth."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from batch2048.boards import Boards
from batch2048.mistakes.kinds import Mistake
from batch2048.rules import Board
from batch2048.solvers.built_in import FAST
from batch2048.solvers.interface import MEMORY, OK, TIMEOUT, Solver, Stop, Work
from batch2048.solvers.on_the_spot import solve_now

TRUTH_SECONDS = 2.0  # a board that takes `fast` longer is passed over
TIGHT_LIMIT = 3.0  # seconds; up to this a timeout must happen twice, since a busy moment can cause one


class Stopped(Exception):
    """Ends a thread after Ctrl-C, or after another thread's error."""


class Answer(NamedTuple):
    board: Board
    limit: float
    status: int
    tile: int
    error: str | None
    seconds: float

    @property
    def over_a_limit(self) -> bool:
        return self.status in (TIMEOUT, MEMORY)


class Failure(NamedTuple):
    board: Board
    tile: int
    moves: str  # they make the true tile, but may not be the shortest
    answer: Answer


@dataclass
class Referee:
    """What all suspects share."""

    depth: int
    time_limit: float
    stop: Stop = field(default_factory=Stop)
    _truths: dict[tuple[str, int], tuple[int, str] | None] = field(default_factory=dict)

    def truth(self, board: Board, depth: int) -> tuple[int, str] | None:
        if self.stop.is_set():
            raise Stopped
        key = str(board), depth
        if key not in self._truths:
            solved = solve_now(FAST, Boards.from_lists([board], depth), TRUTH_SECONDS, any_moves=True)
            self._truths[key] = (solved["tile"].item(), solved["moves"].item()) if solved["status"] == OK else None
        return self._truths[key]


@dataclass
class Suspect:
    solver: Solver
    referee: Referee
    answers: dict[str, Answer] = field(default_factory=dict)
    turns: int = 0  # how many boards it has been given
    running: int = 0  # of those, at this moment
    seconds: float = 0  # that they took
    found: Failure | None = None  # the first, in the order of the boards
    found_at: float = math.inf  # that board's number
    ran_out_of_time: bool = False  # while it was shrunk
    cause: Mistake | None = None

    def answer(self, board: Board, limit: float = math.inf) -> Answer:
        referee = self.referee
        limit = min(limit, referee.time_limit)
        known = self.answers.get(str(board))
        if known and (known.status != TIMEOUT or known.limit >= limit):
            return known
        work = Work(Boards.from_lists([board], referee.depth), limit)
        solved = self.solver.solve(work, referee.stop)
        if solved["status"] == TIMEOUT and limit == referee.time_limit <= TIGHT_LIMIT:
            solved = self.solver.solve(work, referee.stop)
        if referee.stop.is_set():
            raise Stopped
        outcome = (solved[name].item() for name in ("status", "tile", "error", "seconds"))
        answer = self.answers[str(board)] = Answer(board, limit, *outcome)
        return answer

    def failure_on(self, board: Board, limit: float = math.inf) -> Failure | None:
        truth = self.referee.truth(board, self.referee.depth)
        if truth is None:
            return None
        answer = self.answer(board, limit)
        if (answer.status == OK and answer.tile == truth[0]) or (answer.status == TIMEOUT and self.solver.splits):
            return None
        return Failure(board, *truth, answer)
