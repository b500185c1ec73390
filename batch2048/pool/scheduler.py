"""Runs jobs on a pool. It alone knows of workers, their deaths, and trying again."""

import heapq
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from batch2048.errors import UserError, notice
from batch2048.ownership import is_command
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import MOST_DEATHS, Call, Job, Load, Lost, Pool, Reply, Task, Turn, perform
from batch2048.solvers.interface import Stop

SMALL_JOB_SECONDS = 0.1  # before workers are worth starting
TICK_SECONDS = 0.2
HELD_IN_MEMORY = 8  # results that wait for an earlier one. Behind a slow board there may be any number


@dataclass
class _Started:
    job: Job[Any]
    number: int  # of the job from the feed that it serves
    waiter: "_Started | None" = None
    awaited: int = 0  # jobs that must end before this one goes on
    slow: bool = False
    deaths: int = 0


class Scheduler:
    def __init__(self, feed: Iterable[Job[Any]], pool: Pool, trial_seconds: float) -> None:
        """No worker process is started in the first `trial_seconds`, unless a board proves slow."""
        self._feed, self._pool = enumerate(feed), pool
        self._trial_ends = time.perf_counter() + trial_seconds
        self._is_trial = True
        self._fed_all = False
        self._turns: dict[bool, list[tuple[int, int, int, Turn, _Started]]] = {False: [], True: []}  # heaps, by `slow`
        self._arrivals = count()
        self._tasks: deque[tuple[_Started, Task]] = deque()  # they go before any turn
        self._running: list[bool] = []  # whether each is slow
        self._ended: list[tuple[int, Any]] = []

    def results(
        self, tick: Callable[[], None] = lambda: None, folder: Path | None = None
    ) -> Generator[Any, None, None]:
        """What the feed's jobs return, in order. While the caller is busy with one, no task is started."""
        held: dict[int, Any] = {}
        following = 0
        with ExitStack() as stack:
            stack.callback(self._pool.close)
            spill_folder = cache(lambda: folder or stack.enter_context(tempfile.TemporaryDirectory()))
            while not self._fed_all or self._running or self._waiting():
                self._step()
                tick()
                while self._ended:
                    number, result = self._ended.pop()
                    must_wait = len(held) >= HELD_IN_MEMORY and number != following
                    held[number] = spill(result, spill_folder()) if must_wait else result
                while following in held:
                    result = held.pop(following)
                    following += 1
                    yield result.take() if isinstance(result, Spilled) else result

    def _step(self) -> None:
        # Enough input is a task for each worker, ready for when it falls idle. One job uses one core.
        workers = max(self._workers(), 1)
        wants_input = not self._fed_all and self._waiting() < workers and (workers > 1 or not self._running)
        replies = self._pool.finished(0 if wants_input else TICK_SECONDS) if self._running or not wants_input else []
        for (started, task), reply in replies:
            self._accept(started, task, reply)
        if wants_input and not replies:
            number, job = next(self._feed, (0, None))
            self._fed_all = job is None
            if job:
                self._resume(_Started(job, number))
        self._hand_out()

    def _workers(self) -> int:
        return 1 if self._is_trial else self._pool.size()

    def _waiting(self) -> int:
        """How many tasks could be handed out now. Counting stops where there are plenty."""
        turns = [entry[3] for heap in self._turns.values() for entry in heap[: self._workers() + 1]]
        return len(self._tasks) + sum(turn.tasks for turn in turns)

    def _hand_out(self) -> None:
        while waiting := self._waiting():
            self._is_trial &= time.perf_counter() < self._trial_ends and not self._turns[True]
            workers, wanted = self._workers(), len(self._running) + waiting
            if not self._pool.has_room(0 if self._is_trial else wanted) or len(self._running) >= workers:
                return
            if self._tasks:
                started, task = self._tasks.popleft()
                self._running.append(started.slow)
                call = Call(task.function, task.arguments, is_command.get())
                if self._is_trial and task.is_brief:  # waking a thread would cost more than a few boards
                    self._accept(started, task, perform(Stop(), *call))
                else:
                    self._pool.submit((started, task), call)
                continue
            # Slow boards and the rest share the workers evenly, so that neither kind starves the other.
            slow_first = sum(self._running) < workers // 2
            *_, turn, started = heapq.heappop(self._turns[slow_first] or self._turns[not slow_first])
            started.slow = turn.slow
            self._resume(started, Load(workers, self._is_trial or (self._fed_all and wanted < workers)))

    def _accept(self, started: _Started, task: Task, reply: Reply | Lost) -> None:
        self._running.remove(started.slow)
        if isinstance(reply, Lost):
            started.deaths += 0 if task.smaller else reply.deaths
            if started.deaths < MOST_DEATHS:
                self._tasks.append((started, task.smaller or task))
                return
            if task.last_resort is None:
                raise UserError(f"worker processes died {started.deaths} times on {task.subject}; is memory short?")
            result = task.last_resort
        else:
            result, notices = reply
            for kind, text in notices.items():
                notice(text, kind)
            if isinstance(result, BaseException):
                raise result
        started.deaths = 0
        self._resume(started, result)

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
                self._ended.append((started.number, end.value))
            return
        if isinstance(request, Turn):
            entry = started.number, request.place, next(self._arrivals), request, started
            heapq.heappush(self._turns[request.slow], entry)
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
