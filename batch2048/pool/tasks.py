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
Request: TypeAlias = "Turn | Task | Job[None] | list[Job[None]]"
Job: TypeAlias = Generator[Request, Any, Result]  # what it is sent depends on the request
Ticket = int  # the scheduler's number for a task that is under way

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

    function: Callable[..., object]
    arguments: tuple[object, ...]
    smaller: "Task | None" = None  # is run instead then: it does less, and its result will do too
    last_resort: object = None  # the result if it kills every worker; with none, the run fails
    is_brief: bool = False  # whether it surely ends within a moment, so that the parent may run it itself
    subject: str = "a task"


class Call(NamedTuple):
    """What a worker gets of a task."""

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()
    for_command: bool = False  # so that its messages spell options as the parent's do


class Reply(NamedTuple):
    result: object  # or the error
    notices: Notices


@dataclass(frozen=True)
class Lost:
    """In place of the reply of a worker that died."""

    deaths: int = 1


Finished = list[tuple[Ticket, Reply | Lost]]


class Pool(Protocol):
    def size(self) -> int:
        """How many workers it has, or could have. That may change, and asking may reveal that the pool is gone."""

    def grow(self, wanted: int) -> None:
        """Starts workers, if it has any to start, until there are that many."""

    def has_room(self) -> bool:
        """Whether a task can be submitted now."""

    def submit(self, ticket: Ticket, call: Call) -> None: ...

    def finished(self, seconds: float) -> Finished:
        """It waits that long at most for the first."""

    def close(self, is_orderly: bool) -> None:
        """Ends all tasks, and every program that they started. After an orderly end, idle workers may stay."""


def is_in_task() -> bool:
    return task_stop.get(None) is not None


def perform(stop: Stop, function: Callable[..., object], arguments: tuple[object, ...], for_command: bool) -> Reply:
    """In a worker. Each call has a context of its own, which is the same in every kind of worker."""

    def reply() -> Reply:
        task_stop.set(stop)
        is_command.set(for_command)
        with each_notice_once(held=True) as notices:
            try:
                return Reply(function(*arguments), notices)
            except BaseException as error:
                error.worker_traceback = traceback.format_exc()  # type: ignore[attr-defined]
                return Reply(error, notices)

    return Context().run(reply)


def packed(value: Call | Reply) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def perform_packed(stop: Stop, call: bytes) -> bytes:
    """In a worker of another process. The parent must also hear of it if unpacking or packing fails."""
    try:
        return packed(perform(stop, *pickle.loads(call)))
    except Exception:
        return packed(Reply(RuntimeError(traceback.format_exc()), {}))
