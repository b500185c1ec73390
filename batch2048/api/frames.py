"""Results beside the caller's pandas frame: with its index, or joined to it."""

import re
from collections.abc import Iterable

import pandas as pd

from batch2048.errors import UserError
from batch2048.results.columns import COLUMNS, WITH_ANY_MOVES, WITH_TARGET

_PREFIX = "result_"
_PREFIXES = re.compile(f"^({_PREFIX})+")
_IN_EVERY_JOIN = {"solver", "status", "max_tile"}


def with_index_of(given: object, results: pd.DataFrame) -> pd.DataFrame:
    """So that assigning a result column to the given frame puts each answer on its board's row."""
    if not isinstance(given, pd.DataFrame | pd.Series) or len(given) != len(results):
        return results
    # pandas refuses to sort, group or merge by a name that is both a column and a level of the index.
    names = [None if name in results.columns else name for name in given.index.names]
    results.index = given.index.set_names(names)
    return results


def joined(given: pd.DataFrame | pd.Series, results: pd.DataFrame) -> pd.DataFrame:
    if len(given) != len(results):
        raise UserError(f"join=True needs a board in each row, but {len(given):,} rows held {len(results):,} boards")
    frame = given.to_frame() if isinstance(given, pd.Series) else given
    frame = frame.drop(columns=list(joined_columns(frame).values()))
    for name, column in results.items():
        while name in frame.columns or name in frame.index.names:
            name = _PREFIX + name
        frame[name] = column.array  # by position, since an index may repeat itself
    return frame


def without_earlier_answers(given: pd.DataFrame | pd.Series, named: Iterable[str]) -> pd.DataFrame | pd.Series:
    """Of a frame that may have been joined before. Its ids and depths still hold, as those of a result file do."""
    if isinstance(given, pd.Series):
        return given
    return given.drop(columns=list(set(joined_columns(given).values()) - {"id", "depth", *named}))


def joined_columns(frame: pd.DataFrame) -> dict[str, str]:
    """The result columns that `join=True` added to a frame, each with its name there.

    They are known by their place and not by their names alone, which the user's own columns may have too: they stand
    together, in the order of a result, after at least one other column.
    """
    labels = list(map(str, frame.columns))
    names = [_PREFIXES.sub("", label) for label in labels]
    for start in reversed(range(1, len(names))):
        if names[start] == "id":
            found = _result_columns_from(start, labels, names)
            if found.keys() >= _IN_EVERY_JOIN:
                return found
    return {}


def _result_columns_from(start: int, labels: list[str], names: list[str]) -> dict[str, str]:
    targets = WITH_TARGET if "reached" in names[start:] else ()  # else they are the user's
    may_follow = [*COLUMNS, *WITH_ANY_MOVES, *targets, "first_moves"]
    found = {}
    for label, name in zip(labels[start:], names[start:]):
        is_kept = label != name and name in labels[:start]
        if name in may_follow:
            may_follow = may_follow[may_follow.index(name) + 1 :]
        elif not is_kept:
            break
        found[name] = label
    return found
