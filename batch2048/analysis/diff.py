"""What changed between two result files."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.analysis.document import Document, Lines, Scatter
from batch2048.analysis.document.wording import counted, duration, short
from batch2048.analysis.summary.comparison import SEPARATE_RUNS
from batch2048.boards import Array
from batch2048.solvers.interface import PER_MOVE
from batch2048.tally.pairs import MOST_POINTS
from batch2048.tally.rows import Row, coded, numbers, seconds_in

LISTED = 20
_ANSWER = ["max_tile", "moves", *PER_MOVE]
_QUESTION = ["board", "depth", "target"]


class Change(NamedTuple):
    """The rows of one kind of change, on each side."""

    field: str  # in JSON
    title: str
    old: pa.Table | None
    new: pa.Table | None
    describe: Callable[[Row, Row], str] | None = None

    @property
    def rows(self) -> int:
        return max(len(side) for side in (self.old, self.new) if side is not None)

    def listed(self) -> list[tuple[Any, Any]]:
        nothing = [None] * LISTED
        return list(zip(*(nothing if side is None else side[:LISTED].to_pylist() for side in (self.old, self.new))))


def diff(old_tables: Iterable[pa.Table], new_tables: Iterable[pa.Table]) -> Document:
    old, new = (pa.concat_tables(map(_compared_part, tables)) for tables in (old_tables, new_tables))
    by_solver = any(len(side["solver"].unique()) > 1 for side in (old, new))
    name = ["id", "solver"] if by_solver else ["id"]
    old, new = (side.append_column("name", [_hashes(side, name)]) for side in (old, new))
    repeated = pa.concat_tables(side.filter(pd.Index(side["name"].to_numpy()).duplicated()) for side in (old, new))
    ambiguous = repeated["id"].unique()[:LISTED].to_pylist()

    before, now, old_rest, new_rest = _pair(old, new, ["name", *_QUESTION])
    clashing, clashed, removed, added = _pair(old_rest, new_rest, ["name"])
    both_ok = pc.and_(pc.equal(before["status"], "ok"), pc.equal(now["status"], "ok"))
    # A field that only one side has, such as the moves of a user's solver, is no change.
    differs = np.any([numbers(pc.not_equal(before[field], now[field])) == 1 for field in _ANSWER], axis=0)
    answers, statuses = differs & both_ok.to_numpy(), pc.not_equal(before["status"], now["status"])
    changes = [
        Change("answers", "Changed answers", before.filter(answers), now.filter(answers), _answer_change),
        Change("statuses", "Changed statuses", before.filter(statuses), now.filter(statuses), _status_change),
        Change("questions", "Ids that name different boards, depths or targets", clashing, clashed, _clash),
        Change("only_old", "Only in OLD", removed, None),
        Change("only_new", "Only in NEW", None, added),
    ]
    changed = any(change.rows for change in changes)
    seconds = np.column_stack([seconds_in(before), seconds_in(now)])
    timed = both_ok.to_numpy() & ~np.isnan(seconds).any(axis=1)
    seconds = seconds[timed]
    speeds = _speeds(seconds, before["solver"].filter(timed) if by_solver else None)

    matching = "1 row matches" if len(before) == 1 else f"{counted(len(before), 'row')} match"
    headline = f"{matching} by {' and '.join(name)}" + ("." if changed else ", and nothing changed.")
    parts = [
        *(_lines(change, by_solver) for change in changes),
        Lines(
            "Ambiguous ids, on more than one row, were matched by board and then by order",
            [", ".join(short(name, 80) for name in ambiguous)] if ambiguous else [],
        ),
        Lines("Speed, on the boards that both solved", [*map(_speed_line, speeds), SEPARATE_RUNS] if speeds else []),
    ]
    chart = Scatter("NEW against OLD", "OLD", "NEW", seconds[:: len(seconds) // MOST_POINTS + 1], 0)
    data = {
        "passed": not changed,
        "matched": len(before),
        "changes": {change.field: {"rows": change.rows, "first": _listed_fields(change)} for change in changes},
        "ambiguous_ids": ambiguous,
        "speed": speeds,
    }
    return Document(headline, [*parts, chart], data)


def _compared_part(table: pa.Table) -> pa.Table:
    """The same columns for every file. Boards are kept as hashes, and moves only where they are proven shortest."""
    types = dict(zip(table.column_names, table.schema.types))  # a text column of any name may be a kept one
    columns = {name: table[name] for name in ("id", "solver", "depth", "status", "seconds", "max_tile", "moves")}
    for name in ("target", *PER_MOVE):
        columns[name] = table[name] if types.get(name) == pa.int64() else pa.nulls(len(table), pa.int64())
    if types.get("shortest") == pa.bool_():
        columns["moves"] = pc.if_else(table["shortest"], table["moves"], None)
    return pa.table(columns | {"board": _hashes(table, ["board"])})


def _hashes(table: pa.Table, columns: list[str]) -> Array:
    """64 bits for each row, the same throughout this process."""
    hashes = np.zeros(len(table), np.int64)
    for name in columns:
        if table.schema.field(name).type == pa.int64():
            own = table[name].fill_null(0).to_numpy()
        else:
            own = np.fromiter(map(hash, table[name].to_numpy()), np.int64, len(table))
        hashes = _mixed(hashes, own)
    return hashes


def _mixed(hashes: Array, more: Array) -> Array:
    return pd.util.hash_array(hashes ^ more).view(np.int64)


def _pair(old: pa.Table, new: pa.Table, key: list[str]) -> tuple[pa.Table, pa.Table, pa.Table, pa.Table]:
    """Pairs the rows that agree on the key, in their order. Returns each side's paired rows, then its others."""
    left, right = (pd.Series(_hashes(side, key)) for side in (old, new))
    if left.equals(right):  # usual, and much quicker
        return old, new, old[:0], new[:0]
    left, right = (
        _mixed(keys.to_numpy(), keys.groupby(keys, sort=False).cumcount().to_numpy()) for keys in (left, right)
    )
    partners = pd.Index(right).get_indexer(left)
    paired = partners >= 0
    unpaired = np.ones(len(new), np.bool_)
    unpaired[partners[paired]] = False
    return old.filter(paired), new.take(partners[paired]), old.filter(~paired), new.filter(unpaired)


