"""A few boards that have many traits between them, by mutation and selection."""

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array, Boards, codes_of
from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.draw import SMALLEST_CODE, Draw, frozen
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.on_the_spot import solve_now
from standard_set.solutions import measured_solutions
from standard_set.traits import traits_of

BOARDS_PER_ROUND = 300
_PARENTS = 150
_CHILDREN = 12  # of each
_SWAPS_PER_ROUND = 8
_RANDOM_ROUNDS = 4  # one round in so many looks at random boards instead
_BY_CHANCE = 4  # a trait counts this many times as much if a random board had it
# Of the first members. `hunt` names mistakes by small boards, and people read them more easily.
_LARGEST_SIZES = [3] * 3 + [4] * 8
_PINNED = 0  # as a largest size, so that no board can take that place
_WORTH = np.array([1, 0.25, 0.08, 0.02, 0])  # of one more board with a trait that so many have


class Herd:
    """The best set so far, and for each trait the most unusual board that has it. Boards are arrays of codes."""

    def __init__(self, depth: int, count: int) -> None:
        self.depth = depth
        self.draw = Draw([depth, 2048])
        self.sizes = (2, 3, 4, 5, 6) if depth <= 5 else (3, 4, 4, 5)
        boards, traits, self.weights = self._with_traits(self._random_boards())
        smallest = sorted(range(len(boards)), key=lambda number: len(boards[number]))[:count]
        self.members = [boards[number] for number in smallest]
        self.member_traits = traits[smallest]
        self.largest_sizes = np.array(_LARGEST_SIZES + [max(self.sizes)] * (count - len(_LARGEST_SIZES)))
        self.by_chance = traits.any(axis=0)
        self.holders: dict[int, Array] = {}
        self.holder_rarity = np.zeros(len(self.weights))

    def breed(self, rounds: int) -> None:
        for number in range(rounds):
            is_random = number % _RANDOM_ROUNDS == 0
            boards, traits, _ = self._with_traits(self._random_boards() if is_random else self._children())
            if is_random:
                self.by_chance |= traits.any(axis=0)
            self._remember(boards, traits)
            self._swap_in(boards, traits)

    def pin(self, grids: list[Grid]) -> None:
        """They stay members from now on. One that is new takes the place of the member that adds least."""
        members = self.grids()
        self.largest_sizes[[members.index(grid) for grid in grids if grid in members]] = _PINNED
        for grid in grids:
            if grid not in members:
                losses = self._losses(self._worth_without())
                losses[self.largest_sizes == _PINNED] = np.inf
                member = losses.argmin()
                self.members[member] = codes_of(np.array(grid))
                self.member_traits[member] = self._traits_of_one(self.members[member])
                self.largest_sizes[member] = _PINNED

    def grids(self) -> list[Grid]:
        return list(map(as_grid, self.members))

    def others(self) -> list[Grid]:
        return list(dict.fromkeys(map(as_grid, self.holders.values())))

    def share_covered(self) -> float:
        """Of the traits that random boards had."""
        return float(self.member_traits[:, self.by_chance].any(axis=0).mean())

    def _worth(self, counts: Array) -> Array:
        weights = self.weights * np.where(self.by_chance, _BY_CHANCE, 1)
        return (weights * _WORTH[np.minimum(counts, len(_WORTH) - 1)]).astype(np.float32)

    def _worth_without(self) -> Array:
        """Of each trait, for each member, if that member were gone."""
        return self._worth(self.member_traits.sum(axis=0) - self.member_traits)

    def _losses(self, worth_without: Array) -> Array:
        return (self.member_traits * worth_without).sum(axis=1)

    def _remember(self, boards: list[Array], traits: Array) -> None:
        rarity = traits @ self._worth(self.member_traits.sum(axis=0))
        self.holder_rarity *= 0.97  # what the members lack changes
        for number in np.argsort(-rarity, kind="stable"):
            taken = traits[number] & (self.holder_rarity < rarity[number])
            self.holder_rarity[taken] = rarity[number]
            self.holders |= dict.fromkeys(np.flatnonzero(taken).tolist(), boards[number])

    def _swap_in(self, boards: list[Array], traits: Array) -> None:
        numbers = traits.astype(np.float32)
        is_too_large = np.array([[len(board)] for board in boards]) > self.largest_sizes
        for _ in range(_SWAPS_PER_ROUND):
            worth_without = self._worth_without()
            gains = numbers @ worth_without.T - self._losses(worth_without)
            gains[is_too_large] = 0
            newcomer, member = np.unravel_index(gains.argmax(), gains.shape)
            if gains[newcomer, member] < 0.01:
                break
            self.members[member] = boards[newcomer]
            self.member_traits[member] = traits[newcomer]

    def _random_boards(self) -> list[Array]:
        return [codes_of(self.draw.random(3000, size, least_fill=0.2)) for size in self.sizes]

    def _children(self) -> list[Array]:
        """Of the members, and of boards with traits that the members lack."""
        rng = self.draw.rng
        held = np.array(list(self.holders))
        chances = self._worth(self.member_traits.sum(axis=0))[held].astype(float) + 1e-9
        parents = [self.holders[trait] for trait in rng.choice(held, _PARENTS // 2, p=chances / chances.sum())]
        parents += [self.members[number] for number in rng.integers(len(self.members), size=_PARENTS // 2)]
        return [self._mutants(parent) for parent in parents]

    def _mutants(self, parent: Array) -> Array:
        """Perhaps turned or mirrored. The first is otherwise unchanged, and the others have up to three changes."""
        rng = self.draw.rng
        if rng.random() < 0.3:
            parent = np.rot90(parent.T if rng.random() < 0.5 else parent, int(rng.integers(4)))
        mutants = np.tile(parent.ravel(), (_CHILDREN, 1)).astype(np.int64)
        for share in (1, 0.5, 0.3):
            rows = 1 + np.flatnonzero(rng.random(_CHILDREN - 1) < share)
            place, other = rng.integers(parent.size, size=(2, len(rows)))
            old = mutants[rows, place]
            nearby = mutants[rows, other] + rng.integers(-1, 2, len(rows))
            mutants[rows, place] = np.where(rng.random(len(rows)) < 0.15, 0, nearby)
            swaps = rng.random(len(rows)) < 0.25
            mutants[rows[swaps], other[swaps]] = old[swaps]
        mutants[mutants < SMALLEST_CODE] = 0
        return np.minimum(mutants, self.draw.top_code).astype(np.uint8).reshape(-1, *parent.shape)

    def _traits_of_one(self, board: Array) -> Array:
        batch = board[np.newaxis]
        if not need_all(batch, self.depth).all():
            return np.zeros(len(self.weights), bool)
        _, traits, _ = self._with_traits([batch])
        return traits[0]

    def _with_traits(self, batches: list[Array]) -> tuple[list[Array], Array, Array]:
        """Some of the boards that need all their moves, their traits, and the traits' weights."""
        tight = []
        for size in sorted(set(self.sizes)):
            if of_size := [batch for batch in batches if batch.shape[1] == size]:
                cells = np.concatenate(of_size)
                tight += list(cells[need_all(cells, self.depth)])
        boards = []
        measured = []
        for number in self.draw.rng.permutation(len(tight))[:BOARDS_PER_ROUND]:
            board = tight[number]
            solutions = measured_solutions(board.ravel().astype(np.int8), len(board), self.depth)
            if len(solutions):
                boards.append(board.copy())
                measured.append(solutions)
        return boards, *traits_of(boards, measured)


def need_all(cells: Array, depth: int) -> Array:
    """Which of these boards of one size need all of so many moves."""
    count, size, _ = cells.shape
    solved = solve_now(FAST, Boards(cells, np.full(count, size), np.full(count, depth)))
    return np.array([len(moves) == depth for moves in solved["moves"]])


def as_grid(codes: Array) -> Grid:
    """With its smallest tile lowered to 2, which changes nothing about its moves."""
    tiles = TILE_OF_CODE[codes]
    return frozen(2 * tiles // tiles[tiles > 0].min())
