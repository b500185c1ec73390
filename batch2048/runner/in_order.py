"""Any function over many items, on the same workers: for commands whose work is not solving a dataset."""

import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import chain
from typing import Any, TypeVar

from batch2048.runner.jobs.job import Load, Progress, StepByStep
from batch2048.runner.pools import pool_for
from batch2048.runner.pools.pool import Task
from batch2048.runner.reorder import Reorder
from batch2048.runner.scheduler import SMALL_JOB_SECONDS, Scheduler
from batch2048.solvers.interface import Stop

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Generator[Result, None, None]:
    """As `map`. The function, items and results must pickle. A small job starts no worker; close it to end early."""
    remaining, began = iter(items), time.perf_counter()
    for item in remaining:
        if jobs != 1 and time.perf_counter() > began + SMALL_JOB_SECONDS:
            calls = (_Call(index, function, own) for index, own in enumerate(chain([item], remaining)))
            with closing(pool_for(jobs)) as pool, closing(Reorder()) as results:
                for progress in Scheduler(calls).run(pool):
                    if progress.part:
                        results.add(*progress.part)
                    yield from results.ready()
            return
        yield function(item)


class _Call(StepByStep):
    def __init__(self, index: int, function: Callable[[Any], Any], item: object) -> None:
        self.position, self.arguments = (index,), (function, item)

    def step(self, load: Load) -> Task:
        return Task(_call, self.arguments)

    def stepped(self, result: Any) -> Progress:
        return Progress(part=(self.position[0], result))


def _call(_stop: Stop, function: Callable[[Any], Any], item: object) -> Any:
    return function(item)
