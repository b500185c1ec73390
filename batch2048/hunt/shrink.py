"""From a board that a solver fails on to a small one."""

from collections.abc import Iterator
from itertools import islice
from math import inf

import numpy as np

from batch2048.board.rules import Grid, tile_count
from batch2048.hunt.fitting import explains
from batch2048.hunt.mistakes.answers import Answer
from batch2048.hunt.mistakes.draw import POOL, Draw, tightest
from batch2048.hunt.smaller import neighbour, simpler, weight
from batch2048.hunt.suspect import Suspect
from batch2048.solvers.interface import OK, TIMEOUT

NEIGHBOURS = 60  # drawn at a time
LOOKS_PER_TILE = 30  # among smaller boards, before shrinking gives up
FEW_TILES = 18
LOOKS_PAST_FEW = 100  # a failure that resists every cut at more tiles is likely to need them


def shrink(suspect: Suspect, draw: Draw) -> None:
    """Lowers the suspect's `smallest` step by step, so that little is lost if its time runs out.

    A hang is not waited out, so the last one remains to be confirmed.
    """
    hangs = suspect.smallest.status == TIMEOUT
    lighter = _candidates(suspect.smallest.board, draw, suspect.depth)
    while board := next(lighter, None):
        failure = suspect.failure_on(board, _patience(suspect, board) if hangs else inf)
        if failure and _tells_as_much(failure, suspect):
            suspect.smallest = failure
            lighter = _candidates(board, draw, suspect.depth)


def _tells_as_much(failure: Answer, suspect: Suspect) -> bool:
    """As the smallest failure so far."""
    if failure.status == TIMEOUT:
        return suspect.smallest.status == TIMEOUT
    if suspect.mistakes and len(failure.board) == 1:  # this may be a special case, with a mistake of its own
        return explains(suspect.mistakes[0], failure, suspect.depth)
    return failure.is_impossible or not suspect.smallest.is_impossible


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
        yield from tightest(np.array([neighbour(board, draw.rng) for _ in range(NEIGHBOURS)]), depth, 20)
        for size in (3, 4):
            fresh = draw.random(4 * POOL, size, least_fill=0.2)
            yield from tightest(fresh[np.count_nonzero(fresh, (1, 2)) < tile_count(board)], depth, 20)
