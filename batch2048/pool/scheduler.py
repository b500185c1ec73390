"""Runs jobs on a pool. It alone knows of workers, their deaths, and trying again."""

import heapq
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Generic, NamedTuple

from batch2048.errors import UserError, notice
from batch2048.ownership import is_command
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import MOST_DEATHS, Call, Job, Load, Lost, Pool, Reply, Result, Task, Ticket, Turn, perform
from batch2048.solvers.interface import Stop

SMALL_JOB_SECONDS = 0.1  # before workers are worth starting
TICK_SECONDS = 0.2
HELD_IN_MEMORY = 8  # results that wait for an earlier one. Behind a slow board there may be any number
MOST_HELD_UP = 32  # jobs of the feed that wait for slow boards. Each has its block in memory
_MOST_SECONDS_OWED = 1.0  # or a pause of the parent would count as the quick boards' time


@dataclass
class _Started:
    job: Job[Any]
    number: int  # of the job from the feed that it serves
    waiter: "_Started | None" = None
    awaited: int = 0  # jobs that must end before this one goes on
    slow: bool = False
    deaths: int = 0


class _Running(NamedTuple):
    started: _Started
    task: Task
    since: float


class _Turns:
    """Jobs that wait for a worker, the earliest in the input first."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, int, Turn, _Started]] = []
        self._arrivals = count()

    def __len__(self) -> int:
        return len(self._heap)

    def add(self, turn: Turn, started: _Started) -> None:
        heapq.heappush(self._heap, (started.number, turn.place, next(self._arrivals), turn, started))

    def take(self) -> _Started:
        *_, turn, started = heapq.heappop(self._heap)
        started.slow = turn.slow
        return started

    def tasks(self, plenty: int) -> int:
        """How many they could hand out now. Counting stops where there are plenty."""
        return sum(turn.tasks for *_, turn, _ in self._heap[: plenty + 1])


class Scheduler(Generic[Result]):
    def __init__(self, feed: Iterable[Job[Result]], pool: Pool, trial_seconds: float) -> None:
        """The pool does not grow in the first `trial_seconds`, unless a board proves slow."""
        self._feed, self._pool = enumerate(feed), pool
        self._trial_ends = time.perf_counter() + trial_seconds
        self._is_trial = True
        self._fed_all = False
        self._open_jobs = 0  # of the feed
        self._quick, self._slow = _Turns(), _Turns()
        self._tasks: deque[tuple[_Started, Task]] = deque()  # they go before any turn
        self._tickets = count()
        self._running: dict[Ticket, _Running] = {}
        self._slow_running = 0
        self._owed_to_slow = 0.0  # seconds by which quick boards have had a lone worker for longer
        self._ended: list[tuple[int, Result]] = []

    def results(
        self, tick: Callable[[], None] = lambda: None, folder: Path | None = None
    ) -> Generator[Result, None, None]:
        """What the feed's jobs return, in order. While the caller is busy with one, no task is started."""
        held: dict[int, Result] = {}
        spilled: dict[int, Spilled[Result]] = {}
        following = 0
        owner = os.getpid()

        def close_pool(error_type: type[BaseException] | None, *_: object) -> None:
            # A reader may be left open until the process ends, and its workers with it, or until a forked child does.
            if not sys.is_finalizing() and os.getpid() == owner:
                self._pool.close(error_type in (None, GeneratorExit))

        with ExitStack() as stack:
            stack.push(close_pool)
            spill_folder = cache(lambda: folder or stack.enter_context(tempfile.TemporaryDirectory()))
            while not self._fed_all or self._open_jobs:
                self._step()
                tick()
                while self._ended:
                    number, result = self._ended.pop()
                    if len(held) >= HELD_IN_MEMORY and number != following:
                        spilled[number] = spill(result, spill_folder())
                    else:
                        held[number] = result
                while following in held or following in spilled:
                    yield held.pop(following) if following in held else spilled.pop(following).take()
                    following += 1

    def _step(self) -> None:
        wants_input = self._wants_input()
        replies = []
        if self._running or not wants_input:
            replies = self._pool.finished(0 if wants_input else TICK_SECONDS)
        for ticket, reply in replies:
            self._accept(ticket, reply)
        if wants_input and not replies:
            self._read()
        self._hand_out()

    def _workers(self) -> int:
        return 1 if self._is_trial else max(self._pool.size(), 1)

    def _may_read(self) -> bool:
        # With no slow board, a worker has up to two jobs in its pool and one that waits.
        return not self._fed_all and self._open_jobs < MOST_HELD_UP + 3 * self._workers()

    def _wants_input(self) -> bool:
        """Enough is a quick task for each worker, ready for when it falls idle. One job uses one core."""
        workers = self._workers()
        is_enough = len(self._tasks) + self._quick.tasks(workers) >= workers
        return self._may_read() and not is_enough and (workers > 1 or not self._running)

    def _read(self) -> None:
        number, job = next(self._feed, (0, None))
        if job is None:
            self._fed_all = True
        else:
            self._open_jobs += 1
            self._resume(_Started(job, number))

    def _hand_out(self) -> None:
        while self._tasks or self._quick or self._slow:
            if self._slow or time.perf_counter() >= self._trial_ends:
                self._is_trial = False
            workers = self._workers()
            wanted = len(self._running) + len(self._tasks) + self._quick.tasks(workers) + self._slow.tasks(workers)
            if not self._is_trial:
                self._pool.grow(wanted)
            if not self._pool.has_room():
                return
            if self._tasks:
                self._submit(*self._tasks.popleft())
            elif turns := self._whose_turn(workers):
                is_slack = self._is_trial or (self._fed_all and wanted < workers)
                self._resume(turns.take(), Load(workers, is_slack))
            else:
                return

    def _whose_turn(self, workers: int) -> _Turns | None:
        """Slow boards and the rest share the workers evenly, or a lone worker's time, so that neither kind starves."""
        is_owed = self._owed_to_slow > 0 if workers == 1 else self._slow_running < workers // 2
        if self._slow and is_owed:
            return self._slow
        if self._quick:
            return self._quick
        kept_for_input = 1 if self._may_read() else 0
        return self._slow if self._slow_running < workers - kept_for_input else None

    def _submit(self, started: _Started, task: Task) -> None:
        ticket = next(self._tickets)
        self._running[ticket] = _Running(started, task, time.perf_counter())
        self._slow_running += started.slow
        call = Call(task.function, task.arguments, is_command.get())
        if self._is_trial and task.is_brief:  # waking a thread would cost more than a few boards
            self._accept(ticket, perform(Stop(), *call))
        else:
            self._pool.submit(ticket, call)

    def _accept(self, ticket: Ticket, reply: Reply | Lost) -> None:
        started, task, since = self._running.pop(ticket)
        seconds = time.perf_counter() - since
        if started.slow:
            self._slow_running -= 1
            self._owed_to_slow -= seconds
        elif self._slow:
            self._owed_to_slow = min(self._owed_to_slow + seconds, _MOST_SECONDS_OWED)

        if isinstance(reply, Lost):
            self._try_again(started, task, reply.deaths)
            return
        for kind, text in reply.notices.items():
            notice(text, kind)
        if isinstance(reply.result, BaseException):
            raise reply.result
        started.deaths = 0
        self._resume(started, reply.result)

    def _try_again(self, started: _Started, task: Task, deaths: int) -> None:
        if task.smaller:
            self._tasks.append((started, task.smaller))
            return
        started.deaths += deaths
        if started.deaths < MOST_DEATHS:
            self._tasks.append((started, task))
        elif task.last_resort is None:
            raise UserError(f"worker processes died {started.deaths} times on {task.subject}; is memory short?")
        else:
            started.deaths = 0
            self._resume(started, task.last_resort)

    def _resume(self, started: _Started, answer: object = None) -> None:
        """Runs a job until it must wait, or ends."""
        try:
            request = started.job.send(answer)
            while isinstance(request, Generator):
                assert started.waiter, "nothing would wait for that job"
                self._start(request, started.waiter, started.slow)
                request = next(started.job)
        except StopIteration as end:
            if started.waiter:
                self._count_down(started.waiter)
            else:
                self._open_jobs -= 1
                self._ended.append((started.number, end.value))
            return
        if isinstance(request, Turn):
            turns = self._slow if request.slow else self._quick
            turns.add(request, started)
        elif isinstance(request, Task):
            self._tasks.append((started, request))
        else:
            started.awaited += 1  # so that it doesn't go on before all have been started
            for job in request:
                self._start(job, started, started.slow)
            self._count_down(started)

    def _start(self, job: Job[None], waiter: _Started, slow: bool) -> None:
        waiter.awaited += 1
        self._resume(_Started(job, waiter.number, waiter, slow=slow))

    def _count_down(self, waiter: _Started) -> None:
        waiter.awaited -= 1
        if not waiter.awaited:
            self._resume(waiter)
