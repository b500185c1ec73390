"""What changed between two result files."""

from collections.abc import Iterable
from itertools import zip_longest

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.analysis.comparison import SEPARATE_RUNS
from batch2048.analysis.document import Document, Lines, Part, Scatter
from batch2048.analysis.document.wording import duration, short
from batch2048.analysis.tables import Record, records
from batch2048.results.columns import to_pandas
from batch2048.solvers.interface import PER_MOVE
from batch2048.tally.pairs import MOST_POINTS
from batch2048.tally.rows import optional, seconds_in

_LISTED = 20
_ANSWER = ["max_tile", "moves", *PER_MOVE]
_QUESTION = ["board", "depth", "target"]
_TITLES = {
    "answers": "Changed answers",
    "statuses": "Changed statuses",
    "questions": "Ids that name different boards, depths or targets",
    "only_old": "Only in OLD",
    "only_new": "Only in NEW",
}


def diff(old_tables: Iterable[pa.Table], new_tables: Iterable[pa.Table]) -> Document:
    old, new = (to_pandas(pa.concat_tables(map(_compared_part, tables))) for tables in (old_tables, new_tables))
    by_solver = old["solver"].nunique() > 1 or new["solver"].nunique() > 1
    key = ["id", "solver"] if by_solver else ["id"]
    ambiguous = list(pd.concat(side["id"][side.duplicated(key)] for side in (old, new)).unique()[:_LISTED])

    before, now, old_rest, new_rest = _pair(old, new, [*key, *_QUESTION])
    clashing, clashed, removed, added = _pair(old_rest, new_rest, key)
    both_ok = (before["status"] == "ok") & (now["status"] == "ok")
    # A field that only one side has, such as the moves of a user's solver, is no change.
    differs = before[_ANSWER].ne(now[_ANSWER]) & before[_ANSWER].notna() & now[_ANSWER].notna()
    answers = both_ok & differs.astype(bool).any(axis=1)
    statuses = before["status"] != now["status"]
    sides = {
        "answers": (before[answers], now[answers]),
        "statuses": (before[statuses], now[statuses]),
        "questions": (clashing, clashed),
        "only_old": (removed, new[:0]),
        "only_new": (old[:0], added),
    }
    parts: list[Part] = []
    changes = {}
    for kind, rows in sides.items():
        lines, changes[kind] = _change(kind, *rows, by_solver)
        parts.append(lines)
    changed = any(part.content for part in parts)

    times = pd.DataFrame({"old_seconds": before["seconds"], "new_seconds": now["seconds"]})[both_ok].dropna()
    speeds = []
    for solver, rows in times.groupby(before["solver"], sort=False) if by_solver else [(None, times)]:
        totals = rows.sum()
        if totals.all():
            speeds.append({"solver": solver, **totals, "ratio": totals["old_seconds"] / totals["new_seconds"]})
    speed_lines = [_speed_line(not answers.any(), **speed) for speed in speeds]

    parts += [
        Lines(
            "Ambiguous ids, on more than one row, were matched by board and then by order",
            [", ".join(short(name, 80) for name in ambiguous)] if ambiguous else [],
        ),
        Lines("Speed, on the boards that both solved", [*speed_lines, SEPARATE_RUNS] if speeds else []),
        Scatter("NEW against OLD", times.to_numpy()[:: len(times) // MOST_POINTS + 1], "OLD", "NEW"),
    ]
    matching = "1 row matches" if len(before) == 1 else f"{len(before):,} rows match"
    headline = f"{matching} by {' and '.join(key)}" + ("." if changed else ", and nothing changed.")
    data = {"passed": not changed, "matched": len(before), "changes": changes, "ambiguous_ids": ambiguous}
    return Document(headline, parts, data | {"speed": speeds})


def _compared_part(table: pa.Table) -> pa.Table:
    """The same columns for every file. Boards are kept as hashes, and moves only where they are proven shortest."""
    is_shortest = optional(table, "shortest", pa.bool_()).fill_null(True)
    return pa.table(
        {
            **{name: table[name] for name in ("id", "solver", "depth", "status")},
            "seconds": seconds_in(table),
            "max_tile": table["max_tile"],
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


def _change(kind: str, old_rows: pd.DataFrame, new_rows: pd.DataFrame, by_solver: bool) -> tuple[Lines, Record]:
    """The rows of one kind of change, for people and for programs. One side may have none."""
    total = max(len(old_rows), len(new_rows))
    lines, listed = [], []
    for old, new in zip_longest(records(old_rows[:_LISTED]), records(new_rows[:_LISTED])):
        row = old or new
        label = f"{row['id']} ({row['solver']})" if by_solver else row["id"]
        lines.append(short(label, 120) + (f": {_difference(kind, old, new)}" if old and new else ""))
        listed.append({"id": row["id"], "old": _fields(old), "new": _fields(new)})
    if total > _LISTED:
        lines.append(f"and {total - _LISTED:,} more")
    return Lines(f"{_TITLES[kind]}: {total:,}", lines), {"rows": total, "first": listed}


def _fields(row: Record | None) -> Record | None:
    return row and {name: value for name, value in row.items() if name not in ("id", "board")}


def _difference(kind: str, old: Record, new: Record) -> str:
    if kind == "statuses":
        return f"{old['status']} -> {new['status']}"
    answer = [name for name in _ANSWER if None not in (old[name], new[name])]
    field = next(name for name in [*_QUESTION, *answer] if old[name] != new[name])
    before, now = ("none" if row[field] in (None, "") else short(str(row[field]), 1000) for row in (old, new))
    return "different boards" if field == "board" else f"{field} {before} -> {now}"


def _speed_line(are_alike: bool, solver: str | None, old_seconds: float, new_seconds: float, ratio: float) -> str:
    """Where answers differ, one side is wrong, and neither is called the faster."""
    change = f"{ratio:.2f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x slower"
    who = "" if solver is None else f"{short(solver)}: "
    times = f"{who}{duration(old_seconds)} -> {duration(new_seconds)}"
    return f"{times}, {change}" if are_alike else times
