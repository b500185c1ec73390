"""What changed between two result files."""

from collections.abc import Iterable
from itertools import starmap, zip_longest

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.reports.comparison import SEPARATE_RUNS
from batch2048.reports.document import Document, Lines, Part, Scatter
from batch2048.reports.document.wording import and_more, counted, duration, short
from batch2048.reports.tables import Record, records
from batch2048.reports.tally.pairs import MOST_POINTS
from batch2048.reports.tally.rows import optional, seconds_in
from batch2048.results.columns import to_pandas
from batch2048.solvers.interface import PER_MOVE

_LISTED = 20
_ANSWER = ["max_tile", "moves", *PER_MOVE]
_QUESTION = ["board", "depth", "target"]


def diff(*sides: Iterable[pa.Table]) -> Document:
    """Of the old tables and the new ones."""
    old, new = (to_pandas(pa.concat_tables(map(_compared_part, side))).astype({"moves": "string"}) for side in sides)
    by_solver = old["solver"].nunique() > 1 or new["solver"].nunique() > 1
    key = ["id", "solver"] if by_solver else ["id"]
    ambiguous = list(pd.concat(side["id"][side.duplicated(key)] for side in (old, new)).unique()[:_LISTED])

    before, now, old_rest, new_rest = _pair(old, new, key + _QUESTION)
    clashing, clashed, removed, added = _pair(old_rest, new_rest, key)
    statuses = before["status"] != now["status"]
    both_ok = (before["status"] == "ok") & ~statuses
    # A field that only one side has, such as the moves of a user's solver, is no change.
    answers = both_ok & before[_ANSWER].ne(now[_ANSWER]).any(axis=1)
    parts: list[Part] = []
    changes = {}
    for kind, title, olds, news in [
        ("answers", "Changed answers", before[answers], now[answers]),
        ("statuses", "Changed statuses", before[statuses], now[statuses]),
        ("questions", "Ids that name different boards, depths or targets", clashing, clashed),
        ("only_old", "Only in OLD", removed, new[:0]),
        ("only_new", "Only in NEW", old[:0], added),
    ]:
        total = max(len(olds), len(news))
        first = list(zip_longest(records(olds[:_LISTED]), records(news[:_LISTED])))
        parts.append(Lines(f"{title}: {total:,}", and_more([_line(*rows, key) for rows in first], total)))
        changes[kind] = {"rows": total, "first": list(starmap(_fields, first))}
    passed = not any(part.content for part in parts)

    times = pd.DataFrame({"old_seconds": before["seconds"], "new_seconds": now["seconds"]})[both_ok].dropna()
    speeds = []
    for solver, rows in times.groupby(before["solver"], sort=False) if by_solver else [(None, times)]:
        totals = rows.sum()
        if totals.all():
            speeds.append({"solver": solver, **totals, "ratio": totals["old_seconds"] / totals["new_seconds"]})
    lines = [_speed_line(not answers.any(), **speed) for speed in speeds]

    parts += [
        Lines(
            "Ambiguous ids, on more than one row, were matched by board and then by order", list(map(short, ambiguous))
        ),
        Lines("Speed, on the boards that both solved", lines, note=SEPARATE_RUNS),
        Scatter("NEW against OLD", times.to_numpy()[:: len(times) // MOST_POINTS + 1], "OLD", "NEW"),
    ]
    headline = f"{counted(len(before), 'row')} matched by {' and '.join(key)}" + (
        ", and nothing changed." if passed else "."
    )
    data = {"passed": passed, "matched": len(before), "changes": changes, "ambiguous_ids": ambiguous, "speed": speeds}
    return Document(headline, parts, data)


def _compared_part(table: pa.Table) -> pa.Table:
    """The same columns for every file. Boards are kept as hashes, and moves only where they are proven shortest."""
    is_shortest = optional(table, "shortest", pa.bool_()).fill_null(True)
    return pa.table(
        {
            **{name: table[name] for name in ("id", "solver", "depth", "status", "max_tile")},
            "seconds": seconds_in(table),
            "moves": pc.if_else(is_shortest, table["moves"], None),
            **{name: optional(table, name, pa.int64()) for name in ("target", *PER_MOVE)},
            "board": pa.array(map(hash, table["board"].to_numpy()), pa.int64()),
        }
    )


def _pair(old: pd.DataFrame, new: pd.DataFrame, key: list[str]) -> list[pd.DataFrame]:
    """Pairs the rows that agree on the key, in their order. Returns each side's paired rows, then its others."""
    if old[key].equals(new[key]):  # usual, and much quicker
        return [old, new, old[:0], new[:0]]
    left, right = (
        side[key].assign(nth=side.groupby(key, sort=False, dropna=False).cumcount(), row=side.index)
        for side in (old, new)
    )
    old_rows, new_rows = left.merge(right, on=[*key, "nth"])[["row_x", "row_y"]].to_numpy().T
    return [old.loc[old_rows], new.loc[new_rows].set_index(old_rows), old.drop(old_rows), new.drop(new_rows)]


def _line(old: Record, new: Record, key: list[str]) -> str:
    """Names the row, and the first thing that changed. One side may be None."""
    label = ", ".join(short((old or new)[name], 80) for name in key)
    if not old or not new:
        return label
    answer = [name for name in _ANSWER if None not in (old[name], new[name])]
    field = next(name for name in [*_QUESTION, "status", *answer] if old[name] != new[name])
    before, now = ("none" if side[field] in (None, "") else side[field] for side in (old, new))
    return f"{label}: different boards" if field == "board" else f"{label}: {field} {before} -> {now}"


def _speed_line(are_alike: bool, solver: str | None, old_seconds: float, new_seconds: float, ratio: float) -> str:
    """Where answers differ, one side is wrong, and neither is called the faster."""
    times = f"{solver or 'in all'}: {duration(old_seconds)} -> {duration(new_seconds)}"
    change = f", {ratio:.2f}x faster" if ratio >= 1 else f", {1 / ratio:.2f}x slower"
    return times + change if are_alike else times


def _fields(old: Record, new: Record) -> Record:
    before, now = (row and {name: row[name] for name in row if name not in ("id", "board")} for row in (old, new))
    return {"id": (old or new)["id"], "old": before, "new": now}
