"""`batch2048.grade`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from batch2048.errors import each_notice_once
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import BoardsLike, Reading, ShapeLike
from batch2048.inputs.sources import sources_of
from batch2048.puzzles.grading.answers import AnswerFile
from batch2048.puzzles.grading.models import PassAt, draws_of
from batch2048.puzzles.grading.rows import graded_rows
from batch2048.reports.tally.stored import names_in
from batch2048.results.columns import to_pandas
from batch2048.runner.options import Options

if TYPE_CHECKING:
    import pandas as pd


def grade(
    boards: BoardsLike,
    answers: BoardsLike,
    *,
    by: str | Sequence[str] = (),
    extract: bool = False,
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
    answer_columns: Mapping[str, str] | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Returns a row for each answer, with its `verdict`, and then a `missing` row for each board that has none.

    `boards` is as for `solve_many`. `answers` is a path, a DataFrame or an iterable of dicts, each with an
    "id", and "moves", "max_tile" or both. The columns named in `by` are added, to group the rows by. The
    other options are those of `batch2048 grade`. `pass_at` changes no row: `report` takes it from the frame.

    An answer that can't be read, or whose id no board has, becomes an `unreadable` row. Bad options and
    inputs that can't be understood raise ValueError; a file that can't be opened raises OSError.
    """
    given = dict(locals())
    names = names_in(by)
    reading = Reading.of(given, keep=names)
    draws = draws_of(pass_at)
    options = Options.of(given)
    with each_notice_once():
        dataset = Dataset(sources_of(boards, format), reading)
        answer_file = AnswerFile(answers, answer_format, answer_columns or {}, answer_records, extract, reading)
        tables = [graded.table for graded in graded_rows(dataset, answer_file, options, names, model, quiet)]
    frame = to_pandas(pa.concat_tables(tables, promote_options="default"))
    if draws:
        frame.attrs["pass_at"] = draws
    return frame
