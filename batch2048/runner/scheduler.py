"""Keeps one task in flight for each worker, and reads no further ahead than that needs."""

import math
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue

from batch2048.boards import Array
from batch2048.runner.backlog import FIRST_COUNT
from batch2048.runner.jobs import Chunk, Job, Lane, Load, Lost, Task
from batch2048.runner.pool import Pool
from batch2048.solvers.interface import Outcomes

SMALL_JOB_SECONDS = 0.1  # of solving, before workers are worth starting
TICK_SECONDS = 0.2

Finished = Callable[[Chunk, Lane, Array, Outcomes], None]


class Scheduler:
    def __init__(self, pool: Pool, feed: Iterator[list[Job]], finished: Finished) -> None:
        """`feed` yields the jobs of one chunk after another."""
        self.pool, self.feed, self.finished = pool, feed, finished
        self.jobs: list[Job] = []
        self.results: SimpleQueue[tuple[Job, Task, Outcomes | Lost | BaseException]] = SimpleQueue()
        self.running = self.slow_running = 0
        self.fed_all = False
        self.seconds_alone = 0.0

    def steps(self) -> Iterator[None]:
        """Yields often. While the caller is busy, say with a slow reader, no task is started."""
        while self.jobs or self.running or not self.fed_all:
            self._hand_out()
            yield
            if self._wants_input() and self.results.empty():
                jobs = next(self.feed, None)
                self.jobs += jobs or []
                self.fed_all = jobs is None
            elif self.jobs or self.running:
                self._collect()

    def _wants_input(self) -> bool:
        """Enough is a task for each worker, ready for when it falls idle."""
        workers = self.pool.workers()
        if self.fed_all or (workers == 1 and self.running and not self.pool.can_grow()):
            return False  # one job uses one core
        tasks = sum(job.slow or math.ceil(job.waiting() / max(job.lane.last_count, FIRST_COUNT)) for job in self.jobs)
        return tasks < max(workers, 1)

    def _hand_out(self) -> None:
        if self.pool.can_grow() and self.seconds_alone >= SMALL_JOB_SECONDS and not self.running and self.jobs:
            self.pool.grow()
        while self.running < (workers := self.pool.workers()):
            ready = [job for job in self.jobs if job.waiting()]
            if not ready:
                break
            waiting = sum(job.waiting() for job in ready) if self.fed_all else math.inf
            # Slow boards and the rest share the workers evenly, so that neither kind starves the other.
            slow_first = self.slow_running < workers // 2
            job = min(ready, key=lambda job: (job.slow != slow_first, job.position()))
            self._submit(job, job.next_task(Load(workers, self.pool.can_grow(), waiting)))
        self.jobs = [job for job in self.jobs if not job.is_over()]

    def _submit(self, job: Job, task: Task) -> None:
        began = time.perf_counter()

        def report(result: Outcomes | Lost | BaseException) -> None:
            self.seconds_alone += time.perf_counter() - began
            self.results.put((job, task, result))

        self.running += 1
        self.slow_running += job.slow
        self.pool.submit(job.lane.solver, task.work, report)

    def _collect(self) -> None:
        try:
            job, task, result = self.results.get(timeout=TICK_SECONDS)
        except Empty:
            return
        self.running -= 1
        self.slow_running -= job.slow
        if isinstance(result, BaseException):
            raise result
        progress = task.accept(result)
        self.jobs += progress.jobs
        if progress.outcomes is not None and len(progress.rows):
            self.finished(job.chunk, job.lane, progress.rows, progress.outcomes)
