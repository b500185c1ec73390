"""Parquet."""

from collections.abc import Iterator
from functools import reduce
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from batch2048.errors import UserError
from batch2048.inputs.block import SAMPLE, Block, blocks_of_batches
from batch2048.inputs.lines import MOST_ROWS
from batch2048.values.reading import Reading


def read_parquet(stream: BinaryIO, origin: str, reading: Reading, size: int) -> Iterator[Block]:
    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20)
        batches = _joined(file.iter_batches(2 * SAMPLE, use_threads=False), size)
        yield from blocks_of_batches((reduce(_with_field, reading.paths, batch) for batch in batches), "row")
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{origin}: not a readable Parquet file: {error}") from None


def _joined(batches: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    """A row's length isn't known before it is read. As a number, a tile takes about four times its text's room."""
    some = []
    for batch in batches:
        some.append(batch)
        if sum(map(len, some)) >= MOST_ROWS or sum(part.nbytes for part in some) >= 4 * size:
            yield pa.concat_batches(some)
            some = []
    if some:
        yield pa.concat_batches(some)


def _with_field(columns: pa.RecordBatch, path: str) -> pa.RecordBatch:
    table = pa.table(columns)
    for _ in range(path.count(".")):
        table = table.flatten()
    if path in columns.schema.names or path not in table.column_names:
        return columns
    return columns.append_column(path, table[path].combine_chunks())
