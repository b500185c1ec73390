"""Boards built to expose mistakes in a solver.

A run of a user's program costs as much as solving a thousand small boards here. So some families
draw a large pool, and keep the few boards on which the right answer is hardest to come by.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from batch2048.boards import TILE_OF_CODE, Array, Boards, on_board
from batch2048.puzzles.draw import Span, random_boards, uniform
from batch2048.rules import MOVES, Board
from batch2048.solvers.built_in import FAST
from batch2048.solvers.on_the_spot import solve_now
from batch2048.solvers.scalar import after

SMALLEST_CODE = 2  # the judge has no tile 1
POOL = 1000
SCORED_UP_TO = 10  # moves


@dataclass(frozen=True)
class Traps:
    rng: Generator
    depth: int
    max_size: int
    top_code: int

    def forever(self) -> Iterator[Board]:
        """The extremes come first. Then, in rounds, the plainest: a failure there needs little shrinking."""
        yield from self._extremes()
        while True:
            families = (
                self._random(6, (1, 2)),
                self._stuck(4),
                self._random(8, (2, 4), values=2),
                self._chains(8),
                self._random(6, (2, 5), values=3, highest=True),
                self.delicate(self._random(POOL, (3, 4), values=5), 20),
                self.delicate(self._random(POOL, (4, 6), values=6, fill=(0.15, 0.7)), 20),
                self._edges(4),
                self._random(3, (7, self.max_size), values=10),
                self._random(2, (self.max_size, self.max_size), values=10, fill=(0.8, 1.5)),
            )
            for family in families:
                yield from with_tiles(family)

    def plain(self, count: int) -> list[Board]:
        return with_tiles(self._random(count, (2, 5), values=4, fill=(0.5, 1.2)))

    def with_few_tiles(self, most: int, max_size: int) -> Boards:
        pool = self._random(POOL, (min(3, max_size), max_size), values=max(most // 2, 2), fill=(1, 1), highest=False)
        order = np.where(pool.cells > 0, self.rng.random(pool.cells.shape), 2).reshape(POOL, -1)
        kept = order.argsort(axis=1).argsort(axis=1) < uniform(self.rng, (max(most - 2, 1), most), (POOL, 1))
        return replace(pool, cells=pool.cells * kept.reshape(pool.cells.shape))

    def delicate(self, pool: Boards, count: int) -> Boards:
        """Half need the most moves, and forgive the fewest slips. Half must pass up an early merge."""
        pool = _at_depth(pool, min(self.depth, SCORED_UP_TO))
        solved = solve_now(FAST, pool)
        lengths = np.array([len(moves) for moves in solved["moves"]])
        slips, lag = np.zeros((2, len(pool)), np.int64)
        along = pool
        for step in range(lengths.max(initial=0)):
            going = lengths > step
            for move in range(len(MOVES)):
                slips += going * (solve_now(FAST, _played(along, move))["tile"] < solved["tile"])
            moves = np.array([MOVES.index(moves[step : step + 1]) for moves in solved["moves"]])
            along = _played(along, moves)
            greedy = solve_now(FAST, _at_depth(pool, step + 1))["tile"]
            lag += going * (along.largest_tiles() < greedy)
        by_lag_and_by_slips = np.argsort([-slips - 100 * (lag > 0), -slips], kind="stable")
        chosen = np.array(list(dict.fromkeys(by_lag_and_by_slips.T.flat))[:count])
        return pool[chosen]

    def _extremes(self) -> Iterator[Board]:
        top = self.top_code
        full = np.ones((self.max_size, self.max_size), np.int64)
        corner = np.zeros_like(full)
        corner[-1, -1] = top
        chequered = np.maximum(top - np.indices(full.shape).sum(axis=0) % 2, SMALLEST_CODE)
        grids = (
            np.array([[SMALLEST_CODE]]),
            self._never_cut(spare=self.depth + 1),
            self._never_cut(spare=1),
            top * full,  # the largest answer, and the largest sum
            uniform(self.rng, (SMALLEST_CODE, top), full.shape),
            uniform(self.rng, (max(top - 1, SMALLEST_CODE), top), full.shape),
            SMALLEST_CODE * full,
            chequered,
            corner,
            np.array([[top]]),
        )
        return (TILE_OF_CODE[grid].tolist() for grid in grids)

    def _never_cut(self, spare: int) -> Array:
        """One giant among tiles that are `spare` doublings smaller, on a board with a few holes.

        Every move changes it, few paths meet, and the giant is slow to find a partner, if it ever does. So there
        is little to cut for skipping still moves, for a set of boards seen, for the bound that doubles the largest
        tile with each move left, and for stopping at the sum of the tiles.
        """
        shape = self.max_size, self.max_size
        highest = min(max(self.top_code - spare, SMALLEST_CODE + 3), self.top_code)
        cells = uniform(self.rng, (SMALLEST_CODE, highest), shape) * (self.rng.random(shape) < 0.95)
        cells[self.max_size // 2, self.max_size // 2] = self.top_code
        return cells

    def _random(
        self,
        count: int,
        sizes: Span,
        values: int = 2,
        fill: tuple[float, float] = (0.3, 1.2),
        highest: bool | None = None,
    ) -> Boards:
        """Tiles from a few neighbouring `values`: the highest allowed, the lowest, or by default any."""
        spare = max(self.top_code - SMALLEST_CODE + 1 - values, 0)
        low = SMALLEST_CODE + (int(self.rng.integers(spare + 1)) if highest is None else spare * highest)
        codes = low, min(low + values - 1, self.top_code)
        sizes = min(sizes[0], self.max_size), min(sizes[1], self.max_size)
        return random_boards(self.rng, count, sizes, self.rng.uniform(*fill, count), codes, self.depth)

    def _stuck(self, count: int) -> Boards:
        """Chequered, so that no move changes them; or with one hole, so that few do."""
        boards = self._random(count, (1, 5), fill=(1, 1))
        side = boards.cells.shape[1]
        colours = uniform(self.rng, (SMALLEST_CODE, max(self.top_code - 1, SMALLEST_CODE)), (count, 1, 1))
        cells = np.minimum(colours + np.indices((side, side)).sum(axis=0) % 2, self.top_code) * on_board(boards.sizes)
        cells[::2, 0, 0] = 0
        return replace(boards, cells=cells.astype(np.uint8))

    def _chains(self, count: int) -> Boards:
        """2 2 4 8 16 ... along a line or a snake: each merge needs one more move."""
        boards = self._random(count, (3, 9), fill=(0, 0))
        for cells, size in zip(boards.cells, boards.sizes):
            length = min(self.depth + self.rng.integers(3), size * size, self.top_code)
            chain = np.maximum(np.arange(length) - 1, 0)
            low = self.rng.integers(SMALLEST_CODE, self.top_code - chain.max(initial=0) + 1)
            snake = np.zeros((size, size), np.uint8)
            snake.flat[:length] = (low + chain)[:: self.rng.choice([1, -1])]
            snake[1::2] = snake[1::2, ::-1]
            cells[:size, :size] = turned(snake, self.rng)
        return boards

    def _edges(self, count: int) -> Boards:
        """Full size, with the deciding tiles on the outermost lines."""
        boards = self._random(count, (self.max_size, self.max_size), fill=(0, 0.02), values=1)
        for cells in boards.cells:
            cells[-1, [self.rng.integers(len(cells)), -1]] = self.rng.integers(SMALLEST_CODE, self.top_code + 1)
            cells[:] = turned(cells, self.rng)
        return boards


def with_tiles(boards: Boards) -> list[Board]:
    return [boards.as_list(row) for row in np.flatnonzero(boards.largest_tiles()).tolist()]


def _at_depth(boards: Boards, depth: int) -> Boards:
    return replace(boards, depths=np.full(len(boards), depth))


def _played(boards: Boards, moves: Array | int) -> Boards:
    return Boards(after(boards, moves), boards.sizes, boards.depths - 1)


def turned(grid: Array, rng: Generator) -> Array:
    """One of the eight rotations and mirror images."""
    return np.rot90(grid.T if rng.integers(2) else grid, int(rng.integers(4))).copy()
