"""What all solutions of a board have in common.

A cut loses the answer only if it drops every solution. So a board fails the cuts that rule out one of its *traits*:
a kind of move, such as one without a merge, in a pattern, such as three in a row at the start.
"""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array, Boards
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.on_the_spot import solve_now
from standard_set import solutions as s

_LEFT, _RIGHT, _UP, _DOWN = range(4)
_NO_MOVE = -2
_CLOCKWISE = np.array([_UP, _DOWN, _RIGHT, _LEFT])  # after each move


def traits_of(boards: list[Array], measured: list[Array]) -> tuple[Array, Array]:
    """Which boards have which traits, and the weight of each trait. Each board comes with its measured solutions."""
    depth = measured[0].shape[1]
    counts = np.array(list(map(len, measured)))
    answers = _answers(boards, depth)
    gain_by_one_more = _answers(boards, depth + 1) > answers
    facts = [gain_by_one_more, counts <= 2, counts <= 4]  # the last move of a solution always has a twin
    nodes = np.array([solutions[0, 0, s.NODES] for solutions in measured])
    for exponent in range(4, 14):  # a needle in a haystack
        facts.append(nodes >= counts * 2**exponent)
    for lag in range(2, 8):  # tiles that are so far below the largest are in the way, or are needed
        without_small_tiles = [board * (board + lag >= board.max()) for board in boards]
        facts.append(_answers(without_small_tiles, depth) != answers)

    steps = np.concatenate(measured).T.copy()  # by measurement, move and solution
    plain_kinds = np.stack(list(_plain_kinds(steps)), axis=1)
    kinds = np.stack([*_directions(steps[s.MOVE]), *_effects(steps)], axis=1)
    standings = np.stack(list(_standings(steps)), axis=1)
    anywhere = np.concatenate([kinds.any(axis=0), standings.any(axis=0)])
    of_the_board = np.stack([*_boards(steps[:, 0]), *np.repeat(facts, counts, axis=1)])
    # A depth-first search that has found a good tile, or spent its nodes, harms the first moves that it tries late.
    by_first_move = [
        trait & (steps[s.MOVE, 0] == move)
        for trait in (anywhere, of_the_board, *_patterns(plain_kinds))
        for move in range(4)
    ]
    # The simpler the cut that rules a trait out, the likelier it is, and the more the trait weighs.
    weighed = [
        (80, np.stack(list(_for_the_catalogue(steps, np.repeat(gain_by_one_more, counts))))),
        (40, np.concatenate([_runs(plain_kinds).max(axis=0) >= least for least in range(1, depth + 1)])),
        (16, np.concatenate([anywhere, of_the_board])),
        (8, np.concatenate(list(_patterns(plain_kinds)))),
        (8, np.concatenate(plain_kinds)),  # as the first move, as the second, and so on
        (1, np.concatenate(list(_patterns(kinds)))),
        (1, np.concatenate(by_first_move)),
        (0.3, np.concatenate([*kinds, *standings])),
        (0.1, np.concatenate(list(_patterns(standings)))),
    ]
    weights = np.concatenate([np.full(len(traits), weight) for weight, traits in weighed])
    of_solutions = np.concatenate([traits for _, traits in weighed])
    first_solutions = np.cumsum([0, *counts[:-1]])
    return np.logical_and.reduceat(of_solutions, first_solutions, axis=1).T, weights


def _answers(boards: list[Array], depth: int) -> Array:
    return solve_now(FAST, Boards.from_lists([TILE_OF_CODE[board].tolist() for board in boards], depth))["tile"]


def _patterns(kinds: Array) -> Iterator[Array]:
    """`kinds` is by move, kind and solution."""
    runs = _runs(kinds)
    longest_run = runs.max(axis=0)
    later_runs = [run * (run <= step) for step, run in enumerate(runs)]  # they don't begin with the first move
    longest_later_run = np.max(later_runs, axis=0)
    count = kinds.sum(axis=0, dtype=np.int8)
    for least in range(1, len(kinds) + 1):
        yield longest_run >= least
        yield longest_later_run >= least
        yield count >= least
    yield from np.logical_and.accumulate(kinds)  # runs at the start
    yield from np.logical_and.accumulate(kinds[::-1])  # and at the end


def _runs(kinds: Array) -> Array:
    """How many moves in a row, up to each one, are of each kind."""
    runs = kinds.astype(np.int8)
    for step in range(1, len(runs)):
        runs[step] *= runs[step - 1] + 1
    return runs


