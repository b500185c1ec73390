"""Tables to bytes. Each table is encoded on its own, by any process, and the parts are then only joined."""

import gzip
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.results import spreadsheet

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
            start = _SEPARATORS[self.kind].join(_csv_texts(pa.array(schema.names)).to_pylist()).encode() + b"\n"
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


def _delimited(separator: str, table: pa.Table) -> pa.Buffer:
    """Joined in Arrow, but not by its CSV writer, which quotes either all text or none."""
    cells = [
        _csv_texts(column) if column.type == pa.string() and not _is_ours(table, name, "board") else _plain(column)
        for name, column in _columns(table)
    ]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", null_handling="replace")
    return _end_to_end(pc.binary_join_element_wise(*cells, separator, null_handling="replace"))


def _json_lines(ending: str, table: pa.Table) -> pa.Buffer:
    pieces: list[Any] = []
    for name, column in _columns(table):
        if _is_ours(table, name, "board") and "status" not in table.column_names:  # a dataset has lists
            rows = pc.replace_substring(pc.replace_substring(pc.ascii_trim(column, "[]"), " ", ","), "/", "],[")
            values = pc.binary_join_element_wise("[[", rows, "]]", "")
        elif _is_ours(table, name, "depth"):
            values = pc.if_else(pc.ascii_is_decimal(column), column, _json_texts(column))
        else:
            values = _json_texts(column) if column.type == pa.string() else _plain(column)
        pieces += [("," if pieces else "{") + msgspec.json.encode(name).decode() + ":", values]
    return _end_to_end(
        pc.binary_join_element_wise(*pieces, "}" + ending, "", null_handling="replace", null_replacement="null")
    )


def _judge_text(table: pa.Table) -> bytes:
    boards = (f"{board.count('/') + 1}/{board}/" for board in table["board"].to_pylist())
    return "".join(boards).replace("/", "\n").encode()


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


def _is_ours(table: pa.Table, name: str, ours: str) -> bool:
    """Whether it is our column `board` or `depth`, and not users' text of that name."""
    return name == ours and table.schema.field(name).metadata != USERS_TEXT


def _plain(column: pa.Array) -> pa.Array:
    """Arrow would write a short time with an exponent. Nine decimals are a nanosecond."""
    least, most = pc.min_max(column).as_py().values() if pa.types.is_floating(column.type) else (-1, -1)
    if least is None or not 0 <= least <= most < 1e9:
        return column.cast(pa.string())
    digits = pc.ascii_lpad(pc.round(pc.multiply(column, 1e9)).cast(pa.int64(), safe=False).cast(pa.string()), 10, "0")
    return pc.ascii_rtrim(pc.ascii_rtrim(pc.binary_replace_slice(digits, -9, -9, "."), "0"), ".")


def _holds_any(texts: pa.Array, characters: bytes) -> bool:
    raw = bytes(texts.buffers()[2] or b"")
    return len(raw.translate(None, characters)) < len(raw)


def _csv_texts(texts: pa.Array) -> pa.Array:
    """Escaped for spreadsheets, and quoted where that is needed."""
    if not _holds_any(texts, _NEEDS_CARE_IN_CSV):
        return texts
    texts = spreadsheet.escape(texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",;\t\r\n]'), quoted, texts)


def _json_texts(texts: pa.Array) -> pa.Array:
    if _holds_any(texts, _NEEDS_CARE_IN_JSON):
        return pa.array(map(msgspec.json.encode, texts.to_pylist()), pa.string())
    return pc.binary_join_element_wise('"', texts, '"', "")


def _end_to_end(texts: pa.Array) -> pa.Buffer:
    _, offsets, data = texts.buffers()
    return data[: int(np.frombuffer(offsets, np.int32)[len(texts)])]
