"""The graded rows: one for each answer, then one for each board that has none, or that a model skipped."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError, excerpt
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import BoardsLike, Reading
from batch2048.inputs.sources import sources_of
from batch2048.options import spelled
from batch2048.puzzles.grading.answers import AnswerFile, Answers
from batch2048.puzzles.grading.attempts import NO_NAME, Attempts, model_column
from batch2048.puzzles.grading.ids import NO_ROW
from batch2048.puzzles.grading.judge import COLUMNS, are_right, judge
from batch2048.puzzles.grading.key import OF_THE_KEY, Columns, Key, as_indices
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.puzzles.grading.shifts import Neighbours, Numbering
from batch2048.puzzles.grading.strays import strays, telling_columns
from batch2048.reports.tally.rows import without_blanks
from batch2048.results.columns import TEXT, TRUTH, USERS_TEXT
from batch2048.runner.options import Options

_MISSING_AT_ONCE = 2**16


class Graded(NamedTuple):
    table: pa.Table
    input_types: dict[str, pa.DataType]  # of its columns that are copied from an input
    groups: Columns  # the values of each column to group by
    boards: Columns  # from the key
    rows: Array  # of those boards in the key, or NO_ROW
    records: Array | None = None  # the number of each row's record among the answers; None for `missing` rows


class Grading:
    """Looks at the start of both inputs at once, so that what is wrong with one is said before any work."""

    attempts: Attempts  # of the rows so far

    def __init__(self, boards: BoardsLike, answers: BoardsLike, given: Mapping[str, object]) -> None:
        """`given` are the options of the command or of the function, by their names."""
        self.options = GradeOptions.of(given)
        self._run_options = Options.of(given)
        reading = Reading.of(given)
        self._dataset = Dataset(sources_of(boards, reading.format), reading)
        self._answer_file = AnswerFile(answers, self.options, reading)

        model = self.options.model or model_column(self._answer_file.names)
        self._model = model or "model"  # a later file or record may have it
        self._types = dict(COLUMNS)
        if self.options.has_replies:
            self._types["extracted"] = TEXT
        if model:
            self._types["right"] = TRUTH
        # Of each column, by its plain name: how the answers first spell it.
        self._spellings = {plain_name(name): name for name in reversed(self._answer_file.names)}
        boards_names = set(map(plain_name, self._dataset.names))
        self.of_boards = [name for name in self.options.by if plain_name(name) in boards_names]
        start = self._dataset.first_sheet
        self._boards_types = {name: start.values(name).type if start else TEXT for name in self.options.by}
        self._awaited = self._look_for_columns()

    def files(self) -> list[Path | None]:
        """All that it reads. None stands for standard input."""
        return [file for source in (*self._dataset.sources, *self._answer_file.sources) for file in source.files()]

    def rows(self, keeps_columns: bool) -> Generator[Graded, None, None]:
        """The answers' other columns are copied if it `keeps_columns`. Close the generator to end early."""
        key = Key(self._dataset, self._run_options, self.options.by)
        reading = self._dataset.reading
        numbering = Numbering(key.columns["id"], are_positions=not key.has_column(reading.name_of("id")))
        neighbours = Neighbours(key)
        self.attempts = Attempts(len(key))

        needed = [self._model, *self.options.by, *telling_columns(reading)]
        with closing(self._answer_file.read(needed, keeps_columns, self._run_options.jobs)) as blocks:
            for answers in blocks:
                rows = key.ids.rows_of(answers.ids)
                numbering.note(answers.ids.filter(rows == NO_ROW))
                neighbours.note(answers, rows)
                graded = self._of_answers(answers, key, rows)
                is_right = np.asarray(are_right(graded.table))
                self.attempts.add(self._column(self._model, answers.others, len(rows)), rows, is_right)
                yield graded

        for name, refusal in self._awaited.items():
            if plain_name(name) not in self._spellings:
                raise UserError(refusal)
        is_answered = self.attempts.is_answered()
        numbering.check(is_answered)
        neighbours.check(is_answered)
        yield from self._of_skipped_boards(key)

    def _look_for_columns(self) -> dict[str, str]:
        """Returns those that only a later answer can bring, each with the refusal if none does."""
        refusals = {}
        for name in self.options.by:
            others = [*sorted(self._dataset.names), *OF_THE_KEY, *self._types]
            refusals[name] = self._answer_file.look_for(name, others, f"{spelled('by')}: neither file has a")
        model = self.options.model
        if model and plain_name(model) in self._types:
            raise UserError(f"{spelled('model')}: {excerpt(model)} is a column of the graded rows, and names no model")
        if model and self._answer_file.names:
            refusals[model] = self._answer_file.look_for(model, [], f"{spelled('model')}: the answers have no")
        return {name: refusal for name, refusal in refusals.items() if refusal}

    def _of_answers(self, answers: Answers, key: Key, rows: Array) -> Graded:
        for name in answers.others:
            self._spellings.setdefault(plain_name(name), name)
        boards = _taken(key.columns, rows)
        made = key.tiles_after(rows, answers.moves)
        judged = judge(answers, boards, made, strays(answers, boards, self._dataset.reading))
        graded = self._graded(judged, boards, answers.others, answers.types, key, rows)
        return graded._replace(records=answers.records)

    def _of_skipped_boards(self, key: Key) -> Iterator[Graded]:
        skipped = {name: counts.samples == 0 for name, counts in self.attempts.models.items()}
        for name, is_skipped in (skipped or {NO_NAME: np.ones(len(key), bool)}).items():
            all_rows = np.flatnonzero(is_skipped)
            for start in range(0, len(all_rows), _MISSING_AT_ONCE):
                rows = all_rows[start : start + _MISSING_AT_ONCE]
                boards = _taken(key.columns, rows)
                others = {}
                if "right" in self._types or name != NO_NAME:
                    others[self._spelling(self._model)] = without_blanks(pa.repeat(name, len(rows)))
                judged = {"verdict": pa.repeat("missing", len(rows))}
                yield self._graded(judged, boards, others, {}, key, rows)

    def _graded(
        self,
        judged: Columns,
        boards: Columns,
        of_answers: Columns,
        answers_types: Mapping[str, pa.DataType],
        key: Key,
        rows: Array,
    ) -> Graded:
        """A column of ours that is not `judged` is the board's, or else empty. The others are copied."""
        known = boards | judged
        count = len(known["id"])
        columns = {name: known.get(name, pa.nulls(count, kind)) for name, kind in self._types.items()}
        if "right" in columns:
            columns["right"] = are_right(columns)
        others = dict(of_answers)
        types = dict(answers_types)
        of_boards = _taken(key.groups, rows)
        groups = {}
        for name in self.options.by:
            if plain_name(name) in columns:
                groups[name] = columns[plain_name(name)]
                continue
            values = self._column(name, of_answers, count)
            if name in of_boards:  # for the rows that don't have it themselves
                values = pc.coalesce(values, without_blanks(of_boards[name].cast(TEXT)))
                types.setdefault(self._spelling(name), self._boards_types[name])
            groups[name] = values
            others[self._spelling(name)] = values

        fields = list(pa.schema(self._types))
        input_types = {}
        for given, values in others.items():
            name = given
            while name in columns:
                name = f"input_{name}"
            columns[name] = values
            input_types[name] = types.get(given, TEXT)
            fields.append(pa.field(name, TEXT, metadata=USERS_TEXT))
        return Graded(pa.table(columns, pa.schema(fields)), input_types, groups, boards, rows)

    def _spelling(self, name: str) -> str:
        return self._spellings.get(plain_name(name), name)

    def _column(self, name: str, others: Columns, count: int) -> pa.Array:
        """One of the answers' own, in any spelling."""
        found = [without_blanks(values) for known, values in others.items() if plain_name(known) == plain_name(name)]
        return pc.coalesce(*found, pa.nulls(count, TEXT))


def _taken(columns: Columns, rows: Array) -> Columns:
    indices = as_indices(rows)
    return {name: values.take(indices) for name, values in columns.items()}
