"""What a tally takes from each result row."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.results.columns import REPEAT_COLUMN
from batch2048.solvers.interface import STATUSES

LISTED = 10  # rows in a list
GRADES = ("right", "wrong", "unchecked", *STATUSES[1:])  # the status, with `ok` told apart by `expected`
BOARD_KEY = ["id", "depth", "board"]
BEFORE_VERSION = "\x1f"

SHOWN_COLUMNS = [*BOARD_KEY, "solver", "status", "max_tile", "moves", "expected", "seconds", "error"]
LISTED_COLUMNS = [*SHOWN_COLUMNS, "size", "upper_bound"]
TOTALLED_COLUMNS = [
    *("ok", *GRADES, "max_tile", "nodes", "reached", "missed"),
    *("length", "with_length", "seconds", "timed", "worst_seconds", "peak_mb"),
]


def measured(table: pa.Table) -> pa.Table:
    """The rows with all those columns, and the times of their runs. A column that counts rows holds truths."""
    columns = {name: table[name] for name in [*LISTED_COLUMNS, "nodes", "peak_mb"]}
    columns |= {name: table[name] for name in filter(REPEAT_COLUMN.fullmatch, table.column_names)}
    columns |= {status: pc.equal(table["status"], status) for status in STATUSES}
    ok = columns["ok"]
    correct = pc.equal(table["max_tile"], table["expected"])
    length = pc.if_else(ok, pc.binary_length(table["moves"]), None).cast(pa.int64())
    seconds = pa.array(seconds_in(table), from_pandas=True)
    reached = optional(table, "reached", pa.bool_())
    columns |= {
        "solver": solver_keys(table),
        "right": pc.and_(ok, correct).fill_null(False),
        "wrong": pc.and_not(ok, correct).fill_null(False),
        "unchecked": pc.and_(ok, correct.is_null()),
        "length": length,
        "with_length": length.is_valid(),
        "seconds": seconds,
        "timed": seconds.is_valid(),
        "worst_seconds": seconds,
        "reached": reached,
        "missed": pc.invert(reached),
    }
    return pa.table(columns)


def solver_keys(table: pa.Table) -> pa.ChunkedArray:
    """Name and version in one text, since two versions are two solvers."""
    return pc.binary_join_element_wise(
        table["solver"], table["solver_version"], BEFORE_VERSION, null_handling="replace"
    )


def seconds_in(table: pa.Table) -> Array:
    """NaN where there is no time. An edited file may hold a number that is none."""
    seconds = table["seconds"].to_numpy()
    return np.where((seconds >= 0) & (seconds < np.inf), seconds, np.nan)


def optional(table: pa.Table, name: str, kind: pa.DataType) -> pa.ChunkedArray | pa.Array:
    """A column that only some options write, or empty cells. One of that name and another type is a kept one."""
    if name in table.column_names and table[name].type == kind:
        return table[name]
    return pa.nulls(len(table), kind)


def smallest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """By the board's size, and then by its number of `tiles`."""
    tiles = rows["board"].str.count("[1-9][0-9]*")
    return rows.assign(tiles=tiles).sort_values(["size", "tiles"], na_position="first")
