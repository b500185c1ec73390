"""One solver's answers, against the truth."""

import math
from dataclasses import dataclass, field

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.answers import Answer, answer_of, truth
from batch2048.hunt.mistakes.kinds import Mistake
from batch2048.solvers.interface import OK, TIMEOUT, Solver

TIGHT_LIMIT = 3.0  # seconds; up to this a timeout must happen twice, since a busy moment can cause one


@dataclass(eq=False)
class Suspect:
    solver: Solver
    depth: int
    time_limit: float
    answers: dict[Grid, Answer] = field(default_factory=dict)
    running: int = 0  # how many boards it has at this moment
    seconds: float = 0  # that its boards have taken
    found_at: int = 0  # the number of the first board that it fails on, once it is caught
    found: Answer = field(init=False)  # that failure
    smallest: Answer = field(init=False)  # and what shrinking made of it
    cause: Mistake | None = None

    def answer(self, board: Grid, patience: float = math.inf) -> Answer:
        """A timeout before the time limit is not final, and so is not kept."""
        if board in self.answers:
            return self.answers[board]
        limit = min(patience, self.time_limit)
        answer = answer_of(self.solver, board, self.depth, limit)
        if answer.status == TIMEOUT:
            if limit < self.time_limit:
                return answer
            if limit <= TIGHT_LIMIT:
                answer = answer_of(self.solver, board, self.depth, limit)
        self.answers[board] = answer
        return answer

    def failure_on(self, board: Grid, patience: float = math.inf) -> Answer | None:
        """A board whose true answer is not proven is passed over."""
        true = truth(board, self.depth)
        if true.status != OK:
            return None
        answer = self.answer(board, patience)
        if (answer.status == OK and answer.tile == true.tile) or (answer.status == TIMEOUT and self.solver.splits):
            return None
        return answer
