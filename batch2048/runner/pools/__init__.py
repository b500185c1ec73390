"""Where tasks run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a worker that is spawned imports this package before it can watch its parent
    from batch2048.runner.pools.pool import Pool
    from batch2048.solvers.interface import Solver


def pool_for(jobs: int | None, scheduler: str | None = None, solvers: "Sequence[Solver]" = ()) -> "Pool":
    if scheduler is not None:
        from batch2048.runner.pools.cluster import ClusterPool

        return ClusterPool(scheduler)
    from batch2048.runner.pools.local import LocalPool, job_count
    from batch2048.runner.pools.this_process import ThisProcess

    count = job_count(jobs)
    return LocalPool(count) if count > 1 else ThisProcess(solvers)
