"""The look for each solver's first failure."""

import threading
from collections.abc import Iterable
from contextlib import closing
from itertools import tee
from operator import attrgetter
from time import monotonic

from batch2048.board.rules import Grid
from batch2048.hunt.suspect import Suspect
from batch2048.hunt.threads import in_threads
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.interface import TIMEOUT


def take_turns(suspects: list[Suspect], boards: Iterable[Grid], deadline: float, jobs: int) -> None:
    """All meet the same boards in the same order, and the one that has had the least time goes next."""
    boards_for = dict(zip(suspects, tee(enumerate(boards, 1), len(suspects))))
    lock = threading.Lock()

    def is_due(suspect: Suspect) -> bool:
        """Each gets one board, however short the time is."""
        return not suspect.found_at and (monotonic() < deadline or not (suspect.running or suspect.seconds))

    def try_boards(bar: ProgressBar) -> None:
        nonlocal deadline
        while True:
            with lock:
                suspect = min(filter(is_due, suspects), key=attrgetter("running", "seconds"), default=None)
                if not suspect:
                    return
                suspect.running += 1
                number, board = next(boards_for[suspect])
            began = monotonic()
            failure = suspect.failure_on(board)
            spent = monotonic() - began
            with lock:
                bar.advance(1, None)
                suspect.running -= 1
                suspect.seconds += spent
                if failure and number <= (suspect.found_at or number):  # turns may end out of order
                    suspect.found = failure
                    suspect.found_at = number
                if failure and failure.status == TIMEOUT:  # one's hang must not use up the others' time
                    deadline += spent / jobs

    with closing(ProgressBar(quiet=False)) as bar:
        in_threads(try_boards, [bar] * jobs, jobs)
