"""`batch2048.generate`."""

import os
from typing import TYPE_CHECKING

import pyarrow as pa

from batch2048.inputs.layout.reading import BoardsLike, ShapeLike
from batch2048.puzzles import sets
from batch2048.puzzles.excluded import Excluded
from batch2048.puzzles.wishes import Wishes
from batch2048.results.columns import to_frame, to_pandas

if TYPE_CHECKING:
    import pandas as pd

SpanLike = int | str | tuple[int, int] | None


def generate(
    count: int | None = None,
    *,
    size: SpanLike = None,
    shape: ShapeLike = None,
    seed: int | None = None,
    fill: float | None = None,
    min_tile: int | None = None,
    max_tile: int | None = None,
    played: int | bool | None = None,
    depth: float | None = None,
    answers: bool = False,
    length: SpanLike = None,
    distinct: bool = False,
    unique_first_move: bool = False,
    exclude: "BoardsLike | pd.DataFrame" = (),
    prompt: bool = False,
    id_prefix: str | None = None,
    tricky: bool = False,
    jobs: int | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Returns the set that `batch2048 generate` writes, with the same defaults. A board is text, as in `2 2/0 4`.

    `size` and `length` are a number, or a range such as (2, 6) or "2-6". `played=True` is `--played` alone.
    `exclude` is a dataset as for `solve_many`, or a list of paths and DataFrames.
    Raises ValueError for bad options, and if too few boards fit them.
    """
    given = dict(locals())
    if not isinstance(exclude, list | tuple) or not all(map(_is_dataset, exclude)):
        exclude = [] if exclude is None else [exclude]
    wishes = Wishes.of(given | {"exclude": exclude or None})
    table = pa.concat_tables(sets.tables(wishes, Excluded(exclude)))
    return to_frame([table]) if "depth" in table.column_names else to_pandas(table)


def _is_dataset(item: object) -> bool:
    return isinstance(item, str | os.PathLike) or hasattr(item, "columns")
