"""Looks for each solver's first failure."""

import threading
import time
from collections import Counter

from batch2048.hunting.suspect import Suspect
from batch2048.hunting.traps import Traps
from batch2048.rules import Board
from batch2048.solvers.interface import TIMEOUT


class Search:
    """All solvers meet the same boards in the same order, and the one that has had the least time goes next."""

    def __init__(self, suspects: list[Suspect], traps: Traps, seconds: float, jobs: int) -> None:
        self._suspects, self._jobs = suspects, jobs
        self._fresh = traps.forever()
        self._boards: list[Board] = []
        self._deadline = time.monotonic() + seconds
        self._lock = threading.Lock()
        self._started: Counter[Suspect] = Counter()
        self._running: Counter[Suspect] = Counter()
        self._seconds = dict.fromkeys(suspects, 0.0)

    def take_turns(self) -> None:
        while turn := self._next_turn():
            suspect, number = turn
            began = time.monotonic()
            failure = suspect.failure_on(self._boards[number - 1])
            seconds = time.monotonic() - began
            with self._lock:
                self._running[suspect] -= 1
                self._seconds[suspect] += seconds
                if failure and (not suspect.found or number < suspect.found_at):  # turns may end out of order
                    suspect.found, suspect.found_at = failure, number
                if failure and failure.answer.status == TIMEOUT:  # one solver's hang must not use up the others' time
                    self._deadline += seconds / self._jobs

    def _next_turn(self) -> tuple[Suspect, int] | None:
        with self._lock:
            in_time = time.monotonic() < self._deadline
            free = [
                suspect for suspect in self._suspects if not suspect.found and (in_time or not self._started[suspect])
            ]
            if not free:
                return None
            suspect = min(free, key=lambda suspect: (self._running[suspect], self._seconds[suspect]))
            self._started[suspect] += 1
            self._running[suspect] += 1
            if self._started[suspect] > len(self._boards):
                self._boards.append(next(self._fresh))
            return suspect, self._started[suspect]
