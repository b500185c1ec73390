"""Tables that any number of rows can be put into, and that stay small.

A pile takes parts as they come, which costs next to nothing, and now and then merges them into one.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.results.columns import to_pandas

PEAKS = ("max_tile", "worst_seconds", "peak_mb")  # the columns whose total is their largest value
MOST_GROUPS = 10_000
OTHERS = "(others)"

_FEW_ROWS = 256
_MOST_PARTS = 64
_MOST_WAITING_ROWS = 4096


class Pile:
    def __init__(self) -> None:
        self.parts: list[pa.Table | pd.DataFrame] = []
        self._waiting_rows = 0

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        """What is worth keeping of those rows, some of which were shrunk before."""
        raise NotImplementedError

    def put(self, *parts: pa.Table | pd.DataFrame) -> None:
        for part in parts:
            if len(part) or not self.parts:  # an empty part still tells the columns
                self.parts.append(part)
                self._waiting_rows += len(part)
        if len(self.parts) > _MOST_PARTS or self._waiting_rows > _MOST_WAITING_ROWS:
            self.frame()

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
    """For each group: its number of `rows`, and the total of every other column, which is empty if all its cells are.

    The `unbounded` keys are users' values. In the groups that come after MOST_GROUPS, they all become OTHERS.
    """

    def __init__(self, *keys: str, unbounded: Sequence[str] = ()) -> None:
        super().__init__()
        self.keys = [*keys, *unbounded]
        self._unbounded = list(unbounded)

    def add(self, table: pa.Table) -> None:
        names = [name for name in table.column_names if name not in self.keys]
        if len(table) > _FEW_ROWS:
            totals = [(name, "max" if name in PEAKS else "sum") for name in names]
            groups = table.group_by(self.keys, use_threads=False).aggregate([*totals, ([], "count_all")])
            self.put(groups.rename_columns([*self.keys, *names, "rows"]))
        else:  # each row is a group, which spares a small job the loading of Arrow's engine
            columns = {name: table[name] for name in self.keys}
            for name in names:
                columns[name] = table[name].cast(pa.uint64()) if table[name].type == pa.bool_() else table[name]
            groups = pa.table(columns | {"rows": pa.repeat(1, len(table))})
            self.put(groups.take(np.arange(len(table))))  # a copy, since a slice would keep its whole block alive

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        groups = totals_by(self.keys, rows)
        if not self._unbounded or len(groups) <= MOST_GROUPS:
            return groups
        groups = groups.astype(dict.fromkeys(self._unbounded, object))
        groups.loc[MOST_GROUPS:, self._unbounded] = OTHERS
        return totals_by(self.keys, groups)


class Firsts(Pile):
    """The first rows of each group: as they came, or as `order` sorts them."""

    def __init__(self, count: int, *keys: str, order: Callable[[pd.DataFrame], pd.DataFrame] | None = None) -> None:
        super().__init__()
        self._count = count
        self._keys = list(keys)
        self._order = order

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        if rows.empty:
            return rows
        if self._order:
            rows = self._order(rows)
        return rows.groupby(self._keys).head(self._count)


def totals_by(keys: list[str], rows: pd.DataFrame) -> pd.DataFrame:
    """The groups are in the order met."""
    groups = rows.groupby(keys, sort=False, dropna=False)
    totals = groups.sum(min_count=1)
    for name in PEAKS:
        if name in totals:
            totals[name] = groups[name].max().array
    return totals.reset_index()
