"""Tasks through `joblib.Parallel`, on any of its backends.

`Parallel` wants an iterable, but later tasks depend on earlier replies, and an iterable that waited for them would
deadlock. So a thread calls it in *waves*, each of which takes tasks from a queue until there is no more to do.
"""

import multiprocessing
import os
import pickle
import shutil
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from weakref import WeakKeyDictionary

from joblib import Parallel, ParallelBackendBase, delayed
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import LokyBackend

from batch2048.compiling import source_digest
from batch2048.errors import UserError
from batch2048.ownership import is_command
from batch2048.pool import worker
from batch2048.pool.borrowed import packed_with_solvers, perform_while_wanted
from batch2048.pool.spawned import start_trackers
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import Call, Finished, Lost, Ticket
from batch2048.solvers.interface import Solver

_TASKS_PER_WORKER = 2  # one that runs and one that is queued, which also bounds memory
_NAP_SECONDS = 0.002  # of a worker that has no task, times the workers, so that many of them make no more calls
_IDLE_SECONDS = 0.5  # after which the backend is given back
_CLOSING_SECONDS = 5  # a task on another machine can't be stopped, and is left to end by itself
_ATOMIC_BYTES = 2048  # loky waits for ever for the rest of a longer reply, if its worker is killed in the middle

Delayed = tuple[object, ...]  # a call, as `Parallel` takes it
Answer = bytes | Spilled[bytes] | None  # a packed reply; there is none from a task that was stopped

# A backend serves one `Parallel` at a time, and `parallel_config` gives the same one to every call.
_users: WeakKeyDictionary[ParallelBackendBase, threading.Lock] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Parent:
    """What a worker knows of it."""

    pid: int
    working_folder: str
    source: str
    folder: Path  # for long replies and the sign to stop; only workers on this machine see it

    @property
    def stop_sign(self) -> Path:
        return self.folder / "stop"


