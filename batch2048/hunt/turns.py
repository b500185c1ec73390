"""The look for each solver's first failure."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, tee
from time import monotonic

from batch2048.board.rules import Grid
from batch2048.hunt.side_by_side import side_by_side
from batch2048.hunt.suspect import Suspect
from batch2048.runner.progress import ProgressBar
from batch2048.solvers.interface import TIMEOUT


@dataclass
class _Player:
    suspect: Suspect
    boards: Iterator[Grid]
    dealt: int = 0  # how many boards it has been given
    running: int = 0  # how many of them it has at this moment
    seconds: float = 0  # that they have taken
    has_met_all: bool = False


def take_turns(
    suspects: list[Suspect], standard: list[Grid], traps: Iterator[Grid], seconds: float, jobs: int, quiet: bool
) -> None:
    """All meet the same boards in the same order, and the one that has had the least time goes next.

    Each meets the whole standard set, however long that takes, unless it is caught.
    """
    players = list(map(_Player, suspects, tee(chain(standard, traps), len(suspects))))
    deadline = monotonic() + seconds
    lock = threading.Lock()

    def is_due(player: _Player) -> bool:
        if player.suspect.found_at or player.has_met_all:
            return False
        return player.dealt < len(standard) or monotonic() < deadline

    def deal() -> tuple[_Player, int, Grid] | None:
        with lock:
            while due := list(filter(is_due, players)):
                player = min(due, key=lambda player: (player.running, player.seconds))
                if board := next(player.boards, None):
                    player.dealt += 1
                    player.running += 1
                    return player, player.dealt, board
                player.has_met_all = True
        return None

    def try_boards(bar: ProgressBar) -> None:
        nonlocal deadline
        while turn := deal():
            player, number, board = turn
            suspect = player.suspect
            began = monotonic()
            failure = suspect.failure_on(board)
            spent = monotonic() - began
            with lock:
                bar.advance(1, None)
                player.running -= 1
                player.seconds += spent
                is_first = not suspect.found_at or number < suspect.found_at  # turns may end out of order
                if failure and is_first:
                    suspect.catch(failure, number)
                if failure and failure.status == TIMEOUT:  # one's hang must not use up the others' time
                    deadline += spent / jobs

    with closing(ProgressBar(quiet)) as bar:
        side_by_side(try_boards, [bar] * jobs, jobs)
