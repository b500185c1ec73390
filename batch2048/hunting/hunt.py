"""The steps of a hunt, each on all cores. Solvers run in processes of their own, so threads are enough."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

from batch2048.hunting.causes import likely_cause
from batch2048.hunting.cover import candidates, cover, failed_by
from batch2048.hunting.shrink import shrink
from batch2048.hunting.suspect import Suspect
from batch2048.hunting.traps import traps
from batch2048.mistakes.answers import truth
from batch2048.mistakes.draw import Draw
from batch2048.rules import Grid
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.interface import OK, TIMEOUT, Stop, task_stop

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Hunt:
    suspects: list[Suspect]
    depth: int
    seed: int
    limits: tuple[int, int]  # the largest size and tile
    standard: list[Grid]  # the standard set, within those limits
    jobs: int

    def find(self, seconds: float) -> list[Suspect]:
        """Returns those that are caught. All meet the same boards in the same order, and the one that has had the
        least time goes next.
        """
        fresh = traps(self._draw(0), self.depth)
        boards = list(self.standard)
        deadline = monotonic() + seconds
        lock = threading.Lock()

        def take_turns(bar: ProgressBar) -> None:
            nonlocal deadline
            while True:
                with lock:
                    in_time = monotonic() < deadline
                    free = [each for each in self.suspects if not each.found_at and (in_time or not each.turns)]
                    if not free:
                        return
                    suspect = min(free, key=lambda each: (each.running, each.seconds))
                    suspect.running += 1
                    suspect.turns += 1
                    turn = suspect.turns
                    if turn > len(boards):
                        boards.append(next(fresh))
                began = monotonic()
                failure = suspect.failure_on(boards[turn - 1])
                spent = monotonic() - began
                with lock:
                    bar.advance(1, None)
                    suspect.running -= 1
                    suspect.seconds += spent
                    if failure and (not suspect.found_at or turn < suspect.found_at):  # turns may end out of order
                        suspect.found = failure
                        suspect.found_at = turn
                    if failure and failure.status == TIMEOUT:  # one's hang must not use up the others' time
                        deadline += spent / self.jobs

        with closing(ProgressBar(quiet=False)) as bar:
            self._in_threads(take_turns, [bar] * self.jobs)
        return [suspect for suspect in self.suspects if suspect.found_at]

    def explain(self, caught: list[Suspect], seconds_each: float) -> None:
        """Gives each its smallest failure and its cause."""

        def explain_one(suspect: Suspect) -> None:
            suspect.smallest = shrink(suspect, self._draw(1), seconds_each)
            suspect.cause = likely_cause(suspect, self._draw(2))  # all answers on the way must fit it

        self._in_threads(explain_one, caught)

    def test_set(self, caught: list[Suspect]) -> dict[Grid, list[str]]:
        """Hunted boards, each with the solvers that are known to fail on it.

        The standard set follows, since those alone would accept a late solver with another mistake.
        """
        boards = candidates(caught)
        failed = self._in_threads(lambda suspect: failed_by(suspect, boards), caught)
        tests = {
            board: [suspect.solver.name for suspect, its_boards in zip(caught, failed) if board in its_boards]
            for board in cover(failed, boards)
        }
        for board in self.standard:
            if truth(board, self.depth).status == OK:
                tests.setdefault(board, [])
        return tests

    def _draw(self, step: int) -> Draw:
        """Each use has random numbers of its own, so that no solver's boards depend on another's."""
        return Draw([self.seed, step], *self.limits)

    def _in_threads(self, action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        stop = Stop()

        def act_and_release(item: Item) -> Result:
            task_stop.set(stop)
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
            finally:
                stop.set()
        return [future.result() for future in futures]
