"""Which model answered which board, how often, and how often rightly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError
from batch2048.inputs.sheet import per_value
from batch2048.options import spelled
from batch2048.puzzles.grading.ids import NO_ROW

NO_NAME = ""

_MODEL_COLUMNS = ("model", "model_name", "model_id")
_MOST_MODELS = 1000


def model_column(names: Iterable[str]) -> str | None:
    """The one that names the models, unless the user says otherwise."""
    spellings = {plain_name(name): name for name in names}
    return next((spellings[name] for name in _MODEL_COLUMNS if name in spellings), None)


@dataclass
class Counts:
    """Of one model, for each board."""

    samples: Array
    right: Array


class Attempts:
    """Answers without a name are a model of their own, if one of them meets a board."""

    def __init__(self, boards: int) -> None:
        self.boards = boards
        self.models: dict[str, Counts] = {}  # in the order of their first answers

    def add(self, names: pa.Array, rows: Array, are_right: Array) -> None:
        """Of each answer: its model, its board's row or NO_ROW, and whether it is right."""
        for name, answers in places_by_value(names):
            answers = answers[rows[answers] != NO_ROW]
            if name == NO_NAME and not len(answers):
                continue
            counts = self._counts_of(name)
            np.add.at(counts.samples, rows[answers], np.int32(1))
            np.add.at(counts.right, rows[answers[are_right[answers]]], np.int32(1))

    def has_names(self) -> bool:
        return any(name != NO_NAME for name in self.models)

    def is_answered(self) -> Array:
        """For each board, whether any model has a sample."""
        is_answered = np.zeros(self.boards, bool)
        for counts in self.models.values():
            is_answered |= counts.samples > 0
        return is_answered

    def _counts_of(self, name: str) -> Counts:
        if name not in self.models:
            if len(self.models) == _MOST_MODELS:
                advice = f"name the column that tells them apart with {spelled('model', 'COLUMN')}"
                raise UserError(f"the answers have more than {_MOST_MODELS:,} models; {advice}")
            self.models[name] = Counts(np.zeros(self.boards, np.int32), np.zeros(self.boards, np.int32))
        return self.models[name]


def places_by_value(texts: pa.Array) -> Iterator[tuple[str, Array]]:
    """Each different text with its rows, in the order met. A null is the empty text."""
    values, value_of_row = per_value(texts)
    ends = np.bincount(value_of_row, minlength=len(values)).cumsum()
    return zip(values, np.split(np.argsort(value_of_row, kind="stable"), ends))
