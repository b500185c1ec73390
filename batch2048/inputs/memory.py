"""Boards that a Python program hands over: an array, a DataFrame, an Arrow stream or any iterable."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Number
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.notation import is_no_value, plain_name
from batch2048.board.values.python_objects import text_of
from batch2048.errors import UserError
from batch2048.inputs.arrow import ROWS, copy_of, cut_by_bytes, portable, read_stream
from batch2048.inputs.block import MOST_ROWS, Block, Layout, Record, blocks_of_batches, blocks_of_records
from batch2048.inputs.json_columns import add_paths, split_json
from batch2048.inputs.layout.columns import is_square, unused
from batch2048.inputs.layout.reading import Reading
from batch2048.options import spelled
from batch2048.results.columns import TEXT, is_result_column

if TYPE_CHECKING:
    import pandas as pd

_EAGER_LIBRARIES = ("pandas", "polars", "pyarrow")  # whose tables know their length
_ONE_RECORD = "if it is one record, put it in a list"


def refuse_foreign_frame(boards: object) -> None:
    """Asks its class, since a lazy frame may start work to answer."""
    kind = type(boards)
    if hasattr(kind, "columns") and hasattr(kind, "dtypes") and not hasattr(kind, "__arrow_c_stream__"):
        raise UserError(
            f"this {kind.__name__} offers no Arrow stream; give its .collect() or .compute() if it is lazy, "
            "or write it to Parquet and give the path"
        )


def count_of(boards: object) -> int:
    """Or 0 if there is no telling. A stream is not asked, since it might run its query to answer."""
    is_stream = hasattr(type(boards), "__arrow_c_stream__") and _library_of(boards) not in _EAGER_LIBRARIES
    return len(boards) if isinstance(boards, Sized) and not is_stream and not isinstance(boards, Mapping) else 0


def read_memory(boards: object, count: int, reading: Reading) -> Iterator[Block]:
    import pandas as pd

    if isinstance(boards, Mapping):
        boards = _frame_of_columns(boards, reading)
    if isinstance(boards, pd.DataFrame | pd.Series):
        levels = [name for name in boards.index.names if plain_name(str(name)) in reading.asked_for]
        if levels and boards.ndim == 1 and not any(isinstance(item, Mapping) for item in boards):
            boards = boards.to_frame("board")
        if isinstance(boards, pd.DataFrame):
            if list(boards.columns) == list(range(boards.shape[1])) and reading.board is None:
                _refuse_rows_of_boards(boards, reading)
            frame = boards.reset_index([name for name in levels if name not in boards])
            return blocks_of_batches(_frame_batches(frame, reading), ROWS)
    elif hasattr(type(boards), "__arrow_c_stream__"):  # before all else: a Polars frame iterates over its columns
        # DuckDB ends a relation's stream without a word once its connection runs another query, such as an INSERT.
        return read_stream(boards, count, reading, at_once=_library_of(boards) == "duckdb")
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iuf":
        is_flat = boards.ndim == 2 and reading.exact_shape
        if not is_flat and (boards.ndim != 3 or (boards.shape[1] != boards.shape[2] and not reading.shape)):
            raise UserError(f"an array of boards has the shape (count, N, N), not {boards.shape}; or give shape=")
        if boards.size:
            return blocks_of_batches(_array_batches(np.ma.filled(boards, 0)), Layout("item"))  # a masked cell is empty
    if not isinstance(boards, Iterable):
        raise UserError(f"boards must be a path, a DataFrame, an array or an iterable, not {type(boards).__name__}")
    if isinstance(boards, Sequence) and _may_be_one_board(boards, reading):
        raise _one_board_error(len(boards))
    if isinstance(boards, Sequence) and len(boards) > 1 and _are_rows(boards, 4) and not reading.exact_shape:
        raise _rows_of_four_error("numpy.reshape(boards, (-1, 4, 4))")
    return blocks_of_records(_as_json(boards, reading), Layout("item", partial(split_json, [])))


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


def _library_of(boards: object) -> str:
    return type(boards).__module__.partition(".")[0].lstrip("_")


def _frame_of_columns(columns: Mapping[object, object], reading: Reading) -> "pd.DataFrame":
    """A lazy mapping, as Hugging Face's `datasets` gives, decodes only the columns that are asked of it."""
    import pandas as pd

    unread = set(unused(list(map(str, columns)), reading))
    read = {name: _series(name, columns[name]) for name in columns if str(name) not in unread}
    lengths = set(map(len, read.values()))
    if len(lengths) > 1:
        raise UserError(f"the columns of the dict differ in length; {_ONE_RECORD}")
    for name, values in read.items():
        if plain_name(str(name)) == plain_name(reading.board or "board") and not reading.hex:
            _refuse_one_record(columns, name, values.tolist(), reading)
    index = pd.RangeIndex(max(lengths, default=1))
    return pd.DataFrame({name: read.get(name) for name in columns}, index)


