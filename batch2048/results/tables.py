"""Tables to bytes. Each table is encoded on its own, by any process, and the parts are then only joined."""

import gzip
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.rules import judge_text
from batch2048.board.values.names import MAX_LINE
from batch2048.errors import UserError, excerpt
from batch2048.results.columns import TEXT, USERS_TEXT, schema_with_real_depth, with_real_depth
from batch2048.results.lines import LONGEST_NUMBER, lines_of
from batch2048.results.spreadsheet import VERSION_COLUMN, escape, holds_any, marked_versions

Encoded: TypeAlias = bytes | pa.Buffer

_QUOTED_IN_CSV = '",;\t\r\n'
_ESCAPED_IN_JSON = bytes(range(32)) + b'"\\'
_DICTIONARY_BYTES = 2**16  # Parquet then soon gives up its dictionary for a column whose values all differ
_SEPARATORS = {"csv": ",", "tsv": "\t"}


@dataclass(frozen=True)
class FileFormat:
    kind: str
    gzipped: bool = False

    @property
    def has_types(self) -> bool:
        """Otherwise users' columns must be given as text."""
        return self.kind == "parquet"

    def encode(self, table: pa.Table) -> Encoded:
        return self._packed(_ENCODERS[self.kind](table))

    def join(self, stream: BinaryIO, schema: pa.Schema, parts: Iterable[Encoded]) -> None:
        """Nothing is written before the first part is there."""
        if self.kind == "parquet":
            _join_parquet(stream, schema, parts)
            return
        start, between, end = self._framing(schema)
        is_empty = True
        for part in parts:
            stream.write(self._packed(start if is_empty else between))
            stream.write(part)
            stream.flush()
            is_empty = False
        stream.write(self._packed(start + end if is_empty else end))

    def write(self, stream: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        self.join(stream, schema, (self.encode(table) for table in tables if len(table)))

    def _framing(self, schema: pa.Schema) -> tuple[bytes, bytes, bytes]:
        """What stands before the parts, between them and after them."""
        if self.kind == "json":
            return b"[\n", b",\n", b"\n]\n"
        if self.kind in _SEPARATORS:
            names = _csv_cells(pa.array(schema.names)).to_pylist()
            return _SEPARATORS[self.kind].join(names).encode() + b"\n", b"", b""
        return b"", b"", b""

    def _packed(self, data: Encoded) -> Encoded:
        """Gzip files that follow one another are one gzip file."""
        return gzip.compress(data, compresslevel=3, mtime=0) if self.gzipped and len(data) else data


def _join_parquet(stream: BinaryIO, schema: pa.Schema, parts: Iterable[Encoded]) -> None:
    import pyarrow.parquet as pq

    schema = schema_with_real_depth(schema)
    with pq.ParquetWriter(stream, schema, dictionary_pagesize_limit=_DICTIONARY_BYTES) as writer:
        for part in parts:
            writer.write_table(pa.ipc.open_stream(part).read_all())


def _delimited(separator: str, table: pa.Table) -> pa.Buffer:
    """Not by Arrow's CSV writer, which quotes either all text or none."""
    cells = [_csv_cells(column) for _, column in _columns(table)]
    if VERSION_COLUMN in table.column_names and "status" in table.column_names:
        index = table.column_names.index(VERSION_COLUMN)
        texts = [column for column in cells if column.type == TEXT]
        cells[index] = marked_versions(cells[index], texts, table.column_names)
    between = [separator] * (len(cells) - 1)
    return _readable_lines(table, cells, ["", *between, "\n"], null="")


def _json_lines(ending: str, table: pa.Table) -> pa.Buffer:
    cells = []
    keys: list[str] = []
    for name, column in _columns(table):
        is_ours = table.schema.field(name).metadata != USERS_TEXT
        if is_ours and name == "board" and "status" not in table.column_names:  # a dataset has lists
            rows = pc.replace_substring(pc.replace_substring(pc.ascii_trim(column, "[]"), " ", ","), "/", "],[")
            cells.append(pc.binary_join_element_wise("[[", rows, "]]", ""))
        elif is_ours and name == "depth":
            cells.append(pc.if_else(pc.ascii_is_decimal(column), column, _json_cells(column)))
        else:
            cells.append(_json_cells(column))
        keys.append(("," if keys else "{") + msgspec.json.encode(name).decode() + ":")
    return _readable_lines(table, cells, [*keys, "}" + ending], null="null")


def _json_items(table: pa.Table) -> pa.Buffer:
    between = ",\n"
    return _json_lines(between, table)[: -len(between)]


def _readable_lines(table: pa.Table, cells: Sequence[pa.Array], around: Sequence[str], null: str) -> pa.Buffer:
    """Refuses a row that no command could read back."""
    texts = [column for column in cells if column.type == TEXT]
    room = MAX_LINE - len("".join(around)) - LONGEST_NUMBER * len(cells)
    if sum(column.nbytes for column in texts) > room:
        lengths = np.sum([pc.utf8_length(column).fill_null(0) for column in texts], axis=0)
        if lengths.max() > room:
            row_id = excerpt(str(table["id"][lengths.argmax()]))
            cause = f"the row {row_id} is longer than {MAX_LINE // 2**20} MB, the limit of CSV and JSON results"
            raise UserError(f"{cause}; write a .parquet file, or don't keep its long column")
    return pa.py_buffer(lines_of(cells, around, null))


def _judge_text(table: pa.Table) -> bytes:
    boards = ([row.split() for row in board.split("/")] for board in table["board"].to_pylist())
    return "".join(map(judge_text, boards)).encode()


def arrow_bytes(table: pa.Table, compression: str | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


_ENCODERS: dict[str, Callable[[pa.Table], Encoded]] = {
    **{kind: partial(_delimited, separator) for kind, separator in _SEPARATORS.items()},
    "jsonl": partial(_json_lines, "\n"),
    "json": _json_items,
    "parquet": lambda table: arrow_bytes(with_real_depth(table)),
    "judge": _judge_text,  # boards only
}


def _columns(table: pa.Table) -> list[tuple[str, pa.Array]]:
    columns = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns)
    return list(zip(table.column_names, columns))


def _csv_cells(column: pa.Array) -> pa.Array:
    """Text is escaped for spreadsheets, and quoted where that is needed."""
    if column.type != TEXT:
        return column
    texts = escape(column)
    if not holds_any(texts, _QUOTED_IN_CSV.encode()):
        return texts
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, f"[{_QUOTED_IN_CSV}]"), quoted, texts)


def _json_cells(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    if holds_any(column, _ESCAPED_IN_JSON):
        return pa.array(map(msgspec.json.encode, column.to_pylist()), pa.string())
    return pc.binary_join_element_wise('"', column, '"', "")
