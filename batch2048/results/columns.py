"""The result table's columns, and its form as a DataFrame."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.solvers.interface import PER_MOVE

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 3

TEXT, WHOLE, REAL, TRUTH = pa.string(), pa.int64(), pa.float64(), pa.bool_()
COLUMNS = {
    "id": TEXT,
    "size": WHOLE,
    "depth": TEXT,  # because it may be inf; see `with_real_depth`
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
FIRST_MOVES = "first_moves"  # a kept column may have this name too; see `has_first_moves`
ADDED = {b"column": b"added"}  # as a field's metadata

USERS_TEXT = {b"text": b"any"}  # as a field's metadata: even under the name `board` or `depth`, it may hold anything


def result_schema(
    per_move: bool = False, repeat: int = 1, extras: Sequence[str] = (), kept: Iterable[str] = ()
) -> pa.Schema:
    """With `depth` and the kept columns as text, as all tables have them on their way."""
    fields = [(name, kind) for name, kind in COLUMNS.items() if per_move or name not in PER_MOVE]
    if repeat > 1:
        fields += [(f"seconds_run_{run + 1}", REAL) for run in range(repeat)]
    fields += [(name, kind) for name, kind in (WITH_ANY_MOVES | WITH_TARGET).items() if name in extras]
    return pa.schema(fields + [(name, TEXT) for name in kept])


def is_result_column(name: str, extras: Sequence[str] = ()) -> bool:
    return plain_name(name) in (*COLUMNS, *extras) or REPEAT_COLUMN.fullmatch(plain_name(name)) is not None


def is_built_in(table: pa.Table) -> pa.ChunkedArray:
    """Which rows a built-in solver made. Its version is a release's, and those of users' solvers have no dots."""
    return pc.match_substring(table["solver_version"].fill_null(""), ".")


def format_version(solver_versions: Iterable[str]) -> int:
    """Of a result file, as far as releases and marks (see spreadsheet.py) tell. Other rows read alike in 2 and 3."""
    releases = {version for version in solver_versions if "." in version or version.startswith("'")}
    if releases == {"0.1.0"}:
        return 1
    if all(release.startswith(("0.1.", "0.2.", "0.3.")) for release in releases):
        return 2
    return FORMAT_VERSION


def extras_in(schema: pa.Schema) -> list[str]:
    """The columns that --moves any and a target have added."""
    groups = [group for group in (WITH_ANY_MOVES, WITH_TARGET) if all(field in schema for field in pa.schema(group))]
    return [name for group in groups for name in group]


def has_first_moves(schema: pa.Schema) -> bool:
    """For the schema of a result file: whether --first-moves filled that column."""
    return FIRST_MOVES in schema.names and schema.field(FIRST_MOVES).metadata == ADDED


def kept_names(schema: pa.Schema) -> list[str]:
    others = [name for name in schema.names if name not in COLUMNS]  # most tables have none
    extras = extras_in(schema) if others else []
    return [name for name in others if not is_result_column(name, extras)]


def is_constant(column: pa.Array | pa.ChunkedArray) -> bool:
    return column[1:] == column[:-1]


def with_real_depth(table: pa.Table) -> pa.Table:
    """As Parquet and Arrow hold it."""
    index = _place_of_depth(table.schema)
    return table if index < 0 else table.set_column(index, "depth", table["depth"].cast(REAL))


def schema_with_real_depth(schema: pa.Schema) -> pa.Schema:
    index = _place_of_depth(schema)
    return schema if index < 0 else schema.set(index, pa.field("depth", REAL))


def _place_of_depth(schema: pa.Schema) -> int:
    """Or -1."""
    index = schema.get_field_index("depth")
    return -1 if index < 0 or schema.field(index).metadata == USERS_TEXT else index


def to_pandas(table: pa.Table) -> "pd.DataFrame":
    """Integers stay integers beside empty cells."""
    import pandas as pd

    nullable = {WHOLE: pd.Int64Dtype(), TRUTH: pd.BooleanDtype()}
    return table.to_pandas(types_mapper=nullable.get, use_threads=False)


def to_frame(tables: Iterable[pa.Table], schema: pa.Schema | None = None) -> "pd.DataFrame":
    """The DataFrame of the API, in which a depth is an integer or `math.inf`."""
    parts = list(tables) or [(schema or result_schema()).empty_table()]
    table = pa.concat_tables(parts, promote_options="default") if parts[1:] else parts[0]
    depths = table["depth"].cast(REAL).to_numpy()
    is_unlimited = np.isinf(depths)
    is_limited = np.isfinite(depths)
    limited_depths = pa.array(np.where(is_limited, depths, 0).astype(np.int64), mask=~is_limited)
    frame = to_pandas(table.set_column(table.column_names.index("depth"), "depth", limited_depths))
    if is_unlimited.any():
        frame["depth"] = frame["depth"].astype(object).mask(is_unlimited, math.inf)
    if "status" in table.column_names:
        for name in kept_names(table.schema):
            if pa.types.is_integer(table[name].type) or table[name].type == TRUTH:
                frame[name] = _kept_numbers(table[name])
    return frame


def _kept_numbers(column: pa.ChunkedArray) -> "Array | pd.api.extensions.ExtensionArray":
    """In numpy's type, as they most likely came. With empty cells that would be a float, and lose digits."""
    import pandas as pd

    if not column.null_count:
        return column.to_numpy()
    values = pd.array(column.fill_null(pa.scalar(0).cast(column.type)).to_numpy())
    values[column.is_null().to_numpy()] = pd.NA
    return values
