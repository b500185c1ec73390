"""Any function over many items, on the same workers: for commands whose work is not solving a dataset."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from batch2048.pool.choice import scheduler_for, workers_for
from batch2048.pool.scheduler import SMALL_JOB_SECONDS
from batch2048.pool.tasks import Job, Result, Task

Item = TypeVar("Item")


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Generator[Result, None, None]:
    """As `map`. The function, items and results must pickle. A small job starts no worker; close it to end early."""

    def job(item: Item) -> Job[Result]:
        return (yield Task(function, (item,)))

    yield from scheduler_for(map(job, items), workers_for(jobs), SMALL_JOB_SECONDS).results()
