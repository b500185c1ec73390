"""Which boards each value of a column has rows for. Accuracies over different boards don't compare."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.puzzles.grading.attempts import places_by_value
from batch2048.puzzles.grading.ids import NO_ROW
from batch2048.results.columns import TEXT

_MOST_VALUES = 100


class Coverage:
    """Past `_MOST_VALUES`, the column is not taken for one that names models, and counts no more."""

    def __init__(self) -> None:
        self._boards: dict[str, int] = defaultdict(int)  # of each value, with a bit for each board

    def add(self, values: pa.Array, rows: Array) -> None:
        """Of each graded row: its value, and its board's row or NO_ROW."""
        for value, places in places_by_value(values.cast(TEXT)):
            if len(self._boards) > _MOST_VALUES:
                return
            own = rows[places]
            if value:
                self._boards[value] |= _as_bits(own[own != NO_ROW])

    def uneven_counts(self) -> dict[str, int]:
        """How many boards each value has. Empty if all have the same ones."""
        if len(self._boards) > _MOST_VALUES or len(set(self._boards.values())) < 2:
            return {}
        return {value: boards.bit_count() for value, boards in self._boards.items()}


def _as_bits(rows: Array) -> int:
    is_among = np.zeros(rows.max(initial=0) + 1, bool)
    is_among[rows] = True
    return int.from_bytes(np.packbits(is_among).tobytes(), "little")