def _refuse_one_record(columns: Mapping[object, object], name: object, boards: list[object], reading: Reading) -> None:
    """Its board would pass for a column of rows or of tiles, unless the other values are columns too."""
    are_tiles = len(boards) > 1 and all(isinstance(board, Number) for board in boards)
    if not are_tiles and not _may_be_one_board(boards, reading):
        return
    others = [columns[other] for other in columns if other != name]
    if not others or any(
        isinstance(cells, str) or not isinstance(cells, Sized) or len(cells) != len(boards) for cells in others
    ):
        raise _one_board_error(0 if are_tiles else len(boards))


def _series(name: object, values: object) -> "pd.Series":
    import pandas as pd

    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    if isinstance(values, np.ndarray) and values.ndim == 1:
        return pd.Series(values)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return pd.Series(pd.arrays.ArrowExtensionArray(values))
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise UserError(f"a dict must hold columns, but {name!r} is a {type(values).__name__}; {_ONE_RECORD}")
    return pd.Series(np.fromiter(values, object), dtype=object)


def _frame_batches(frame: "pd.DataFrame", reading: Reading) -> Iterator[pa.RecordBatch]:
    """Columns that nothing uses may hold anything, so only their first cell is read, to tell the layout."""
    names = list(map(str, frame.columns))
    unread = set(unused(names, reading))
    columns = [values for _, values in frame.items()]
    is_result = "max_tile" in names
    typed = [
        _typed(values) if _keeps_its_type(name, is_result, reading) else None for name, values in zip(names, columns)
    ]

    def rows(_: object, start: int, count: int) -> pa.RecordBatch:
        cells = []
        for name, values, whole in zip(names, columns, typed):
            if whole is not None:
                cells.append(copy_of(whole.slice(start, count).combine_chunks()))
            elif name in unread:
                cells.append(_first_cell(values.iloc[start : start + count]))
            else:
                cells.append(_column(values.iloc[start : start + count]))
        return pa.record_batch(cells, names)

    return cut_by_bytes([frame], rows) if names else iter([])


def _keeps_its_type(name: str, is_result: bool, reading: Reading) -> bool:
    """A column with a role is read as its text, so that a bad cell costs only its row."""
    if plain_name(name) in reading.with_a_role:
        return False
    if reading.keep is None:
        return reading.keep_all
    if is_result and not is_result_column(name):  # results keep what they kept before
        return True
    return reading.keep_all or plain_name(name) in reading.kept


def _typed(values: "pd.Series") -> pa.ChunkedArray | None:
    """None if Arrow has no one type for them."""
    try:
        whole = pa.chunked_array(pa.array(values))
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None
    return whole.cast(portable(whole.type, whole.num_chunks > 1))


def _first_cell(values: "pd.Series") -> pa.Array:
    return pa.concat_arrays([pa.array([text_of(values.iloc[0])], TEXT), pa.nulls(len(values) - 1, TEXT)])


def _column(values: "pd.Series") -> pa.Array:
    """Numbers, strings and Arrow's own arrays stay as they are, and all else becomes text."""
    if values.dtype.kind in "iuf" or str(values.dtype) in ("str", "string") or hasattr(values.dtype, "pyarrow_dtype"):
        with suppress(pa.ArrowException, TypeError):
            whole = pa.chunked_array(pa.array(values))
            return copy_of(whole.cast(portable(whole.type, True)).combine_chunks())
    return pa.array(map(_cell, values.tolist()), TEXT)


def _as_json(items: Iterable[object], reading: Reading) -> Iterator[Record]:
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
        yield Record(number, msgspec.json.encode(texts).decode())


def _cell(value: object) -> str | None:
    text = text_of(value)
    return None if text and not isinstance(value, str) and is_no_value(text) else text


def _refuse_rows_of_boards(frame: "pd.DataFrame", reading: Reading) -> None:
    """Of a frame whose columns have no names."""
    if len(frame) == frame.shape[1] and _may_be_one_board(frame.to_numpy(), reading):
        raise _one_board_error(len(frame))
    if len(frame) > 1 and frame.shape[1] == 4 and not reading.exact_shape:
        raise _rows_of_four_error("frame.to_numpy().reshape(-1, 4, 4)")


def _rows_of_four_error(as_grids: str) -> UserError:
    return UserError(
        f"rows of four numbers are either the rows of grids (give {as_grids}) "
        f"or a flat 2 × 2 board each (give {spelled('shape', '2x2')})"
    )


def _may_be_one_board(rows: Sequence[object] | Array, reading: Reading) -> bool:
    """N rows of N numbers are one board by mistake more often than they are N flat ones."""
    side = len(rows)
    if not 1 < side <= MAX_SIZE or np.prod(reading.exact_shape or 0) == side:
        return False
    return _are_rows(rows, side)


def _are_rows(rows: Iterable[object], width: int) -> bool:
    return all(
        isinstance(row, list | tuple | np.ndarray) and len(row) == width and isinstance(row[0], Number) for row in rows
    )


def _one_board_error(side: int) -> UserError:
    advice = "put it in a list"
    if is_square(side):
        advice += f", or give {spelled('shape', f'{math.isqrt(side)}x{math.isqrt(side)}')} if each row is a flat board"
    return UserError(f"this looks like one board: {advice}")
