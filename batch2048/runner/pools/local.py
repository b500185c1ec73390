"""Tasks in joblib's worker processes.

Each worker has an executor to itself, so that a death names its task and spares the others. Tasks and replies
go through a socket pair of our own: the executor's pipe would block for ever if the worker died in mid-message.
"""

import multiprocessing
import os
import pickle
import signal
import socket
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait

from batch2048.errors import UserError, notice
from batch2048.runner.pools import worker
from batch2048.runner.pools.pool import Lost, Reply, Task

# A forked worker starts in milliseconds with the compiled code loaded. Only on Linux is that safe.
FORKING = sys.platform == "linux"

_FILES_PER_WORKER = 9  # that the parent keeps open
_SPARE_FILES = 48
_MOST_ON_WINDOWS = 60  # it can't wait for more workers at once


def job_count(wanted: int | None) -> int:
    """Inside another pool's worker, the default is to start no more."""
    if multiprocessing.current_process().daemon or wanted == 1:  # a daemon may have no children
        return 1
    if wanted or multiprocessing.parent_process():
        return wanted or 1
    import joblib

    return joblib.cpu_count()


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self._jobs = min(jobs, _room_for(jobs))
        self._workers: list[Worker] = []
        self._has_wardens = False
        if self._jobs < jobs:
            notice(f"the limit on open files (ulimit -n) allows only {self._jobs} of {jobs} jobs")

    def workers(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> None:
        self._has_wardens |= task.solver is not None and not task.solver.built_in
        if all(own.task for own in self._workers):
            self._workers.append(Worker())
        next(own for own in self._workers if not own.task).submit(task)

    def finished(self, seconds: float) -> list[tuple[Task, Reply]]:
        busy, replies = {own.socket: own for own in self._workers if own.task}, []
        for own in [busy[ready] for ready in wait(busy, seconds)] if busy else []:  # type: ignore[index]
            task, reply = own.task, own.receive()
            if task and reply:
                replies.append((task, reply))
            if own.is_dead:
                own.socket.close()
                self._workers.remove(own)
                own.executor.shutdown(wait=False)
        return replies

    def close(self) -> None:
        """Kills the workers, and gives their wardens time to end users' programs."""
        import psutil

        wardens: list[psutil.Process] = []
        for pid in filter(None, (own.pid for own in self._workers)):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                wardens += process.children() if self._has_wardens else []
                process.kill()
        deadline = time.monotonic() + 2
        while any(map(worker.is_alive, wardens)) and time.monotonic() < deadline:
            time.sleep(0.005)
        for own in self._workers:
            own.socket.close()
            own.executor.shutdown(kill_workers=True)


class Worker:
    def __init__(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self.task: Task | None = None
        self.pid: int | None = None  # its first message, after which it can take a task without keeping us waiting
        self.socket, its_end = socket.socketpair()
        self.socket.setblocking(True)
        self.is_dead = False
        forking = FORKING and not multiprocessing.parent_process()  # loky forks none inside its own workers
        context, start = (
            multiprocessing.get_context("fork") if forking else None,
            (its_end, os.getpid(), dict(os.environ)),
        )
        with its_end, _starting():
            self.executor = ProcessPoolExecutor(1, context=context, initializer=worker.start, initargs=start)
            self.executor.submit(worker.serve)

    def submit(self, task: Task) -> None:
        self.task = task
        if self.pid:
            with suppress(OSError):  # it has died, which `receive` will find
                worker.send(self.socket, (task.function, task.arguments))

    def receive(self) -> Reply | None:
        try:
            message = worker.receive(self.socket)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.is_dead = True
            return Reply(Lost())
        task, self.task = self.task, None
        if self.pid or not task:
            return message
        self.pid = message
        self.submit(task)
        return None


def _room_for(jobs: int) -> int:
    """Raises the limit on open files if it must and may."""
    if os.name != "posix":
        return _MOST_ON_WINDOWS
    import resource

    import psutil

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    taken = psutil.Process().num_fds() + _SPARE_FILES
    if 0 <= soft < (wanted := taken + _FILES_PER_WORKER * jobs):
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
        return max((resource.getrlimit(resource.RLIMIT_NOFILE)[0] - taken) // _FILES_PER_WORKER, 1)
    return jobs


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
    except OSError as error:
        raise UserError(f"can't start a worker process: {error.strerror}; try fewer --jobs") from None
    finally:
        del os.environ["PYTHONSAFEPATH"]
        os.environ.update({} if safe_path is None else {"PYTHONSAFEPATH": safe_path})
        if mask is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
