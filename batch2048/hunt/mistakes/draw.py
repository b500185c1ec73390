"""Boards to try solvers on. Only `Generator.random` is used: it is the stream that NumPy is least likely to change."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import product

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array, Boards, codes_of
from batch2048.board.rules import Grid
from batch2048.hunt.mistakes import DEEPEST, JUDGES_MAX_SIZE, JUDGES_MAX_TILE
from batch2048.hunt.mistakes.kinds import largest
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.on_the_spot import solve_now

SMALLEST_CODE = 2  # the judge has no tile 1
POOL = 1000  # random boards, of which the tightest are taken
_LARGE_POOL = 20


class Draw:
    def __init__(self, seed: int | list[int], max_size: int = JUDGES_MAX_SIZE, max_tile: int = JUDGES_MAX_TILE) -> None:
        self.rng = np.random.default_rng(seed)
        self.max_size = max_size
        self.top_code = max(max_tile.bit_length(), SMALLEST_CODE)

    def allows(self, grid: Grid) -> bool:
        return len(grid) <= self.max_size and largest(grid).bit_length() <= self.top_code

    def random(self, count: int, size: int, least_fill: float = 0.5) -> Array:
        """Each board has a fill of its own, and a few neighbouring tile values. None is empty."""
        size = min(size, self.max_size)
        each = count, 1, 1
        low = np.maximum(self._between(-self.top_code, self.top_code - 1, each), SMALLEST_CODE)
        high = np.minimum(low + self._between(1, size + 3, each), self.top_code)
        chances = self.rng.random((count, size, size))
        fill = np.maximum(least_fill + self.rng.random(each) * 0.7, chances.min(axis=(1, 2), keepdims=True))
        return TILE_OF_CODE[self._between(low, high, chances.shape) * (chances <= fill)]

    def every_board(self) -> Iterator[Grid]:
        """Within the limits, and not empty."""
        values = [0, *TILE_OF_CODE[SMALLEST_CODE : self.top_code + 1].tolist()]
        for size in range(1, self.max_size + 1):
            for cells in product(values, repeat=size * size):
                if any(cells):
                    yield frozen(np.reshape(cells, (size, size)))

    def extremes(self, depth: int) -> list[Grid]:
        """Of full size. The slowest for most solvers come first."""
        top = self.top_code
        shape = self.max_size, self.max_size
        grids = (
            self._never_cut(shape, spare=depth + 1),
            self._never_cut(shape, spare=1),
            np.full(shape, top),  # the largest answer, and the largest sum
            self._hardest_of_some(shape, depth),
            self._between(max(top - 1, SMALLEST_CODE), top, shape),
            np.full(shape, SMALLEST_CODE),
            np.maximum(top - sum(np.indices(shape)) % 2, SMALLEST_CODE),  # chequered, so stuck
            np.pad([[top]], (self.max_size - 1, 0)),  # one tile in a corner
        )
        return [frozen(TILE_OF_CODE[grid]) for grid in grids]

    def _hardest_of_some(self, shape: tuple[int, int], depth: int) -> Array:
        """A full random board. It is for the cuts that a solver makes only on large boards."""
        cells = self._between(SMALLEST_CODE, self.top_code, (_LARGE_POOL, *shape))
        [hardest] = tightest(TILE_OF_CODE[cells], depth, 1)
        return codes_of(np.array(hardest))

    def _never_cut(self, shape: tuple[int, int], spare: int) -> Array:
        """One giant among tiles that are `spare` doublings smaller, on a board with a few holes.

        Every move changes it, few paths meet, and the giant is slow to find a partner, if it ever does. So there
        is little to cut for skipping still moves, for a set of boards seen, for the bound that doubles the largest
        tile with each move left, and for stopping at the sum of the tiles.
        """
        highest = min(max(self.top_code - spare, SMALLEST_CODE + 3), self.top_code)
        cells = self._between(SMALLEST_CODE, highest, shape) * (self.rng.random(shape) < 0.95)
        cells[self.max_size // 2, self.max_size // 2] = self.top_code
        return cells

    def _between(self, low: int | Array, high: int | Array, shape: tuple[int, ...]) -> Array:
        return low + (self.rng.random(shape) * (high - low + 1)).astype(np.int64)


def frozen(tiles: Array) -> Grid:
    return tuple(map(tuple, tiles.tolist()))


def images(grid: Grid) -> list[Grid]:
    """Its eight rotations and mirror images."""
    return [frozen(np.rot90(side, turns)) for turns in (2, 0, 1, 3) for side in (grid, np.transpose(grid))]


def tightest(tiles: Array, depth: int, count: int) -> list[Grid]:
    """The boards that need the most moves. With none to spare, any slip costs the tile."""
    sizes = np.full(len(tiles), tiles.shape[1])
    depths = np.full(len(tiles), min(depth, DEEPEST))
    solutions = solve_now(FAST, Boards(codes_of(tiles), sizes, depths))["moves"].tolist()
    rows = nlargest(count, range(len(tiles)), key=lambda row: _forcedness(solutions[row]))
    return [frozen(tiles[row]) for row in rows]


def _forcedness(moves: str) -> tuple[int, int]:
    """Ties go to L and U. So RR is in a solution only where neither LR nor RL will do, which is rare."""
    return len(moves), moves.count("RR") + moves.count("DD")
