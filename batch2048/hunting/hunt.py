"""The steps of a hunt, each on all cores. Solvers run in processes of their own, so threads are enough."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from batch2048.hunting.causes import likely_cause
from batch2048.hunting.cover import candidates, cover, failed_by
from batch2048.hunting.shrink import shrink
from batch2048.hunting.suspect import Failure, Referee, Suspect
from batch2048.hunting.traps import traps
from batch2048.mistakes.draw import Draw
from batch2048.rules import Board
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.interface import TIMEOUT

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Hunt:
    suspects: list[Suspect]
    referee: Referee
    seed: int
    max_size: int
    max_tile: int
    jobs: int
    standard: list[Board]  # the standard set, within those limits

    @property
    def caught(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.found]

    def find(self, seconds: float, bar: ProgressBar) -> None:
        """All solvers meet the same boards in the same order, and the one that has had the least time goes next."""
        fresh = traps(self._draw(0), self.referee.depth)
        boards = list(self.standard)
        deadline = time.monotonic() + seconds
        lock = threading.Lock()

        def take_turns(_thread: int) -> None:
            nonlocal deadline
            while True:
                with lock:
                    in_time = time.monotonic() < deadline
                    free = [
                        suspect for suspect in self.suspects if not suspect.found and (in_time or not suspect.turns)
                    ]
                    if not free:
                        return
                    suspect = min(free, key=lambda suspect: (suspect.running, suspect.seconds))
                    suspect.running += 1
                    suspect.turns += 1
                    turn = suspect.turns
                    if turn > len(boards):
                        boards.append(next(fresh))
                began = time.monotonic()
                failure = suspect.failure_on(boards[turn - 1])
                spent = time.monotonic() - began
                with lock:
                    bar.advance(1, None)
                    suspect.running -= 1
                    suspect.seconds += spent
                    if failure and turn < suspect.found_at:  # turns may end out of order
                        suspect.found = failure
                        suspect.found_at = turn
                    if failure and failure.answer.status == TIMEOUT:  # one's hang must not use up the others' time
                        deadline += spent / self.jobs

        self._in_threads(take_turns, range(self.jobs))

    def shrink(self, seconds_each: float) -> list[Failure]:
        """A small failure for each solver that was caught."""

        def explain(suspect: Suspect) -> Failure:
            assert suspect.found
            smallest = shrink(suspect, suspect.found, self._draw(1), seconds_each)
            suspect.cause = likely_cause(suspect, smallest, self._draw(2))  # all answers on the way must fit it
            return smallest

        return self._in_threads(explain, self.caught)

    def test_set(self, smallest: list[Failure]) -> list[tuple[Failure, list[Suspect]]]:
        """Boards, each with the solvers that are known to fail on it."""
        boards = candidates(self.caught, smallest)
        failed = self._in_threads(lambda suspect: failed_by(suspect, boards), self.caught)
        return [
            (boards[number], [suspect for suspect, numbers in zip(self.caught, failed) if number in numbers])
            for number in cover(failed)
        ]

    def with_standard_set(self, hunted: list[Failure]) -> list[tuple[Board, int]]:
        """Boards with their true tiles. The hunted ones alone would accept a late solver with another mistake."""
        boards = [failure.board for failure in hunted]
        boards += [board for board in self.standard if board not in boards]
        return [(board, truth[0]) for board in boards if (truth := self.referee.truth(board, self.referee.depth))]

    def _draw(self, step: int) -> Draw:
        """Each use has random numbers of its own, so that no solver's boards depend on another's."""
        return Draw(np.random.default_rng([self.seed, step]), self.max_size, self.max_tile)

    def _in_threads(self, action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        def act_and_release(item: Item) -> Result:
            try:
                return action(item)
            finally:
                for suspect in self.suspects:
                    suspect.solver.release()

        with ThreadPoolExecutor(self.jobs) as threads:
            try:
                futures = [threads.submit(act_and_release, item) for item in items]
                for finished in as_completed(futures):  # the first error ends them all
                    finished.result()
            except BaseException:
                self.referee.stop.set()
                raise
        return [future.result() for future in futures]
