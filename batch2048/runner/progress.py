"""How far the work is: a bar for terminals and notebooks, and word of boards that take long."""

import logging
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from batch2048.errors import excerpt, notice
from batch2048.options import spelled

if TYPE_CHECKING:
    from tqdm import tqdm

LONG_SECONDS = 10  # after which a board is named
_LOOK_SECONDS = 0.2  # thousands of slow boards may be waiting

_drawing = threading.RLock()
_shown: list["tqdm"] = []


class ProgressBar:
    """There is a bar only on a terminal or in a notebook."""

    def __init__(self, quiet: bool) -> None:
        self._bar = None if quiet or not _is_watched() else _new_bar()
        if self._bar is not None:
            with _drawing:
                _shown.append(self._bar)
            logging.getLogger("batch2048").addFilter(_clear_bars)

    def advance(self, solved: int, total: int | None, known: int = 0) -> None:
        """The `known` boards took no time, so they stay out of the rate."""
        if self._bar is not None:
            self._bar.total = total
            self._bar.initial += known
            self._bar.update(solved + known)

    def remark(self, text: str) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(text, refresh=False)

    def close(self) -> None:
        if self._bar is not None:
            with _drawing:
                _shown[:] = [bar for bar in _shown if bar is not self._bar]
            self._bar.close()
            self._bar = None


def _is_watched() -> bool:
    """Jupyter's kernel, and Colab's, which is built on it, put a stream of their own in place of standard error."""
    kernel_streams = sys.modules.get("ipykernel.iostream")
    if kernel_streams and isinstance(sys.stderr, kernel_streams.OutStream):
        return True
    return sys.stderr is not None and sys.stderr.isatty()


def _new_bar() -> "tqdm | None":
    """Text also in a notebook, where a widget would need ipywidgets."""
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # no thread: the run ticks often enough

    Bar.set_lock(_drawing)  # tqdm's own lock would fix the caller's start method in `multiprocessing`
    bar = Bar(unit=" boards", miniters=0, smoothing=0, dynamic_ncols=sys.stderr.isatty())
    return None if bar.disable else bar  # as by TQDM_DISABLE


def _clear_bars(_: logging.LogRecord) -> bool:
    """Gives a notice a line to itself. A bar is drawn again below it when it next advances."""
    with _drawing:
        for bar in _shown:
            bar.clear()
    return True


class Standing(NamedTuple):
    """Of a slow board."""

    seconds: float  # for which it has been searched
    tile: int
    bound: int


@dataclass(eq=False)
class _Watched:
    name: str
    standing: Callable[[], Standing]
    time_limit: float


class Progress:
    """That of one run. It has a bar while it is `shown`."""

    def __init__(self, total: Callable[[], int | None]) -> None:
        self.finished_boards = 0
        self._total = total
        self._bar = ProgressBar(quiet=True)
        self._watched: set[_Watched] = set()
        self._next_look = 0.0
        self._has_suggested_limit = False

    @contextmanager
    def shown(self, quiet: bool) -> Iterator[None]:
        self._bar = ProgressBar(quiet)
        try:
            yield
        finally:
            self._bar.remark("")
            self._bar.close()

    def count(self, solved: int, known: int) -> None:
        """`known` boards needed no solving, or were solved earlier."""
        self.finished_boards += int(solved + known)
        self._bar.advance(solved, self._total(), known)

    @contextmanager
    def watching(self, name: str, standing: Callable[[], Standing], time_limit: float) -> Iterator[None]:
        """While the slow board of that name is searched."""
        board = _Watched(name, standing, time_limit)
        self._watched.add(board)
        try:
            yield
        finally:
            self._watched.remove(board)

    def tick(self) -> None:
        if time.monotonic() >= self._next_look:
            self._bar.remark(self._longest_board())
            self._next_look = time.monotonic() + _LOOK_SECONDS
        self.count(0, 0)

    def _longest_board(self) -> str:
        """Words for the board that has run longest, if that is long."""
        if not self._watched:
            return ""
        longest = max(self._watched, key=lambda board: board.standing().seconds)
        seconds, tile, bound = longest.standing()
        if seconds < LONG_SECONDS:
            return ""
        self._suggest_limit(longest)
        return f"{excerpt(longest.name, 20)} for {seconds:.0f} s: tile {tile}, bound {bound}"

    def _suggest_limit(self, board: _Watched) -> None:
        if board.time_limit == math.inf and not self._has_suggested_limit:
            self._has_suggested_limit = True
            notice(
                f"the board {excerpt(board.name)} has run for {LONG_SECONDS} s; with {spelled('time_limit', 60)}, "
                "such a board would end after a minute, with its best tile so far and an upper bound"
            )
