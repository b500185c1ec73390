"""Sources that have columns already: Parquet, and whatever offers an Arrow stream."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.inputs.block import Block, Layout, blocks_of_batches
from batch2048.inputs.layout.columns import unused
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.lines import BLOCK_BYTES
from batch2048.inputs.sheet import LISTS, as_texts

ROWS = Layout("row", bulk=4)  # as a number, a tile takes about four times its text's room

_ROWS_AT_ONCE = 2000


def read_parquet(stream: BinaryIO, reading: Reading) -> Iterator[Block]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=BLOCK_BYTES)
        schema = file.schema_arrow
        unread = _unread(schema, reading)
        columns = [name for name in schema.names if name not in unread] if unread else None
        # Group by group, since the categories of several may be too many for their type.
        groups = range(file.num_row_groups)
        batches = (batch for group in groups for batch in file.iter_batches(_ROWS_AT_ONCE, [group], columns, False))
        yield from _blocks(batches, schema, file.metadata.num_rows, reading)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Refusal(f"not a readable Parquet file: {error}") from None


def read_stream(table: Any, count: int, reading: Reading) -> Iterator[Block]:
    """`count` is that of its rows, or 0 if there is no telling."""
    try:
        batches = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowInvalid:  # a single column
        batches = pa.table({"board": pa.chunked_array(table)}).to_reader()
    slices = (part for batch in batches for part in pa.table(batch).to_batches(_ROWS_AT_ONCE))
    return _blocks(slices, batches.schema, count, reading)


def _unread(schema: pa.Schema, reading: Reading) -> list[str]:
    """Beside a `board` of single numbers, the other columns tell whether it only counts the boards."""
    may_count = any(field.name == "board" and pa.types.is_primitive(field.type) for field in schema)
    return [] if may_count else unused(schema.names, reading)


def _blocks(batches: Iterable[pa.RecordBatch], schema: pa.Schema, count: int, reading: Reading) -> Iterator[Block]:
    unread = _unread(schema, reading)
    lean = (_lean(reduce(_with_field, reading.paths, batch), unread) for batch in batches if batch)
    for block in blocks_of_batches(lean, ROWS):
        # pandas keeps a range index in the metadata alone, where it stays when rows are taken away.
        with suppress(TypeError, ValueError, KeyError):
            [index] = schema.pandas_metadata["index_columns"]
            start, step = index["start"], index["step"]
            if len(range(start, index["stop"], step)) == count and index["name"] not in (None, *schema.names):
                block.batch = block.batch.append_column(index["name"], pa.array(start + step * (block.places - 1)))
        yield block


def _lean(batch: pa.RecordBatch, unread: list[str]) -> pa.RecordBatch:
    """Columns that nothing uses keep only their names.

    A slice of string views or of categories would take all their text along, to whichever worker gets it.
    """
    used = batch.select([index for index, name in enumerate(batch.column_names) if name not in unread])
    columns = [
        values if pa.types.is_primitive(values.type) or isinstance(values, LISTS) else as_texts(values)
        for values in used.columns
    ]
    lean = pa.record_batch(columns + [pa.nulls(len(batch))] * len(unread), used.column_names + unread)
    return pa.concat_batches([lean])  # a copy, of just these rows


def _with_field(columns: pa.RecordBatch, path: str) -> pa.RecordBatch:
    """The values at a path such as `final.cells` become a column of their own."""
    with suppress(pa.ArrowException):
        if path not in columns.column_names:
            return columns.append_column(path, pc.struct_field(columns.to_struct_array(), path.split(".")))
    return columns
