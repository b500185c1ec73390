"""Tables to bytes. Each writer takes a binary stream, the schema, and the tables as they come."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from batch2048.formats.spreadsheet import escape

Writer = Callable[[Any, pa.Schema, Iterable[pa.Table]], None]

_OUR_OWN_TEXT = ("depth", "solver_version", "status", "board")


def _write_delimited(separator: str, stream: Any, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    def write(table: pa.Table) -> None:
        columns, quoting = table.columns, "none"
        for index, field in enumerate(table.schema):
            if field.type == pa.string() and field.name not in _OUR_OWN_TEXT and _has_marks(columns[index]):
                columns[index] = escape(columns[index])
                if pc.any(pc.match_substring_regex(columns[index], '[",;\t\r\n]')).as_py():
                    quoting = "needed"  # Arrow then quotes all text, so plain tables go without
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.table(columns, table.column_names), text, options)
        stream.write(text.getvalue())
        stream.flush()

    header = pa.table([[name] for name in schema.names], [str(index) for index in range(len(schema))])
    write(header)
    for table in tables:
        write(table)


def _has_marks(texts: pa.ChunkedArray) -> bool:
    """A quick look at the raw bytes, for anything that might need escaping or quotes."""
    data = (bytes(chunk.buffers()[2] or b"") for chunk in texts.chunks)
    return any(len(text.translate(None, b'=+-@",;\t\r\n')) < len(text) for text in data)


def _json_lines(table: pa.Table) -> bytes:
    records = table.to_pylist()
    for record in records:
        if (record.get("depth") or "").isdigit():
            record["depth"] = int(record["depth"])
        if "status" not in record:  # a dataset, not results
            record["board"] = msgspec.Raw(f"[[{record['board'].replace(' ', ',').replace('/', '],[')}]]")
    return msgspec.json.Encoder().encode_lines(records)


def _write_jsonl(stream: Any, _schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    for table in tables:
        stream.write(_json_lines(table))
        stream.flush()


def _write_json(stream: Any, _schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    before = b"\n"
    stream.write(b"[")
    for table in tables:
        stream.write(before + _json_lines(table)[:-1].replace(b"\n", b",\n"))
        before = b",\n"
    stream.write(b"\n]\n")


def _write_parquet(stream: Any, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(stream, schema) as writer:
        for table in tables:
            writer.write_table(table)


def _write_judge(stream: Any, _schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    for table in tables:
        boards = (f"{board.count('/') + 1}/{board}/" for board in table["board"].to_pylist())
        stream.write("".join(boards).replace("/", "\n").encode())


WRITERS: dict[str, Writer] = {
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "jsonl": _write_jsonl,
    "json": _write_json,
    "parquet": _write_parquet,
    "judge": _write_judge,  # boards only
}
