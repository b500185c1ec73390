"""A process that loky spawns. Unlike `multiprocessing`'s, it doesn't import the caller's main module again."""

import os
from collections.abc import Callable

from joblib.externals.loky.backend import resource_tracker
from joblib.externals.loky.backend.process import LokyProcess


class Spawned(LokyProcess):
    """At exit, `multiprocessing` ends all daemons and joins them. A forked child of the caller must do neither."""

    def __init__(self, target: Callable[..., None], arguments: tuple[object, ...]) -> None:
        super().__init__(target=target, args=arguments, env={"PYTHONSAFEPATH": "1"})  # no imports from the folder
        self.owner = os.getpid()

    @property
    def daemon(self) -> bool:
        return os.getpid() == self.owner

    def join(self, timeout: float | None = None) -> None:
        if os.getpid() == self.owner:
            super().join(timeout)


def start_trackers() -> None:
    """loky would start these with its first process, and they undo the mask of signals that it is to inherit."""
    resource_tracker.ensure_running()
    if os.name == "posix":
        from multiprocessing.resource_tracker import ensure_running

        ensure_running()
