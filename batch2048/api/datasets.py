"""The API's functions that solve a dataset, and `read_results`."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from batch2048.errors import Notices, UserError, each_notice_once
from batch2048.inputs.layout.reading import BoardsLike, Reading, ShapeLike
from batch2048.runner.options import Options

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from batch2048.runner.run import Run

SolverLike = str | Callable[..., object]


def solve_many(
    boards: BoardsLike,
    depth: float | None = None,
    *,
    solver: SolverLike | None = None,
    target: int | str | None = None,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    first_moves: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    join: bool = False,
    retry: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Solves a dataset, and returns one row of the result columns for each board, in input order.

    `boards` is a path, a DataFrame, anything that offers an Arrow stream (Polars, DuckDB), a (count, N, N)
    array, or an iterable of boards or of dicts with a "board". The options are those of `batch2048 solve`;
    `depth=None` means each record's own, else 5, and `solver=None` means "fast".
    Unless `quiet`, a terminal gets a progress bar.

    Given a pandas DataFrame or Series, the result has its index. With `join=True` it is a copy of that frame with
    the result columns beside it, in the place of an earlier join's. One whose name is taken gets `result_` before it.

    A record that is no board becomes an `invalid` row. Bad options and inputs that can't be
    understood raise ValueError; a file that can't be opened raises OSError.
    """
    given = dict(locals())
    import pandas as pd

    from batch2048.api.frames import joined, with_index_of, without_earlier_answers

    if join and not isinstance(boards, pd.DataFrame | pd.Series):
        raise UserError("join=True needs the boards as a pandas DataFrame or Series")
    if join and not retry:
        named = [*Options.checked("keep", keep or ()), *Reading.of(given).columns.values()]
        given["boards"] = without_earlier_answers(boards, named)
    results = _frame(*_run(given))
    return joined(boards, results) if join else with_index_of(boards, results)


def solve_batches(
    boards: BoardsLike,
    depth: float | None = None,
    *,
    solver: SolverLike | None = None,
    target: int | str | None = None,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    first_moves: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    retry: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pa.RecordBatchReader":
    """As `solve_many`, but returns a reader of the result rows, in input order and in flat memory.

    It works only as far ahead as it is read, and closing or dropping it ends the work. The columns have the
    types of a Parquet result file, so `depth` is a float.
    """
    given = dict(locals())
    from batch2048.api.batches import Batches

    run, said = _run(given)
    return Batches(run.schema, run.tables(), said)


def compare(
    boards: BoardsLike,
    solvers: Sequence[SolverLike] | Mapping[str, SolverLike],
    *,
    depth: float | None = None,
    repeat: int = 1,
    moves: str = "shortest",
    jobs: int | None = None,
    split: str = "auto",
    per_move: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    keep: str | Sequence[str] = (),
    keep_all: bool = False,
    by: str | Sequence[str] = (),
    backend: str | None = None,
    scheduler: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    log2: bool = False,
    tiles: bool = False,
    board_columns: str | None = None,
    columns: Mapping[str, str] | None = None,
    shape: ShapeLike = None,
    hex: str | None = None,
    records: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Runs several solvers on the same boards, and returns one row for each board and solver.

    Each of `solvers` is written as for `--solver`, or is a `function(board, depth)`; a dict gives them
    names. Where the input has no `expected`, that column holds a built-in solver's answer, and `correct`
    is judged by it. The input's columns in `by` are kept, for `report(rows, by=...)`. The rest is as in `solve_many`.
    """
    given = dict(locals())
    from batch2048.api.frames import with_index_of
    from batch2048.reports.tally.stored import columns_to_keep, names_in

    grouped_by = columns_to_keep(names_in(by), per_move, repeat, moves)
    kept = (*Options.checked("keep", keep or ()), *grouped_by)
    return with_index_of(boards, _frame(*_run(given, keep=kept, comparing=True)))


def read_results(path: str | os.PathLike[str], *, encoding: str | None = None) -> "pd.DataFrame":
    """Reads a result file of any format, or a folder of them. Ids stay text, and integers stay integers.

    Raises ValueError if the file holds no results, or a cell that its column can't hold.
    """
    from batch2048.inputs import result_files
    from batch2048.results.columns import to_frame

    with each_notice_once():
        return to_frame(result_files.typed_tables(path, encoding))


def _run(given: Mapping[str, Any], **checked: object) -> tuple["Run", Notices]:
    """From the arguments of a public function, by their names. Also returns the notices so far."""
    # Imported only here, since `move` and `solve` need no Arrow.
    from batch2048.inputs.dataset import Dataset
    from batch2048.inputs.sources import sources_of
    from batch2048.runner.run import Run

    reading = Reading.of(given)
    if given.get("solver") is not None:
        checked["solvers"] = (given["solver"],)
    options = Options.of(given, **checked)
    with each_notice_once() as said:
        dataset = Dataset(sources_of(given["boards"], reading.format), reading, options.keep, keep_all=options.keep_all)
        return Run(dataset, options, quiet=options.quiet, typed=True), said


def _frame(run: "Run", said: Notices) -> "pd.DataFrame":
    from batch2048.results.columns import to_frame

    with each_notice_once(said=said), closing(run.tables()) as tables:
        return to_frame(tables, run.schema)
