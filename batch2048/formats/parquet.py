"""Parquet."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from batch2048.errors import UserError
from batch2048.formats.sheet import Column, Reading, Sheet
from batch2048.formats.table import with_board_columns

_ROWS = 2048  # a row's length isn't known before it is read


def read_parquet(stream: Any, origin: str, reading: Reading) -> Iterator[Sheet]:
    first = 1
    try:
        for batch in pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20).iter_batches(_ROWS, use_threads=False):
            sheet = Sheet(range(first, first + len(batch)), batch.schema.names, partial(_texts, batch), unit="row")
            yield with_board_columns(sheet, origin, reading)
            first += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{origin}: not a readable Parquet file: {error}") from None


def _texts(batch: pa.RecordBatch, index: int) -> Column:
    values = batch.column(index)
    if pa.types.is_floating(values.type):  # Arrow would write a long id with an exponent
        return [None if value is None else repr(value) for value in values.to_pylist()]
    try:
        return values.cast(pa.string()).to_pylist()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists and the like
        return [None if value is None else _as_json(value) for value in values.to_pylist()]


def _as_json(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    # JSON spells NaN as null, which would pass for an empty cell.
    if "null" in text and ("nan" in (spelled := repr(value)) or "inf" in spelled):
        return spelled
    return text
