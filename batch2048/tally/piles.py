"""Tables that any number of rows can be put into, and that stay small.

A pile takes parts as they come, which costs next to nothing, and now and then merges them into one.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.results.columns import is_constant, to_pandas

PEAKS = ("max_tile", "worst_seconds", "peak_mb")  # the columns whose total is their largest value
COUNT = pa.uint64()  # pandas totals it more quickly than int64, which becomes a type that may be empty
MOST_GROUPS = 10_000
OTHERS = "(others)"

_FEW_ROWS = 256
_MOST_PARTS = 64
_MOST_WAITING_ROWS = 4096  # in a pile that may yet be sent to the parent


class Pile:
    def __init__(self) -> None:
        self.parts: list[pa.Table | pd.DataFrame] = []
        self._waiting_rows = 0

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        """What is worth keeping of those rows, some of which were shrunk before."""
        raise NotImplementedError

    def put(self, *parts: pa.Table | pd.DataFrame, room: int = _MOST_WAITING_ROWS) -> None:
        self.parts += parts
        self._waiting_rows += sum(map(len, parts))
        if len(self.parts) > _MOST_PARTS or self._waiting_rows > room:
            self.frame()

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
            frames += parts if schema is None else [to_pandas(pa.concat_tables(parts))]
        merged = self.shrunk(pd.concat(frames, ignore_index=True))
        self.parts = [merged]
        self._waiting_rows = 0
        return merged


class Totals(Pile):
    """For each group, the total of every other column, which is empty if all its cells are.

    The `unbounded` keys are users' values. In the groups that come after MOST_GROUPS, they all become OTHERS.
    """

    def __init__(self, *keys: str, unbounded: Sequence[str] = ()) -> None:
        super().__init__()
        self.keys = [*keys, *unbounded]
        self._unbounded = list(unbounded)

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        groups = totals_by(self.keys, rows)
        if not self._unbounded or len(groups) <= MOST_GROUPS:
            return groups
        groups = groups.astype(dict.fromkeys(self._unbounded, object))
        groups.loc[MOST_GROUPS:, self._unbounded] = OTHERS
        return totals_by(self.keys, groups)


class Firsts(Pile):
    """The first rows of each group: as `order` sorts them."""

    def __init__(self, count: int, *keys: str, order: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
        super().__init__()
        self._count = count
        self._keys = list(keys)
        self._order = order

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self._order(rows).groupby(self._keys).head(self._count)


def grouped(table: pa.Table, keys: list[str], names: Sequence[str] = ()) -> pa.Table:
    """A part for Totals: the keys, the totals of the named columns, and the number of `rows`."""
    if len(table) <= _FEW_ROWS:  # each row is a group, which spares a small job the loading of Arrow's engine
        copy = table.select([*keys, *names]).take(np.arange(len(table)))  # a slice would keep its whole block alive
        return copy.append_column("rows", pa.repeat(1, len(table)))
    varying = [key for key in keys if not is_constant(table[key])]  # each key takes time, and most are constant
    totals = [(name, "max" if name in PEAKS else "sum") for name in names]
    groups = table.group_by(varying, use_threads=False).aggregate([*totals, ([], "count_all")])
    constants = {key: pa.repeat(table[key][0], len(groups)) for key in keys}
    return pa.table(constants | dict(zip([*varying, *names, "rows"], groups.columns)))


def totals_by(keys: list[str], rows: pd.DataFrame) -> pd.DataFrame:
    """The groups are in the order met."""
    groups = rows.groupby(keys, sort=False, dropna=False)
    totals = groups.sum(min_count=1)
    for name in set(PEAKS) & set(totals):
        totals[name] = groups[name].max().array
    return totals.reset_index()
