"""Finds a board that a solver gets wrong, and shrinks it.

Which boards are tried depends only on the seed and on the solver's answers. The clock only ends it.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from batch2048.analysis.shrink import neighbour, simpler, weight
from batch2048.analysis.solutions import true_solution
from batch2048.analysis.traps import POOL, Traps
from batch2048.boards import Boards
from batch2048.rules import Board, tile_count
from batch2048.solvers.interface import OK, TIMEOUT, Solver
from batch2048.solvers.on_the_spot import solve_now

TRUTH_SECONDS = 2.0  # a board that takes `fast` longer is passed over
LOOKS_PER_TILE = 150  # among smaller boards, before shrinking gives up
MOST_LOOKS = 2400


@dataclass(frozen=True)
class Failure:
    board: Board
    tile: int
    moves: str
    status: int
    answer: str  # what the solver did instead


class Hunt:
    def __init__(self, solver: Solver, traps: Traps, time_limit: float) -> None:
        self.solver, self.traps, self.time_limit = solver, traps, time_limit
        self.tried: set[str] = set()
        self.ran_out_of_time = False
        self._deadline = self._slowest = 0.0

    def find(self, seconds: float) -> Failure | None:
        self._deadline = time.monotonic() + seconds
        return self._first_failure(self.traps.forever(), self.time_limit)

    def shrink(self, found: Failure, at_least_seconds: float) -> Failure:
        self._deadline = max(self._deadline, time.monotonic() + at_least_seconds)
        # Waiting out every hang would take all the time. The last is given its full limit below.
        brief = min(self.time_limit, max(0.25, 10 * self._slowest))
        limit = brief if found.status == TIMEOUT else self.time_limit
        smallest = found
        while smaller := self._first_failure(self._smaller(smallest.board), limit, found.status == TIMEOUT):
            smallest = smaller
        if smallest.status == TIMEOUT and smallest is not found and limit < self.time_limit:
            return self._try(smallest.board, self.time_limit) or found
        return smallest

    def _smaller(self, board: Board) -> Iterator[Board]:
        yield from simpler(board)
        others = (other for other in self._others(board) if tile_count(other) and weight(other) < weight(board))
        if tile_count(board) > 2:
            yield from islice(others, min(LOOKS_PER_TILE * (tile_count(board) - 2), MOST_LOOKS))

    def _others(self, board: Board) -> Iterator[Board]:
        """Where no single cut keeps the failure, a different board may still show it."""
        traps = self.traps
        while True:
            near = [neighbour(board, traps.rng) for _ in range(POOL // 4 if len(board) <= 8 else 20)]
            fresh = traps.with_few_tiles(min(tile_count(board) - 1, 10), min(len(board) + 1, traps.max_size, 6))
            for pool in (traps.delicate(Boards.from_lists(near, traps.depth), 20), traps.delicate(fresh, 40)):
                yield from map(pool.as_list, range(len(pool)))

    def _first_failure(self, boards: Iterable[Board], limit: float, hangs_count: bool = True) -> Failure | None:
        for board in boards:
            if time.monotonic() > self._deadline:
                self.ran_out_of_time = True
                return None
            failure = None if str(board) in self.tried else self._try(board, limit)
            if failure and (hangs_count or failure.status != TIMEOUT):
                return failure
        return None

    def _try(self, board: Board, limit: float) -> Failure | None:
        boards = Boards.from_lists([board], self.traps.depth)
        truth = true_solution(boards, TRUTH_SECONDS)
        if truth is None:
            return None
        self.tried.add(str(board))
        outcome = solve_now(self.solver, boards, limit)
        status = int(outcome["status"][0])
        if status == OK:
            self._slowest = max(self._slowest, float(np.nan_to_num(outcome["seconds"][0])))
        if (status == OK and outcome["tile"][0] == truth[0]) or (status == TIMEOUT and self.solver.built_in):
            return None
        return Failure(board, *truth, status, str(outcome["tile"][0]) if status == OK else outcome["error"][0])
