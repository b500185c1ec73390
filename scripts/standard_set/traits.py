"""What all solutions of a board have in common.

A cut loses the answer only if it drops every solution. So a board fails the cuts that rule out one of its *traits*:
a kind of move, such as one without a merge, in a pattern, such as three in a row at the start.
"""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from batch2048.board.boards import Array
from standard_set import solutions as s

_LEFT, _RIGHT, _UP, _DOWN = range(4)
_CLOCKWISE = np.array([_UP, _DOWN, _RIGHT, _LEFT])  # after each move
_MINOR = 0.2  # the weight of a trait that only a rather special cut rules out


def traits_of(measured: list[Array]) -> tuple[Array, Array]:
    """Which boards have which traits, and the weight of each trait. Each board comes as its measured solutions."""
    steps = np.concatenate(measured).T.copy()  # by measurement, move and solution
    kinds = np.stack([*_directions(steps[s.MOVE]), *_effects(steps), *_standings(steps)], axis=1)
    anywhere = kinds.any(axis=0)
    of_the_board = np.stack(list(_boards(steps[:, 0])))
    major = [*_patterns(kinds), of_the_board]
    # A depth-first search that has found a good tile, or spent its nodes, harms the first moves that it tries late.
    by_first_move = [
        trait & (steps[s.MOVE, 0] == move)
        for trait in (anywhere, of_the_board, *_closing_runs(kinds)[1:4])
        for move in range(4)
    ]
    minor = [*kinds, *by_first_move]

    weights = np.repeat([1, _MINOR], [sum(map(len, major)), sum(map(len, minor))])
    first_solutions = np.cumsum([0, *map(len, measured[:-1])])
    traits = np.logical_and.reduceat(np.concatenate(major + minor), first_solutions, axis=1)
    return traits.T, weights


def _patterns(kinds: Array) -> Iterator[Array]:
    """`kinds` is by move, kind and solution."""
    run = np.zeros(kinds.shape[1:], np.int8)
    longest_run = run.copy()
    longest_later_run = run.copy()  # of those that don't begin with the first move
    for step, kind in enumerate(kinds):
        run = (run + 1) * kind
        longest_run = np.maximum(longest_run, run)
        longest_later_run = np.maximum(longest_later_run, run * (run <= step))
    count = kinds.sum(axis=0, dtype=np.int8)
    for least in range(1, len(kinds) + 1):
        yield longest_run >= least
        yield longest_later_run >= least
        yield count >= least
    yield from np.logical_and.accumulate(kinds)  # runs at the start
    yield from _closing_runs(kinds)[1:]


def _closing_runs(kinds: Array) -> Array:
    return np.logical_and.accumulate(kinds[::-1])


def _directions(move: Array) -> Iterator[Array]:
    def earlier(distance: int) -> Array:
        moves = np.full_like(move, -2)
        moves[distance:] = move[:-distance]
        return moves

    last = earlier(1)
    for direction in range(4):
        yield move == direction
    for pair in combinations(range(4), 2):
        yield np.isin(move, pair)
    for first, second in product(range(4), repeat=2):
        yield (last == first) & (move == second)
    for distance in (1, 2, 3, 4):
        yield move == earlier(distance)
        yield move == earlier(distance) ^ 1  # the opposite
        yield move // 2 == earlier(distance) // 2  # the same axis
    yield (last >= 0) & (move // 2 != last // 2)
    yield (last >= 0) & (move == _CLOCKWISE[last])
    yield last == _CLOCKWISE[move]


def _effects(steps: Array) -> Iterator[Array]:
    move = steps[s.MOVE]
    dry = steps[s.MERGES] == 0
    grows = steps[s.GROWTH] > 0
    turns_back = np.diff(move // 2, axis=0, prepend=-1) == 0
    yield from (dry, ~dry, grows, ~grows, ~dry & ~grows)
    for direction in range(4):
        yield dry & (move == direction)
    yield dry & turns_back
    yield dry & (steps[s.BETTER_SIBLINGS + s.EMPTY_CELLS] > 0)  # though another move merges
    yield dry & (steps[s.BETTER_SIBLINGS + s.EMPTY_CELLS] == 0)
    yield dry & (steps[s.EQUAL_NEIGHBOURS] == 0)
    yield dry & (steps[s.TOP_STAYS] > 0)
    yield dry & (steps[s.CHANGED_CELLS] <= 2)
    yield ~grows & (steps[s.GROWTH].cumsum(axis=0) > 0)
    yield grows & (steps[s.RIVAL_LAG] == 1)  # a bound that is too low needs a rival
    yield ~grows & (steps[s.EQUAL_NEIGHBOURS] == 0)
    yield steps[s.MERGES] >= 2
    yield steps[s.MERGES] >= 4
    yield steps[s.TOP_TILES] == 1
    yield steps[s.TOP_TILES] >= 2
    yield steps[s.TOP_TILES] >= 3
    yield steps[s.TOP_STAYS] == 0
    yield steps[s.TOP_STAYS] > 0
    yield steps[s.TOP_IN_A_CORNER] == 0
    for least in (1, 2, 3, 5):
        yield steps[s.MERGE_LAG] >= least
    for most in (1, 2, 3, 5):
        yield steps[s.TILES] <= most


def _standings(steps: Array) -> Iterator[Array]:
    """Moves that look worse than others."""
    for merit in range(s.MERITS):
        for least in (1, 2, 3):
            yield steps[s.BETTER_SIBLINGS + merit] >= least
        for least in (2, 8, 32, 128, 512):
            yield steps[s.BETTER_IN_LEVEL + merit] >= least
    for least in (1, 2, 3):
        yield steps[s.TOP_LAG] >= least
    for least in (1, 2, 3, 4, 6):
        yield steps[s.TILES_LAG] >= least
    yield steps[s.LEVEL_GROWTH] <= 0
    yield steps[s.LEVEL_MERGES] <= 0


def _boards(first_step: Array) -> Iterator[Array]:
    for size in range(2, 7):
        yield first_step[s.SIZE] == size
    yield first_step[s.TILES] + first_step[s.MERGES] == first_step[s.SIZE] ** 2
    for exponent in range(2, 15):
        yield first_step[s.NODES] >= 2**exponent
