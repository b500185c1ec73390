"""A result table as numpy arrays.

Workers tally, and must not pay for importing pandas. pyarrow imports it in `to_numpy`, and wherever
a Python value becomes an Arrow one, so columns are read here from their buffers.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.solvers.interface import STATUSES

GRADES = ("right", "wrong", "unchecked", *STATUSES[1:])  # the status, with `ok` told apart by `expected`
RIGHT, WRONG, UNCHECKED, TIMED_OUT = range(4)

Row = dict[str, Any]
SolverKey = tuple[str, str]  # name and version

_GRADE_OF_STATUS = {status: UNCHECKED + place for place, status in enumerate(STATUSES)}
_LISTED_COLUMNS = (
    *("id", "size", "depth", "board", "status", "max_tile", "moves"),
    *("upper_bound", "expected", "seconds", "error"),
)


class Rows:
    """Numbers are floats, with NaN for an empty cell."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.solver, self.solvers = solvers_of(table)
        self.seconds, self.tile = seconds_in(table), numbers(table["max_tile"])
        self.nodes = numbers(table["nodes"])
        self.length = numbers(pc.binary_length(table["moves"]))

        status, statuses = coded(table["status"])
        self.grade = np.array([_GRADE_OF_STATUS[name] for name in statuses], np.int8)[status]
        self.ok = self.grade == UNCHECKED
        matches = numbers(pc.equal(table["max_tile"], table["expected"]))
        self.grade[self.ok & (matches == 1)] = RIGHT
        self.grade[self.ok & (matches == 0)] = WRONG

    def __len__(self) -> int:
        return len(self.table)

    def optional(self, name: str, kind: pa.DataType) -> Array | None:
        """A column that only some options write. One of that name and another type was kept from the input."""
        if name in self.table.column_names and self.table.schema.field(name).type == kind:
            return numbers(self.table[name])
        return None

    def listed(self, places: Array) -> list[Row]:
        if not len(places):
            return []
        return take(self.table.select(_LISTED_COLUMNS), places).to_pylist()

    def smallest(self, places: Array, count: int) -> list[Row]:
        """The rows with the smallest boards, each with its `place` in the table and its number of `tiles`."""
        if not len(places):
            return []
        sizes = np.nan_to_num(numbers(self.table["size"])[places])
        small = sizes <= np.sort(sizes)[:count][-1]
        places, sizes = places[small], sizes[small]
        tiles = _tile_counts(take(self.table["board"], places))
        order = np.lexsort((tiles, sizes))[:count]
        found = zip(self.listed(places[order]), places[order].tolist(), tiles[order].tolist())
        return [row | {"place": place, "tiles": number} for row, place, number in found]


def solvers_of(table: pa.Table) -> tuple[Array, list[SolverKey]]:
    solver, solvers = combinations(coded(table["solver"]), coded(table["solver_version"]))
    return solver, [(name or "", version or "") for name, version in solvers]


def seconds_in(table: pa.Table) -> Array:
    """An edited file may hold a number that is no time."""
    seconds = numbers(table["seconds"])
    return np.where((seconds >= 0) & (seconds < np.inf), seconds, np.nan)


def smallness(row: Row) -> tuple[int, int]:
    return row["size"] or 0, row["tiles"]


def numbers(column: pa.ChunkedArray | pa.Array) -> Array:
    array = _whole(column).cast(pa.float64(), safe=False)
    if array.null_count == len(array):
        return np.full(len(array), np.nan)
    validity, data = array.buffers()
    values = np.frombuffer(data, np.float64, len(array), 8 * array.offset)
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little").view(np.bool_)
    return np.where(valid[array.offset : array.offset + len(array)], values, np.nan)


def coded(column: pa.ChunkedArray | pa.Array) -> tuple[Array, list[Any]]:
    """Each cell's place among the column's values, and those values in the order met."""
    array = _whole(column)
    if len(array) > 1 and array.slice(1).equals(array.slice(0, len(array) - 1)):  # usual, and quicker than hashing
        return np.zeros(len(array), np.intp), [array[0].as_py()]
    encoded = array.dictionary_encode(null_encoding="encode")
    places = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(array))
    return places.astype(np.intp), encoded.dictionary.to_pylist()


def combinations(*columns: tuple[Array, list[Any]]) -> tuple[Array, list[tuple[Any, ...]]]:
    """Like `coded`, for several coded columns together."""
    if all(len(values) == 1 for _, values in columns):
        return columns[0][0], [tuple(values[0] for _, values in columns)]
    shape = [len(values) for _, values in columns]
    places, met = coded(_arrow(np.ravel_multi_index([places for places, _ in columns], shape)))
    parts = [[values[at] for at in own.tolist()] for (_, values), own in zip(columns, np.unravel_index(met, shape))]
    return places, list(zip(*parts))


def take(data: Any, places: Array) -> Any:
    return data.take(_arrow(places))


def _arrow(values: Array) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(np.ascontiguousarray(values, np.int64))])


def _whole(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _tile_counts(boards: pa.ChunkedArray) -> Array:
    return np.nan_to_num(numbers(pc.count_substring_regex(boards, "[1-9][0-9]*")))
