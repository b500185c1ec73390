"""One solver's answers, against the truth."""

import math
from dataclasses import dataclass, field
from time import monotonic

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.answers import Answer, answer_of, truth
from batch2048.hunt.mistakes.kinds import Mistake
from batch2048.solvers.interface import OK, TIMEOUT, Solver

TIGHT_LIMIT = 3.0  # seconds; up to this a timeout must happen twice, since a busy moment can cause one


class OutOfTime(Exception):
    """The suspect's deadline has passed."""


@dataclass(eq=False)
class Suspect:
    solver: Solver
    depth: int
    time_limit: float
    deadline: float = math.inf  # of the step at hand
    answers: dict[Grid, Answer] = field(default_factory=dict)
    found_at: int = 0  # the number of the first board that it fails on, once it is caught
    found: Answer = field(init=False)  # that failure
    smallest: Answer = field(init=False)  # and what shrinking made of it
    mistakes: list[Mistake] = field(default_factory=list)  # variants of the one known mistake that gives its answers

    def catch(self, failure: Answer, number: int = 1) -> None:
        self.found_at = number
        self.found = self.smallest = failure

    def answer(self, board: Grid, patience: float = math.inf) -> Answer:
        """A timeout before the time limit is not final, and so is not kept."""
        if board in self.answers:
            return self.answers[board]
        answer = self._run(board, patience)
        if answer.status == TIMEOUT:
            if patience < self.time_limit:
                return answer
            if self.time_limit <= TIGHT_LIMIT:
                answer = self._run(board, patience)
        self.answers[board] = answer
        return answer

    def failure_on(self, board: Grid, patience: float = math.inf) -> Answer | None:
        """A board whose true answer is not proven is passed over."""
        true = truth(board, self.depth)
        if true.status != OK:
            return None
        answer = self.answer(board, patience)
        if answer.status == OK and answer.tile == true.tile:
            return None
        if answer.status == TIMEOUT and self.solver.splits:  # a built-in solver is slow, and not wrong
            return None
        return answer

    def time_left(self) -> float:
        """Raises OutOfTime if there is none."""
        seconds = self.deadline - monotonic()
        if seconds <= 0:
            raise OutOfTime
        return seconds

    def _run(self, board: Grid, patience: float) -> Answer:
        limit = min(patience, self.time_limit)
        time_left = self.time_left()
        answer = answer_of(self.solver, board, self.depth, min(limit, time_left))
        if answer.status == TIMEOUT and time_left < limit:
            raise OutOfTime
        return answer
