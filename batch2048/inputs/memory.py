"""Boards that a Python program hands over: an array, a DataFrame or any iterable."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Number
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.inputs.block import Block, blocks_of_batches, rows_in
from batch2048.inputs.json_records import json_blocks
from batch2048.inputs.lines import Line
from batch2048.inputs.sheet import dig
from batch2048.rules import MAX_SIZE
from batch2048.values.notation import plain_name
from batch2048.values.python_objects import text_of
from batch2048.values.reading import Reading

if TYPE_CHECKING:
    import pandas as pd

_Unread = Callable[[tuple[str, ...]], set[str]]


def read_memory(boards: Any, reading: Reading, size: int, keep: Sequence[str]) -> Iterator[Block]:
    board = plain_name(reading.board or "board")
    asked_for = set(map(plain_name, [*keep, *reading.columns.values(), "id"]))

    @lru_cache
    def unread(names: tuple[str, ...]) -> set[str]:
        """Columns that nothing uses may hold anything, so only their first cell is read, to tell the layout."""
        plain = set(map(plain_name, names))
        if board not in plain or "max_tile" in plain or reading.anchor != "board":
            return set()
        return {name for name in names if plain_name(name) not in {*asked_for, board, "depth", "expected"}}

    if hasattr(boards, "columns") and hasattr(boards, "iloc"):
        if list(boards.columns) == list(range(len(boards))) and reading.board is None:
            _refuse_one_board(boards.values, reading)
        levels = [name for name in boards.index.names if plain_name(str(name)) in asked_for and name not in boards]
        return blocks_of_batches(_frame_batches(boards.reset_index(levels), size, unread), "row")
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iuf":
        is_flat = boards.ndim == 2 and reading.exact_shape
        if not is_flat and (boards.ndim != 3 or (boards.shape[1] != boards.shape[2] and not reading.shape)):
            raise UserError(f"an array of boards has the shape (count, N, N), not {boards.shape}; or give shape=")
        if boards.size:
            return blocks_of_batches(_array_batches(boards, size), "item")
    if isinstance(boards, Mapping) or not isinstance(boards, Iterable):
        raise UserError(f"boards must be a path, a DataFrame, an array or an iterable, not {type(boards).__name__}")
    is_short = isinstance(boards, Sequence) and len(boards) <= MAX_SIZE
    if is_short and all(isinstance(row, list | tuple | np.ndarray) for row in boards):
        _refuse_one_board(boards, reading)
    return json_blocks(_as_json(boards, reading.paths, unread), [], size, "item")


def _array_batches(boards: Array, size: int) -> Iterator[pa.RecordBatch]:
    count = rows_in(size, boards[0].size)
    for start in range(0, len(boards), count):
        part = boards[start : start + count]
        part = part.filled(0) if hasattr(part, "filled") else part  # a masked cell is empty
        lists = pa.array(part.astype(part.dtype.newbyteorder("="), copy=False).ravel())
        for length in reversed(part.shape[1:]):
            lists = pa.FixedSizeListArray.from_arrays(lists, length)
        yield pa.record_batch([lists], ["board"])


def _frame_batches(frame: "pd.DataFrame", size: int, unread: _Unread) -> Iterator[pa.RecordBatch]:
    names = tuple(map(str, frame.columns))
    count = rows_in(size, 128)  # a row's length isn't known before it is read
    for start in range(0, len(frame), count):
        columns = []
        for name, (_, values) in zip(names, frame.iloc[start : start + count].items()):
            if name in unread(names):
                first = _column(values.iloc[:1])
                columns.append(pa.concat_arrays([first, pa.nulls(len(values) - 1, first.type)]))
            else:
                columns.append(_column(values))
        yield pa.record_batch(columns, names)


def _column(values: "pd.Series") -> pa.Array:
    """Numbers stay numbers, and all else becomes text."""
    if values.dtype.kind in "iuf" or str(values.dtype) in ("str", "string"):
        with suppress(pa.ArrowException, TypeError):
            return pa.table([pa.array(values)], ["values"])["values"].combine_chunks()
    texts = [None if missing else text_of(value) for value, missing in zip(values.tolist(), values.isna().tolist())]
    return pa.array(texts, pa.string())


def _as_json(items: Iterable[Any], paths: list[str], unread: _Unread) -> Iterator[Line]:
    """Like JSON's records, these name their own columns. Each is spelled at once, since its maker may change it."""
    for number, item in enumerate(items, 1):
        if type(item) is list or not isinstance(item, Mapping):
            texts = {"board": text_of(item)}
        else:
            record = {text_of(name) or "": value for name, value in item.items()} or {"board": None}
            for path in paths:
                if (found := dig(record, path, lambda value: value)) is not None:
                    record[path] = found
            skipped = unread(tuple(record)) if number > 1 else ()
            texts = {name: None if name in skipped else text_of(value) for name, value in record.items()}
        yield number, msgspec.json.encode(texts).decode()


def _refuse_one_board(rows: Any, reading: Reading) -> None:
    """N rows of N numbers are one board by mistake more often than they are N flat ones."""
    is_square = len(rows) > 1 and all(len(row) == len(rows) and isinstance(row[0], Number) for row in rows)
    if is_square and np.prod(reading.exact_shape or 0) != len(rows):
        raise UserError('this looks like one board: put it in a list, or give flat boards as {"board": ...}')
