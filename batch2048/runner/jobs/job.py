"""What the scheduler asks of a job."""

from dataclasses import dataclass, field
from typing import Any

from batch2048.errors import UserError
from batch2048.runner.first_try import Budget
from batch2048.runner.pools.pool import MOST_DEATHS, Lost, Task
from batch2048.runner.visit import Part


@dataclass(frozen=True)
class Load:
    """What the scheduler knows when it asks a job for a task."""

    workers: int
    budget: Budget
    ending: bool  # whether all input has been read


@dataclass
class Progress:
    """What a task's result led to."""

    jobs: list["Job"] = field(default_factory=list)  # that are new, or have a task again
    solved: int = 0  # boards
    known: int = 0  # boards that took no time
    part: tuple[int, Part] | None = None  # with its place among the parts, from 0


class Job:
    position: tuple[int, ...] = ()  # the least goes first
    slow = False  # whether it is a single slow board
    deaths = 0

    def waiting(self) -> int:
        """About how many tasks it could hand out now."""
        raise NotImplementedError

    def next_task(self, load: Load) -> Task:
        raise NotImplementedError

    def accept(self, task: Task, result: Any) -> Progress:
        """The result is `Lost` if the worker died."""
        raise NotImplementedError


class StepByStep(Job):
    """A job with one task at a time. One that is lost is run again."""

    is_ready = True
    subject = "a task"

    def waiting(self) -> int:
        return int(self.is_ready)

    def next_task(self, load: Load) -> Task:
        self.is_ready = False
        return self.step(load)

    def accept(self, task: Task, result: Any) -> Progress:
        if not isinstance(result, Lost):
            return self.stepped(result)
        self.deaths += result.deaths
        if self.deaths > MOST_DEATHS:
            raise UserError(f"worker processes died {self.deaths} times on {self.subject}; is memory short?")
        return self.again()

    def again(self) -> Progress:
        self.is_ready = True
        return Progress([self])

    def step(self, load: Load) -> Task:
        raise NotImplementedError

    def stepped(self, result: Any) -> Progress:
        raise NotImplementedError
