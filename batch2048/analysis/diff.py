"""What changed between two result files."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.analysis.document import Frame
from batch2048.analysis.document.wording import duration
from batch2048.errors import printable
from batch2048.formats.results import to_pandas
from batch2048.solvers.interface import PER_MOVE

LISTED = 20
_ANSWER = ["max_tile", "moves", *PER_MOVE]


@dataclass(frozen=True)
class Difference:
    text: str
    changed: bool


def diff(old_tables: Iterable[pa.Table], new_tables: Iterable[pa.Table]) -> Difference:
    old, new = _load(old_tables), _load(new_tables)
    by_solver = old["solver"].nunique() > 1 or new["solver"].nunique() > 1
    name = ["id", "solver"] if by_solver else ["id"]
    ambiguous = pd.concat([side[side.duplicated(name)] for side in (old, new)]).drop_duplicates("id")
    for side in (old, new):
        side["label"] = side["id"] + " (" + side["solver"] + ")" if by_solver else side["id"]

    same, old_rest, new_rest = _pair(old, new, [*name, "board", "depth"])
    clashing, removed, added = _pair(old_rest, new_rest, name)
    both_ok = same[(same["status"] == "ok") & (same["status_new"] == "ok")]
    # A field that only one side has, such as the moves of a user's solver, is no change.
    differs = pd.DataFrame(
        {
            field: (both_ok[field] != both_ok[f"{field}_new"]) & both_ok[[field, f"{field}_new"]].notna().all(axis=1)
            for field in _ANSWER
        }
    ).fillna(False)
    changes = {
        "Changed answers": (both_ok[differs.any(axis=1)], lambda row: _answer_change(row, differs.loc[row.name])),
        "Changed statuses": (
            same[same["status"] != same["status_new"]],
            lambda row: f": {row['status']} -> {row['status_new']}",
        ),
        "Ids that name different boards or depths": (clashing, _clash),
        "Only in OLD": (removed, lambda _: ""),
        "Only in NEW": (added, lambda _: ""),
    }
    changed = any(len(rows) for rows, _ in changes.values())
    sections = [f"{len(same):,} rows match by {' and '.join(name)}" + ("." if changed else ", and nothing changed.")]
    if len(ambiguous):
        shown = printable(", ".join(ambiguous["id"].head(LISTED).str[:80]))
        sections.append(f"Ambiguous ids, on more than one row, were matched by board and then by order: {shown}")
    for title, (rows, describe) in changes.items():
        if len(rows):
            lines = [printable(row["label"][:120] + describe(row)) for _, row in rows.head(LISTED).iterrows()]
            lines += [f"and {len(rows) - LISTED:,} more"] * (len(rows) > LISTED)
            sections.append("\n  ".join([f"{title}: {len(rows):,}", *lines]))
    sections.append(_speed(both_ok, by_solver))
    return Difference("\n\n".join(filter(None, sections)), changed)


def _load(tables: Iterable[pa.Table]) -> Frame:
    parts = []
    for table in tables:
        rows = to_pandas(table)
        rows["board"] = pd.util.hash_pandas_object(rows["board"].fillna(""), index=False, categorize=False)
        rows["depth"] = rows["depth"].fillna("none")
        parts.append(rows.reindex(columns=["id", "solver", "board", "depth", "status", "seconds", *_ANSWER]))
    return pd.concat(parts, ignore_index=True)


def _pair(old: Frame, new: Frame, key: list[str]) -> tuple[Frame, Frame, Frame]:
    """Pairs the rows that agree on the key, in their order. Returns the pairs, and each side's other rows."""
    left, right = (side.assign(turn=side.groupby(key).cumcount(), row=side.index) for side in (old, new))
    pairs = left.merge(right, on=[*key, "turn"], suffixes=("", "_new"))
    return pairs, old.drop(pairs["row"]), new.drop(pairs["row_new"])


def _answer_change(row: Frame, differs: Frame) -> str:
    field = next(field for field in _ANSWER if differs[field])
    return f": {field} {row[field]} -> {row[f'{field}_new']}"


def _clash(row: Frame) -> str:
    return ": different boards" if row["board"] != row["board_new"] else f": depth {row['depth']} -> {row['depth_new']}"


def _speed(pairs: Frame, by_solver: bool) -> str:
    pairs = pairs.dropna(subset=["seconds", "seconds_new"])
    lines = []
    for solver, rows in pairs.groupby(pairs["solver"] if by_solver else np.zeros(len(pairs)), sort=False):
        before, now = rows["seconds"].sum(), rows["seconds_new"].sum()
        if before > 0 and now > 0:
            ratio = f"{before / now:.2f}x faster" if now <= before else f"{now / before:.2f}x slower"
            who = f"{printable(solver)}: " if by_solver else ""
            lines.append(f"{who}{duration(before)} -> {duration(now)}, {ratio}")
    return "\n  ".join(["Speed, on the boards that both solved", *lines]) if lines else ""
