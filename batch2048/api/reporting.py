"""`batch2048.report`: a summary as DataFrames, as text, and as a page for a notebook."""

import html
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from batch2048.api.frames import joined_columns
from batch2048.board.values.column_text import as_texts
from batch2048.errors import UserError, each_notice_once, excerpt
from batch2048.inputs.result_files import result_blocks
from batch2048.puzzles.grading import judge
from batch2048.puzzles.grading.options import GradeOptions, PassAt
from batch2048.puzzles.grading.scores import document_of
from batch2048.reports.document import Document
from batch2048.reports.document.terminal import as_text
from batch2048.reports.summary import summarize
from batch2048.reports.tally.stored import Rows, check_columns, names_in, tally_of
from batch2048.results.columns import TEXT, WITH_ANY_MOVES, WITH_TARGET, extras_in, result_schema
from batch2048.results.contents import PAGE
from batch2048.results.files import OutputFile, check_writable, whole_file
from batch2048.runner.options import Options
from batch2048.solvers.interface import STATUSES

Results: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_ROWS_AT_ONCE = 2**16


class Report(Mapping[str, pd.DataFrame]):
    """A summary's tables by name. `str` gives the terminal's text, and a notebook shows the page."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def __getitem__(self, name: str) -> pd.DataFrame:
        frame = self._document.frames[name].reset_index(drop=True)  # a copy, so the report stays as it is
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("uint64"), int))  # so that counts can be subtracted
        depth = "value" if name == "by_depth" else "depth"
        if depth in frame:  # it is text in files, because it may be inf
            frame[depth] = pd.to_numeric(frame[depth], errors="coerce")
        return frame

    def __iter__(self) -> Iterator[str]:
        return iter(self._document.frames)

    def __len__(self) -> int:
        return len(self._document.frames)

    def __repr__(self) -> str:
        return as_text(self._document)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, as `--html` does."""
        check_writable(OutputFile(Path(path), PAGE))
        page = self._page()
        with whole_file(Path(path)) as stream:
            stream.write(page.encode())

    def _repr_html_(self) -> str:
        """A frame keeps the page's style away from the notebook, and the notebook's away from the page."""
        style = "width: 100%; height: 40rem; border: 0; resize: vertical"
        page = html.escape(self._page())
        return f'<iframe sandbox title="batch2048 report" style="{style}" srcdoc="{page}"></iframe>'

    def _page(self) -> str:
        from batch2048.reports.document.page import as_html  # only a page needs Jinja

        return as_html(self._document, "batch2048 report")


def report(
    results: Results | Iterable[Results],
    *,
    by: str | Sequence[str] = (),
    model: str | None = None,
    pass_at: PassAt = None,
    jobs: int | None = None,
) -> Report:
    """Summarises results as `batch2048 report` does, and returns a read-only mapping of DataFrames.

    `results` is a result file, a folder of them, a DataFrame from `solve_many`, `compare` or `read_results`,
    or a list of those. The tables are `solvers`, `tiles`, `lengths`, `problems`, `differences`, `slowest`, and
    `by_COLUMN` for each column in `by`. For the DataFrame of `grade`, they are `verdicts` and `by_COLUMN`, and
    with `model`, a column of that name or `pass_at`, as for `batch2048 grade`, also `models`.

    `str` of the report is the terminal's text, and a notebook shows it as the page.
    Raises ValueError for what holds no results or lacks a column of `by`, and OSError if a file can't be opened.
    """
    names = names_in(by)
    if isinstance(results, pd.DataFrame) and set(judge.COLUMNS) <= set(results):
        table = _table(results, pa.schema(judge.COLUMNS), "verdict", judge.VERDICTS)
        check_columns([*names, model or "id"], table.column_names)
        given = {"by": names, "model": model, "pass_at": results.attrs.get("pass_at") if pass_at is None else pass_at}
        return Report(document_of(table, GradeOptions.of(given), results.attrs.get("of_boards", ())))
    if model or pass_at:
        raise UserError("model= and pass_at= are for the DataFrame that `grade` returns")
    jobs = Options.of({"jobs": jobs}).jobs
    if isinstance(results, pd.DataFrame):  # sending its rows to workers would cost what tallying them does
        jobs = 1
    with each_notice_once():
        return Report(summarize(tally_of(_tables(results), names, jobs)))


def _tables(results: object) -> Iterable[Rows]:
    if isinstance(results, str | os.PathLike):
        return result_blocks(results)
    if isinstance(results, Iterable) and not isinstance(results, pd.DataFrame | Mapping):
        return chain.from_iterable(map(_tables, results))
    if not isinstance(results, pd.DataFrame):
        raise UserError(f"results must be paths or DataFrames, not {type(results).__name__}")
    table = _table(_with_result_names(results), result_schema(), "status", STATUSES)
    kept = {*WITH_ANY_MOVES, *WITH_TARGET} - set(extras_in(table.schema))  # as text, they claim nothing
    table = table.cast(pa.schema((each.name, TEXT if each.name in kept else each.type) for each in table.schema))
    return map(pa.table, table.to_batches(_ROWS_AT_ONCE))


def _with_result_names(frame: pd.DataFrame) -> pd.DataFrame:
    """`join=True` gives other names to the result columns whose own are taken."""
    return frame.assign(**{name: frame[label] for name, label in joined_columns(frame).items() if name != label})


def _table(frame: pd.DataFrame, schema: pa.Schema, outcome: str, outcomes: Sequence[str]) -> pa.Table:
    """The schema's columns must be there, and get its types. Any other holds numbers, truths, or else text."""
    if missing := [name for name in schema.names if name not in frame]:
        raise UserError(f"the DataFrame holds no results: it has no column {', '.join(missing)}")
    if unknown := set(frame[outcome].dropna().unique()) - set(outcomes):
        raise UserError(f"{excerpt(min(map(str, unknown)))} can't be the {outcome}")
    if "depth" in frame:  # with math.inf it holds objects, and 5 is not to become 5.0
        frame = frame.assign(depth=pd.to_numeric(frame["depth"], errors="coerce"))
    columns = {}
    for name, values in frame.items():
        is_number = pd.api.types.is_numeric_dtype(values)
        column = pa.array(values) if is_number else _texts(values)
        kind = schema.field(name).type if name in schema.names else column.type if is_number else pa.string()
        try:
            columns[str(name)] = column.cast(kind)
        except pa.ArrowException as error:
            raise UserError(f"the column {name} is not as batch2048 writes it: {error}") from None
    return pa.table(columns)


def _texts(values: pd.Series) -> pa.Array:
    """As a result file holds them."""
    try:
        column = pa.array(values)
    except (pa.ArrowException, OverflowError):  # objects of several types
        column = pa.array(values.map(str, na_action="ignore"), TEXT, from_pandas=True)
    return as_texts(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
