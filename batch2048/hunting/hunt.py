"""The steps of a hunt, each on all cores. Solvers run in processes of their own, so threads are enough."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np

from batch2048.hunting.causes import likely_cause
from batch2048.hunting.cover import candidates, cover, failed_by
from batch2048.hunting.find import Search
from batch2048.hunting.shrink import shrink
from batch2048.hunting.suspect import Failure, Referee, Suspect
from batch2048.hunting.traps import Traps
from batch2048.solvers.interface import Solver


class Hunt:
    def __init__(
        self, solvers: Sequence[Solver], referee: Referee, seed: int, max_size: int, max_tile: int, jobs: int
    ) -> None:
        self.suspects = [Suspect(solver, referee) for solver in solvers]
        self.referee, self.jobs = referee, jobs
        self._seed, self._limits = seed, (max_size, max(max_tile, 2).bit_length())

    @property
    def caught(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.found]

    def find(self, seconds: float) -> None:
        self._in_threads(Search(self.suspects, self._traps(0), seconds, self.jobs).take_turns)

    def shrink(self, seconds_each: float) -> None:
        def explain(suspect: Suspect) -> None:
            assert suspect.found
            suspect.cause = likely_cause(suspect, suspect.found, self._traps(1))
            suspect.smallest = shrink(suspect, suspect.found, self._traps(2), seconds_each)

        self._for_each_caught(explain)

    def test_set(self) -> list[tuple[Failure, list[Suspect]]]:
        """Boards, each with the solvers that are known to fail on it."""
        boards, failed = candidates(self.caught), {}
        self._for_each_caught(lambda suspect: failed.update({suspect: failed_by(suspect, boards)}))
        return [
            (boards[number], [suspect for suspect in self.caught if number in failed[suspect]])
            for number in cover(list(failed.values()))
        ]

    def _traps(self, step: int) -> Traps:
        """Each use has random numbers of its own, so that no solver's boards depend on another's."""
        return Traps(np.random.default_rng([self._seed, step]), self.referee.depth, *self._limits)

    def _for_each_caught(self, action: Callable[[Suspect], None]) -> None:
        waiting = iter(self.caught)

        def work() -> None:
            for suspect in waiting:
                action(suspect)

        self._in_threads(work)

    def _in_threads(self, work: Callable[[], None]) -> None:
        def work_and_release() -> None:
            try:
                work()
            finally:
                for suspect in self.suspects:
                    suspect.solver.release()

        with ThreadPoolExecutor(self.jobs) as threads:
            try:
                for finished in as_completed([threads.submit(work_and_release) for _ in range(self.jobs)]):
                    finished.result()
            except BaseException:
                self.referee.stop.set()
                raise
