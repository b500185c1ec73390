"""The graded rows: one for each answer, then one for each board that has none."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.puzzles.grading import judge
from batch2048.puzzles.grading.answers import AnswerFile
from batch2048.puzzles.grading.key import Key
from batch2048.results.tables import USERS_TEXT
from batch2048.runner.options import Options
from batch2048.runner.run import Run
from batch2048.tally.rows import without_blanks
from batch2048.values.notation import plain_name

_OF_THE_KEY = ("length", "size", "depth")  # to group by, where neither file has a column of that name
_MISSING_AT_ONCE = 2**16


class Graded(NamedTuple):
    table: pa.Table
    rows: Array  # of their boards in the key
    groups: dict[str, pa.Array]  # the values of each column to group by


class Grading:
    def __init__(self, boards: Dataset, answers: AnswerFile, options: Options, by: Sequence[str], quiet: bool) -> None:
        """Solves the boards."""
        self._answers = answers
        self._jobs = options.jobs
        self.by = list(dict.fromkeys(by))
        known = [*answers.names, *sorted(boards.names), *_OF_THE_KEY, *judge.SCHEMA.names]
        for name in self.by:
            if plain_name(name) not in map(plain_name, known):
                choices = ", ".join(excerpt(choice, 20) for choice in list(dict.fromkeys(known))[:20])
                if not answers.may_name_more:
                    raise UserError(f"--by: neither file has a column {excerpt(name)}; there are {choices}")
                notice(f"--by: neither the boards nor the first answers have {excerpt(name)}, but only {choices}")
        boards.keep = [name for name in self.by if plain_name(name) in map(plain_name, boards.names)]
        run = Run(boards, options, quiet=quiet)
        with closing(run.tables()) as results:
            self.key = Key(results)
        self._kept = {name: column for column, name in run.plan.reader.kept.items() if name in boards.keep}
        self._doubt_expected()

    def blocks(self) -> Generator[Graded, None, None]:
        is_answered = np.zeros(len(self.key.table) + 1, bool)
        with closing(self._answers.read(self._jobs)) as blocks:
            for answers in blocks:
                rows = self.key.rows_of(answers.ids)
                is_answered[rows] = True
                yield self._graded(judge.judge(answers, rows, self.key), rows, answers.others)
        unanswered = np.flatnonzero(~is_answered[:-1])
        for first in range(0, len(unanswered), _MISSING_AT_ONCE):
            rows = unanswered[first : first + _MISSING_AT_ONCE]
            yield self._graded(judge.missing(rows, self.key), rows, {})

    def _graded(self, table: pa.Table, rows: Array, others: dict[str, pa.Array]) -> Graded:
        """A column to group by is copied from the boards, for the rows that don't have it themselves."""
        groups = {}
        others = dict(others)
        for name in self.by:
            plain = plain_name(name)
            if plain in judge.SCHEMA.names:
                groups[name] = table[plain]
                continue
            names = [*others, *self._answers.names]
            spelled = next((spelling for spelling in names if plain_name(spelling) == plain), name)
            values = without_blanks(others.get(spelled, pa.nulls(len(rows), pa.string())))
            if name in self._kept:
                values = pc.coalesce(values, without_blanks(self.key.cells_of(self._kept[name], rows)))
            elif plain == "length":
                values = pc.coalesce(values, pc.binary_length(self.key.cells_of("moves", rows)).cast(pa.string()))
            elif plain in _OF_THE_KEY:
                values = pc.coalesce(values, self.key.cells_of(plain, rows).cast(pa.string()))
            groups[name] = others[spelled] = values
        for name, values in others.items():
            while name in table.column_names:
                name = f"input_{name}"
            table = table.append_column(pa.field(name, pa.string(), metadata=USERS_TEXT), values)
        return Graded(table, rows, groups)

    def _doubt_expected(self) -> None:
        table = self.key.table
        differing = table.filter(pc.equal(table["correct"], False))
        if len(differing):
            row = differing[:1].to_pylist()[0]
            example = f"{excerpt(row['id'])} makes {row['max_tile']} at depth {row['depth']}, not {row['expected']}"
            advice = "the search is what counts; if the boards are meant for another depth, give --depth"
            notice(f"`expected` differs from the search on {len(differing):,} of the boards: {example}; {advice}")
