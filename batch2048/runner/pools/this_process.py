"""Tasks in this process, one at a time. They run in a thread, so that Ctrl-C finds the main one awake."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from batch2048.runner.pools.pool import Reply, Task, perform
from batch2048.solvers.interface import Solver, Stop


class ThisProcess:
    def __init__(self, solvers: Sequence[Solver]) -> None:
        self._solvers, self._stop, self._thread = solvers, Stop(), ThreadPoolExecutor(1)
        self._running: dict[Future[Reply], Task] = {}

    def workers(self) -> int:
        return 1

    def submit(self, task: Task) -> None:
        self._running[self._thread.submit(perform, self._stop, task.function, task.arguments)] = task

    def finished(self, seconds: float) -> list[tuple[Task, Reply]]:
        return [(self._running.pop(future), future.result()) for future in wait(self._running, seconds).done]

    def close(self) -> None:
        self._stop.set()
        for solver in self._solvers:
            self._thread.submit(solver.release)
        self._thread.shutdown()
