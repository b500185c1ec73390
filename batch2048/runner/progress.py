"""The progress bar."""

import sys


class ProgressBar:
    """There is a bar only on a terminal."""

    def __init__(self, quiet: bool) -> None:
        self._bar = None
        if not quiet and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            class Bar(tqdm):
                monitor_interval = 0  # no thread: the run ticks often enough

            bar = Bar(unit=" boards", miniters=0, smoothing=0, dynamic_ncols=True)
            self._bar = None if bar.disable else bar  # as by TQDM_DISABLE

    def advance(self, solved: int, total: int | None, known: int = 0) -> None:
        """The `known` boards took no time, so they stay out of the rate."""
        if self._bar is not None:
            self._bar.total = total
            self._bar.initial += known
            self._bar.update(solved + known)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
