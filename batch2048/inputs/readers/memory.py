"""Boards that a Python program hands over: an array, a DataFrame or any iterable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from numbers import Number
from typing import Any

import numpy as np
import pyarrow as pa

from batch2048.boards import Array
from batch2048.errors import UserError
from batch2048.inputs.block import Block, in_batches, most_rows
from batch2048.inputs.layout.columns import named_board
from batch2048.inputs.sheet import ArrowBlock, dig
from batch2048.rules import MAX_SIZE
from batch2048.values.board_numbers import holds_numbers
from batch2048.values.notation import plain_name
from batch2048.values.python_objects import text_of
from batch2048.values.reading import Reading

ORIGIN = "boards"

_ALWAYS_READ = {"depth", "expected", "size", "n"}


def is_frame(boards: Any) -> bool:
    return hasattr(boards, "columns") and hasattr(boards, "iloc")


def read_memory(boards: Any, reading: Reading, size: int, keep: Sequence[str]) -> Iterator[Block]:
    asked_for = set(map(plain_name, [*keep, *reading.columns.values(), "id"]))
    if is_frame(boards):
        return _read_frame(boards, reading, size, asked_for)
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iuf":
        is_flat = boards.ndim == 2 and reading.exact_shape
        if not is_flat and (boards.ndim != 3 or (boards.shape[1] != boards.shape[2] and not reading.shape)):
            raise UserError(f"an array of boards has the shape (count, N, N), not {boards.shape}; or give shape=")
        if boards.size:
            return _read_array(boards, size)
    if isinstance(boards, Mapping) or not isinstance(boards, Iterable):
        raise UserError(f"boards must be a path, a DataFrame, an array or an iterable, not {type(boards).__name__}")
    return _read_iterable(boards, reading, size, asked_for)


def _read_array(boards: Array, size: int) -> Iterator[Block]:
    at_once = min(most_rows(size), max(size // boards[0].size, 1))
    for start in range(0, len(boards), at_once):
        part = boards[start : start + at_once]
        part = part.filled(0) if hasattr(part, "filled") else part  # a masked cell is empty
        lists = pa.array(part.astype(part.dtype.newbyteorder("="), copy=False).ravel())
        for length in reversed(part.shape[1:]):
            lists = pa.FixedSizeListArray.from_arrays(lists, length)
        yield ArrowBlock(np.arange(len(part)) + start + 1, {}, pa.record_batch([lists], ["board"]), unit="item")


def _read_frame(frame: Any, reading: Reading, size: int, asked_for: set[str]) -> Iterator[Block]:
    if list(frame.columns) == list(range(len(frame))) and reading.board is None:
        _refuse_one_board(frame.values, reading)
    levels = [name for name in frame.index.names if plain_name(str(name)) in asked_for and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    at_once = most_rows(size) // 4  # a row's length isn't known before it is read
    for start in range(0, len(frame), at_once):
        part = frame.iloc[start : start + at_once]
        columns = _columns(list(map(str, frame.columns)), [own for _, own in part.items()], reading, asked_for)
        yield ArrowBlock(np.arange(len(part)) + start + 1, {}, columns, unit="row")


def _read_iterable(boards: Iterable[Any], reading: Reading, size: int, asked_for: set[str]) -> Iterator[Block]:
    is_short = isinstance(boards, Sequence) and len(boards) <= MAX_SIZE
    if is_short and all(isinstance(row, list | tuple | np.ndarray) for row in boards):
        _refuse_one_board(boards, reading)
    first = 1
    for batch in in_batches(map(_record, boards), _weight, size):
        for path in reading.paths:
            for record in batch:
                if (found := dig(record, path, lambda value: value)) is not None:
                    record[path] = found
        names = list(dict.fromkeys(chain.from_iterable(batch)))
        columns = _columns(names, [[record.get(name) for record in batch] for name in names], reading, asked_for)
        fields = list(map(tuple, batch)) if len(named_board(names, ORIGIN, reading)) > 1 else []
        yield ArrowBlock(np.arange(first, first + len(batch)), {}, columns, fields=fields, unit="item")
        first += len(batch)


def _columns(names: list[str], columns: list[Any], reading: Reading, asked_for: set[str]) -> pa.RecordBatch:
    """Of a column that nothing reads, the first cell is enough to tell the layout."""
    board, arrays = named_board(names, ORIGIN, reading), []
    read = asked_for | _ALWAYS_READ | {plain_name(names[index]) for index in board}
    reads_all = not board or reading.anchor != "board" or "max_tile" in map(plain_name, names)
    for index, (name, values) in enumerate(zip(names, columns)):
        if reads_all or plain_name(name) in read:
            arrays.append(_array(values, is_board=board == [index]))
        else:
            first = _array(list(islice(values, 1)), is_board=False)
            arrays.append(pa.concat_arrays([first, pa.nulls(len(values) - 1, first.type)]))
    return pa.record_batch(arrays, names)


def _record(item: Any) -> dict[str, Any]:
    """A copy, since a generator may hand over the same board again and again, changed in place."""
    if type(item) is list or not isinstance(item, Mapping):
        return {"board": _copied(item)}
    return {text_of(name) or "": _copied(value) for name, value in item.items()} or {"board": None}


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.tolist() if value.dtype != np.float32 else text_of(value)
    if type(value) in (list, tuple, np.ndarray):
        return [row.tolist() if isinstance(row, np.ndarray) else row[:] if type(row) is list else row for row in value]
    return value if value is None or isinstance(value, int | float | Mapping) else text_of(value)


def _weight(record: dict[str, Any]) -> int:
    board = record.get("board")
    return 4 * len(board) ** 2 if isinstance(board, list) and len(board) <= MAX_SIZE else 128


def _array(values: Any, is_board: bool) -> pa.Array:
    """From a list or a Series. Numbers and plain lists of them stay numbers, and all else becomes text."""
    if not isinstance(values, list):
        if values.dtype.kind in "iuf" or str(values.dtype) in ("str", "string"):
            with suppress(pa.ArrowException, TypeError):
                return pa.table([pa.array(values)], ["values"])["values"].combine_chunks()
        values = [None if missing else value for value, missing in zip(values.tolist(), values.isna().tolist())]
    if is_board:
        lists = [value if type(value) is list else _copied(value) for value in values]
        if set(map(type, lists)) <= {list, type(None)} and _are_plain(chain.from_iterable(filter(None, lists))):
            with suppress(pa.ArrowException, OverflowError):
                if holds_numbers((numbers := pa.array(lists)).type):
                    return numbers
    return pa.array(map(text_of, values), pa.string())


def _are_plain(parts: Iterable[Any]) -> bool:
    """Arrow would take a set for a row, and True for 1.0."""
    parts = list(parts)
    if set(map(type, parts)) <= {list, tuple}:
        parts = chain.from_iterable(parts)
    return set(map(type, parts)) <= {int, float, type(None)}


def _refuse_one_board(rows: Any, reading: Reading) -> None:
    """N rows of N numbers are one board by mistake more often than they are N flat ones."""
    is_square = len(rows) > 1 and all(len(row) == len(rows) and isinstance(row[0], Number) for row in rows)
    if is_square and np.prod(reading.exact_shape or 0) != len(rows):
        raise UserError('this looks like one board: put it in a list, or give flat boards as {"board": ...}')
