"""What answers are judged by: the input's `expected` and, in a comparison, what the built-in solvers have proven.

A row that is `ok` has an `error` only where `expected` doesn't explain its `correct`:

    the search has proven   expected      the answer         correct   verdict
    1024 to 4096            none          3                  false     WA
    1024 to 4096            none          2048               empty     JE
    16                      8             any                empty     JE
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.solvers.interface import OK, TIMEOUT, UNKNOWN, Outcomes

_NO_BOUND = np.iinfo(np.int64).max


class Expected:
    """The input's answers, taken on trust."""

    def __init__(self, expected: Array) -> None:
        self.expected = expected

    def refutes(self, tiles: Array) -> Array:
        return (self.expected != UNKNOWN) & (tiles != self.expected)

    def judged(self, outcomes: Outcomes) -> dict[str, pa.Array]:
        """The columns of a solver's rows that depend on the truth."""
        is_judged = (outcomes["status"] == OK) & (self.expected != UNKNOWN)
        return {"correct": pa.array(outcomes["tile"] == self.expected, mask=~is_judged)}


class Proven(Expected):
    """The true answer lies from `least` to `most`. The input's counts unless that disproves it."""

    def __init__(self, expected: Array, searches: Sequence[Outcomes]) -> None:
        self._least = np.zeros(len(expected), np.int64)
        self._most = np.full(len(expected), _NO_BOUND)
        for found in searches:
            is_solved = found["status"] == OK
            is_bounded = is_solved | ((found["status"] == TIMEOUT) & (found["bound"] != UNKNOWN))
            is_news = is_bounded & (self._least < self._most)
            bounds = np.where(is_solved, found["tile"], found["bound"])
            self._least[is_news] = np.maximum(self._least, found["tile"])[is_news]
            self._most[is_news] = np.minimum(self._most, bounds)[is_news]
        is_given = expected != UNKNOWN
        self._is_disproved = is_given & self._is_impossible(expected)
        self.expected = np.where(~is_given & (self._least == self._most), self._least, expected)

    def refutes(self, tiles: Array) -> Array:
        return ~self._is_disproved & (super().refutes(tiles) | self._is_impossible(tiles))

    def judged(self, outcomes: Outcomes) -> dict[str, pa.Array]:
        is_ok = outcomes["status"] == OK
        is_wrong = self.refutes(outcomes["tile"])
        is_in_doubt = self._is_disproved | (self.expected == UNKNOWN)
        errors = outcomes["error"].copy()
        for row in np.flatnonzero(is_ok & is_in_doubt).tolist():
            errors[row] = self._doubt(row)
        is_judged = is_ok & (is_wrong | ~is_in_doubt)
        return {"correct": pa.array(~is_wrong, mask=~is_judged), "error": pa.array(errors, pa.string())}

    def _is_impossible(self, tiles: Array) -> Array:
        is_no_tile = tiles & (tiles - 1) != 0
        return is_no_tile | (tiles < self._least) | (tiles > self._most)

    def _doubt(self, row: int) -> str:
        least, most = self._least[row], self._most[row]
        if least == most:
            known = f"the true answer is {least}"
        elif most == _NO_BOUND:
            known = "the true answer was not proven"
        else:
            known = f"the true answer was not proven in time, and is a tile from {least} to {most}"
        return f"the test expects {self.expected[row]}, but {known}" if self._is_disproved[row] else known
