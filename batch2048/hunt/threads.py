"""A step of a hunt on all cores. Solvers run in processes of their own, so threads are enough."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from batch2048.solvers.interface import Stop, task_stop
from batch2048.solvers.users.warden.link import dismiss_warden


def in_threads(action: Callable[[Any], None], items: Iterable[Any], jobs: int) -> None:
    """The first error, or Ctrl-C, ends them all. No solver's process is left."""
    stop = Stop()

    def act(item: object) -> None:
        task_stop.set(stop)
        try:
            action(item)
        finally:
            dismiss_warden()

    with ThreadPoolExecutor(jobs) as threads:
        try:
            for finished in as_completed(threads.submit(act, item) for item in items):
                finished.result()
        finally:
            stop.set()
