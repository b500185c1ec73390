"""Boards that a Python program hands over: an array, a DataFrame, an Arrow stream or any iterable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Number
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.notation import plain_name
from batch2048.board.values.python_objects import text_of
from batch2048.errors import UserError
from batch2048.inputs.arrow import ROWS, read_stream
from batch2048.inputs.block import MOST_ROWS, Block, Layout, blocks_of_batches, blocks_of_texts
from batch2048.inputs.json_columns import add_paths, split_json
from batch2048.inputs.layout.columns import unused
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.lines import Line
from batch2048.results.columns import TEXT

if TYPE_CHECKING:
    import pandas as pd

_FRAME_ROWS_AT_ONCE = 8000
_MISSING = ("nan", "NaN", "<NA>", "NaT")  # as Python spells what pandas calls so


def refuse_foreign_frame(boards: object) -> None:
    """Asks its class, since a lazy frame may start work to answer."""
    kind = type(boards)
    if hasattr(kind, "columns") and hasattr(kind, "dtypes") and not hasattr(kind, "__arrow_c_stream__"):
        raise UserError(
            f"this {kind.__name__} offers no Arrow stream; give its .collect() or .compute() if it is lazy, "
            "or write it to Parquet and give the path"
        )


def read_memory(boards: Any, count: int, reading: Reading) -> Iterator[Block]:
    import pandas as pd

    if isinstance(boards, pd.DataFrame | pd.Series):
        levels = [name for name in boards.index.names if plain_name(str(name)) in reading.asked_for]
        if levels and boards.ndim == 1 and not any(isinstance(item, Mapping) for item in boards):
            boards = boards.to_frame("board")
        if boards.ndim == 2:
            if list(boards.columns) == list(range(len(boards))) and reading.board is None:
                _refuse_one_board(boards.values, reading)
            frame = boards.reset_index([name for name in levels if name not in boards])
            return blocks_of_batches(_frame_batches(frame, reading), ROWS)
    elif hasattr(type(boards), "__arrow_c_stream__"):  # before all else: a Polars frame iterates over its columns
        return read_stream(boards, count, reading)
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iuf":
        is_flat = boards.ndim == 2 and reading.exact_shape
        if not is_flat and (boards.ndim != 3 or (boards.shape[1] != boards.shape[2] and not reading.shape)):
            raise UserError(f"an array of boards has the shape (count, N, N), not {boards.shape}; or give shape=")
        if boards.size:
            return blocks_of_batches(_array_batches(np.ma.filled(boards, 0)), Layout("item"))  # a masked cell is empty
    if isinstance(boards, Mapping) or not isinstance(boards, Iterable):
        raise UserError(f"boards must be a path, a DataFrame, an array or an iterable, not {type(boards).__name__}")
    is_short = isinstance(boards, Sequence) and len(boards) <= MAX_SIZE
    if is_short and all(isinstance(row, list | tuple | np.ndarray) for row in boards):
        _refuse_one_board(boards, reading)
    return blocks_of_texts(_as_json(boards, reading), Layout("item", partial(split_json, [])))


def _array_batches(boards: Array) -> Iterator[pa.RecordBatch]:
    kind = boards.dtype.newbyteorder("=")
    if kind.kind != "f" and (bits := np.bitwise_or.reduce(boards, axis=None)) >= 0:
        kind = np.min_scalar_type(bits)  # there is less to send
    count = MOST_ROWS // boards.shape[1] + 1
    for start in range(0, len(boards), count):
        lists = pa.array(boards[start : start + count].astype(kind).ravel())
        for length in reversed(boards.shape[1:]):
            lists = pa.FixedSizeListArray.from_arrays(lists, length)
        yield pa.record_batch([lists], ["board"])


def _frame_batches(frame: "pd.DataFrame", reading: Reading) -> Iterator[pa.RecordBatch]:
    """Columns that nothing uses may hold anything, so only their first cell is read, to tell the layout."""
    names = list(map(str, frame.columns))
    unread = set(unused(names, reading))
    for start in range(0, len(frame), _FRAME_ROWS_AT_ONCE):
        part = frame.iloc[start : start + _FRAME_ROWS_AT_ONCE]
        columns = [
            _first_cell(values) if name in unread else _column(values) for name, (_, values) in zip(names, part.items())
        ]
        yield pa.record_batch(columns, names)


def _first_cell(values: "pd.Series") -> pa.Array:
    return pa.array([text_of(values.iloc[0])] + [None] * (len(values) - 1), TEXT)


def _column(values: "pd.Series") -> pa.Array:
    """Numbers stay numbers, and all else becomes text."""
    if values.dtype.kind in "iuf" or str(values.dtype) in ("str", "string"):
        with suppress(pa.ArrowException, TypeError):
            return pa.chunked_array(pa.array(values)).combine_chunks()
    return pa.array(map(_cell, values.tolist()), TEXT)


def _as_json(items: Iterable[Any], reading: Reading) -> Iterator[Line]:
    """Like JSON's records, these name their own columns. Each is spelled at once, since its maker may change it."""
    unread = lru_cache(lambda names: set(unused(names, reading)))
    for number, item in enumerate(items, 1):
        if type(item) is list or not isinstance(item, Mapping):
            texts = {"board": text_of(item)}
        else:
            record = {text_of(name) or "": value for name, value in item.items()} or {"board": None}
            add_paths(record, reading.paths)
            skipped = unread(tuple(record)) if number > 1 else ()
            texts = {name: None if name in skipped else _cell(value) for name, value in record.items()}
        yield number, msgspec.json.encode(texts).decode()


def _cell(value: Any) -> str | None:
    text = text_of(value)
    return None if text in _MISSING and not isinstance(value, str) else text


def _refuse_one_board(rows: Any, reading: Reading) -> None:
    """N rows of N numbers are one board by mistake more often than they are N flat ones."""
    is_square = len(rows) > 1 and all(len(row) == len(rows) and isinstance(row[0], Number) for row in rows)
    if is_square and np.prod(reading.exact_shape or 0) != len(rows):
        raise UserError('this looks like one board: put it in a list, or give flat boards as {"board": ...}')
