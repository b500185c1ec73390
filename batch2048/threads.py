"""Work on threads: for calls that wait for other processes, or that Ctrl-C must not land in."""

import threading
from collections.abc import Callable, Iterable
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WAIT_SECONDS = 0.2  # on Windows, Ctrl-C ends no wait


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], count: int, stop: Callable[[], None] | None = None
) -> list[Result]:
    """As `map`, on `count` threads that have the caller's context variables.

    The first error, or Ctrl-C, is raised here, and no further item is begun. With a `stop`, that is called first, and
    the calls under way are waited for. Without one, they are left to end by themselves, or with the process.
    """
    waiting = enumerate(items)
    taking = threading.Lock()
    given_up = threading.Event()
    results: dict[int, Result] = {}
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def work() -> None:
        try:
            while not given_up.is_set():
                with taking:
                    taken = next(waiting, None)
                if taken is None:
                    break
                number, item = taken
                results[number] = function(item)
            endings.put(None)
        except BaseException as error:
            given_up.set()
            endings.put(error)

    threads = [threading.Thread(target=copy_context().run, args=(work,), daemon=True) for _ in range(count)]
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            if error := _next_of(endings):
                raise error
    except BaseException:
        given_up.set()
        if stop:
            stop()
            _join(threads)
        raise
    _join(threads)
    return [results[number] for number in range(len(results))]


def _next_of(endings: SimpleQueue[BaseException | None]) -> BaseException | None:
    while True:
        try:
            return endings.get(timeout=_WAIT_SECONDS)
        except Empty:
            continue


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        if thread.is_alive():
            thread.join()
