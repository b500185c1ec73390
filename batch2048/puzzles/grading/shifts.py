"""If one file counts from 0 and the other from 1, all answers but one meet a neighbour of their board."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.errors import UserError
from batch2048.puzzles.grading.answers import Answers
from batch2048.puzzles.grading.ids import NO_ROW, tidied
from batch2048.puzzles.grading.key import Key
from batch2048.results.columns import TEXT, WHOLE

_ADVICE = "each would meet a neighbour of its board, so give both files the same ids"
_NUMBERED = r"^(?P<prefix>(?s:.*[^0-9])?)(?P<number>[0-9]{1,18})$"
_MOST_TRIED = 1000


class Numbering:
    """The ids show a shift where an answer falls off one end of the boards."""

    def __init__(self, ids: pa.Array, are_positions: bool) -> None:
        """`are_positions` says that the boards have no ids of their own."""
        self._ids = ids
        self._are_positions = are_positions
        first = re.match(_NUMBERED, ids[0].as_py())
        self._prefix = first["prefix"] if first else ""
        self._unknown: set[int] = set()  # of the answers that met no board: each block's least and greatest numbers

    def note(self, unknown_ids: pa.Array) -> None:
        numbers = self._numbers(tidied(unknown_ids)).drop_null()
        if len(numbers):
            self._unknown.update(pc.min_max(numbers).as_py().values())

    def check(self, is_answered: Array) -> None:
        """Raises UserError if the answers are shifted. One stray answer beside a full set is not."""
        if not self._unknown:
            return
        numbered = self._numbers(self._ids)
        if numbered.null_count:
            return
        numbers = numbered.to_numpy()
        first = numbers.min()
        last = numbers.max()
        # Answers to a whole set that counts from 0 are not shifted against boards that were picked from it.
        are_picked = last - first + 1 > len(numbers)
        ends_alike = is_answered[numbers.argmax()] and (are_picked or max(self._unknown) < last)
        if first == 1 and 0 in self._unknown and (self._are_positions or not ends_alike):
            boards = "these boards have no ids and count from 1" if self._are_positions else "the boards count from 1"
            raise UserError(f"{boards}, and the answers count from 0; {_ADVICE}")
        is_one_past = last + 1 in self._unknown
        if first == 0 and is_one_past and not is_answered[numbers.argmin()]:
            raise UserError(f"the boards count from 0, and the answers count from 1; {_ADVICE}")

    def _numbers(self, ids: pa.Array) -> pa.Array:
        """Null for an id that is not the boards' prefix and a number."""
        prefixes, numbers = pc.extract_regex(ids, _NUMBERED).flatten()
        return pc.if_else(pc.equal(prefixes, self._prefix), numbers, None).cast(WHOLE)


class Neighbours:
    """Where only some boards are answered, no id need fall off. But the answers then solve the neighbours instead."""

    def __init__(self, key: Key) -> None:
        self._key = key
        self._said: dict[int, tuple[str | None, int | None]] = {}  # by board's row: its first answer's moves and tile

    def note(self, answers: Answers, rows: Array) -> None:
        if len(self._said) >= _MOST_TRIED:
            return
        places = np.flatnonzero((rows != NO_ROW) & np.asarray(answers.causes.is_null()))[:_MOST_TRIED]
        said = zip(answers.moves.take(places).to_pylist(), answers.tiles.take(places).to_pylist())
        for row, answer in zip(rows[places].tolist(), said):
            self._said.setdefault(row, answer)

    def check(self, is_answered: Array) -> None:
        """Raises UserError if far more answers solve a neighbour than chance explains."""
        rows = np.fromiter(self._said, np.int64)
        for step, side, end in (-1, "before", 0), (1, "after", -1):
            if is_answered[end] or not len(rows):  # such a shift leaves that board without an answer
                continue
            own = np.count_nonzero(self._solve(rows))
            # Boards that nobody answered may be easier ones, so they don't count.
            shifted = np.count_nonzero(self._solve(rows + step) & is_answered[rows + step])
            if shifted > 2 * own and shifted - own > 3 * math.sqrt(shifted + own):
                evidence = f"{shifted:,} of {len(rows):,} answers solve the board {side} theirs, and {own:,} their own"
                raise UserError(f"{evidence}, so one file seems to count from 0 and the other from 1; {_ADVICE}")

    def _solve(self, rows: Array) -> Array:
        """Whether each noted answer is right for the board in that row."""
        moves = pa.array([moves for moves, _ in self._said.values()], TEXT)
        stated = pa.array([tile for _, tile in self._said.values()], WHOLE)
        best_tiles = self._key.columns["best_tile"].take(rows)
        makes_it = pc.equal(self._key.tiles_after(rows, moves), best_tiles)
        is_shortest = pc.equal(pc.binary_length(moves), self._key.columns["length"].take(rows))
        is_right = pc.coalesce(pc.equal(stated, best_tiles), pc.and_(makes_it, is_shortest))
        return np.asarray(is_right.fill_null(False))
