"""Tasks on this machine: in a thread while the job is small, then in joblib's worker processes."""

import importlib
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from batch2048.runner import worker
from batch2048.runner.jobs import Lost
from batch2048.runner.pool import Report
from batch2048.solvers.interface import Solver, Stop, Work

# A forked worker starts in milliseconds with the compiled code loaded. Only on Linux is that safe.
FORKING = sys.platform == "linux"
_QUICK_TASK = 0.02  # seconds


class LocalPool:
    def __init__(self, jobs: int | None, solvers: Sequence[Solver]) -> None:
        self._wanted, self._solvers = jobs, solvers
        self._stop = Stop()
        self._thread: ThreadPoolExecutor | None = ThreadPoolExecutor(1)  # so that Ctrl-C finds us awake
        self._processes: list[Worker] = []

    @cached_property
    def _jobs(self) -> int:
        if multiprocessing.current_process().daemon:  # it may have no children
            return 1
        if self._wanted:
            return self._wanted
        import joblib

        return joblib.cpu_count()

    def workers(self) -> int:
        return 1 if self._thread else self._jobs

    def can_grow(self) -> bool:
        return self._thread is not None and self._wanted != 1

    def grow(self) -> None:
        if self._jobs > 1:
            self._end_thread()
        else:
            self._wanted = 1

    def submit(self, solver: Solver, work: Work, report: Report) -> None:
        if self._thread:
            future = self._thread.submit(solver.solve, work, self._stop)
            future.add_done_callback(lambda done: report(done.exception() or done.result()))
            if self.can_grow() and wait([future], _QUICK_TASK).not_done:  # load joblib while a core is idle
                importlib.import_module("joblib.externals.loky")
            return
        for dead in [process for process in self._processes if process.dead]:
            self._processes.remove(dead)
            dead.executor.shutdown(wait=False)
        if all(process.busy for process in self._processes):
            self._processes.append(Worker())
        next(process for process in self._processes if not process.busy).submit(solver, work, report)

    def close(self) -> None:
        self._stop.set()
        self._end_thread()
        if self._processes:
            _kill([process.pid for process in self._processes if not process.dead])
        for process in self._processes:
            process.executor.shutdown()

    def _end_thread(self) -> None:
        if self._thread:
            for solver in self._solvers:
                self._thread.submit(solver.release)
            self._thread.shutdown()
            self._thread = None


class Worker:
    """An executor of one process, so that a death names its task and spares the other workers."""

    def __init__(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self.busy = self.dead = False
        with _starting():
            self.executor = ProcessPoolExecutor(
                1,
                context=multiprocessing.get_context("fork") if FORKING else None,
                initializer=worker.start,
                initargs=(os.getpid(),),
            )
            self.executor.submit(int)
            self.pid = next(iter(self.executor._processes), None)
        # While we hold the worker's ends of its pipes, its death in mid-message would block loky for ever.
        with suppress(AttributeError):  # it has died already
            self.executor._result_queue._writer.close()
            self.executor._call_queue._reader.close()

    def submit(self, solver: Solver, work: Work, report: Report) -> None:
        self.busy = True
        try:
            future = self.executor.submit(worker.solve, solver, work)
        except (BrokenExecutor, RuntimeError) as error:  # it died while it was idle
            future = Future()
            future.set_exception(BrokenExecutor(error))
        future.add_done_callback(partial(self._finished, report))

    def _finished(self, report: Report, future: Future) -> None:
        error = future.exception()
        self.dead = self.busy = isinstance(error, BrokenExecutor | BrokenPipeError)
        report(Lost() if self.dead else error or future.result())


@contextmanager
def _starting() -> Iterator[None]:
    """A new process must neither take Ctrl-C before it can ignore it, nor import from the working folder."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, worker.SIGNALS) if os.name == "posix" else None
    safe_path = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        with warnings.catch_warnings():  # about forking beside threads; a worker touches nothing of theirs
            warnings.simplefilter("ignore", DeprecationWarning)
            yield
    finally:
        if safe_path is None:
            del os.environ["PYTHONSAFEPATH"]
        if mask is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _kill(pids: list[int | None]) -> None:
    """Kills the workers, and gives their wardens time to end users' programs."""
    import psutil

    wardens = []
    for pid in filter(None, pids):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            wardens += process.children()
            process.kill()
    deadline = time.monotonic() + 2
    while any(map(worker.is_alive, wardens)) and time.monotonic() < deadline:
        time.sleep(0.005)
