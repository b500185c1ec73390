"""Puzzle sets to order: boards are drawn and solved until enough of them fit.

Each batch has a seed of its own and is taken in its turn, so the set does not depend on who solves which.
"""

import itertools
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from batch2048.boards import Array, Boards
from batch2048.errors import UserError
from batch2048.puzzles.draw import Recipe, Span
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.rules import MOVES
from batch2048.runner.in_order import in_order
from batch2048.solvers.built_in import FAST
from batch2048.solvers.on_the_spot import solve_now
from batch2048.solvers.scalar import after

_MOST_CELLS = 2**16  # in a batch
_ANY_LENGTH = -1

# A length is given up after this much effort and this many boards without a find. Effort is counted in
# nodes of a 4 × 4 search, not in seconds, so that a busy machine makes the same set. It comes to a few seconds.
_PATIENCE = 60_000_000
_FEWEST_TRIES = 200
_EFFORT_PER_BOARD = 40


@dataclass(frozen=True)
class Wishes:
    lengths: Span | None = None
    distinct: bool = False
    unique_first_move: bool = False


class Puzzles(NamedTuple):
    boards: Boards
    tiles: Array
    moves: Array

    def take(self, rows: Array | slice) -> "Puzzles":
        return Puzzles(self.boards[rows], self.tiles[rows], self.moves[rows])


class _Batch(NamedTuple):
    fitting: Puzzles
    groups: Array  # each one's length, or _ANY_LENGTH
    keys: Array | None
    drawn_lengths: Array  # of all its boards
    effort: int


def solved(boards: Boards) -> Puzzles:
    if not boards.depths.any():  # spares a set without answers the compiling of the search
        return Puzzles(boards, boards.largest_tiles(), np.full(len(boards), "", object))
    outcomes = solve_now(FAST, boards)
    return Puzzles(boards, outcomes["tile"], outcomes["moves"])


