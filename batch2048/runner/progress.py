"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from batch2048.runner.run import Run


@contextmanager
def progress_bar(run: Run, quiet: bool) -> Iterator[Callable[[], None]]:
    """Yields the function that brings the bar up to date. There is a bar only on a terminal."""
    if quiet or not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # no thread: the run ticks often enough

    with Bar(unit=" boards", miniters=0, smoothing=0, dynamic_ncols=True) as bar:

        def tick() -> None:
            bar.total = run.dataset.estimated_count()
            bar.initial = run.resumed_boards  # they took no time, so they stay out of the rate
            bar.update(run.finished_boards - bar.n)

        yield tick
