"""Tables to bytes. Each writer takes a binary stream, the schema, and the tables as they come."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.formats.spreadsheet import escape

Writer = Callable[[Any, pa.Schema, Iterable[pa.Table]], None]


def _write_delimited(separator: str, stream: Any, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """Joined in Arrow, but not by its CSV writer, which quotes either all text or none."""
    header = separator.join(_protected(pa.array(schema.names)).to_pylist()).encode() + b"\n"
    for table in tables:
        cells = [
            _protected(column) if column.type == pa.string() and name != "board" else column.cast(pa.string())
            for name, column in zip(table.column_names, map(pa.ChunkedArray.combine_chunks, table.columns))
        ]
        lines = pc.binary_join_element_wise(*cells, separator, null_handling="replace")
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()
        stream.writelines([header, text, b"\n"])
        stream.flush()
        header = b""


def _protected(texts: pa.Array) -> pa.Array:
    """Escaped for spreadsheets, and quoted where that is needed."""
    raw = bytes(texts.buffers()[2] or b"")
    if len(raw.translate(None, b'=+-@",;\t\r\n')) == len(raw):  # the usual case, and quick to see
        return texts
    texts = escape(texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",;\t\r\n]'), quoted, texts)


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