class Choice:
    def __init__(self, recipe: Recipe, wishes: Wishes, count: int) -> None:
        self._recipe, self._wishes = recipe, wishes
        groups = range(wishes.lengths[0], wishes.lengths[1] + 1) if wishes.lengths else [_ANY_LENGTH]
        self._wanted = {group: len(range(turn, count, len(groups))) for turn, group in enumerate(groups)}
        self._missing = +Counter(self._wanted)
        self._found: list[tuple[Puzzles, Array]] = []  # with their places in the set
        self._keys: set[bytes] = set()
        self._drawn_lengths: Counter[int] = Counter()
        self._effort = 0
        self._last_find = dict.fromkeys(groups, (0, 0))  # the effort and the boards drawn until then

    def search(self, seed: int, jobs: int | None) -> Generator[int, None, None]:
        """Yields how many puzzles each batch added. Raises UserError if some are too rare."""
        orders = ((number, list(self._missing)) for number in itertools.count())
        with closing(in_order(partial(_draw_batch, self._recipe, self._wishes, seed), orders, jobs)) as batches:
            while self._missing:
                yield self._take(next(batches))
                if any(map(self._is_hopeless, self._missing)):
                    raise UserError(self._shortage())

    def puzzles(self) -> Puzzles:
        """The lengths take turns, so the start of a set is as balanced as the whole."""
        count, side = sum(self._wanted.values()), self._recipe.sizes[1]
        cells, sizes = np.zeros((count, side, side), np.uint8), np.zeros(count, np.int64)
        tiles, moves = np.zeros(count, np.int64), np.empty(count, object)
        for found, places in self._found:
            used = found.boards.cells.shape[1]
            cells[places, :used, :used], sizes[places] = found.boards.cells, found.boards.sizes
            tiles[places], moves[places] = found.tiles, found.moves
        shapes = self._recipe.shape and np.tile(self._recipe.shape, (count, 1))
        return Puzzles(Boards(cells, sizes, np.full(count, self._recipe.depth), shapes), tiles, moves)

    def _take(self, batch: _Batch) -> int:
        self._effort += batch.effort
        self._drawn_lengths.update(batch.drawn_lengths.tolist())
        now, first_group = (self._effort, self._drawn_lengths.total()), min(self._wanted)
        rows, places = [], []
        for row, group in enumerate(batch.groups.tolist()):
            if not self._missing[group] or (batch.keys is not None and batch.keys[row] in self._keys):
                continue
            if batch.keys is not None:
                self._keys.add(batch.keys[row])
            earlier = self._wanted[group] - self._missing[group]
            rows.append(row)
            places.append(earlier * len(self._wanted) + group - first_group)
            self._missing[group] -= 1
            self._last_find[group] = now
        self._missing = +self._missing
        if rows:
            self._found.append((batch.fitting.take(np.array(rows)), np.array(places)))
        return len(rows)

    def _is_hopeless(self, group: int) -> bool:
        effort, drawn = self._last_find[group]
        return self._effort - effort > _PATIENCE and self._drawn_lengths.total() - drawn >= _FEWEST_TRIES

    def _shortage(self) -> str:
        counts = []
        for group, missing in self._missing.items():
            found = f"{self._wanted[group] - missing:,} of {self._wanted[group]:,}"
            counts.append(found if group == _ANY_LENGTH else f"{found} of length {group}")
        if len(counts) > 8:
            counts[6:-1] = ["…"]
        drawn = self._drawn_lengths.total()
        return f"too few puzzles among {drawn:,} boards: only {', '.join(counts)}; try {', or '.join(self._remedies())}"

    def _remedies(self) -> Iterator[str]:
        short, recipe = list(self._missing), self._recipe
        if any(self._missing[group] < self._wanted[group] for group in short):
            yield "a lower --count"
        if any(group == _ANY_LENGTH or self._drawn_lengths[group] for group in short):
            if self._wishes.distinct:
                yield "without --distinct"
            if self._wishes.unique_first_move:
                yield "without --unique-first-move"
        if self._wishes.lengths:
            yield f"another --length (those drawn had {min(self._drawn_lengths)} to {max(self._drawn_lengths)} moves)"
        size = "--shape" if recipe.shape else "--size"
        ((usual_length, _),) = self._drawn_lengths.most_common(1)
        if self._wishes.lengths and max(short) < usual_length:
            yield f"shorter solutions, with a smaller {size} or --depth"
        elif recipe.played is None:
            yield f"richer boards, with a larger {size} or --fill, or another --max-tile"
        else:
            yield f"richer boards, with a larger {size} or more moves after --played"


def _draw_batch(recipe: Recipe, wishes: Wishes, seed: int, order: tuple[int, list[int]]) -> _Batch:
    """The first batches are small, since a few slow boards may be all that is wanted."""
    number, wanted_groups = order
    area = recipe.sizes[1] ** 2
    count = min(4 << min(number // 2, 16), _MOST_CELLS // area)
    boards = recipe.draw(np.random.default_rng([seed, number]), count)
    drawing_effort = count * (_EFFORT_PER_BOARD + area * (1 + (recipe.played or 0) // 2))

    outcomes = solve_now(FAST, boards)
    puzzles = Puzzles(boards, outcomes["tile"], outcomes["moves"])
    lengths = np.fromiter(map(len, puzzles.moves), np.int64, count)
    solving_effort = int(outcomes["nodes"].sum()) * max(recipe.sizes[1], 4) // 4
    groups = lengths if wishes.lengths else np.full(count, _ANY_LENGTH)
    rows = np.flatnonzero(np.isin(groups, wanted_groups))
    if wishes.unique_first_move:
        rows = rows[lengths[rows] > 0]
        rows = rows[_good_first_moves(boards[rows], puzzles.tiles[rows], lengths[rows]) == 1]
    keys = symmetry_keys(boards[rows]) if wishes.distinct else None
    return _Batch(puzzles.take(rows), groups[rows], keys, lengths, drawing_effort + solving_effort)


def _good_first_moves(boards: Boards, tiles: Array, lengths: Array) -> Array:
    """How many first moves still make the tile in that many moves. With any to spare, a bad start would pass."""
    good = np.zeros(len(boards), np.int64)
    for move in range(len(MOVES)):
        moved = replace(boards, cells=after(boards, np.full(len(boards), move)), depths=lengths - 1, targets=tiles)
        good += solve_now(FAST, moved)["tile"] >= tiles
    return good
