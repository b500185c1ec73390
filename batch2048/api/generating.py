"""`batch2048.generate`. Its options go through the command's parser, so both check them alike and make the same set."""

import os
from argparse import ArgumentError, ArgumentParser
from typing import TYPE_CHECKING

import pyarrow as pa

from batch2048.cli.generate import add_arguments
from batch2048.errors import UserError
from batch2048.inputs.layout.reading import BoardsLike, ShapeLike
from batch2048.puzzles import sets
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
    options = dict(locals())
    del options["exclude"]
    words = [_word(name, value) for name, value in options.items() if value is not None and value is not False]
    parser = ArgumentParser(exit_on_error=False)
    add_arguments(parser)
    try:
        arguments = parser.parse_args(words)
    except ArgumentError as error:
        raise UserError(str(error)) from None
    if not isinstance(exclude, list | tuple) or not all(map(_is_dataset, exclude)):
        exclude = [] if exclude is None else [exclude]
    arguments.exclude = exclude or None
    table = pa.concat_tables(sets.tables(Wishes(**vars(arguments)), exclude))
    return to_frame([table]) if "depth" in table.column_names else to_pandas(table)


def _word(name: str, value: object) -> str:
    if isinstance(value, tuple | list):
        value = ("x" if name == "shape" else "-").join(map(str, value))
    return "--" + name.replace("_", "-") + ("" if value is True else f"={value}")


def _is_dataset(item: object) -> bool:
    return isinstance(item, str | os.PathLike) or hasattr(item, "columns")
