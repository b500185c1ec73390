"""Tables to bytes. Each table is encoded on its own, by any process, and the parts are then only joined."""

import gzip
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.rules import judge_text
from batch2048.results import spreadsheet
from batch2048.results.lines import lines_of

_NEEDS_CARE_IN_CSV = spreadsheet.FIRST_BYTES + b'",;'
_NEEDS_CARE_IN_JSON = bytes(range(32)) + b'"\\'
USERS_TEXT = {b"text": b"any"}  # as a field's metadata: even under the name `board` or `depth`, it may hold anything
_SEPARATORS = {"csv": ",", "tsv": "\t"}


@dataclass(frozen=True)
class FileFormat:
    kind: str
    gzipped: bool = False

    def encode(self, table: pa.Table) -> Any:
        """Returns bytes, or something like them."""
        return self._packed(_ENCODERS[self.kind](table))

    def join(self, stream: Any, schema: pa.Schema, parts: Iterable[Any]) -> None:
        """Nothing is written before the first part is there."""
        if self.kind == "parquet":
            import pyarrow.parquet as pq

            with pq.ParquetWriter(stream, schema) as writer:
                for part in parts:
                    writer.write_table(pa.ipc.open_stream(part).read_all())
            return
        start, between, end = (b"[\n", b",\n", b"\n]\n") if self.kind == "json" else (b"", b"", b"")
        if self.kind in _SEPARATORS:
            start = _SEPARATORS[self.kind].join(_csv_cells(pa.array(schema.names)).to_pylist()).encode() + b"\n"
        before, is_empty = self._packed(start), True
        for part in parts:
            stream.write(before)
            stream.write(part)
            stream.flush()
            before, is_empty = self._packed(between), False
        stream.write(self._packed(start + end if is_empty else end))

    def write(self, stream: Any, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        self.join(stream, schema, (self.encode(table) for table in tables if len(table)))

    def _packed(self, data: Any) -> Any:
        """Gzip files that follow one another are one gzip file."""
        return gzip.compress(data, compresslevel=3, mtime=0) if self.gzipped and len(data) else data


def _delimited(separator: str, table: pa.Table) -> Array:
    """Not by Arrow's CSV writer, which quotes either all text or none."""
    cells = [_csv_cells(column) for _, column in _columns(table)]
    return lines_of(cells, ["", *separator * (len(cells) - 1), "\n"], null="")


def _json_lines(ending: str, table: pa.Table) -> Array:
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
    return lines_of(cells, [*keys, "}" + ending], null="null")


def _judge_text(table: pa.Table) -> bytes:
    boards = ([row.split() for row in board.split("/")] for board in table["board"].to_pylist())
    return "".join(map(judge_text, boards)).encode()


def arrow_bytes(table: pa.Table, compression: str | None = None) -> pa.Buffer:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


_ENCODERS: dict[str, Callable[[pa.Table], Any]] = {
    **{kind: partial(_delimited, separator) for kind, separator in _SEPARATORS.items()},
    "jsonl": partial(_json_lines, "\n"),
    "json": lambda table: _json_lines(",\n", table)[:-2],
    "parquet": arrow_bytes,
    "judge": _judge_text,  # boards only
}


def _columns(table: pa.Table) -> list[tuple[str, pa.Array]]:
    columns = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns)
    return list(zip(table.column_names, columns))


def _holds_any(texts: pa.Array, characters: bytes) -> bool:
    raw = bytes(texts.buffers()[2] or b"")
    return any(character in raw for character in characters)


def _csv_cells(column: pa.Array) -> pa.Array:
    """Text is escaped for spreadsheets, and quoted where that is needed."""
    if column.type != pa.string() or not _holds_any(column, _NEEDS_CARE_IN_CSV):
        return column
    texts = spreadsheet.escape(column)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",;\t\r\n]'), quoted, texts)


def _json_cells(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    if _holds_any(column, _NEEDS_CARE_IN_JSON):
        return pa.array(map(msgspec.json.encode, column.to_pylist()), pa.string())
    return pc.binary_join_element_wise('"', column, '"', "")
