"""What a job can ask of the scheduler, and what the scheduler asks of a pool.

A job is a generator, so that it reads from top to bottom:

    load = yield Turn(...)      waits until a worker is free
    result = yield Task(...)    runs a function in a worker
    yield job                   starts another job, and goes on
    yield [job, job]            starts those, and waits for them and for all that they start
"""

import pickle
import traceback
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from batch2048.errors import Notices, each_notice_once
from batch2048.solvers.interface import Stop, task_stop

Result = TypeVar("Result")
Job: TypeAlias = Generator[Any, Any, Result]
Call = tuple[Callable[..., Any], tuple[Any, ...]]  # a function and its arguments
Reply = tuple[Any, Notices]  # the result or the error, and what the call had to say

MOST_DEATHS = 3  # of workers on one task


@dataclass(frozen=True)
class Turn:
    place: int  # among the jobs of one block or shard, the least goes first
    tasks: int = 1  # about how many the job could hand out now
    slow: bool = False  # whether they are for a single slow board


@dataclass(frozen=True)
class Load:
    workers: int
    is_slack: bool  # whether some would be idle, or have not been started


@dataclass(frozen=True)
class Task:
    """The call `function(*arguments)`, short enough that its loss costs little. It is run again if it is lost."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    smaller: "Task | None" = None  # is run instead then: it does less, and its result will do too
    last_resort: Any = None  # the result if it kills every worker; with none, the run fails
    is_brief: bool = False  # whether it surely ends within a moment, so that the parent may run it itself
    subject: str = "a task"


@dataclass(frozen=True)
class Lost:
    """The reply of a worker that died."""

    deaths: int = 1


class Pool(Protocol):
    def size(self) -> int:
        """How many workers it has, or could have. That may change, and asking may reveal that the pool is gone."""

    def has_room(self, wanted: int) -> bool:
        """Whether a task can be submitted now. Workers are started first, up to that many."""

    def submit(self, ticket: Any, call: Call) -> None: ...

    def finished(self, seconds: float) -> list[tuple[Any, Reply | Lost]]:
        """Tickets with their replies. It waits that long at most for the first."""

    def close(self) -> None:
        """Ends all tasks, and every program that they started."""


def perform(stop: Stop, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Reply:
    """In a worker."""
    task_stop.set(stop)
    with each_notice_once(held=True) as notices:
        try:
            return function(*arguments), notices
        except Exception as error:
            error.worker_traceback = traceback.format_exc()  # type: ignore[attr-defined]
            return error, notices


def perform_packed(stop: Stop, call: bytes) -> bytes:
    """In a worker of another process. The parent must also hear of it if unpacking or packing fails."""
    try:
        return pickle.dumps(perform(stop, *pickle.loads(call)), 5)
    except Exception:
        return pickle.dumps((RuntimeError(traceback.format_exc()), {}))