def _lines(change: Change, by_solver: bool) -> Lines:
    lines = []
    for old, new in change.listed():
        row = old or new
        label = f"{row['id']} ({row['solver']})" if by_solver else row["id"]
        lines.append(short(label, 120) + (change.describe(old, new) if change.describe else ""))
    if change.rows > LISTED:
        lines.append(f"and {change.rows - LISTED:,} more")
    return Lines(f"{change.title}: {change.rows:,}", lines)


def _listed_fields(change: Change) -> list[dict[str, Any]]:
    def fields(row: Row | None) -> Row | None:
        return row and {name: value for name, value in row.items() if name not in ("id", "name", "board")}

    return [{"id": (old or new)["id"], "old": fields(old), "new": fields(new)} for old, new in change.listed()]


def _answer_change(old: Row, new: Row) -> str:
    field = next(name for name in _ANSWER if None not in (old[name], new[name]) and old[name] != new[name])
    return _field_change(field, old, new)


def _status_change(old: Row, new: Row) -> str:
    return f": {old['status']} -> {new['status']}"


def _clash(old: Row, new: Row) -> str:
    field = next(name for name in _QUESTION if old[name] != new[name])
    return ": different boards" if field == "board" else _field_change(field, old, new)


def _field_change(field: str, old: Row, new: Row) -> str:
    before, now = ("none" if row[field] in (None, "") else short(str(row[field]), 1000) for row in (old, new))
    return f": {field} {before} -> {now}"


def _speeds(seconds: Array, solvers: pa.ChunkedArray | None) -> list[dict[str, Any]]:
    if not len(seconds):
        return []
    solver, names = (np.zeros(len(seconds), np.intp), [None]) if solvers is None else coded(solvers)
    return [
        {"solver": name, "old_seconds": before, "new_seconds": now, "ratio": before / now}
        for name, before, now in zip(names, *(np.bincount(solver, side) for side in seconds.T))
        if before > 0 and now > 0
    ]


def _speed_line(speed: dict[str, Any]) -> str:
    ratio = speed["ratio"]
    change = f"{ratio:.2f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x slower"
    who = "" if speed["solver"] is None else f"{short(speed['solver'])}: "
    return f"{who}{duration(speed['old_seconds'])} -> {duration(speed['new_seconds'])}, {change}"
