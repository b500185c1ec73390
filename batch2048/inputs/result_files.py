"""Reading a result file back. docs/reference/stored-formats.md describes the format's versions."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array, Boards
from batch2048.board.values.board_text import parse_tiles
from batch2048.board.values.column_text import as_texts
from batch2048.board.values.notation import ANY_SHAPE
from batch2048.board.values.shapes import arrange
from batch2048.errors import UserError, excerpt
from batch2048.inputs.block import Block
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.settling import RESULT_COLUMNS
from batch2048.inputs.sheet import Sheet, rows_where, sheet_of
from batch2048.inputs.sources import Source, sources_of
from batch2048.results.columns import (
    ADDED,
    FIRST_MOVES,
    REAL,
    REPEAT_COLUMN,
    TEXT,
    TRUTH,
    WHOLE,
    WITH_ANY_MOVES,
    WITH_TARGET,
    is_result_column,
    kept_names,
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
    """That of the run which wrote a result file. Older files may have kept columns under the names of added ones."""
    kept = [name for name in sample.names if name and not is_result_column(name)]
    extras: list[str] = []
    for group in WITH_ANY_MOVES, WITH_TARGET:
        own = [name for name in group if name not in sample.layout.partitions]  # a mirrored file leaves the others out
        comes_next = sample.layout.result_version > 1 and own and kept[: len(own)] == own
        if comes_next and all(_is_extra(sample, field) for field in pa.schema(group) if field.name in own):
            extras += group
            kept = [name for name in kept if name not in group]
    runs = len(list(filter(REPEAT_COLUMN.fullmatch, sample.names)))
    schema = result_schema(bool(sample.find(PER_MOVE[0])), runs, extras, kept)
    if kept[:1] == [FIRST_MOVES] and "shortest" not in extras and _are_first_moves(sample):
        return schema.set(schema.get_field_index(FIRST_MOVES), pa.field(FIRST_MOVES, TEXT, metadata=ADDED))
    return schema


def _are_first_moves(sheet: Sheet) -> bool:
    """Only solved boards have any, and the first of them starts the solution."""
    first_moves, moves = (sheet.named(name).fill_null("") for name in (FIRST_MOVES, "moves"))
    starts_alike = pc.equal(pc.utf8_slice_codeunits(first_moves, 0, 1), pc.utf8_slice_codeunits(moves, 0, 1))
    fits = pc.and_(starts_alike, pc.match_substring_regex(first_moves, "^L?R?U?D?$"))
    fits = pc.and_(fits, pc.equal(sheet.named("status"), "ok"))
    return pc.all(pc.or_(fits, pc.equal(first_moves, ""))).as_py()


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
        """All columns, or only those `columns` that the file has. `depth` and kept columns are text."""
        return table_of(sheet_of(self.block), self.schema, columns)

    def typed_table(self) -> pa.Table:
        """As `table`, but kept columns are not made text."""
        sheet = sheet_of(self.block)
        kept = kept_names(self.schema) if sheet.layout.unit == "row" else []
        table = table_of(sheet, self.schema, set(self.schema.names) - set(kept))
        for name in kept:
            table = table.append_column(name, sheet.values(name, exact_first=True))
        return table

    def where(self, is_wanted: Array) -> "ResultBlock":
        """Only those rows. Call it once `table` has found no fault."""
        block = replace(self.block, batch=self.block.batch.filter(is_wanted), places=self.block.places[is_wanted])
        return replace(self, block=block)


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


def typed_tables(path: str | os.PathLike[str], encoding: str | None = None) -> list[pa.Table]:
    """A kept column has the type that Parquet gives it. Where a folder's files disagree on that, it is text."""
    tables = list(map(ResultBlock.typed_table, result_blocks(path, encoding)))
    kinds: dict[str, set[pa.DataType]] = defaultdict(set)
    for table in tables:
        for field in table.schema:
            kinds[field.name].add(field.type)
    mixed = {name for name, types in kinds.items() if len(types - {pa.null()}) > 1}
    return [_with_texts(table, mixed) for table in tables]


def _with_texts(table: pa.Table, names: Collection[str]) -> pa.Table:
    for index, name in enumerate(table.column_names):
        if name in names:
            table = table.set_column(index, name, as_texts(table[name].combine_chunks()))
    return table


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
    if field.name == "depth" and values.type == REAL:
        values = values.cast(TEXT)  # 5.0 becomes 5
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
