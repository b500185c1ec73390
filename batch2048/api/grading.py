"""`batch2048.grade`."""

from collections.abc import Mapping, Sequence
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.errors import each_notice_once
from batch2048.inputs.layout.reading import BoardsLike, ShapeLike
from batch2048.puzzles.grading.options import PassAt
from batch2048.puzzles.grading.rows import Grading
from batch2048.results.columns import to_pandas


def grade(
    boards: BoardsLike,
    answers: BoardsLike,
    *,
    by: str | Sequence[str] = (),
    extract: bool = False,
    answer_label: str | Sequence[str] = (),
    model: str | None = None,
    pass_at: PassAt = None,
    depth: float | None = None,
    target: int | str | None = None,
    jobs: int | None = None,
    time_limit: float | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    answer_records: str | None = None,
    answer_format: str | None = None,
    answer_encoding: str | None = None,
    answer_columns: Mapping[str, str] | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Returns a row for each answer, with its `verdict`, and then a `missing` row for each board that has none.

    `boards` is as for `solve_many`. `answers` is a path, a DataFrame or an iterable of dicts, each with an
    "id", and "moves", "max_tile" or both. The columns named in `by` are added, to group the rows by. The
    other options are those of `batch2048 grade`. `pass_at` changes no row: `report` takes it from the frame.
    Given a DataFrame of answers, each row has its answer's index, and `missing` rows have labels of their own.

    An answer that can't be read, or whose id no board has, becomes an `unreadable` row. Bad options and
    inputs that can't be understood raise ValueError; a file that can't be opened raises OSError.
    """
    given = dict(locals())
    tables = []
    numbers = [np.zeros(0, np.int64)]  # of the rows' records
    with each_notice_once():
        grading = Grading(boards, answers, given)
        with closing(grading.rows(keeps_columns=True)) as blocks:
            for graded in blocks:
                tables.append(graded.table)
                if graded.records is not None:
                    numbers.append(graded.records)
    frame = to_pandas(pa.concat_tables(tables, promote_options="default"))
    if isinstance(answers, pd.DataFrame | pd.Series):
        frame.index = _labels(answers.index, np.concatenate(numbers), frame)
    if grading.options.pass_at:
        frame.attrs["pass_at"] = list(grading.options.pass_at)
    if grading.of_boards:
        frame.attrs["of_boards"] = grading.of_boards
    return frame


def _labels(index: pd.Index, records: Array, graded: pd.DataFrame) -> pd.Index:
    """Each row has its answer's label, so that a column which is assigned to the answers lands on the right rows."""
    labels = index.take(records)
    if labels.equals(pd.RangeIndex(len(labels))):
        return graded.index
    missing = len(graded) - len(labels)
    if missing:  # they get labels that no answer has, nor a frame that the answers were filtered from
        least = min(index.min(), 0) if pd.api.types.is_integer_dtype(index) else 0
        labels = labels.to_flat_index().append(pd.Index(least - 1 - np.arange(missing)))
    # pandas refuses to sort, group or merge by a name that is both a column and a level of the index.
    return labels.set_names([None if name in graded.columns else name for name in labels.names])
