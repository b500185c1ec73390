"""From a board that a solver fails on to a small one."""

from collections.abc import Iterator
from itertools import islice
from math import inf
from time import monotonic

import numpy as np

from batch2048.board.rules import Grid, tile_count
from batch2048.errors import notice, printable
from batch2048.hunt.mistakes.answers import Answer
from batch2048.hunt.mistakes.draw import Draw
from batch2048.hunt.smaller import neighbour, simpler, weight
from batch2048.hunt.suspect import Suspect
from batch2048.hunt.traps import POOL, delicate
from batch2048.solvers.interface import OK, TIMEOUT

NEIGHBOURS = 60  # drawn at a time
LOOKS_PER_TILE = 30  # among smaller boards, before shrinking gives up
FEW_TILES = 18
LOOKS_PAST_FEW = 100  # a failure that resists every cut at more tiles is likely to need them


def shrink(suspect: Suspect, draw: Draw, seconds: float) -> Answer:
    deadline = monotonic() + seconds
    smallest = suspect.found.board
    hangs = suspect.found.status == TIMEOUT
    lighter = _candidates(smallest, draw, suspect.depth)
    while board := next(lighter, None):
        if monotonic() > deadline:
            notice(printable(f"time ran out for {suspect.solver.name}; more --seconds may give a smaller board"))
            break
        failure = suspect.failure_on(board, _patience(suspect, board) if hangs else inf)
        if failure and (hangs or failure.status != TIMEOUT):
            smallest = board
            lighter = _candidates(smallest, draw, suspect.depth)
    return suspect.failure_on(smallest) or suspect.found  # a hang is now given its full limit


def _patience(suspect: Suspect, board: Grid) -> float:
    """Waiting out every hang would take all the time."""
    answers = suspect.answers.values()
    usual = (answer.seconds for answer in answers if answer.status == OK and len(answer.board) <= len(board))
    return 10 * max([0.025, *usual])


def _candidates(board: Grid, draw: Draw, depth: int) -> Iterator[Grid]:
    def is_lighter(other: Grid) -> bool:
        return weight(other) < weight(board)

    tiles = tile_count(board)
    looks = LOOKS_PER_TILE * max(tiles - 2, 0) if tiles <= FEW_TILES else LOOKS_PAST_FEW
    yield from filter(is_lighter, simpler(board))
    yield from islice(filter(is_lighter, _others(board, draw, depth)), looks)


def _others(board: Grid, draw: Draw, depth: int) -> Iterator[Grid]:
    """Where no single cut keeps the failure, a different board may still show it."""
    while True:
        yield from delicate(np.array([neighbour(board, draw.rng) for _ in range(NEIGHBOURS)]), depth, 20)
        for size in (3, 4):
            fresh = draw.random(4 * POOL, size, least_fill=0.2)
            yield from delicate(fresh[np.count_nonzero(fresh, (1, 2)) < tile_count(board)], depth, 20)