class Joblib:
    def __init__(self, backend: ParallelBackendBase, jobs: int, solvers: Sequence[Solver] = ()) -> None:
        self._backend, self._jobs, self._solvers = backend, jobs, solvers
        self._size = backend.effective_n_jobs(jobs)
        # A command has joblib's processes to itself. The API shares them with its caller.
        self._owns_processes = is_command.get() and not getattr(backend, "uses_threads", False)
        folder = Path(tempfile.mkdtemp(prefix="batch2048-"))
        self._parent = _Parent(os.getpid(), os.getcwd(), source_digest(), folder)
        self._open_tasks = 0
        self._is_closed = False
        self._news = threading.Condition()  # of the queue, or of closing
        self._queued: deque[tuple[Ticket, bytes]] = deque()
        self._sent: dict[Ticket, bytes] = {}  # in this wave, and not yet answered
        self._suspects: deque[tuple[Ticket, bytes]] = deque()  # of a death
        self._answers: SimpleQueue[tuple[Ticket, Answer | Lost] | BaseException] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def size(self) -> int:
        return self._size

    def grow(self, wanted: int) -> None:
        pass

    def has_room(self) -> bool:
        return self._open_tasks < _TASKS_PER_WORKER * self._size

    def submit(self, ticket: Ticket, call: Call) -> None:
        self._open_tasks += 1
        # A backend may end its threads at any time, and a user's program would stay behind.
        self._queued.append((ticket, packed_with_solvers(call, self._solvers, releases=True)))
        with self._news:
            self._news.notify()

    def finished(self, seconds: float) -> Finished:
        try:
            with self._backend.retrieval_context():  # inside a Dask task, that frees its place meanwhile
                news = self._answers.get(timeout=seconds)
        except Empty:
            return []
        if isinstance(news, BaseException):
            raise news
        ticket, answer = news
        self._open_tasks -= 1
        if isinstance(answer, Spilled):
            answer = answer.take()
        return [(ticket, pickle.loads(answer) if isinstance(answer, bytes) else Lost())]

    def close(self, is_orderly: bool) -> None:
        with suppress(OSError):
            self._parent.stop_sign.touch()
        with self._news:
            self._is_closed = True
            self._news.notify()
        self._thread.join(_CLOSING_SECONDS)
        shutil.rmtree(self._parent.folder, ignore_errors=True)

    def _serve(self) -> None:
        """The thread's whole life."""
        try:
            with ExitStack() as stack:
                if self._owns_processes:
                    start_trackers()
                    stack.enter_context(worker.signals_held())
                while self._awaits_task(None):
                    self._make_waves()
            if self._owns_processes and isinstance(self._backend, LokyBackend):  # or the exit would wait for them
                get_reusable_executor(reuse=True).shutdown(kill_workers=True)
        except BaseException as error:
            self._answers.put(error)

    def _awaits_task(self, seconds: float | None) -> bool:
        """Whether one came in that time."""
        with self._news:
            has_news = self._news.wait_for(lambda: self._queued or self._suspects or self._is_closed, seconds)
        return bool(has_news) and not self._is_closed

    def _make_waves(self) -> None:
        """Until no task has come for a while, or a worker has died, which ends all tasks of its wave."""
        try:
            with _users.setdefault(self._backend, threading.Lock()), self._new_parallel() as parallel:
                while self._awaits_task(_IDLE_SECONDS):
                    for ticket, answer in filter(None, parallel(self._wave())):
                        del self._sent[ticket]
                        self._answers.put((ticket, answer))
        except BrokenExecutor:
            if len(self._sent) == 1:
                self._answers.put((next(iter(self._sent)), Lost()))
            else:
                self._suspects.extend(self._sent.items())
            self._sent.clear()

    def _new_parallel(self) -> Parallel:
        """One that has seen a death would send the tasks that it still holds along with the next wave."""
        return_as = "generator_unordered" if self._backend.supports_return_generator else "list"
        ownership = {"initializer": worker.belong_to, "initargs": (os.getpid(),)} if self._owns_processes else {}
        return Parallel(self._jobs, self._backend, return_as, batch_size=1, pre_dispatch="n_jobs", **ownership)

    def _wave(self) -> Iterator[Delayed]:
        """joblib reads it on threads of its own, whenever a worker is free."""
        if self._suspects:  # each goes alone, so that a further death names its task
            yield self._send(*self._suspects.popleft())
            return
        while not self._is_closed:
            if self._queued:
                yield self._send(*self._queued.popleft())
            elif self._sent and self._backend.supports_return_generator:
                # If the wave ended now, the next task would wait for the slowest one in it.
                yield delayed(time.sleep)(_NAP_SECONDS * self._size)
            else:
                return

    def _send(self, ticket: Ticket, call: bytes) -> Delayed:
        self._sent[ticket] = call
        return delayed(_perform)(self._parent, ticket, call)


def _perform(parent: _Parent, ticket: Ticket, call: bytes) -> tuple[Ticket, Answer]:
    """In a worker."""
    is_near = os.access(parent.folder, os.W_OK)
    if not is_near and source_digest() != parent.source:
        raise UserError("a worker of joblib's backend has another batch2048; install the same one on every machine")
    with ExitStack() as stack:
        if _is_process_of(parent):
            worker.die_with(parent.pid)
            stack.enter_context(chdir(parent.working_folder))  # it may be left from a call in another folder
        reply = perform_while_wanted(call, lambda: os.path.exists(parent.stop_sign))
    if reply and is_near and len(reply) > _ATOMIC_BYTES and os.getpid() != parent.pid:
        return ticket, spill(reply, parent.folder)
    return ticket, reply


def _is_process_of(parent: _Parent) -> bool:
    """Whether the parent started this process, and no other task runs in it."""
    starter = multiprocessing.parent_process()
    return starter is not None and starter.pid == parent.pid and threading.current_thread() is threading.main_thread()
