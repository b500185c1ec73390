"""Result tables made by hand, so that a test can choose the times."""

import numpy as np
import pyarrow as pa

from batch2048.reports.compared import Compared
from batch2048.reports.tally import Tally
from batch2048.results.columns import result_schema

_USUAL = {"size": 2, "depth": "5", "solver": "fast", "status": "ok", "max_tile": 4, "board": "2 2/0 0"}


def table(count, **columns):
    """A column is a value for every row, or a list that is repeated."""
    types = {field.name: field.type for field in result_schema()}
    columns = dict.fromkeys(types) | _USUAL | {"id": list(map(str, range(count)))} | columns

    def column(name, values):
        values = pa.array(values if isinstance(values, list | np.ndarray) else [values], types.get(name))
        return values.take(np.arange(count) % len(values))

    return pa.table({name: column(name, values) for name, values in columns.items()})


def compared(seconds, **columns):
    """A comparison, from each solver's times."""
    times = np.column_stack(list(seconds.values()))
    ids = np.arange(len(times)).repeat(len(seconds)).astype(str)
    return table(times.size, **{"id": ids, "solver": list(seconds), "seconds": times.ravel(), "expected": 4} | columns)


def tallied(*tables, **settings):
    """As `compare` does it: a tally for each table, merged."""
    tally = Tally(pairing=True, **settings)
    for rows in tables:
        part = Tally(pairing=True, **settings)
        part.add(rows)
        tally.merge(part)
    return tally


def summary(*tables, percent=None, **settings):
    return Compared(tallied(*tables, **settings), percent).document()
