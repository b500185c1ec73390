"""The standard set: few boards, on which every mistake of the catalogue fails three times, and the judge's extremes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.catalogue import CATALOGUE
from batch2048.hunt.mistakes.draw import Draw, images, tightest
from batch2048.hunt.mistakes.kinds import Mistake, WrongDepth

DEEPEST = 10  # a greater depth gets the small boards of this one
DEEP = 7  # from this depth on, 3 × 3 boards are tried first, since a 4 × 4 one takes ten times as long
FAILURES = 3
SMALL_BOARDS = 32  # with the eight extremes, 40
LOOKS = 300  # for one mistake, which may not be able to fail at this depth

_STUCK = [((2,),), ((1024,),), ((2, 4), (4, 2))]
# With a single move, nothing smaller is lost by merging once in a line. Chance doesn't bring these.
_THREE_PAIRS = [((tile, tile, 2 * tile, 2 * tile, tile, tile),) + ((0,) * 6,) * 5 for tile in (2, 16, 256)]


def standard_set(depth: int, max_size: int = 20, max_tile: int = 1024) -> list[Grid]:
    """The small boards come first. Other limits leave out those that don't fit, and have extremes of their own."""
    draw = Draw(0, max_size, max_tile)
    small = filter(draw.allows, _small_boards(min(depth, DEEPEST)))
    return list(dict.fromkeys([*small, *draw.extremes(depth)]))


@cache
def _small_boards(depth: int) -> list[Grid]:
    chosen = _failures(depth, _STUCK)
    if len(chosen) > SMALL_BOARDS:  # the boards that came late can do the work of some early ones
        chosen = _failures(depth, chosen[::-1])
    return sorted([*dict.fromkeys(_STUCK + chosen) | _pool(depth)][:SMALL_BOARDS], key=len)


def _failures(depth: int, preferred: list[Grid]) -> list[Grid]:
    """Each mistake in turn gets its failures: if it can, on boards that are chosen already."""
    chosen: dict[Grid, None] = {}
    # A board that fails one variant of a mistake is likely to fail the others, as it is or turned.
    hints_by_key: dict[str, list[Grid]] = defaultdict(list)
    for mistake in [*CATALOGUE, WrongDepth("", depth=depth + 1), WrongDepth("", depth=max(depth - 1, 0))]:
        hints = hints_by_key[mistake.key]
        first = [*(grid for grid in hints if grid in chosen), *chosen, *preferred, *hints]
        failures = set()
        for grid in chain(likely_first(mistake, depth, first)[:LOOKS], hints, _THREE_PAIRS):
            if mistake.answer(grid, depth) != truth(grid, depth).tile:
                failures.add(grid)
                chosen[grid] = None
                if grid not in hints:
                    hints += images(grid)
            if len(failures) == FAILURES:
                break
    return list(chosen)


def likely_first(mistake: Mistake, depth: int, preferred: Iterable[Grid] = ()) -> list[Grid]:
    """Those boards and the pool. A mistake is likely to fail where it goes astray on the true solution."""
    pool = _pool(depth)
    grids = dict.fromkeys(preferred) | pool
    return sorted(grids, key=lambda grid: mistake.parts_at(grid, pool.get(grid, "")) is None)


@cache
def _pool(depth: int) -> dict[Grid, str]:
    """Boards that need all the moves, or one more, with those moves. First are those where most mistakes go astray."""
    draw = Draw(0)
    cases = [
        case
        for size, count in ((3, 50_000), (4, 25_000))
        for needed in (depth, depth + 1)
        for case in tightest(draw.random(count, size), needed, 100)
    ]
    cases.sort(key=lambda case: sum(mistake.parts_at(*case) is None for mistake in CATALOGUE))
    if depth >= DEEP:
        cases.sort(key=lambda case: len(case[0]))
    return dict(cases)
