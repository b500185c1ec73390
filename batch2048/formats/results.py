"""The result table: its columns, and reading it back. This is version 1 of the format."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.errors import UserError, excerpt
from batch2048.formats.sheet import Column, Reading, Sheet, plain_name
from batch2048.formats.sources import FileSource
from batch2048.formats.spreadsheet import unescape
from batch2048.solvers.interface import PER_MOVE, STATUSES

TEXT, WHOLE, REAL = pa.string(), pa.int64(), pa.float64()
COLUMNS = {
    "id": TEXT,
    "size": WHOLE,
    "depth": TEXT,  # because it may be inf
    "solver": TEXT,
    "solver_version": TEXT,
    "status": TEXT,
    "max_tile": WHOLE,
    "moves": TEXT,
    **dict.fromkeys(PER_MOVE, WHOLE),
    "upper_bound": WHOLE,
    "expected": WHOLE,
    "correct": pa.bool_(),
    "nodes": WHOLE,
    "seconds": REAL,
    "peak_mb": REAL,
    "error": TEXT,
    "board": TEXT,
}
REPEAT_COLUMN = re.compile(r"seconds_run_\d+")

_TELLTALE = ("id", "solver", "status", "max_tile", "board")


def result_schema(per_move: bool = False, repeat: int = 1, kept: Sequence[str] = ()) -> pa.Schema:
    fields = [(name, kind) for name, kind in COLUMNS.items() if per_move or name not in PER_MOVE]
    fields += [(f"seconds_run_{run + 1}", REAL) for run in range(repeat if repeat > 1 else 0)]
    return pa.schema(fields + [(name, TEXT) for name in kept])


def is_result_column(name: str) -> bool:
    return plain_name(name) in COLUMNS or REPEAT_COLUMN.fullmatch(plain_name(name)) is not None


def is_result_sheet(sheet: Sheet) -> bool:
    return all(map(sheet.find, _TELLTALE))


def as_typed(sheet: Sheet) -> Sheet:
    """Takes off what was added to a result file's text to keep it from a spreadsheet."""
    if sheet.escaped and is_result_sheet(sheet):
        escaped = sheet.column
        sheet.names, sheet.escaped = list(map(unescape, sheet.names)), False
        sheet.column = lambda index: [text and unescape(text) for text in escaped(index)]
    return sheet


def kept_names(sheet: Sheet) -> list[str]:
    """The columns of a result file that came from its input."""
    return [name for name in sheet.names if name and not is_result_column(name)]


def read_tables(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[pa.Table]:
    source, empty = FileSource(path), True
    for sheet in source.sheets(Reading(encoding=encoding)):
        empty = False
        yield table_of(as_typed(sheet), source.origin)
    if empty:
        raise UserError(f"{source.origin}: the file holds no results")


def table_of(sheet: Sheet, origin: str) -> pa.Table:
    if not is_result_sheet(sheet):
        missing = ", ".join(name for name in _TELLTALE if not sheet.find(name))
        raise UserError(f"{origin}: not a result file: it has no column {missing}; `batch2048 solve` makes one")
    runs = sum(REPEAT_COLUMN.fullmatch(name) is not None for name in sheet.names)
    columns = {}
    for field in result_schema(bool(sheet.find(PER_MOVE[0])), runs, kept_names(sheet)):
        texts = sheet.named(field.name, exact_first=True) or [None] * len(sheet)
        columns[field.name] = _typed(texts, field, sheet)
    unanswered = pc.and_(pc.equal(columns["status"], "ok"), columns["max_tile"].is_null())
    if not sheet.faults and (row := pc.index(unanswered, True).as_py()) >= 0:
        sheet.faults.setdefault(row, "the status is ok, but there is no max_tile")
    if sheet.faults:
        row = min(sheet.faults)
        raise UserError(f"{sheet.place(origin, row)}: {sheet.faults[row]}")
    # CSV can't tell "no moves needed" from "no moves given". Only the former comes with a bound.
    has_moves = pc.or_(columns["upper_bound"].is_valid(), columns["moves"].is_valid())
    columns["moves"] = pc.if_else(has_moves, columns["moves"].fill_null(""), None)
    return pa.table(columns)


def _typed(texts: Column, field: pa.Field, sheet: Sheet) -> pa.Array:
    values = pa.array(texts, TEXT)
    if field.name in ("id", "solver", "status"):
        values = values.fill_null("")
    elif is_result_column(field.name):
        values = pc.if_else(pc.equal(pc.utf8_trim_whitespace(values), ""), None, values)
    try:
        return _converted(values, field)
    except pa.ArrowInvalid:
        for row in range(len(values)):
            try:
                _converted(values[row : row + 1], field)
            except pa.ArrowInvalid:
                sheet.faults.setdefault(row, f"{excerpt(texts[row] or '')} can't be the {field.name}")
                break
        return pa.nulls(len(values), field.type)


def _converted(values: pa.Array, field: pa.Field) -> pa.Array:
    """Takes what pandas and Excel make of a result file too: 16.0, TRUE, 0,25."""
    if field.type == TEXT and field.name not in ("depth", "status"):
        return values
    values = pc.utf8_trim_whitespace(values)
    if field.name == "status":
        values = pc.utf8_lower(values)
        if not pc.all(pc.is_in(values, pa.array(STATUSES))).as_py():
            raise pa.ArrowInvalid
        return values
    if field.type == REAL:
        return pc.replace_substring(values, ",", ".").cast(REAL)
    if not pc.all(pc.ascii_is_decimal(values), min_count=0).as_py():
        values = pc.replace_substring_regex(pc.utf8_lower(values), r"[.,]0{0,2}$", "")
    if field.name == "depth":
        pc.if_else(pc.equal(values, "inf"), None, values).cast(pa.uint16())  # raises on what is no depth
    return values.cast(field.type)


def to_pandas(data: pa.Table | pa.ChunkedArray) -> Any:
    """Integers stay integers beside empty cells."""
    import pandas as pd

    nullable = {WHOLE: pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return data.to_pandas(types_mapper=nullable.get, use_threads=False)


def to_frame(tables: Iterable[pa.Table], schema: pa.Schema | None = None) -> Any:
    """The DataFrame of the API, in which a depth is an integer or `math.inf`."""
    parts = list(tables) or [(schema or result_schema()).empty_table()]
    table = pa.concat_tables(parts, promote_options="default")
    frame, unlimited = to_pandas(table), pc.equal(table["depth"], "inf").fill_null(False)
    frame["depth"] = to_pandas(pc.if_else(unlimited, None, table["depth"]).cast(WHOLE))
    if pc.any(unlimited).as_py():
        frame["depth"] = frame["depth"].astype(object).mask(unlimited.to_numpy(), math.inf)
    return frame
