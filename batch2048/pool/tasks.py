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
from contextvars import Context
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from batch2048.errors import Notices, each_notice_once
from batch2048.ownership import is_command
from batch2048.solvers.interface import Stop, task_stop

Result = TypeVar("Result")
Job: TypeAlias = Generator[Any, Any, Result]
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


class Call(NamedTuple):
    """What a worker gets of a task."""

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()
    for_command: bool = False  # so that its messages spell options as the parent's do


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


def is_in_task() -> bool:
    return task_stop.get(None) is not None


def perform(stop: Stop, function: Callable[..., object], arguments: tuple[object, ...], for_command: bool) -> Reply:
    """In a worker. Each call has a context of its own, which is the same in every kind of worker."""

    def reply() -> Reply:
        task_stop.set(stop)
        is_command.set(for_command)
        with each_notice_once(held=True) as notices:
            try:
                return function(*arguments), notices
            except Exception as error:
                error.worker_traceback = traceback.format_exc()  # type: ignore[attr-defined]
                return error, notices

    return Context().run(reply)


def perform_packed(stop: Stop, call: bytes) -> bytes:
    """In a worker of another process. The parent must also hear of it if unpacking or packing fails."""
    try:
        return pickle.dumps(perform(stop, *pickle.loads(call)), 5)
    except Exception:
        return pickle.dumps((RuntimeError(traceback.format_exc()), {}))
