"""From a board that a solver fails on to a small one."""

import math
import time
from collections.abc import Iterator
from itertools import islice

import numpy as np

from batch2048.hunting.smaller import neighbour, simpler, weight
from batch2048.hunting.suspect import Suspect
from batch2048.hunting.traps import POOL, delicate
from batch2048.mistakes.answers import Answer
from batch2048.mistakes.draw import Draw
from batch2048.rules import Grid, tile_count
from batch2048.solvers.interface import OK, TIMEOUT

NEIGHBOURS = 60  # drawn at a time
LOOKS_PER_TILE = 30  # among smaller boards, before shrinking gives up
FEW_TILES = 18
LOOKS_PAST_FEW = 100  # a failure that resists every cut at more tiles is likely to need them


def shrink(suspect: Suspect, draw: Draw, seconds: float) -> Answer:
    deadline = time.monotonic() + seconds
    smallest = suspect.found
    hangs = smallest.status == TIMEOUT

    def first_failure(boards: Iterator[Grid]) -> Answer | None:
        for board in boards:
            if time.monotonic() > deadline:
                suspect.ran_out_of_time = True
                break
            failure = suspect.failure_on(board, _patience(suspect, board) if hangs else math.inf)
            if failure and (hangs or failure.status != TIMEOUT):
                return failure
        return None

    while smaller := first_failure(_candidates(smallest.board, draw, suspect.depth)):
        smallest = smaller
    return suspect.failure_on(smallest.board) or suspect.found  # a hang is now given its full limit


def _patience(suspect: Suspect, board: Grid) -> float:
    """Waiting out every hang would take all the time."""
    answers = suspect.answers.values()
    usual = [answer.seconds for answer in answers if answer.status == OK and len(answer.board) <= len(board)]
    return max(0.25, 10 * max(usual, default=0))


def _candidates(board: Grid, draw: Draw, depth: int) -> Iterator[Grid]:
    def is_lighter(other: Grid) -> bool:
        return weight(other) < weight(board)

    yield from filter(is_lighter, simpler(board))
    tiles = tile_count(board)
    if tiles > 2:
        others = filter(is_lighter, _others(board, draw, depth))
        yield from islice(others, LOOKS_PER_TILE * (tiles - 2) if tiles <= FEW_TILES else LOOKS_PAST_FEW)


def _others(board: Grid, draw: Draw, depth: int) -> Iterator[Grid]:
    """Where no single cut keeps the failure, a different board may still show it."""
    while True:
        yield from delicate(np.array([neighbour(board, draw.rng) for _ in range(NEIGHBOURS)]), depth, 20)
        for size in (3, 4):
            fresh = draw.random(4 * POOL, size, least_fill=0.2)
            yield from delicate(fresh[np.count_nonzero(fresh, (1, 2)) < tile_count(board)], depth, 20)
