"""The steps of a hunt, each on all cores. Solvers run in processes of their own, so threads are enough."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, tee
from operator import attrgetter
from time import monotonic
from typing import Any

from batch2048.hunting.causes import likely_cause
from batch2048.hunting.cover import candidates, cover, failed_by
from batch2048.hunting.shrink import shrink
from batch2048.hunting.suspect import Suspect
from batch2048.hunting.traps import traps
from batch2048.mistakes.answers import truth
from batch2048.mistakes.draw import Draw
from batch2048.rules import Grid
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.external.warden.link import dismiss_warden
from batch2048.solvers.interface import OK, TIMEOUT, Stop, task_stop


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
        least time goes next. Each gets one board, however short the time is.
        """
        boards = enumerate(chain(self.standard, traps(self._draw(0), self.depth)), 1)
        boards_for = dict(zip(self.suspects, tee(boards, len(self.suspects))))
        deadline = monotonic() + seconds
        lock = threading.Lock()

        def is_due(suspect: Suspect) -> bool:
            return not suspect.found_at and (monotonic() < deadline or not (suspect.running or suspect.seconds))

        def take_turns(bar: ProgressBar) -> None:
            nonlocal deadline
            while True:
                with lock:
                    suspect = min(filter(is_due, self.suspects), key=attrgetter("running", "seconds"), default=None)
                    if not suspect:
                        return
                    suspect.running += 1
                    number, board = next(boards_for[suspect])
                began = monotonic()
                failure = suspect.failure_on(board)
                spent = monotonic() - began
                with lock:
                    bar.advance(1, None)
                    suspect.running -= 1
                    suspect.seconds += spent
                    if failure and number <= (suspect.found_at or number):  # turns may end out of order
                        suspect.found = failure
                        suspect.found_at = number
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
        failed = self._in_threads(partial(failed_by, boards), caught)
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

    def _in_threads(self, action: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        stop = Stop()

        def act(item: object) -> object:
            task_stop.set(stop)
            try:
                return action(item)
            finally:
                dismiss_warden()

        with ThreadPoolExecutor(self.jobs) as threads:
            try:
                futures = [threads.submit(act, item) for item in items]
                for finished in as_completed(futures):  # the first error ends them all
                    finished.result()
            finally:
                stop.set()
        return [future.result() for future in futures]
