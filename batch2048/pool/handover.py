"""The one change of pool: work starts in the parent, and goes to processes when the scheduler first wants more."""

from batch2048.pool.in_parent import InParent
from batch2048.pool.processes import Processes
from batch2048.pool.tasks import Call, Finished, Ticket

_LOOK_SECONDS = 0.01  # while both pools may have news


class Handover:
    """The thread takes tasks until a process is ready. A fork, which is ready at once, waits for the thread's end."""

    def __init__(self, thread: InParent, processes: Processes) -> None:
        self._thread: InParent | None = thread
        self._processes = processes
        self._is_replaced = False  # then the thread gets no further task

    def size(self) -> int:
        return self._processes.size()

    def grow(self, wanted: int) -> None:
        if self.size() == 1:
            return
        if self._thread and self._processes.forks:
            self._is_replaced = True
        else:
            # A process that starts takes a core for a while, so one is left to the thread.
            self._processes.grow(min(wanted, self.size() - 1) if self._thread else wanted)
            self._is_replaced = self._is_replaced or self._processes.has_room()
        if self._thread and self._is_replaced and self._thread.has_room():
            self._thread.close(True)
            self._thread = None
            self._processes.grow(wanted)

    def has_room(self) -> bool:
        if self._thread is None:
            return self._processes.has_room()
        if self._is_replaced:  # its last task still takes a core
            return self._processes.has_room() and self._processes.busy_count() + 1 < self.size()
        return self._thread.has_room()

    def submit(self, ticket: Ticket, call: Call) -> None:
        pool = self._thread if self._thread and not self._is_replaced else self._processes
        pool.submit(ticket, call)

    def finished(self, seconds: float) -> Finished:
        if self._thread is None:
            return self._processes.finished(seconds)
        if self._processes.is_empty():
            return self._thread.finished(seconds)
        return self._thread.finished(min(seconds, _LOOK_SECONDS)) + self._processes.finished(0)

    def close(self, is_orderly: bool) -> None:
        self._processes.close(is_orderly)
        if self._thread:
            self._thread.close(is_orderly)
