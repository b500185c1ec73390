"""The graded rows: one for each answer, then one for each board that has none, or that a model skipped."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sheet import per_value
from batch2048.puzzles.grading import judge
from batch2048.puzzles.grading.answers import AnswerFile
from batch2048.puzzles.grading.key import Key
from batch2048.puzzles.grading.strays import strays
from batch2048.results.tables import USERS_TEXT
from batch2048.runner.options import Options
from batch2048.runner.run import Run
from batch2048.tally.rows import without_blanks
from batch2048.values.notation import plain_name

_OF_THE_KEY = ("length", "size", "depth")  # to group by, where neither file has a column of that name
_MISSING_AT_ONCE = 2**16
_MOST_MODELS = 1000


class Graded(NamedTuple):
    table: pa.Table
    rows: Array  # of their boards in the key
    groups: dict[str, pa.Array]  # the values of each column to group by


class Grading:
    def __init__(
        self, boards: Dataset, answers: AnswerFile, options: Options, by: Sequence[str], model: str | None, quiet: bool
    ) -> None:
        """Solves the boards."""
        self._answers = answers
        self._boards = boards
        self._jobs = options.jobs
        self._model = model
        self._columns = judge.SCHEMA.names + ["extracted"] * answers.extract + ["right"] * bool(model)
        self.by = list(dict.fromkeys(by))
        for name in self.by:
            self._look_for(name, [*sorted(boards.names), *_OF_THE_KEY, *self._columns], "--by: neither file has a")
        if model and plain_name(model) in self._columns:
            raise UserError(f"--model: {excerpt(model)} is a column of the graded rows, and names no model")
        if model and answers.names:
            self._look_for(model, [], "--model: the answers have no")
        boards.keep = [name for name in self.by if plain_name(name) in map(plain_name, boards.names)]
        run = Run(boards, options, quiet=quiet)
        with closing(run.tables()) as results:
            self.key = Key(results, "reached" in run.schema.names)
        self._kept = {name: column for column, name in run.plan.reader.kept.items() if name in boards.keep}
        self._doubt_expected()

    def blocks(self) -> Generator[Graded, None, None]:
        not_of_answers = {*map(plain_name, self._kept), *_OF_THE_KEY, *self._columns}
        of_answers = [name for name in self.by if plain_name(name) not in not_of_answers]
        # For each value of the columns that may name models, which boards it answered.
        answered: dict[str, dict[str, Array]] = {name: {} for name in ([self._model] if self._model else of_answers)}
        is_answered = np.zeros(len(self.key.table) + 1, bool)
        with closing(self._answers.read(self._jobs)) as blocks:
            for answers in blocks:
                rows = self.key.rows_of(answers.ids)
                table = judge.judge(answers, rows, self.key, strays(answers, rows, self.key, self._boards))
                graded = self._graded(table, rows, answers.others)
                is_answered[rows] = True
                for name, boards in answered.items():
                    self._mark(boards, graded.groups[name], rows)
                yield graded
        for name, boards in answered.items():
            if not self._model and len({hash(marks[:-1].tobytes()) for marks in boards.values()}) > 1:
                doubt = f"the values of {excerpt(name)} answered different boards, so their accuracies don't compare"
                notice(f"{doubt}; to count a skipped board as missing, use --model {name}")
        model = self._model or ""
        for value, marks in (answered.get(model) or {"": is_answered}).items():
            unanswered = np.flatnonzero(~marks[:-1])
            for first in range(0, len(unanswered), _MISSING_AT_ONCE):
                rows = unanswered[first : first + _MISSING_AT_ONCE]
                named = {self._spelled(model, ()): pa.repeat(value, len(rows))} if value else {}
                yield self._graded(judge.missing(rows, self.key), rows, named)

    def _look_for(self, name: str, beside_the_answers: Sequence[str], complaint: str) -> None:
        known = list(dict.fromkeys([*self._answers.names, *beside_the_answers]))
        if plain_name(name) not in map(plain_name, known):
            choices = ", ".join(excerpt(choice, 20) for choice in known[:20])
            if not self._answers.may_name_more:
                raise UserError(f"{complaint} column {excerpt(name)}; there are {choices}")
            notice(f"{complaint} column {excerpt(name)} so far; there are {choices}")

    def _mark(self, boards: dict[str, Array], values: pa.Array, rows: Array) -> None:
        texts, text_of_row = per_value(values)
        for number, text in enumerate(texts):
            if text and (text in boards or len(boards) < _MOST_MODELS):
                boards.setdefault(text, np.zeros(len(self.key.tiles), bool))[rows[text_of_row == number]] = True
            elif self._model and text:
                raise UserError(f"--model: {excerpt(self._model)} has more than {_MOST_MODELS:,} values")
            elif self._model:
                notice(f"--model: some answers have no {excerpt(self._model)}, and count for no model")

    def _spelled(self, name: str, others: Iterable[str]) -> str:
        """As the answers have it."""
        spellings = [*others, *self._answers.names]
        return next((spelling for spelling in spellings if plain_name(spelling) == plain_name(name)), name)

    def _graded(self, table: pa.Table, rows: Array, others: dict[str, pa.Array]) -> Graded:
        """A column to group by is copied from the boards, for the rows that don't have it themselves."""
        columns = {name: table[name] for name in self._columns}
        groups = {}
        others = dict(others)
        for name in filter(None, [self._model, *self.by]):
            plain = plain_name(name)
            if plain in columns:
                groups[name] = table[plain]
                continue
            spelled = self._spelled(name, others)
            values = without_blanks(others.get(spelled, pa.nulls(len(rows), pa.string())))
            if name in self._kept:
                values = pc.coalesce(values, without_blanks(self.key.cells_of(self._kept[name], rows)))
            elif plain == "length":
                values = pc.coalesce(values, pc.binary_length(self.key.cells_of("moves", rows)).cast(pa.string()))
            elif plain in _OF_THE_KEY:
                values = pc.coalesce(values, self.key.cells_of(plain, rows).cast(pa.string()))
            groups[name] = others[spelled] = values
        fields = list(map(table.field, columns))
        for name, values in others.items():
            while name in columns:
                name = f"input_{name}"
            columns[name] = values
            fields.append(pa.field(name, pa.string(), metadata=USERS_TEXT))
        return Graded(pa.Table.from_arrays(list(columns.values()), schema=pa.schema(fields)), rows, groups)

    def _doubt_expected(self) -> None:
        table = self.key.table
        differing = table.filter(pc.equal(table["correct"], False))
        if len(differing):
            row = differing[:1].to_pylist()[0]
            example = f"{excerpt(row['id'])} makes {row['max_tile']} at depth {row['depth']}, not {row['expected']}"
            advice = "the search is what counts; if the boards are meant for another depth, give --depth"
            notice(f"`expected` differs from the search on {len(differing):,} of the boards: {example}; {advice}")
