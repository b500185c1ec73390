"""Reading a result file back. docs/formats.md describes the format's versions."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Boards
from batch2048.errors import UserError, excerpt
from batch2048.inputs.settling import RESULT_COLUMNS
from batch2048.inputs.sheet import Sheet, rows_where, sheet_of
from batch2048.inputs.sources import Source, sources_of
from batch2048.results.columns import (
    REAL,
    REPEAT_COLUMN,
    TEXT,
    TRUTH,
    WITH_ANY_MOVES,
    WITH_TARGET,
    is_result_column,
    result_schema,
)
from batch2048.solvers.interface import PER_MOVE, STATUSES
from batch2048.values.board_text import parse_tiles
from batch2048.values.reading import ANY_SHAPE, Reading
from batch2048.values.shapes import arrange


def schema_of(sample: Sheet) -> pa.Schema:
    """That of the run which wrote a result file."""
    version = sample.block.layout.result_version
    if not version:
        missing = ", ".join(filterfalse(sample.find, RESULT_COLUMNS))
        advice = "`batch2048 solve` makes one"
        raise UserError(f"{sample.block.origin}: not a result file: it has no column {missing}; {advice}")
    kept = [name for name in sample.names if name and not is_result_column(name)]
    extras: list[str] = []
    for group in WITH_ANY_MOVES, WITH_TARGET:
        comes_next = kept[: len(group)] == list(group)
        if version > 1 and comes_next and all(_is_extra(sample, field) for field in pa.schema(group)):
            extras += group
            del kept[: len(group)]
    runs = len(list(filter(REPEAT_COLUMN.fullmatch, sample.names)))
    return result_schema(bool(sample.find(PER_MOVE[0])), runs, extras, kept)


def _is_extra(sheet: Sheet, field: pa.Field) -> bool:
    """Or is it a kept column of that name?"""
    has_types = not sheet.block.layout.split
    if has_types and sheet.column(sheet.names.index(field.name)).type == TEXT:
        return False
    values = _blank_as_null(sheet.named(field.name, exact_first=True)).drop_null()
    if field.type == TRUTH:
        return set(_tidied(values, TRUTH).to_pylist()) <= {"true", "false"}
    return _converted(values, field) is not None


def read_tables(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[pa.Table]:
    """From a result file, or a folder of them."""
    tables = (table for source in sources_of(os.fspath(path)) for table in source_tables(source, encoding))
    table = None
    for table in tables:
        yield table
    if table is None:
        raise UserError(f"{'standard input' if path == '-' else os.fspath(path)}: the file holds no results")


def source_tables(source: Source, encoding: str | None = None) -> Iterator[pa.Table]:
    for block in source.blocks(Reading(encoding=encoding)):
        if block.first == 0:
            schema = schema_of(sheet_of(block.sample()))
        yield table_of(sheet_of(block), schema)


def table_of(sheet: Sheet, schema: pa.Schema) -> pa.Table:
    columns = {field.name: _typed(sheet, field) for field in schema}
    unanswered = rows_where(pc.and_(pc.equal(columns["status"], "ok"), columns["max_tile"].is_null()))
    if unanswered and not sheet.faults:
        sheet.faults[unanswered[0]] = "the status is ok, but there is no max_tile"
    if sheet.faults:
        row = min(sheet.faults)
        raise UserError(sheet.block.message(row, sheet.faults[row]))
    # CSV can't tell "no moves needed" from "no moves given". Only the former comes with a bound.
    has_moves = pc.or_(columns["upper_bound"].is_valid(), columns["moves"].is_valid())
    columns["moves"] = pc.if_else(has_moves, columns["moves"].fill_null(""), None)
    return pa.table(columns)


def boards_of(table: pa.Table) -> tuple[Boards, dict[int, str]]:
    """The boards of result rows, with depth 0, and the cause for each row that has none."""
    tiles = parse_tiles(table["board"].combine_chunks())
    return arrange(tiles, ANY_SHAPE, table["size"].fill_null(0).to_numpy()), tiles.faults


def _typed(sheet: Sheet, field: pa.Field) -> pa.Array:
    found = sheet.find(field.name)
    has_types = not sheet.block.layout.split
    if has_types and field.type != TEXT and len(found) == 1 and sheet.column(found[0]).type == field.type:
        return sheet.column(found[0])
    texts = sheet.named(field.name, exact_first=True)
    if field.name in ("id", "solver", "status"):
        texts = texts.fill_null("")
    elif field.type != TEXT or is_result_column(field.name):
        texts = _blank_as_null(texts)
    values = _converted(texts, field)
    if values is not None:
        return values
    wrong = next(text for text in texts.unique() if _converted(pa.repeat(text, 1), field) is None)
    sheet.faults.setdefault(texts.index(wrong).as_py(), f"{excerpt(wrong.as_py())} can't be the {field.name}")
    return pa.nulls(len(texts), field.type)


def _blank_as_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts)), None, texts)


def _converted(texts: pa.Array, field: pa.Field) -> pa.Array | None:
    """None if one doesn't fit. Takes what pandas and Excel make of a result file too: 16.0, TRUE, 0,25."""
    if field.name not in ("depth", "status"):
        with suppress(pa.ArrowInvalid):
            return texts.cast(field.type)
    encoded = texts.dictionary_encode()
    tidy = _tidied(encoded.dictionary, field.type)
    if field.name == "status" and not set(tidy.to_pylist()) <= set(STATUSES):
        return None
    with suppress(pa.ArrowInvalid):
        if field.name == "depth":
            pc.if_else(pc.equal(tidy, "inf"), None, tidy).cast(pa.uint16())  # raises on what is no depth
        return tidy.cast(field.type).take(encoded.indices)
    return None


def _tidied(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    if kind == REAL:
        return pc.replace_substring(texts, ",", ".")
    return pc.replace_substring_regex(texts, r"[.,]0{0,2}$", "")
