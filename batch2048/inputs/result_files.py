"""Reading a result file back. docs/formats.md describes the format's versions."""

import os
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Boards
from batch2048.errors import UserError, excerpt
from batch2048.inputs.sheet import ArrowBlock, Sheet, rows_where
from batch2048.inputs.sources import sources_of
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
from batch2048.results.spreadsheet import unescape
from batch2048.solvers.interface import PER_MOVE, STATUSES
from batch2048.values.board_text import parse_tiles
from batch2048.values.reading import ANY_SHAPE, Reading
from batch2048.values.shapes import arrange
from batch2048.values.texts import Texts

_TELLTALE = ("id", "solver", "status", "max_tile", "board")


def is_result_sheet(sheet: Sheet) -> bool:
    return all(map(sheet.find, _TELLTALE))


def as_typed(sheet: Sheet) -> Sheet:
    """Takes off what was added to a result file's text to keep it from a spreadsheet."""
    if sheet.escaped and is_result_sheet(sheet):
        escaped, version = sheet.column, _format_version(sheet)
        sheet.names, sheet.escaped = unescape(pa.array(sheet.names), version).to_pylist(), False
        sheet.column = lambda index: unescape(escaped(index), version)
    return sheet


def _format_version(sheet: Sheet) -> int:
    """Told by the built-in solvers' versions. Those of users' solvers have no dots."""
    releases = {version for version in sheet.named("solver_version").unique().to_pylist() if "." in (version or "")}
    return 1 if releases == {"0.1.0"} else 2


def own_schema(sheet: Sheet) -> pa.Schema:
    """That of the run which wrote a result file, going by its first sheet."""
    if not is_result_sheet(sheet):
        missing = ", ".join(name for name in _TELLTALE if not sheet.find(name))
        advice = "`batch2048 solve` makes one"
        raise UserError(f"{sheet.block.origin}: not a result file: it has no column {missing}; {advice}")
    kept, extras = [name for name in sheet.names if name and not is_result_column(name)], list[str]()
    for group in (WITH_ANY_MOVES, WITH_TARGET) if _format_version(sheet) > 1 else ():
        if kept[: len(group)] == list(group) and all(_is_own(sheet, pa.field(*own)) for own in group.items()):
            kept, extras = kept[len(group) :], extras + list(group)
    runs = sum(REPEAT_COLUMN.fullmatch(name) is not None for name in sheet.names)
    return result_schema(bool(sheet.find(PER_MOVE[0])), runs, extras, kept)


def _is_own(sheet: Sheet, extra: pa.Field) -> bool:
    """Or is it a kept column of that name?"""
    if isinstance(sheet.block, ArrowBlock) and sheet.column(sheet.names.index(extra.name)).type == TEXT:
        return False
    values = _blank_as_null(sheet.named(extra.name, exact_first=True)).drop_null().unique()
    with suppress(pa.ArrowInvalid):
        _converted(values, extra)
        return extra.type != TRUTH or set(_tidied(values, TRUTH).to_pylist()) <= {"true", "false"}
    return False


def read_tables(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[pa.Table]:
    """From a result file, or a folder of them."""
    reading, is_empty = Reading(encoding=encoding), True
    for source in sources_of(os.fspath(path)):
        schema = None
        for block in source.blocks(reading):
            sheet, is_empty = as_typed(block.sheet(reading)), False
            schema = schema or own_schema(sheet)
            yield table_of(sheet, schema)
    if is_empty:
        raise UserError(f"{'standard input' if path == '-' else os.fspath(path)}: the file holds no results")


def table_of(sheet: Sheet, schema: pa.Schema) -> pa.Table:
    columns = {field.name: _typed(sheet, field) for field in schema}
    unanswered = rows_where(pc.and_(pc.equal(columns["status"], "ok"), columns["max_tile"].is_null()))
    if unanswered and not sheet.faults:
        sheet.faults[unanswered[0]] = "the status is ok, but there is no max_tile"
    if sheet.faults:
        row = min(sheet.faults)
        raise UserError(f"{sheet.block.place(row)}: {sheet.faults[row]}")
    # CSV can't tell "no moves needed" from "no moves given". Only the former comes with a bound.
    has_moves = pc.or_(columns["upper_bound"].is_valid(), columns["moves"].is_valid())
    columns["moves"] = pc.if_else(has_moves, columns["moves"].fill_null(""), None)
    return pa.table(columns)


def boards_of(table: pa.Table) -> tuple[Boards, dict[int, str]]:
    """The boards of result rows, with depth 0, and the cause for each row that has none."""
    tiles = parse_tiles(Texts.from_arrow(table["board"].combine_chunks()))
    return arrange(tiles, ANY_SHAPE, table["size"].fill_null(0).to_numpy()), tiles.faults


def _typed(sheet: Sheet, field: pa.Field) -> pa.Array:
    own = sheet.find(field.name)
    if field.type != TEXT and len(own) == 1 and sheet.column(own[0]).type == field.type:
        return sheet.column(own[0])
    texts = sheet.named(field.name, exact_first=True)
    if field.name in ("id", "solver", "status"):
        values = texts.fill_null("")
    else:
        values = _blank_as_null(texts) if field.type != TEXT or is_result_column(field.name) else texts
    try:
        return _converted(values, field)
    except pa.ArrowInvalid:
        for text in values.unique():
            try:
                _converted(pa.array([text.as_py()], TEXT), field)
            except pa.ArrowInvalid:
                sheet.faults.setdefault(
                    values.index(text).as_py(), f"{excerpt(text.as_py())} can't be the {field.name}"
                )
                break
        return pa.nulls(len(values), field.type)


def _blank_as_null(texts: pa.Array) -> pa.Array:
    is_blank = pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts))
    return pc.if_else(is_blank, None, texts) if pc.any(is_blank).as_py() else texts


def _converted(values: pa.Array, field: pa.Field) -> pa.Array:
    """Takes what pandas and Excel make of a result file too: 16.0, TRUE, 0,25."""
    if field.name in ("depth", "status"):
        encoded = values.dictionary_encode()
        tidy = _tidied(encoded.dictionary, field.type)
        if field.name == "depth":
            pc.if_else(pc.equal(tidy, "inf"), None, tidy).cast(pa.uint16())  # raises on what is no depth
        elif not set(tidy.to_pylist()) <= set(STATUSES):
            raise pa.ArrowInvalid
        return tidy.take(encoded.indices)
    with suppress(pa.ArrowInvalid):
        return values.cast(field.type)
    return _tidied(values, field.type).cast(field.type)


def _tidied(values: pa.Array, kind: pa.DataType) -> pa.Array:
    values = pc.utf8_lower(pc.utf8_trim_whitespace(values))
    return (
        pc.replace_substring(values, ",", ".")
        if kind == REAL
        else pc.replace_substring_regex(values, r"[.,]0{0,2}$", "")
    )
