"""What a tally takes from each result row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.reports.tally.piles import COUNT, grouped
from batch2048.results.columns import REPEAT_COLUMN, is_constant
from batch2048.solvers.interface import STATUSES

LISTED = 10  # rows in a list
# The status, with `ok` told apart. An unchecked row has no answer to go by, and needs none. An unjudged one is from a
# comparison, which needs one.
GRADES = ("right", "wrong", "unchecked", "unjudged", *STATUSES[1:])
BOARD_KEY = ["id", "depth", "board"]
BEFORE_VERSION = "\x1f"
BY = "by "  # before the name of a column to group by

SHOWN_COLUMNS = [*BOARD_KEY, "solver", "status", "max_tile", "moves", "expected", "seconds", "error"]
LISTED_COLUMNS = [*SHOWN_COLUMNS, "size", "upper_bound"]
COUNTS = ["rows", "ok", *GRADES]
_DOUBT = "the true answer "  # in each error that runner/truth.py writes
_MEASURES = ["nodes", "seconds", "timed", "worst_seconds", "peak_mb"]
TOTALLED_COLUMNS = ["solver", *COUNTS, *_MEASURES, "max_tile", "total_length", "with_length", "reached", "missed"]
_OUTCOME = ["solver", "status", "correct", "in_doubt", "max_tile", "length", "reached"]


def first_failures(rows: pd.DataFrame) -> pd.DataFrame:
    """Each solver's smallest wrong answers and first rows of each other status, so that one can't hide the others.

    With them stay the rows of all who failed on those boards.
    """
    is_ok = rows["status"] == "ok"
    rows = pd.concat([rows[~is_ok], smallest_first(rows[is_ok])])
    is_listed = rows.groupby(["solver", "status"]).cumcount() < LISTED
    board = board_numbers(rows)
    return rows[is_listed | (board.isin(board[is_listed]) & ~rows.duplicated([*BOARD_KEY, "solver"]))]


def first_boards(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[board_numbers(rows) < LISTED].drop_duplicates([*BOARD_KEY, "solver"])


def measured(table: pa.Table, by: Iterable[str]) -> pa.Table:
    """The columns to list, to total and to group by, and the runs' times. `correct` and `length` need an `ok`."""
    names = [*LISTED_COLUMNS, "nodes", "peak_mb", *filter(REPEAT_COLUMN.fullmatch, table.column_names)]
    ok = pc.equal(table["status"], "ok")
    seconds = pa.array(seconds_in(table), from_pandas=True)
    correct = pc.equal(table["max_tile"], table["expected"])
    # Where `expected` can't judge an answer, a comparison says why in `error`, and in `correct` what it has proven.
    in_doubt = pc.and_(ok, table["error"].is_valid())
    if pc.any(in_doubt).as_py():
        in_doubt = pc.and_(ok, pc.match_substring(table["error"], _DOUBT).fill_null(False))
        correct = pc.if_else(in_doubt, table["correct"], correct)
    columns = {name: table[name] for name in names} | {
        "solver": solver_keys(table),
        "ok": ok,
        "correct": pc.if_else(ok, correct, None),
        "in_doubt": in_doubt,
        "length": pc.if_else(ok, pc.binary_length(table["moves"]), None).cast(pa.int64()),
        "seconds": seconds,
        "timed": seconds.is_valid().cast(COUNT),
        "worst_seconds": seconds,
        "reached": optional(table, "reached", pa.bool_()),
    }
    return pa.table(columns | {BY + name: _values(table, name) for name in by})


def by_outcome(rows: pa.Table, *keys: str) -> pa.Table:
    """The totalled columns of measured rows, for each outcome and each value of the keys.

    The rows of a group agree in all that is counted, so it is asked of the few groups and not of the many rows.
    """
    groups = grouped(rows, [*_OUTCOME, *keys], _MEASURES)
    columns = dict(zip(groups.column_names, groups.columns))
    truths = {status: pc.equal(groups["status"], status) for status in STATUSES}
    is_open = pc.and_not(truths["ok"], groups["correct"].is_valid())
    truths |= {
        "right": groups["correct"],
        "wrong": pc.invert(groups["correct"]),
        "unchecked": pc.and_not(is_open, groups["in_doubt"]),
        "unjudged": pc.and_(is_open, groups["in_doubt"]),
        "with_length": groups["length"].is_valid(),
        "reached": groups["reached"],
        "missed": pc.invert(groups["reached"]),
    }
    columns |= {
        name: pc.if_else(truth.fill_null(False), groups["rows"], 0).cast(COUNT) for name, truth in truths.items()
    }
    columns["total_length"] = pc.multiply(groups["length"], groups["rows"])
    # A wrong solver may say any number, so those that are no tile will become one group.
    said = groups["max_tile"].fill_null(-1).to_numpy()
    columns["tile"] = pa.array(said, mask=said & (said - 1) != 0)
    return pa.table(columns)


def solver_keys(table: pa.Table) -> pa.ChunkedArray | pa.Array:
    """Name and version in one text, since two versions are two solvers."""
    names, versions = table["solver"], table["solver_version"]
    if len(table) > 1 and is_constant(names) and is_constant(versions):  # usual, and much quicker
        return pa.repeat(solver_keys(table[:1])[0], len(table))
    return pc.binary_join_element_wise(names, versions, BEFORE_VERSION, null_handling="replace")


def seconds_in(table: pa.Table) -> Array:
    """NaN where there is no time. An edited file may hold a number that is none."""
    seconds = table["seconds"].to_numpy()
    return np.where((seconds >= 0) & (seconds < np.inf), seconds, np.nan)


def optional(table: pa.Table, name: str, kind: pa.DataType) -> pa.ChunkedArray | pa.Array:
    """A column that only some options write, or empty cells. One of that name and another type is a kept one."""
    return table[name] if pa.field(name, kind) in table.schema else pa.nulls(len(table), kind)


def without_blanks(texts: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Empty text becomes an empty cell, since CSV can't tell the two apart."""
    nulls = pa.nulls(len(texts), pa.string())  # given None instead, pyarrow 19 garbles a slice
    return pc.if_else(pc.equal(texts, ""), nulls, texts)


def smallest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """By the board's size, and then by its number of `tiles`, which is added."""
    return rows.assign(tiles=rows["board"].str.count("[1-9][0-9]*")).sort_values(["size", "tiles"], na_position="first")


def board_numbers(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby(BOARD_KEY, sort=False, dropna=False).ngroup()


def _values(table: pa.Table, name: str) -> pa.ChunkedArray | pa.Array:
    """Of a column to group by."""
    if name not in table.column_names and name == "length":
        return pc.binary_length(table["moves"]).cast(pa.int64())
    if name in table.column_names and table[name].type != pa.string():
        return table[name]
    return without_blanks(optional(table, name, pa.string()))  # only another file may have it
