"""Parquet."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from batch2048.errors import UserError
from batch2048.inputs.block import Block, in_batches
from batch2048.inputs.sheet import ArrowBlock
from batch2048.values.reading import Reading

_ROWS = 2048  # a row's length isn't known before it is read


def read_parquet(stream: Any, origin: str, reading: Reading, size: int) -> Iterator[Block]:
    first = 1
    try:
        batches = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20).iter_batches(_ROWS, use_threads=False)
        for some in in_batches(batches, lambda batch: max(batch.nbytes // 4, 32 * len(batch)), size):
            columns = pa.concat_batches(some)
            for path in reading.paths:
                columns = _with_field(columns, path)
            yield ArrowBlock(np.arange(first, first + len(columns)), {}, columns, unit="row")
            first += len(columns)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{origin}: not a readable Parquet file: {error}") from None


def _with_field(columns: pa.RecordBatch, path: str) -> pa.RecordBatch:
    table = pa.table(columns)
    for _ in range(path.count(".")):
        table = table.flatten()
    if path in columns.schema.names or path not in table.column_names:
        return columns
    return columns.append_column(path, table[path].combine_chunks())
