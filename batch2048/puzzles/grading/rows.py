"""The graded rows: one for each answer, then one for each board that has none, or that a model skipped."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.sheet import per_value
from batch2048.puzzles.grading.answers import AnswerFile, read_each
from batch2048.puzzles.grading.judge import COLUMNS, are_right, judge
from batch2048.puzzles.grading.key import OF_THE_KEY, Columns, Key
from batch2048.puzzles.grading.strays import strays
from batch2048.reports.tally.rows import BY, without_blanks
from batch2048.results.columns import TEXT, TRUTH, WHOLE
from batch2048.results.tables import USERS_TEXT
from batch2048.runner.options import Options

Marks = dict[str, Array]  # for each value of a column, which boards it answered

_MOST_MODELS = 1000


class Graded(NamedTuple):
    table: pa.Table
    groups: Columns  # the values of each column to group by
    boards: Columns  # from the key


def graded_rows(
    dataset: Dataset, answer_file: AnswerFile, options: Options, by: Sequence[str], model: str | None, quiet: bool
) -> Generator[Graded, None, None]:
    """Close the generator to end early."""
    types = COLUMNS | ({"extracted": TEXT} if answer_file.extract else {}) | ({"right": TRUTH} if model else {})
    for name in by:
        answer_file.look_for(name, [*sorted(dataset.names), *OF_THE_KEY, *types], "--by: neither file has a")
    if model and plain_name(model) in types:
        raise UserError(f"--model: {excerpt(model)} is a column of the graded rows, and names no model")
    if model and answer_file.names:
        answer_file.look_for(model, [], "--model: the answers have no")
    key = Key(dataset, options, by, quiet)
    rows_from = partial(_graded, types, [model, *by] if model else by, answer_file)

    # Without --model, any column that only the answers have may name models.
    of_answers = [name for name in by if BY + name not in key.columns and plain_name(name) not in types]
    no_marks = partial(np.zeros, len(key.rows), bool)
    is_answered = no_marks()
    answered: dict[str, Marks] = {name: defaultdict(no_marks) for name in ([model] if model else of_answers)}
    with closing(answer_file.read(options.jobs)) as blocks:
        for answers in blocks:
            rows = read_each(key.row_of, answers.ids, WHOLE)
            boards = key.boards(rows)
            judged = judge(answers, boards, key.tiles_after(rows, answers.moves), strays(answers, boards, key, dataset))
            graded = rows_from(judged, boards, answers.others)
            is_answered[rows.drop_null()] = True
            for name, marks in answered.items():
                _mark(marks, graded.groups[name], rows)
            if model and graded.groups[model].null_count:
                notice(f"--model: some answers have no {excerpt(model)}, and count for no model")
            if model and len(answered[model]) > _MOST_MODELS:
                raise UserError(f"--model: {excerpt(model)} has more than {_MOST_MODELS:,} values")
            yield graded

    for name, marks in answered.items():
        if not model and len({hash(marked.tobytes()) for marked in marks.values()}) > 1:
            doubt = f"the values of {excerpt(name)} answered different boards, so their accuracies don't compare"
            notice(f"{doubt}; to count a skipped board as missing, use --model {name}")
    for value, marked in (answered.get(model or "") or {"": is_answered}).items():
        skipped = np.flatnonzero(~marked)
        named = {answer_file.spelled(model): pa.repeat(value, len(skipped))} if model and value else {}
        yield rows_from({"verdict": pa.repeat("missing", len(skipped))}, key.boards(skipped), named)


def _mark(marks: Marks, values: pa.Array, rows: pa.Array) -> None:
    texts, text_of_row = per_value(values)
    for number, text in enumerate(texts):
        if text and (text in marks or len(marks) <= _MOST_MODELS):
            marks[text][rows.filter(text_of_row == number).drop_null()] = True


def _graded(
    types: dict[str, pa.DataType],
    by: Sequence[str],
    answer_file: AnswerFile,
    judged: Columns,
    boards: Columns,
    others: Columns,
) -> Graded:
    """A column that is not among the `judged` ones is the board's, or else empty. The `others` are the answers'."""
    blanks = pa.nulls(len(boards["id"]), TEXT)
    known = boards | judged
    columns = {name: known.get(name, blanks.cast(kind)) for name, kind in types.items()}
    if "right" in columns:
        columns["right"] = are_right(columns)
    groups = {}
    for name in by:
        if plain_name(name) in columns:
            groups[name] = columns[plain_name(name)]
        else:  # it is copied from the boards, for the rows that don't have it themselves
            spelled = answer_file.spelled(name, others)
            sources = others.get(spelled, blanks), boards.get(BY + name, blanks).cast(TEXT)
            groups[name] = others[spelled] = pc.coalesce(*map(without_blanks, sources))
    fields = list(pa.schema(types))
    for name, values in others.items():
        while name in columns:
            name = f"input_{name}"
        columns[name] = values
        fields.append(pa.field(name, TEXT, metadata=USERS_TEXT))
    return Graded(pa.table(columns, pa.schema(fields)), groups, boards)