def _for_the_catalogue(steps: Array, gain_by_one_more: Array) -> Iterator[Array]:
    """Where its mistakes go astray. They must show on boards that are small enough to name them by."""
    move = steps[s.MOVE]
    kinds = [
        move == _earlier(move, 1),
        steps[s.LINES_WITH_TWO_MERGES] > 0,
        steps[s.MERGES_OVER_A_GAP] > 0,
        (steps[s.MERGES_BESIDE_THEIR_LIKE] > 0) & gain_by_one_more,  # to merge again saves a move
    ]
    for direction in range(4):
        kinds.append((steps[s.TRIPLES] > 0) & (move == direction))
        kinds.append((steps[s.TOP_LAG] > 0) & (move[0] == direction))
    is_small = steps[s.SIZE, 0] <= 4
    yield gain_by_one_more & is_small
    for kind in kinds:
        yield kind[:-1].any(axis=0) & is_small


def _plain_kinds(steps: Array) -> Iterator[Array]:
    """Those that most cuts are about."""
    move = steps[s.MOVE]
    dry = steps[s.MERGES] == 0
    grows = steps[s.GROWTH] > 0
    last = _earlier(move, 1)
    yield dry
    for direction in range(4):
        yield dry & (move == direction)
    yield ~grows
    yield ~grows & (steps[s.GROWTH].cumsum(axis=0) > 0)
    yield grows
    yield grows & (steps[s.RIVAL_LAG] == 1)  # a bound that is too low needs a rival
    yield move == last
    yield move == _earlier(move, 2)
    yield move == last ^ 1  # its opposite
    yield move // 2 == last // 2  # the same axis


def _earlier(move: Array, distance: int) -> Array:
    moves = np.full_like(move, _NO_MOVE)
    moves[distance:] = move[:-distance]
    return moves


def _directions(move: Array) -> Iterator[Array]:
    last = _earlier(move, 1)
    for direction in range(4):
        yield move == direction
    uses_so_far = np.sum([(move == direction) * (move == direction).cumsum(axis=0) for direction in range(4)], axis=0)
    for least in range(2, 7):
        yield uses_so_far >= least
    for pair in combinations(range(4), 2):
        yield np.isin(move, pair)
    for first, second in product(range(4), repeat=2):
        yield (last == first) & (move == second)
    for distance in (1, 2, 3, 4):
        earlier = _earlier(move, distance)
        yield move == earlier
        yield move == earlier ^ 1
        yield move // 2 == earlier // 2
    yield (last != _NO_MOVE) & (move // 2 != last // 2)
    yield (last != _NO_MOVE) & (move == _CLOCKWISE[last])
    yield last == _CLOCKWISE[move]


def _effects(steps: Array) -> Iterator[Array]:
    move = steps[s.MOVE]
    dry = steps[s.MERGES] == 0
    grows = steps[s.GROWTH] > 0
    doublings_to_come = steps[s.GROWTH].sum(axis=0) - steps[s.GROWTH].cumsum(axis=0)
    yield ~dry
    yield ~dry & ~grows
    yield dry & (move // 2 == _earlier(move, 1) // 2)
    yield dry & (steps[s.BETTER_SIBLINGS + s.EMPTY_CELLS] > 0)  # though another move merges
    yield dry & (steps[s.BETTER_SIBLINGS + s.EMPTY_CELLS] == 0)
    yield dry & (steps[s.EQUAL_NEIGHBOURS] == 0)
    yield dry & (steps[s.TOP_STAYS] > 0)
    yield dry & (steps[s.CHANGED_CELLS] <= 2)
    for least in (2, 3, 4):
        outruns_a_rival = (doublings_to_come >= least) & (steps[s.RIVAL_LAG] == 1)
        yield outruns_a_rival
        yield outruns_a_rival & (steps[s.EQUAL_NEIGHBOURS] == 0)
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
    for most in (1, 2, 4):
        yield steps[s.SIZE] ** 2 - steps[s.TILES] <= most
        yield dry & (steps[s.SIZE] ** 2 - steps[s.TILES] <= most)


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
    tiles = first_step[s.TILES] + first_step[s.MERGES]
    yield tiles == first_step[s.SIZE] ** 2
    for most in range(2, 11):
        yield tiles <= most
    for exponent in range(2, 15):
        yield first_step[s.NODES] >= 2**exponent
