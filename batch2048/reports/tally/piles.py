"""Tables that any number of rows can be put into, and that stay small.

A pile takes parts as they come, which costs next to nothing, and now and then merges them into one.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.results.columns import is_constant, to_pandas

# A table of totals has a row for each group. The names of its columns tell what they are.
USERS_KEYS = ["value", "second_value"]  # these may have any number of values
_KEYS = ("against", "solver", "model", "id", "size", "depth", "tile", "length", "time", "lap", *USERS_KEYS)
_PEAKS = {"max_tile", "worst_seconds", "peak_mb"}  # their total is their largest value; any other column's is its sum

COUNT = pa.uint64()  # pandas totals it more quickly than int64, which becomes a type that may be empty
MOST_GROUPS = 10_000
OTHERS = "(others)"

_FEW_ROWS = 256
_MOST_PARTS = 64
_MOST_WAITING_ROWS = 4096  # in a pile that may yet be sent to the parent
_MERGED_AT_ONCE = 2**15  # rows


def totalled(rows: pd.DataFrame) -> pd.DataFrame:
    """The groups are in the order met. A total is empty if all its cells are."""
    groups = rows.groupby([name for name in rows if name in _KEYS], sort=False, dropna=False)
    totals = groups.sum(min_count=1)
    for name in _PEAKS.intersection(rows):
        totals[name] = groups[name].max().array
    return totals.reset_index()


def totalled_with_others(rows: pd.DataFrame) -> pd.DataFrame:
    """In the groups that come after MOST_GROUPS, users' values all become OTHERS."""
    groups = totalled(rows)
    if len(groups) <= MOST_GROUPS:
        return groups
    for name in groups.filter(USERS_KEYS):
        groups[name] = groups[name].astype(object).mask(groups.index >= MOST_GROUPS, OTHERS)
    return totalled(groups)


class Pile:
    def __init__(self, shrunk: Callable[[pd.DataFrame], pd.DataFrame] = totalled) -> None:
        """`shrunk` returns what is worth keeping of some rows, among which are those that it returned before."""
        self.parts: list[pa.Table | pd.DataFrame] = []
        self._shrunk = shrunk
        self._waiting_rows = 0

    def put(self, *parts: pa.Table | pd.DataFrame, room: int = _MOST_WAITING_ROWS) -> None:
        self.parts += parts
        self._waiting_rows += sum(map(len, parts))
        if len(self.parts) > _MOST_PARTS or self._waiting_rows > room:
            self.frame()

    def merge(self, other: "Pile") -> None:
        self.put(*other.parts, room=_MERGED_AT_ONCE)

    def offer(self, rows: pa.Table | pd.DataFrame) -> None:
        """Most lists stay without parts, which cost time to send and to merge."""
        if len(rows):
            self.put(rows)

    def frame(self) -> pd.DataFrame:
        """All that was put, merged."""
        frames: list[pd.DataFrame] = []
        # Arrow joins small tables far more quickly than pandas does.
        for schema, alike in groupby(self.parts, lambda part: getattr(part, "schema", None)):
            parts = list(alike)
            frames += [to_pandas(pa.concat_tables(parts))] if schema else parts
        merged = self._shrunk(pd.concat(frames, ignore_index=True))
        self.parts = [merged]
        self._waiting_rows = 0
        return merged


def grouped(table: pa.Table, keys: list[str], names: Sequence[str] = ()) -> pa.Table:
    """A part for a pile of totals: the keys, the totals of the named columns, and the number of `rows`."""
    if len(table) <= _FEW_ROWS:  # each row is a group, which spares a small job the loading of Arrow's engine
        copy = table.select([*keys, *names]).take(np.arange(len(table)))  # a slice would keep its whole block alive
        return copy.append_column("rows", pa.repeat(1, len(table)))
    varying = [key for key in keys if not is_constant(table[key])]  # each key takes time, and most are constant
    totals = [(name, "max" if name in _PEAKS else "sum") for name in names]
    groups = table.group_by(varying, use_threads=False).aggregate([*totals, ([], "count_all")])
    constants = {key: pa.repeat(table[key][0], len(groups)) for key in keys}
    return pa.table(constants | dict(zip([*varying, *names, "rows"], groups.columns)))
