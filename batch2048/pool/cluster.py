"""Tasks on a Dask cluster. A task carries its block or its boards, so workers need no shared file system."""

import math
import os
import pickle
import time
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from batch2048.errors import UserError, notice
from batch2048.pool.borrowed import packed_with_solvers, perform_while_wanted
from batch2048.pool.tasks import MOST_DEATHS, Call, Finished, Lost, Ticket
from batch2048.solvers.interface import Solver

try:
    import distributed
except ImportError:
    raise UserError("a scheduler needs Dask: install batch2048 with its extra, as in pip install '.[dask]'") from None

CONNECT_SECONDS = 5
LOOK_SECONDS = 1

# Bytecode would crash a worker of another Python version. So Dask gets the built-in `eval` and this source text,
# and a task is unpickled only by a worker that has proved to be like the client. Workers may join at any time.
_CHECKED_TASK = """
import sys
try:
    import batch2048.compiling
    result = "batch2048 %s (%s)" % (batch2048.__version__, batch2048.compiling.source_digest())
except Exception as error:
    result = "no usable batch2048 (%s)" % error
result += " on Python %d.%d" % sys.version_info[:2]
if result == wanted:
    from batch2048.pool.cluster import perform_on_worker
    result = perform_on_worker(payload)
elif wanted:
    import distributed
    result = (distributed.get_worker().address, result)
"""


def _call(wanted: str = "", payload: bytes = b"") -> tuple[Callable[..., str], str, dict[str, object]]:
    """Unless a worker is `wanted`, the call only says what this one is."""
    return eval, "exec(source) or result", {"source": _CHECKED_TASK, "wanted": wanted, "payload": payload}


def perform_on_worker(payload: bytes) -> bytes:
    state, key = distributed.get_worker().state, distributed.worker.thread_state.key

    def is_unwanted() -> bool:
        return key not in state.tasks or state.tasks[key].state == "cancelled" or not state.running

    reply = perform_while_wanted(payload, is_unwanted)
    if reply is None:
        raise distributed.Reschedule
    return reply


class Cluster:
    def __init__(self, address: str, solvers: Sequence[Solver] = ()) -> None:
        function, *arguments = _call()
        self._address = address
        self._identity: str = function(*arguments)
        self._solvers = solvers
        self._threads, self._looked_at = 1, -math.inf
        self._tickets: dict[distributed.Future, Ticket] = {}
        self._done: SimpleQueue[distributed.Future] = SimpleQueue()
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(f"can't reach a Dask scheduler at {address}: {error}") from None
        try:
            for worker, found in self._client.run(*_call(), on_error="ignore").items():
                if found != self._identity:
                    raise self._unlike(worker, found)
        except BaseException:
            self.close(False)
            raise

    def size(self) -> int:
        if time.monotonic() > self._looked_at + LOOK_SECONDS:
            try:
                threads = sum(self._client.sync(self._client.scheduler.ncores_running, callback_timeout=30).values())
            except Exception as error:  # Dask has no one class for a closed connection
                raise self._gone(error) from None
            if self._threads and not threads:
                notice(f"the cluster at {self._address} has no workers; waiting for one")
            self._threads, self._looked_at = threads, time.monotonic()
        return self._threads

    def grow(self, wanted: int) -> None:
        pass

    def has_room(self) -> bool:
        """A cluster that adapts starts its first worker only for a task that waits."""
        return len(self._tickets) < max(self._threads, 1)

    def submit(self, ticket: Ticket, call: Call) -> None:
        payload = packed_with_solvers(call, self._solvers, releases=False)
        try:
            future = self._client.submit(*_call(self._identity, payload), key=f"batch2048-{os.urandom(16).hex()}")
        except Exception as error:
            raise self._gone(error) from None
        self._tickets[future] = ticket
        future.add_done_callback(self._done.put)

    def finished(self, seconds: float) -> Finished:
        try:
            future = self._done.get(timeout=seconds)
            reply = future.result()
        except Empty:
            return []
        except distributed.KilledWorker:  # Dask has tried it on several workers already
            return [(self._tickets.pop(future), Lost(MOST_DEATHS))]
        except (Exception, CancelledError) as error:
            if future.status == "error":
                raise
            raise self._gone(error) from None
        if isinstance(reply, tuple):
            raise self._unlike(*reply)
        return [(self._tickets.pop(future), pickle.loads(reply))]

    def close(self, is_orderly: bool) -> None:
        with suppress(Exception):  # the scheduler drops a client's tasks however it leaves
            self._client.close(timeout=2)

    def _unlike(self, worker: str, found: str) -> UserError:
        return UserError(f"the Dask worker at {worker} has {found}, but this is {self._identity}")

    def _gone(self, error: BaseException) -> UserError:
        return UserError(f"lost the Dask scheduler at {self._address} ({type(error).__name__})")
