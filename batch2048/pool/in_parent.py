"""One thread of the parent as a pool. Searches release the GIL, so the main thread still takes Ctrl-C."""

import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from batch2048.pool.tasks import Call, Finished, Reply, Ticket, perform
from batch2048.solvers.interface import Solver, Stop


class InParent:
    def __init__(self, solvers: Sequence[Solver] = ()) -> None:
        self._solvers = solvers
        self._calls: SimpleQueue[tuple[Ticket, Call] | None] = SimpleQueue()
        self._replies: SimpleQueue[tuple[Ticket, Reply]] = SimpleQueue()
        self._stop = Stop()
        self._is_busy = False
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def size(self) -> int:
        return 1

    def grow(self, wanted: int) -> None:
        pass

    def has_room(self) -> bool:
        return not self._is_busy

    def submit(self, ticket: Ticket, call: Call) -> None:
        self._is_busy = True
        self._calls.put((ticket, call))
        if self._thread.ident is None:
            self._thread.start()

    def finished(self, seconds: float) -> Finished:
        try:
            reply = self._replies.get(timeout=seconds)
        except Empty:
            return []
        self._is_busy = False
        return [reply]

    def close(self, is_orderly: bool) -> None:
        self._stop.set()
        self._calls.put(None)
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        for ticket, call in iter(self._calls.get, None):
            self._replies.put((ticket, perform(self._stop, *call)))
        for solver in self._solvers:
            solver.release()
