"""Boards that a Python program hands over: an array, a DataFrame or any iterable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from numbers import Number
from typing import Any

import numpy as np

from batch2048.boards import Array
from batch2048.compiling import entry_point
from batch2048.errors import UserError
from batch2048.formats.sheet import MAX_RECORD, SHEET_ROWS, Column, Reading, Sheet, in_batches, is_full, plain_name
from batch2048.formats.table import with_board_columns
from batch2048.rules import MAX_SIZE, MAX_TILE

ORIGIN = "boards"


def read_memory(boards: Any, reading: Reading) -> Iterator[Sheet]:
    if hasattr(boards, "columns") and hasattr(boards, "iloc"):
        return _read_frame(boards, reading)
    if isinstance(boards, np.ndarray):
        if boards.dtype.kind in "iuf" and (boards.ndim != 3 or boards.shape[1] != boards.shape[2]):
            raise UserError(f"an array of boards has the shape (count, N, N), not {boards.shape}")
        if boards.dtype.kind in "iu" and 0 < boards.shape[1] <= MAX_SIZE and not reading.log2:
            return _read_array(boards, reading)
    if isinstance(boards, Mapping) or not isinstance(boards, Iterable):
        raise UserError(f"boards must be a path, a DataFrame, an array or an iterable, not {type(boards).__name__}")
    return _read_iterable(boards, reading)


def text_of(value: Any) -> str | None:
    """Python's own spelling of a board is one that the board parser reads."""
    if value is None or isinstance(value, str):
        return value
    try:
        return str(_plain(value))
    except (ValueError, RecursionError):  # thousands of digits, or of nested lists
        return "enormous"


def _plain(value: Any) -> Any:
    if hasattr(value, "__array__"):
        return _plain(np.asarray(value).tolist()) if np.ndim(value) else np.asarray(value).item()
    if isinstance(value, set | frozenset):
        return f"set({value})"  # its braces would pass for a row's
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return value
    parts = list(islice(value, MAX_RECORD))
    return parts if set(map(type, parts)) == {int} else list(map(_plain, parts))


def _refuse_one_board(rows: Any) -> None:
    """N rows of N numbers are one board by mistake more often than they are N flat ones."""
    if len(rows) > 1 and all(len(row) == len(rows) and isinstance(row[0], Number) for row in rows):
        raise UserError('this looks like one board: put it in a list, or give flat boards as {"board": ...}')


def _read_frame(frame: Any, reading: Reading) -> Iterator[Sheet]:
    if list(frame.columns) == list(range(len(frame))) and reading.board_columns is None:
        _refuse_one_board(frame.values)
    if plain_name(str(frame.index.name)) == "id" and frame.index.name not in frame.columns:
        frame = frame.reset_index()

    def column(part: Any, index: int) -> Column:
        values = part.iloc[:, index]
        return [None if missing else text_of(value) for value, missing in zip(values.tolist(), values.isna())]

    for start in range(0, len(frame), SHEET_ROWS):
        part = frame.iloc[start : start + SHEET_ROWS]
        places = range(start + 1, start + len(part) + 1)
        sheet = Sheet(places, list(map(str, frame.columns)), partial(column, part), unit="row")
        yield with_board_columns(sheet, ORIGIN, reading)


def _read_iterable(boards: Iterable[Any], reading: Reading, first: int = 1) -> Iterator[Sheet]:
    if (
        isinstance(boards, Sequence)
        and len(boards) <= MAX_SIZE
        and all(isinstance(row, list | tuple | np.ndarray) for row in boards)
    ):
        _refuse_one_board(boards)
    records = (
        {str(name): text_of(value) for name, value in item.items()}
        if isinstance(item, Mapping)
        else {"board": text_of(item)}
        for item in boards
    )
    for batch in in_batches(records, lambda record: len(record.get("board") or "")):
        columns: dict[str, Column] = {
            name: [record.get(name) for record in batch] for name in dict.fromkeys(chain.from_iterable(batch))
        }
        sheet = Sheet.of(range(first, first + len(batch)), columns, {})
        sheet.unit, sheet.fields = "item", batch
        sheet.more_names_may_come = is_full(len(batch), sum(len(text or "") for text in columns.get("board", ())))
        yield with_board_columns(sheet, ORIGIN, reading, required=first == 1)
        first += len(batch)


def _read_array(boards: Array, reading: Reading) -> Iterator[Sheet]:
    for start in range(0, len(boards), SHEET_ROWS):
        tiles = np.require(boards[start : start + SHEET_ROWS], np.int64, ["C", "W", "E"])
        cells = np.empty(tiles.shape, np.uint8)
        if _encode(tiles.reshape(-1), cells.reshape(-1)):
            yield Sheet(range(start + 1, start + len(tiles) + 1), [], [].__getitem__, cells=cells, unit="item")
        else:  # the parser names the faults
            yield from _read_iterable(boards[start : start + SHEET_ROWS], reading, start + 1)


_CODE_OF_REMAINDER = np.zeros(37, np.uint8)  # 2^0 to 2^35 all differ modulo 37, and none is 0
_CODE_OF_REMAINDER[[2**exponent % 37 for exponent in range(36)]] = range(1, 37)


@entry_point
def _encode(tiles: Array, codes: Array) -> bool:
    """Returns whether all are tiles."""
    wrong = 0
    for index in range(len(tiles)):
        tile = tiles[index]
        wrong |= (tile & (tile - 1)) | (tile & -2 * MAX_TILE)
        codes[index] = _CODE_OF_REMAINDER[np.uint64(tile) % np.uint64(37)]
    return wrong == 0
