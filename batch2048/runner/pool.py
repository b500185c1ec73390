"""Where tasks run."""

from collections.abc import Callable
from typing import Protocol

from batch2048.runner.jobs import Lost
from batch2048.solvers.interface import Outcomes, Solver, Work

# Called once for each task, from any thread. An exception ends the run.
Report = Callable[[Outcomes | Lost | BaseException], None]


class Pool(Protocol):
    def workers(self) -> int:
        """How many tasks to keep in flight. It may change, and asking may reveal that the pool is gone."""

    def can_grow(self) -> bool:
        """Whether the tasks still run in this process although workers are allowed."""

    def grow(self) -> None:
        """Starts using workers. No task is in flight."""

    def submit(self, solver: Solver, work: Work, report: Report) -> None: ...

    def close(self) -> None:
        """Ends all tasks, and every process that was started for them."""
