"""The progress bar."""

import sys
from typing import Any

from batch2048.runner.jobs.job import Progress


class ProgressBar:
    """There is a bar only on a terminal."""

    def __init__(self, quiet: bool) -> None:
        self._bar: Any = None
        if not quiet and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            class Bar(tqdm):
                monitor_interval = 0  # no thread: the run ticks often enough

            self._bar = Bar(unit=" boards", miniters=0, smoothing=0, dynamic_ncols=True)

    def advance(self, progress: Progress, total: int | None) -> None:
        if self._bar is not None:
            self._bar.total = total
            self._bar.initial += progress.known  # they took no time, so they stay out of the rate
            self._bar.update(progress.solved + progress.known)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
