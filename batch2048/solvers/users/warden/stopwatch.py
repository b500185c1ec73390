"""A solver's time: that on the wall, less what it spent waiting for a core. Sleeping and waiting for a disk count.

Linux tells for each thread how long it has run and how long it has waited. Elsewhere this is the time on the wall.
"""

import os
from collections.abc import Iterable
from time import perf_counter

from batch2048.solvers.users.warden.family import read

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1


class Stopwatch:
    def __init__(self, is_new_process: bool) -> None:
        """What an older process did before is unknown, so until the first look at it all its time counts."""
        self.began = perf_counter()
        self._knows_start = is_new_process
        self._last_seen: dict[str, tuple[float, float]] = {}  # how long each thread had run and waited
        self._ran: dict[str, float] = {}  # since the start
        self._waited = 0.0

    def seconds(self) -> float:
        return perf_counter() - self.began - self._waited

    def look_at(self, threads: Iterable[str]) -> None:
        """They are folders in /proc. What a thread does after the last look, and before it ends, all counts."""
        for thread in threads:
            if figures := read(f"{thread}/schedstat").split():
                ran, waited = int(figures[0]) / 1e9, int(figures[1]) / 1e9
                ran_before, waited_before = self._last_seen.get(thread, (0, 0))
                self._last_seen[thread] = ran, waited
                if self._knows_start:
                    self._ran[thread] = self._ran.get(thread, 0) + ran - ran_before
                    self._waited += waited - waited_before
        self._knows_start = True
        # Threads wait side by side, and for each other. An idle machine would have needed at least this:
        least = max([sum(self._ran.values()) / _CORES, *self._ran.values()])
        self._waited = max(0, min(self._waited, perf_counter() - self.began - least))
