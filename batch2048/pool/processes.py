"""Our own worker processes. Each has a pipe to itself, so that a death names its task and spares the others."""

import multiprocessing
import os
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from batch2048.errors import UserError, notice
from batch2048.options import spelled
from batch2048.pool import worker
from batch2048.pool.cores import imported_joblib, job_count
from batch2048.pool.tasks import MOST_DEATHS, Call, Finished, Lost, Reply, Ticket, packed
from batch2048.solvers.interface import Solver
from batch2048.threads import in_threads

_FILES_PER_WORKER = 3  # that the parent keeps open
_SPARE_FILES = 48
_MOST_ON_WINDOWS = 60  # it can't wait for more workers at once
_WARDENS_SECONDS = 2  # that they get to end users' programs


@dataclass(eq=False)
class Worker:
    process: BaseProcess
    pipe: Connection
    is_ready: bool = False  # it has said so
    ticket: Ticket | None = None  # of what it is busy with


# A spawn takes a second, so idle workers wait here for the next call. A forked child must not use its parent's.
_kept: dict[int, list[Worker]] = defaultdict(list)


class Processes:
    def __init__(
        self, jobs: int | None, forks: bool, solvers: Sequence[Solver] = (), warm_up: Callable[[], None] | None = None
    ) -> None:
        self.forks = forks
        self._jobs = jobs
        self._has_wardens = not all(solver.in_process for solver in solvers)
        self._keeps = not forks and not self._has_wardens  # users' programs need today's folder and environment
        self._warm_up = warm_up
        self._workers: list[Worker] = []
        self._failed_starts = 0

    def size(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        """Found late, since a small job should not wait for the imports."""
        return _within_limits(job_count(self._jobs))

    def is_empty(self) -> bool:
        return not self._workers

    def busy_count(self) -> int:
        return sum(each.ticket is not None for each in self._workers)

    def grow(self, wanted: int) -> None:
        while len(self._workers) < min(wanted, self._size):
            kept = _take_kept() if self._keeps else None
            if kept:
                self._workers.append(kept)
            else:
                self._hire()

    def has_room(self) -> bool:
        return self._idle() is not None

    def submit(self, ticket: Ticket, call: Call) -> None:
        chosen = self._idle()
        assert chosen
        chosen.ticket = ticket
        with suppress(OSError):  # it has died, which `finished` will find
            chosen.pipe.send_bytes(packed(call))

    def finished(self, seconds: float) -> Finished:
        readable = wait([each.pipe for each in self._workers], seconds)
        replies: Finished = []
        for sender in [each for each in self._workers if each.pipe in readable]:
            reply = self._receive(sender)
            if not sender.is_ready:
                self._failed_starts = self._failed_starts + 1 if isinstance(reply, Lost) else 0
            elif sender.ticket is not None:
                replies.append((sender.ticket, reply))
            sender.is_ready, sender.ticket = True, None
        if self._failed_starts > MOST_DEATHS + self._size:
            raise UserError(f"worker processes die as they start; is memory short? {spelled('jobs', 1)} needs none")
        return replies

    def close(self, is_orderly: bool) -> None:
        """An interrupt may have cut a message in two, so then no worker is kept."""
        idle = [each for each in self._workers if each.ticket is None] if self._keeps and is_orderly else []
        self._let_go([each for each in self._workers if each not in idle])
        _kept[os.getpid()] += idle

    def _idle(self) -> Worker | None:
        return next((each for each in self._workers if each.is_ready and each.ticket is None), None)

    def _receive(self, sender: Worker) -> Reply | Lost:
        try:
            return pickle.loads(sender.pipe.recv_bytes())
        except (EOFError, OSError):
            self._let_go([sender])
            self._workers.remove(sender)
            return Lost()

    def _hire(self) -> None:
        pipe, its_end = multiprocessing.Pipe()
        arguments = its_end, os.getpid(), dict(os.environ), pickle.dumps(self._warm_up)
        try:
            with its_end:
                if self.forks:
                    self._fork(pipe, arguments)
                else:
                    self._spawn(pipe, arguments)
        except OSError as error:
            raise UserError(f"can't start a worker process: {error.strerror}; try {spelled('jobs', 1)}") from None

    def _fork(self, pipe: Connection, arguments: tuple[object, ...]) -> None:
        process = multiprocessing.get_context("fork").Process(target=worker.serve, args=arguments, daemon=True)
        self._start(Worker(process, pipe))

    def _spawn(self, pipe: Connection, arguments: tuple[object, ...]) -> None:
        """On a thread, where Ctrl-C can't land and leave a process that nobody knows of."""

        def spawn(_: None) -> None:
            from batch2048.pool.spawned import Spawned, start_trackers

            start_trackers()
            self._start(Worker(Spawned(worker.serve, arguments), pipe))

        imported_joblib()
        in_threads(spawn, [None], 1, stop=lambda: None)

    def _start(self, hired: Worker) -> None:
        self._workers.append(hired)  # first, so that `close` finds it whenever an interrupt comes
        with worker.signals_held():
            hired.process.start()

    def _let_go(self, workers: list[Worker]) -> None:
        """Kills them, and gives their wardens time to end users' programs."""
        if not workers:
            return
        import psutil

        wardens: list[psutil.Process] = []
        living = [each.process for each in workers if each.process.is_alive()]
        for process in living:
            with suppress(psutil.Error):
                found = psutil.Process(process.pid)
                if self._has_wardens:
                    wardens += found.children()
                found.kill()
        for process in living:
            process.join()
        for each in workers:
            each.pipe.close()
        deadline = time.monotonic() + _WARDENS_SECONDS
        while any(map(worker.is_alive, wardens)) and time.monotonic() < deadline:
            time.sleep(0.005)


def _take_kept() -> Worker | None:
    with suppress(IndexError):  # another thread may take the last one at any time
        while True:
            kept = _kept[os.getpid()].pop()
            if kept.process.is_alive():
                return kept
    return None


def _within_limits(jobs: int) -> int:
    if jobs == 1:
        return 1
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
