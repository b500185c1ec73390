"""What the scheduler asks of a pool."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from batch2048.errors import Notices, each_notice_once
from batch2048.solvers.interface import CRASHED, Outcomes, Solver, Stop

MOST_DEATHS = 3  # of workers on one board, before it is a crashed row


@dataclass(frozen=True, eq=False)
class Task:
    """The call `function(stop, *arguments)`, short enough that its loss costs little."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    solver: Solver | None = None  # if it may be a user's
    ticket: Any = None  # stays with the parent, to tell the task's job what it was


@dataclass(frozen=True)
class Lost:
    """The result of a task whose worker died."""

    deaths: int = 1


@dataclass(frozen=True)
class Reply:
    result: Any  # an exception ends the run
    notices: Notices = field(default_factory=dict)


class Pool(Protocol):
    def workers(self) -> int:
        """How many tasks to keep in flight. It may change, and asking may reveal that the pool is gone."""

    def submit(self, task: Task) -> None: ...

    def finished(self, seconds: float) -> list[tuple[Task, Reply]]:
        """Waits that long at most for the first."""

    def close(self) -> None:
        """Ends all tasks, and every process that was started for them."""


def perform(stop: Stop, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Reply:
    with each_notice_once(held=True) as notices:
        try:
            return Reply(function(stop, *arguments), notices)
        except Exception as error:
            error.worker_traceback = traceback.format_exc()  # type: ignore[attr-defined]
            return Reply(error, notices)


def crashed() -> Outcomes:
    return Outcomes.blank(1).set(0, status=CRASHED, error=f"its worker process died {MOST_DEATHS} times on this board")
