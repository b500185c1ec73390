"""Which pool runs the jobs."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from batch2048.errors import UsageError
from batch2048.options import spelled
from batch2048.ownership import is_command
from batch2048.pool.cores import imported_joblib
from batch2048.pool.handover import Handover
from batch2048.pool.in_parent import InParent
from batch2048.pool.processes import Processes
from batch2048.pool.scheduler import Scheduler
from batch2048.pool.tasks import Job, Pool, Result, is_in_task
from batch2048.solvers.interface import Solver

if TYPE_CHECKING:
    from joblib import ParallelBackendBase


@dataclass(frozen=True)
class Workers:
    """Those that the caller asked for."""

    jobs: int | None = None
    address: str | None = None  # of a Dask scheduler
    backend: "ParallelBackendBase | None" = None


def workers_for(jobs: int | None, backend: str | None = None, address: str | None = None) -> Workers:
    """Ask when the caller calls: `joblib.parallel_config` holds only in its own thread, and until its block ends."""
    if address is not None:
        if backend is not None:
            raise UsageError(f"{spelled('backend')} and {spelled('scheduler')} both say where tasks run; give one")
        return Workers(address=address)
    if is_in_task():
        return Workers(1)

    chosen, configured_jobs = _configured()
    if backend is not None:
        chosen = _named(backend)
    jobs = jobs or configured_jobs
    return Workers(jobs, backend=chosen)


def scheduler_for(
    feed: Iterable[Job[Result]],
    workers: Workers,
    trial_seconds: float,
    solvers: Sequence[Solver] = (),
    warm_up: Callable[[], None] | None = None,
    starts_in_parent: bool = True,
) -> Scheduler[Result]:
    """Work that ends in `trial_seconds` starts none of our own processes. Each calls `warm_up` as it starts."""
    pool = _pool_for(workers, solvers, warm_up, starts_in_parent)
    return Scheduler(feed, pool, trial_seconds if isinstance(pool, Handover) else 0)


def _pool_for(
    workers: Workers, solvers: Sequence[Solver], warm_up: Callable[[], None] | None, starts_in_parent: bool
) -> Pool:
    if workers.address is not None:
        from batch2048.pool.cluster import Cluster

        return Cluster(workers.address, solvers)
    if workers.backend is not None and workers.jobs != 1:
        from batch2048.pool.backend import Joblib

        jobs = workers.jobs or -1
        if workers.backend.effective_n_jobs(jobs) == 1:  # joblib too would then run the tasks in this process
            return InParent(solvers)
        return Joblib(workers.backend, jobs, solvers)
    if workers.jobs == 1 or multiprocessing.current_process().daemon:  # a daemon may have no children
        return InParent(solvers)

    # A fork starts in milliseconds, but would copy the locks that other threads hold, for nobody to release.
    forks = sys.platform == "linux" and is_command.get() and threading.active_count() == 1
    processes = Processes(workers.jobs, forks, solvers, warm_up)
    # A fork must wait for the parent's thread, which only a solver that pauses soon lets go.
    would_hold_up = forks and not all(solver.pauses for solver in solvers)
    if starts_in_parent and not would_hold_up:
        return Handover(InParent(solvers), processes)
    return processes if processes.size() > 1 else InParent(solvers)


def _configured() -> "tuple[ParallelBackendBase | None, int | None]":
    """The backend and the count of `joblib.parallel_config`. Our own processes stand in for joblib's default."""
    if "joblib" not in sys.modules:
        return None, None
    parallel = imported_joblib().parallel
    backend, jobs = parallel.get_active_backend()
    if backend.nesting_level:  # that is joblib's own setting inside its workers, and not the caller's
        return None, None
    default = parallel.BACKENDS.get("loky", parallel.BACKENDS["threading"])  # it has no loky where it is told so
    return (None if type(backend) is default else backend), jobs


def _named(name: str) -> "ParallelBackendBase":
    joblib = imported_joblib()
    try:
        with joblib.parallel_config(backend=name):
            return joblib.parallel.get_active_backend()[0]
    except (ValueError, ImportError) as error:
        cause = str(error).splitlines()[0]
        advice = f", or name its scheduler with {spelled('scheduler')}" if name == "dask" else ""
        raise UsageError(f"{spelled('backend', name)}: {cause}{advice}") from None
