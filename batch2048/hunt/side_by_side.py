"""A step of a hunt on all cores. Solvers run in processes of their own, so threads are enough."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from batch2048.solvers.interface import Stop, task_stop
from batch2048.solvers.users.warden.link import dismiss_warden
from batch2048.threads import in_threads

Item = TypeVar("Item")


def side_by_side(step: Callable[[Item], None], items: Sequence[Item], jobs: int) -> None:
    """The first error, or Ctrl-C, ends them all. No solver's process is left."""
    stop = Stop()

    def take_step(item: Item) -> None:
        task_stop.set(stop)
        try:
            step(item)
        finally:
            dismiss_warden()

    in_threads(take_step, items, jobs, stop.set)
