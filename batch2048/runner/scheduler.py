"""Keeps one task in flight for each worker, and reads no further ahead than that needs."""

import time
from collections.abc import Iterator

from batch2048.errors import notice
from batch2048.runner.first_try import Budget
from batch2048.runner.jobs.job import Job, Load, Progress
from batch2048.runner.pools.pool import Pool, Reply, Task

SMALL_JOB_SECONDS = 0.1  # before workers are worth starting
TICK_SECONDS = 0.2
USUAL = Budget(time_slice=0.3, patience=0.4)
HURRIED = Budget(time_slice=0.1, patience=0.1)  # while workers are idle, or not yet started


class Scheduler:
    def __init__(self, feed: Iterator[Job]) -> None:
        self.feed, self.fed_all = feed, False
        self.jobs: list[Job] = []  # that have a task to hand out
        self.running: dict[Task, Job] = {}

    def is_over(self) -> bool:
        return self.fed_all and not self.jobs and not self.running

    def add(self, jobs: list[Job]) -> None:
        self.jobs = [job for job in dict.fromkeys([*self.jobs, *jobs]) if job.waiting()]

    def run(self, pool: Pool, trial: bool = False) -> Iterator[Progress]:
        """Yields often; while the caller is busy, no task is started. A `trial` ends once the job proves large."""
        began = time.perf_counter()
        while not self.is_over():
            is_large = time.perf_counter() > began + SMALL_JOB_SECONDS or any(job.slow for job in self.jobs)
            if trial and is_large and self.jobs and not self.running:
                return
            self._hand_out(pool, trial)
            wants_input = self._wants_input(pool.workers())
            finished = pool.finished(0 if wants_input else TICK_SECONDS)
            results = [self._accepted(task, reply) for task, reply in finished]
            if results and not trial:  # so that no worker waits for the caller
                self._hand_out(pool, trial)
            yield from results or [Progress()]
            if wants_input and not finished:
                job = next(self.feed, None)
                self.jobs += [job] if job else []
                self.fed_all = job is None

    def _wants_input(self, workers: int) -> bool:
        """Enough is a task for each worker, ready for when it falls idle. One job uses one core."""
        if self.fed_all or (workers == 1 and self.running):
            return False
        return sum(1 if job.slow else job.waiting() for job in self.jobs) < max(workers, 1)

    def _hand_out(self, pool: Pool, trial: bool) -> None:
        while self.jobs and len(self.running) < (workers := pool.workers()):
            # Slow boards and the rest share the workers evenly, so that neither kind starves the other.
            slow_first = sum(job.slow for job in self.running.values()) < workers // 2
            job = min(self.jobs, key=lambda job: (job.slow != slow_first, job.position))
            would_idle = self.fed_all and len(self.running) + sum(job.waiting() for job in self.jobs) < workers
            task = job.next_task(Load(workers, HURRIED if trial or would_idle else USUAL, self.fed_all))
            self.running[task] = job
            if not job.waiting():
                self.jobs.remove(job)
            pool.submit(task)

    def _accepted(self, task: Task, reply: Reply) -> Progress:
        for kind, text in reply.notices.items():
            notice(text, kind)
        if isinstance(result := reply.result, BaseException):
            raise result
        progress = self.running.pop(task).accept(task, result)
        self.add(progress.jobs)
        return progress
