"""From a board that a solver fails on to a small one."""

import math
import time
from collections.abc import Iterator
from itertools import islice

from batch2048.boards import Boards
from batch2048.hunting.smaller import neighbour, simpler, weight
from batch2048.hunting.suspect import Failure, Suspect
from batch2048.hunting.traps import POOL, Traps, with_tiles
from batch2048.rules import Board, tile_count
from batch2048.solvers.interface import OK, TIMEOUT

PLAIN_LOOKS = 30  # a common mistake shows on these, which saves cutting a large board down
LOOKS_PER_TILE = 150  # among smaller boards, before shrinking gives up
FEW_TILES = 18
LOOKS_PAST_FEW = 300  # a failure that resists every cut at more tiles is likely to need them


def shrink(suspect: Suspect, found: Failure, traps: Traps, seconds: float) -> Failure:
    deadline = time.monotonic() + seconds
    hangs = found.answer.status == TIMEOUT

    def first_failure(boards: Iterator[Board]) -> Failure | None:
        for board in boards:
            if time.monotonic() > deadline:
                suspect.ran_out_of_time = True
                break
            failure = suspect.failure_on(board, _patience(suspect, board) if hangs else math.inf)
            if failure and (hangs or failure.answer.status != TIMEOUT):
                return failure
        return None

    plain = [] if found.answer.over_a_limit else traps.plain(PLAIN_LOOKS)
    smallest = first_failure(board for board in plain if weight(board) < weight(found.board)) or found
    while smaller := first_failure(_candidates(smallest.board, traps)):
        smallest = smaller
    return suspect.failure_on(smallest.board) or found  # a hang is now given its full limit


def _patience(suspect: Suspect, board: Board) -> float:
    """Waiting out every hang would take all the time."""
    answers = suspect.answers.values()
    usual = [answer.seconds for answer in answers if answer.status == OK and len(answer.board) <= len(board)]
    return max(0.25, 10 * max(usual, default=0))


def _candidates(board: Board, traps: Traps) -> Iterator[Board]:
    yield from simpler(board)
    tiles = tile_count(board)
    if tiles > 2:
        others = (other for other in _others(board, traps) if weight(other) < weight(board))
        yield from islice(others, LOOKS_PER_TILE * (tiles - 2) if tiles <= FEW_TILES else LOOKS_PAST_FEW)


def _others(board: Board, traps: Traps) -> Iterator[Board]:
    """Where no single cut keeps the failure, a different board may still show it."""
    while True:
        near = [neighbour(board, traps.rng) for _ in range(POOL // 4 if len(board) <= 8 else 20)]
        fresh = traps.with_few_tiles(min(tile_count(board) - 1, 10), min(len(board) + 1, traps.max_size, 6))
        yield from with_tiles(traps.delicate(Boards.from_lists(near, traps.depth), 20))
        yield from with_tiles(traps.delicate(fresh, 40))
