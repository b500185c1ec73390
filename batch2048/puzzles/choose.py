"""Puzzle sets to order: boards are drawn and solved until enough of them fit.

Each batch has a seed of its own and is taken in its turn, so the set does not depend on who solves which.
"""

import itertools
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array, Boards
from batch2048.errors import UserError
from batch2048.puzzles.draw import Recipe, Span
from batch2048.puzzles.symmetry import symmetry_keys
from batch2048.rules import MOVES
from batch2048.runner.in_order import in_order
from batch2048.solvers.built_in import FAST
from batch2048.solvers.first_moves import first_moves
from batch2048.solvers.on_the_spot import solve_now
from batch2048.values.board_format import format_boards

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
    excluding: bool = False


class _Batch(NamedTuple):
    """Of the boards that fit."""

    boards: Boards
    tiles: Array
    moves: Array
    groups: Array  # each one's length, or _ANY_LENGTH
    keys: Array  # None unless they are needed
    drawn_lengths: Array  # also of those that don't fit
    effort: int


def puzzle_table(boards: Boards, tiles: Array, moves: Array) -> pa.Table:
    texts = format_boards(boards)
    heights, widths = boards.rows_and_columns().T
    if ((heights == 1) & (widths > 1)).any():  # without brackets, one row of four would read back as a flat 2 × 2 board
        texts = pc.binary_join_element_wise("[[", texts, "]]", "")
    return pa.table({"board": texts.cast(pa.large_string()), "expected": tiles, "expected_moves": moves})


class Choice:
    def __init__(self, recipe: Recipe, wishes: Wishes, count: int, excluded: set[bytes]) -> None:
        self._recipe = recipe
        self._wishes = wishes
        groups = range(wishes.lengths[0], wishes.lengths[1] + 1) if wishes.lengths else [_ANY_LENGTH]
        self._wanted = Counter({group: len(range(turn, count, len(groups))) for turn, group in enumerate(groups)})
        self._missing = +self._wanted
        self._found: list[pa.Table] = []
        self._places: list[int] = []  # they put the rows of those in order
        self._keys = excluded  # and those taken, if boards must be distinct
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

    def puzzles(self) -> pa.Table:
        """The lengths take turns, so the start of a set is as balanced as the whole."""
        return pa.concat_tables(self._found).take(np.argsort(self._places))

    def _take(self, batch: _Batch) -> int:
        self._effort += batch.effort
        self._drawn_lengths.update(batch.drawn_lengths.tolist())
        now = self._effort, self._drawn_lengths.total()
        rows = []
        for row, (group, key) in enumerate(zip(batch.groups.tolist(), batch.keys)):
            if not self._missing[group] or key in self._keys:
                continue
            if self._wishes.distinct:
                self._keys.add(key)
            rows.append(row)
            self._places.append((self._wanted[group] - self._missing[group]) * len(self._wanted) + group)
            self._missing[group] -= 1
            self._last_find[group] = now
        self._missing = +self._missing
        if rows:
            self._found.append(puzzle_table(batch.boards, batch.tiles, batch.moves).take(rows))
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
        wishes, recipe, drawn = self._wishes, self._recipe, self._drawn_lengths
        if any(missing < self._wanted[group] for group, missing in self._missing.items()):
            yield "a lower --count"
        if any(group == _ANY_LENGTH or drawn[group] for group in self._missing):
            if wishes.distinct:
                yield "without --distinct"
            if wishes.excluding:
                yield "another --seed than that of the boards of --exclude"
            if wishes.unique_first_move:
                yield "without --unique-first-move"
        if wishes.lengths:
            yield f"another --length (those drawn had {min(drawn)} to {max(drawn)} moves)"
        size = "--shape" if recipe.shape else "--size"
        usual_length = max(drawn, key=drawn.__getitem__)
        if wishes.lengths and max(self._missing) < usual_length:
            yield f"shorter solutions, with a smaller {size} or --depth"
        elif recipe.played is None:
            yield f"richer boards, with a larger {size} or --fill, or another --max-tile"
        else:
            yield f"richer boards, with a larger {size} or more moves after --played"


def _draw_batch(recipe: Recipe, wishes: Wishes, seed: int, order: tuple[int, list[int]]) -> _Batch:
    """The first batches are small, since a few slow boards may be all that is wanted."""
    number, wanted_groups = order
    side = recipe.sizes[1]
    area = side**2
    count = min(4 << min(number // 2, 16), _MOST_CELLS // area)
    boards = recipe.draw(np.random.default_rng([seed, number]), count)
    drawing_effort = count * (_EFFORT_PER_BOARD + area * (1 + (recipe.played or 0) // 2))

    outcomes = solve_now(FAST, boards)
    tiles = outcomes["tile"]
    moves = outcomes["moves"]
    lengths = np.fromiter(map(len, moves), np.int64)
    solving_effort = int(outcomes["nodes"].sum()) * max(side, 4) // 4
    groups = lengths if wishes.lengths else np.full(count, _ANY_LENGTH)
    rows = np.flatnonzero(np.isin(groups, wanted_groups))
    if wishes.unique_first_move:
        rows = rows[np.isin(first_moves(boards[rows], tiles[rows], lengths[rows]), list(MOVES))]
    keys = symmetry_keys(boards[rows]) if wishes.distinct or wishes.excluding else np.empty(len(rows), object)
    return _Batch(boards[rows], tiles[rows], moves[rows], groups[rows], keys, lengths, drawing_effort + solving_effort)
