"""Reading a result file back. docs/reference/stored-formats.md describes the format's versions."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Boards
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.notation import ANY_SHAPE
from batch2048.board.values.shapes import arrange
from batch2048.errors import UserError, excerpt
from batch2048.inputs.block import Block
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.settling import RESULT_COLUMNS
from batch2048.inputs.sheet import Sheet, as_texts, rows_where, sheet_of
from batch2048.inputs.sources import Source, sources_of
from batch2048.results.columns import (
    REAL,
    REPEAT_COLUMN,
    TEXT,
    TRUTH,
    WHOLE,
    WITH_ANY_MOVES,
    WITH_TARGET,
    is_result_column,
    result_schema,
)
from batch2048.solvers.interface import PER_MOVE, STATUSES

# What a column may hold, by its name or else by its type.
_FORMS = {
    "depth": r"inf|\d{1,4}",
    "status": "|".join(STATUSES),
    WHOLE: r"-?\d{1,18}",
    REAL: r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf",
    TRUTH: "true|false",
}


def schema_of(sample: Sheet) -> pa.Schema:
    """That of the run which wrote a result file."""
    kept = [name for name in sample.names if name and not is_result_column(name)]
    extras: list[str] = []
    for group in WITH_ANY_MOVES, WITH_TARGET:
        comes_next = sample.layout.result_version > 1 and kept[: len(group)] == list(group)
        if comes_next and all(_is_extra(sample, field) for field in pa.schema(group)):
            extras += group
            del kept[: len(group)]
    runs = len(list(filter(REPEAT_COLUMN.fullmatch, sample.names)))
    return result_schema(bool(sample.find(PER_MOVE[0])), runs, extras, kept)


def _is_extra(sheet: Sheet, field: pa.Field) -> bool:
    """Or is it a kept column of that name? Parquet says so by its type."""
    values = sheet.values(field.name, exact_first=True)
    if values.type == TEXT and not sheet.layout.split:
        return False
    return not _misfits(_tidied(_blank_as_null(as_texts(values))), field)


@dataclass(frozen=True)
class ResultBlock:
    """Some rows of a result file. They are cheap to cut and to send, and any process can parse them."""

    block: Block
    schema: pa.Schema

    def __len__(self) -> int:
        return len(self.block)

    def table(self, columns: Collection[str] | None = None) -> pa.Table:
        """All columns, or those of the `columns` that the file has. Only those are checked."""
        return table_of(sheet_of(self.block), self.schema, columns)


def result_blocks(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[ResultBlock]:
    """From a result file, or a folder of them."""
    name = os.fspath(path)
    is_empty = True
    for source in sources_of(name):
        for block in source_blocks(source, encoding):
            is_empty = False
            yield block
    if is_empty:
        raise UserError(f"{'standard input' if name == '-' else name}: the file holds no results")


def read_tables(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[pa.Table]:
    return map(ResultBlock.table, result_blocks(path, encoding))


def source_blocks(source: Source, encoding: str | None = None) -> Iterator[ResultBlock]:
    for block in source.blocks(Reading(encoding=encoding)):
        if block.first == 0:
            sample = sheet_of(block.sample())
            if not block.layout.result_version:
                missing = ", ".join(filterfalse(sample.find, RESULT_COLUMNS))
                cause = f"not a result file: it has no column {missing}"
                raise UserError(f"{block.origin}: {cause}; `batch2048 solve` makes one")
            schema = schema_of(sample)
        yield ResultBlock(block, schema)


def table_of(sheet: Sheet, schema: pa.Schema, wanted: Collection[str] | None = None) -> pa.Table:
    names = [name for name in schema.names if wanted is None or name in wanted]
    needed = {*names, "upper_bound"} if "moves" in names else set(names)
    columns = {field.name: _typed(sheet, field) for field in schema if field.name in needed}
    if not sheet.faults and {"status", "max_tile"} <= needed:
        for row in rows_where(pc.and_(pc.equal(columns["status"], "ok"), columns["max_tile"].is_null())):
            sheet.blame(row, "the status is ok, but there is no max_tile")
    if sheet.faults:
        raise UserError(sheet.block.message(*min(sheet.faults.items())))
    if "moves" in needed:  # CSV can't tell "no moves needed" from "no moves given". Only the former comes with a bound.
        columns["moves"] = pc.coalesce(columns["moves"], pc.if_else(columns["upper_bound"].is_valid(), "", None))
    return pa.table({name: columns[name] for name in names})


def boards_of(table: pa.Table) -> tuple[Boards, dict[int, str]]:
    """The boards of result rows, with depth 0, and the cause for each row that has none."""
    tiles = parse_tiles(table["board"].combine_chunks())
    return arrange(tiles, ANY_SHAPE, table["size"].fill_null(0).to_numpy()), tiles.faults


def _typed(sheet: Sheet, field: pa.Field) -> pa.Array:
    values = sheet.values(field.name, exact_first=True)
    if values.type == field.type != TEXT:
        return values
    texts = as_texts(values)
    if field.name in ("id", "solver", "status"):
        texts = texts.fill_null("")
    elif field.type != TEXT or is_result_column(field.name):
        texts = _blank_as_null(texts)
    if field.name not in _FORMS:
        with suppress(pa.ArrowInvalid):
            return texts.cast(field.type)
    encoded = texts.dictionary_encode()
    tidy = _tidied(encoded.dictionary)
    if misfits := _misfits(tidy, field):
        row = encoded.indices.index(misfits[0]).as_py()
        sheet.blame(row, f"{excerpt(texts[row].as_py())} can't be the {field.name}")
        return pa.nulls(len(texts), field.type)
    return tidy.cast(field.type).take(encoded.indices)


def _blank_as_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(pc.utf8_trim_whitespace(texts), ""), None, texts)


def _tidied(texts: pa.Array) -> pa.Array:
    """Undoes what pandas and Excel make of a result file: 16.0, TRUE, 0,25."""
    texts = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), ",", ".")
    return pc.replace_substring_regex(texts, r"\.0{0,2}$", "")


def _misfits(texts: pa.Array, field: pa.Field) -> list[int]:
    form = _FORMS.get(field.name) or _FORMS[field.type]
    return rows_where(pc.invert(pc.match_substring_regex(texts, f"^({form})$")))
