"""The result table's columns, and its form as a DataFrame."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.values.notation import plain_name
from batch2048.solvers.interface import PER_MOVE

FORMAT_VERSION = 3

TEXT, WHOLE, REAL, TRUTH = pa.string(), pa.int64(), pa.float64(), pa.bool_()
COLUMNS = {
    "id": TEXT,
    "size": WHOLE,
    "depth": TEXT,  # because it may be inf
    "solver": TEXT,
    "solver_version": TEXT,
    "status": TEXT,
    "max_tile": WHOLE,
    "moves": TEXT,
    **dict.fromkeys(PER_MOVE, WHOLE),
    "upper_bound": WHOLE,
    "expected": WHOLE,
    "correct": TRUTH,
    "nodes": WHOLE,
    "seconds": REAL,
    "peak_mb": REAL,
    "error": TEXT,
    "board": TEXT,
}
REPEAT_COLUMN = re.compile(r"seconds_run_\d+")

# The extras come with an option. Without it, these names are free for kept columns.
WITH_ANY_MOVES = {"shortest": TRUTH}
WITH_TARGET = {"target": WHOLE, "reached": TRUTH, "length": WHOLE}


def result_schema(
    per_move: bool = False, repeat: int = 1, extras: Sequence[str] = (), kept: Sequence[str] = ()
) -> pa.Schema:
    fields = [(name, kind) for name, kind in COLUMNS.items() if per_move or name not in PER_MOVE]
    fields += [(f"seconds_run_{run + 1}", REAL) for run in range(repeat if repeat > 1 else 0)]
    fields += [(name, kind) for name, kind in (WITH_ANY_MOVES | WITH_TARGET).items() if name in extras]
    return pa.schema(fields + [(name, TEXT) for name in kept])


def is_result_column(name: str, extras: Sequence[str] = ()) -> bool:
    return plain_name(name) in (*COLUMNS, *extras) or REPEAT_COLUMN.fullmatch(plain_name(name)) is not None


def format_version(solver_versions: Iterable[str]) -> int:
    """Of a result file, as the built-in solvers' versions tell it. Those of users' solvers have no dots."""
    releases = {version for version in solver_versions if "." in version}
    if releases == {"0.1.0"}:
        return 1
    if releases and all(release.startswith(("0.1.", "0.2.", "0.3.")) for release in releases):
        return 2
    return FORMAT_VERSION


def kept_names(schema: pa.Schema) -> list[str]:
    return [field.name for field in schema if field.type == TEXT and not is_result_column(field.name)]


def is_constant(column: pa.Array | pa.ChunkedArray) -> bool:
    return column[1:] == column[:-1]


def to_pandas(data: pa.Table | pa.ChunkedArray) -> Any:
    """Integers stay integers beside empty cells."""
    import pandas as pd

    nullable = {WHOLE: pd.Int64Dtype(), TRUTH: pd.BooleanDtype()}
    return data.to_pandas(types_mapper=nullable.get, use_threads=False)


def to_frame(tables: Iterable[pa.Table], schema: pa.Schema | None = None) -> Any:
    """The DataFrame of the API, in which a depth is an integer or `math.inf`."""
    parts = list(tables) or [(schema or result_schema()).empty_table()]
    table = pa.concat_tables(parts, promote_options="default")
    with_depths = partial(table.set_column, table.column_names.index("depth"), "depth")
    with suppress(pa.ArrowInvalid):  # unless one is inf
        return to_pandas(with_depths(table["depth"].cast(WHOLE)))
    unlimited = pc.equal(table["depth"], "inf").fill_null(False)
    frame = to_pandas(with_depths(pc.if_else(unlimited, None, table["depth"]).cast(WHOLE)))
    frame["depth"] = frame["depth"].astype(object).mask(unlimited.to_numpy(), math.inf)
    return frame
