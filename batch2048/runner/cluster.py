"""Tasks on a Dask cluster. A task carries its boards, so workers need no shared file system."""

import logging
import math
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from batch2048 import __version__
from batch2048.compiling import source_digest
from batch2048.errors import UserError, notice
from batch2048.runner.jobs import MOST_DEATHS, Lost
from batch2048.runner.pool import Report
from batch2048.solvers.interface import Outcomes, Solver, Stop, Work

try:
    import distributed
except ImportError:
    raise UserError("a scheduler needs Dask: install batch2048 with its extra, as in pip install '.[dask]'") from None

CONNECT_SECONDS = 5
LOOK_SECONDS = 1

_checked: set[tuple[str, str]] = set()  # on a worker: users' solvers that are the same file as the client's


def _identity_probe() -> Callable[[], str]:
    """A nested function is sent as code, so it also runs where batch2048 is missing."""

    def identity() -> str:
        try:
            import batch2048
            import batch2048.compiling

            return f"batch2048 {batch2048.__version__} ({batch2048.compiling.source_digest()})"
        except Exception as error:
            return f"no usable batch2048 ({error})"

    return identity


def _checked_task() -> Callable[[str, bytes], Any]:
    """Each task checks its own worker, since workers may join at any time."""
    identity = _identity_probe()

    def task(wanted: str, payload: bytes) -> Any:
        from distributed import get_worker

        if (found := identity()) != wanted:
            return f"the Dask worker at {get_worker().address} has {found}, but this is {wanted}"
        from batch2048.runner.cluster import solve_on_worker

        return solve_on_worker(*pickle.loads(payload))

    return task


def solve_on_worker(solver: Solver, work: Work) -> Outcomes | str:
    """Dask can't end a running task, so a thread stops the search once nobody wants its result."""
    state, key = distributed.get_worker().state, distributed.worker.thread_state.key
    stop, done = Stop(), threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            if key not in state.tasks or state.tasks[key].state == "cancelled" or not state.running:
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        if not solver.built_in and (solver.name, solver.version) not in _checked:
            wanted = solver.version
            solver.prepare()
            if solver.version != wanted:
                return f"solver {solver.name} is a different file on the Dask worker at {state.address}"
            _checked.add((solver.name, wanted))
        outcomes = solver.solve(work, stop)
    except UserError as error:
        return f"on the Dask worker at {state.address}: {error}"
    finally:
        done.set()
    if stop.is_set():
        raise distributed.Reschedule
    return outcomes


class ClusterPool:
    def __init__(self, address: str) -> None:
        self._address, self._identity = address, f"batch2048 {__version__} ({source_digest()})"
        self._threads, self._looked_at = 1, -math.inf
        self._futures: set[Any] = set()
        self._task = _checked_task()
        self._log = logging.getLogger("distributed.client")
        self._log_level = self._log.level
        self._log.setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what we report in a line
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            self._log.setLevel(self._log_level)
            raise UserError(f"can't reach a Dask scheduler at {address}: {error}") from None
        try:
            for worker, found in self._client.run(_identity_probe(), on_error="ignore").items():
                if found != self._identity:
                    raise UserError(f"the Dask worker at {worker} has {found}, but this is {self._identity}")
        except BaseException:
            self.close()
            raise

    def workers(self) -> int:
        if time.monotonic() > self._looked_at + LOOK_SECONDS:
            try:
                threads = sum(self._client.sync(self._client.scheduler.ncores_running, callback_timeout=30).values())
            except Exception as error:  # Dask has no one class for a closed connection
                raise self._gone(error) from None
            if self._threads and not threads:
                notice(f"the cluster at {self._address} has no workers; waiting for one")
            self._threads, self._looked_at = threads, time.monotonic()
        return self._threads

    def can_grow(self) -> bool:
        return False

    def grow(self) -> None:
        pass

    def submit(self, solver: Solver, work: Work, report: Report) -> None:
        def finished(future: Any) -> None:
            try:
                result = future.result()
                report(UserError(result) if isinstance(result, str) else result)
            except distributed.KilledWorker:  # Dask has tried it on several workers already
                report(Lost(MOST_DEATHS))
            except BaseException as error:
                report(error if future.status == "error" else self._gone(error))
            self._futures.discard(future)

        try:
            future = self._client.submit(self._task, self._identity, pickle.dumps((solver, work)), pure=False)
        except Exception as error:
            raise self._gone(error) from None
        self._futures.add(future)
        future.add_done_callback(finished)

    def close(self) -> None:
        connected = self._client.status == "running"
        with suppress(Exception):  # the scheduler drops a client's tasks however it leaves
            self._client.close(timeout=2)
        if connected:  # else its attempt to reconnect would still log a traceback
            self._log.setLevel(self._log_level)

    def _gone(self, error: BaseException) -> UserError:
        return UserError(f"lost the Dask scheduler at {self._address} ({type(error).__name__})")
