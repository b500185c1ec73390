"""Workers on this machine: joblib's processes, and a thread of the parent that stands in until they are there.

Each has a pipe to itself, so that a death names its task and spares the others.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from multiprocessing.connection import wait
from typing import Any

from batch2048.errors import UserError, notice
from batch2048.ownership import is_command
from batch2048.pool import worker
from batch2048.pool.tasks import MOST_DEATHS, Call, Lost, Reply, is_in_task
from batch2048.solvers.interface import Solver, Stop

_FILES_PER_WORKER = 3  # that the parent keeps open
_SPARE_FILES = 48
_MOST_ON_WINDOWS = 60  # it can't wait for more workers at once
_STARTING = "starting"  # the ticket of a process that has not yet said that it is ready

# A process takes a second to start, so idle ones wait here for the next call. A forked child must not use its parent's.
_kept: dict[int, list["Worker"]] = defaultdict(list)


class Worker:
    def __init__(self, ticket: Any = None) -> None:
        self.pipe, self.its_end = multiprocessing.Pipe()
        self.ticket = ticket  # of what it is busy with
        self.runner: Any = None  # its thread or process
        self.tray: list[Any] = []  # for the thread, which needs nothing pickled


class LocalPool:
    def __init__(
        self, jobs: int | None, solvers: Sequence[Solver] = (), stand_in: bool = True, warm_up: Any = (int, ())
    ) -> None:
        """`jobs` is all usable cores by default, but 1 inside another pool's worker. A daemon may have no children."""
        is_alone = multiprocessing.current_process().daemon or (not jobs and multiprocessing.parent_process())
        is_alone = is_alone or is_in_task()
        self.size = cache(lambda: 1 if is_alone or jobs == 1 else _within_limits(jobs or _joblib().cpu_count()))
        # A fork starts in milliseconds, but would copy the locks that other threads hold, for nobody to release.
        self._forks = sys.platform == "linux" and is_command.get() and threading.active_count() == 1
        self._has_wardens = not all(solver.in_process for solver in solvers)
        self._keeps = not self._forks and not self._has_wardens  # users' programs need today's folder and environment
        self._processes: list[Worker] = []
        self._failed_starts = 0
        self._warm_up = pickle.dumps(Call(*warm_up))
        self._stop, self._thread = Stop(), None
        if self._forks:  # then it must wait for the thread, which only a solver that pauses soon lets go
            stand_in &= all(solver.pauses for solver in solvers)
        if stand_in or self.size() == 1:
            self._thread = thread = Worker()
            arguments = thread.its_end, thread.tray, self._stop, solvers
            thread.runner = threading.Thread(target=worker.as_thread, args=arguments, daemon=True)

    def has_room(self, wanted: int) -> bool:
        if wanted and self._thread and self.size() > 1:
            is_replaced = self._forks or any(process.ticket is not _STARTING for process in self._processes)
            if is_replaced and not self._thread.ticket:
                self._end_thread()
            elif self._forks:
                return False
        while len(self._processes) < wanted and len(self._processes) < self.size() > 1:
            self._hire()
        return self._idle() is not None

    def submit(self, ticket: Any, call: Call) -> None:
        chosen = self._idle()
        assert chosen
        chosen.ticket = ticket
        if chosen is self._thread:
            chosen.tray.append(call)
            if not chosen.runner.ident:
                chosen.runner.start()
        with suppress(OSError):  # it has died, which `finished` will find
            chosen.pipe.send_bytes(b"go" if chosen is self._thread else pickle.dumps(call, 5))

    def finished(self, seconds: float) -> list[tuple[Any, Reply | Lost]]:
        workers = {each.pipe: each for each in self._workers()}
        replies = []
        for pipe in wait(workers, seconds):
            sender = workers[pipe]  # type: ignore[index]
            try:
                message = sender.pipe.recv_bytes()
                reply = sender.tray.pop() if sender is self._thread else pickle.loads(message)
            except (EOFError, OSError):
                reply = Lost()
                self._let_go([sender])
                self._processes.remove(sender)
            if sender.ticket is _STARTING:
                self._failed_starts = self._failed_starts + 1 if isinstance(reply, Lost) else 0
            elif sender.ticket:
                replies.append((sender.ticket, reply))
            sender.ticket = None
        if self._failed_starts > MOST_DEATHS + len(workers):
            raise UserError("worker processes die as they start; is memory short? --jobs 1 needs none")
        return replies

    def close(self) -> None:
        if sys.is_finalizing():  # a reader was left open; all workers end with this process anyway
            return
        idle = [process for process in self._processes if self._keeps and process.ticket in (None, _STARTING)]
        self._let_go([process for process in self._processes if process not in idle])
        if sys.exc_info()[0] in (None, GeneratorExit):
            _kept[os.getpid()] += idle
        else:  # an interrupt may have cut a message in two
            self._let_go(idle)
        self._end_thread()

    def _workers(self) -> list[Worker]:
        return [*self._processes, self._thread] if self._thread else self._processes

    def _idle(self) -> Worker | None:
        return next((each for each in self._workers() if not each.ticket), None)

    def _hire(self) -> None:
        with suppress(IndexError):
            while self._keeps:
                kept = _kept[os.getpid()].pop()
                if kept.runner.is_alive():
                    self._processes.append(kept)
                    return
        hired = Worker(_STARTING)
        self._processes.append(hired)  # first, so that `close` finds it whenever an interrupt comes
        hired.runner = _joblib().externals.loky.backend.process.LokyProcess(
            target=worker.as_process,
            args=(hired.its_end, os.getpid(), dict(os.environ), self._warm_up),
            daemon=True,
            env={"PYTHONSAFEPATH": "1"},  # no imports from the working folder
        )
        if self._forks:
            hired.runner._Popen = multiprocessing.get_context("fork").Process._Popen
        # It inherits this thread's mask, and so takes no Ctrl-C before it can ignore it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, worker.SIGNALS) if os.name == "posix" else None
        try:
            with hired.its_end:
                hired.runner.start()
        except OSError as error:
            raise UserError(f"can't start a worker process: {error.strerror}; try fewer --jobs") from None
        finally:
            if mask is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _let_go(self, processes: list[Worker]) -> None:
        """Kills them, and gives their wardens time to end users' programs."""
        if not processes:
            return
        import psutil

        wardens: list[psutil.Process] = []
        for each in processes:
            if each.runner and each.runner.is_alive():
                with suppress(psutil.Error):
                    process = psutil.Process(each.runner.pid)
                    wardens += process.children() if self._has_wardens else []
                    process.kill()
                each.runner.join()
            each.pipe.close()
        deadline = time.monotonic() + 2
        while any(map(worker.is_alive, wardens)) and time.monotonic() < deadline:
            time.sleep(0.005)

    def _end_thread(self) -> None:
        if self._thread:
            self._stop.set()
            self._thread.pipe.close()
            if self._thread.runner.ident:
                self._thread.runner.join()
            self._thread.its_end.close()
            self._thread = None


@cache
def _joblib() -> Any:
    """Importing it takes a while, and sets a variable in the environment, which is not ours to change."""
    was_set = "KMP_INIT_AT_FORK" in os.environ
    import joblib

    if not was_set:
        os.environ.pop("KMP_INIT_AT_FORK", None)
    return joblib


def _within_limits(jobs: int) -> int:
    if os.name != "posix":
        return min(jobs, _MOST_ON_WINDOWS)
    import resource

    import psutil

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    room = max((limit - psutil.Process().num_fds() - _SPARE_FILES) // _FILES_PER_WORKER, 1)
    if limit < 0 or jobs <= room:
        return jobs
    notice(f"the limit on open files (ulimit -n) allows only {room} of {jobs} jobs")
    return room
