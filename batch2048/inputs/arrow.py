"""Sources that have columns already: Parquet, and whatever offers an Arrow stream."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from batch2048.errors import UserError
from batch2048.inputs.block import SAMPLE, Block, blocks_of_batches
from batch2048.inputs.layout.columns import unused
from batch2048.inputs.lines import MOST_ROWS
from batch2048.inputs.sheet import LISTS, as_texts
from batch2048.values.reading import Reading

_ROWS_AT_ONCE = 4 * SAMPLE


def read_parquet(stream: BinaryIO, origin: str, reading: Reading, size: int) -> Iterator[Block]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20)
        schema = file.schema_arrow
        unread = _unread(schema, reading)
        columns = [name for name in dict.fromkeys(schema.names) if name not in unread] if unread else None
        # Group by group, since the categories of several may be too many for their type.
        groups = range(file.num_row_groups)
        batches = (batch for group in groups for batch in file.iter_batches(_ROWS_AT_ONCE, [group], columns, False))
        yield from blocks_of_batches(_joined(_used(batches, schema, file.metadata.num_rows, reading), size), "row")
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{origin}: not a readable Parquet file: {error}") from None


def read_stream(table: Any, count: int, reading: Reading, size: int) -> Iterator[Block]:
    """`count` is that of its rows, or 0 if there is no telling."""
    try:
        batches = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowInvalid:  # a single column
        batches = pa.table({"board": pa.chunked_array(table)}).to_reader()
    slices = (batch.slice(start, _ROWS_AT_ONCE) for batch in batches for start in range(0, len(batch), _ROWS_AT_ONCE))
    return blocks_of_batches(_joined(_used(slices, batches.schema, count, reading), size), "row")


def _unread(schema: pa.Schema, reading: Reading) -> list[str]:
    """Beside a `board` of single numbers, the other columns tell whether it only counts the boards."""
    may_count = "board" in schema.names and pa.types.is_primitive(schema.types[schema.names.index("board")])
    return [] if may_count else unused(schema.names, reading)


def _used(batches: Iterable[pa.RecordBatch], schema: pa.Schema, count: int, reading: Reading) -> Iterator[Any]:
    """Columns that nothing uses keep only their names."""
    unread = dict.fromkeys(_unread(schema, reading))
    index = _range_index(schema, count)
    start = 0
    for batch in batches:
        batch = reduce(_with_field, reading.paths, batch)
        columns = [(name, _lean(values)) for name, values in zip(batch.schema.names, batch) if name not in unread]
        columns += [(name, pa.nulls(len(batch))) for name in unread]
        columns += [(name, np.array(values[start : start + len(batch)])) for name, values in index.items()]
        start += len(batch)
        yield pa.record_batch([values for _, values in columns], [name for name, _ in columns])


def _range_index(schema: pa.Schema, count: int) -> dict[str, range]:
    """pandas keeps such an index in the metadata alone, where it stays when rows are taken away."""
    try:
        [index] = schema.pandas_metadata["index_columns"]
        values = range(index["start"], index["stop"], index["step"])
        return (
            {str(index["name"]): values} if len(values) == count and index["name"] not in (None, *schema.names) else {}
        )
    except (TypeError, ValueError, KeyError):
        return {}


def _lean(values: pa.Array) -> pa.Array:
    """A slice of string views or of categories would take all their text along, to whichever worker gets it."""
    return values if pa.types.is_primitive(values.type) or isinstance(values, LISTS) else as_texts(values)


def _joined(batches: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    """A row's length isn't known before it is read. As a number, a tile takes about four times its text's room."""
    some = []
    rows = length = 0
    for batch in batches:
        some.append(batch)
        rows += len(batch)
        length += pa.concat_batches([batch]).get_total_buffer_size()  # `nbytes` fails on lists of string views
        if rows >= MOST_ROWS or (length >= 4 * size and rows >= SAMPLE):
            yield pa.concat_batches(some)
            some = []
            rows = length = 0
    if some:
        yield pa.concat_batches(some)


def _with_field(columns: pa.RecordBatch, path: str) -> pa.RecordBatch:
    table = pa.table(columns)
    for _ in range(path.count(".")):
        table = table.flatten()
    if path in columns.schema.names or path not in table.column_names:
        return columns
    return columns.append_column(path, table[path].combine_chunks())
