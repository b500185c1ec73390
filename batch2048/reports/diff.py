"""What changed between two result files."""

from collections.abc import Iterable
from itertools import starmap, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.reports.comparison import SEPARATE_RUNS
from batch2048.reports.document import Document, Lines, Part, Scatter
from batch2048.reports.document.wording import and_more, counted, duration, short
from batch2048.reports.tally.rows import seconds_in
from batch2048.results.columns import TEXT, WITH_ANY_MOVES, extras_in
from batch2048.solvers.interface import PER_MOVE

Row = dict[str, object]

_LISTED = 20
_MOST_POINTS = 600
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that it loses no bit
_ANSWER = ["max_tile", "moves", *PER_MOVE, "first_moves"]
_QUESTION = ["board", "depth", "target"]
_SHOWN = ["solver", "depth", "status", "max_tile", "seconds", "moves", "target", *PER_MOVE, "first_moves"]

COLUMNS = ["id", "board", *_SHOWN, *WITH_ANY_MOVES, "reached", "length"]


class Pairing(NamedTuple):
    """Numbers of rows, in a table of the old rows and then the new ones."""

    old: Array
    new: Array  # each is paired with the old row in the same place
    only_old: Array
    only_new: Array


def compared_part(table: pa.Table) -> pa.Table:
    """What `diff` needs of some results, in little memory. Moves count only where they are proven shortest."""
    columns = {name: table[name] for name in ("id", "max_tile", "moves", *PER_MOVE) if name in table.column_names}
    extras = extras_in(table.schema)
    if "shortest" in extras:
        columns["moves"] = pc.if_else(table["shortest"].fill_null(True), table["moves"], None)
    if "target" in extras:
        columns["target"] = table["target"]
    columns["hashed_id"] = _hashed_texts(table["id"])
    columns["board"] = _hashed_texts(table["board"])
    columns["seconds"] = pa.array(seconds_in(table), from_pandas=True)
    for name, numbers in (("solver", pa.int32()), ("depth", pa.int16()), ("status", pa.int8())):
        columns[name] = table[name].dictionary_encode().cast(pa.dictionary(numbers, TEXT))
    if pa.field("first_moves", TEXT) in table.schema:
        columns["first_moves"] = table["first_moves"].fill_null("")  # CSV can't tell the two apart
    return pa.table(columns)


def diff(old_parts: Iterable[pa.Table], new_parts: Iterable[pa.Table]) -> Document:
    """Of the two sides' `compared_part`s."""
    old_parts = list(old_parts)
    rows = pa.concat_tables([*old_parts, *new_parts], promote_options="default")
    old, new = np.split(np.arange(len(rows), dtype=np.int32), [sum(map(len, old_parts))])

    solvers = _numbered(rows["solver"])
    by_solver = any(len(pd.unique(solvers[side])) > 1 for side in (old, new))
    key = ["id", "solver"] if by_solver else ["id"]
    ids = rows["hashed_id"].to_numpy()
    keys = _hashed(ids, solvers) if by_solver else ids
    repeated = np.concatenate([side[pd.Index(keys[side]).duplicated()] for side in (old, new)])
    ambiguous = [str(row["id"]) for row in _listed(rows, repeated[~pd.Index(ids[repeated]).duplicated()])]

    asked = [_numbered(rows[name]) for name in ("depth", "target") if name in rows.column_names]
    same = _paired(_hashed(keys, rows["board"].to_numpy(), *asked), old, new)
    rest = _paired(keys, same.only_old, same.only_new)
    statuses = _differ(rows["status"], same)
    both_ok = pc.equal(rows["status"].take(same.old), "ok").to_numpy() & ~statuses
    # A field that only one side has, such as the moves of a user's solver, is no change.
    answers = both_ok & np.any([_differ(rows[name], same) for name in _ANSWER if name in rows.column_names], axis=0)

    parts: list[Part] = []
    changes = {}
    for kind, title, olds, news in [
        ("answers", "Changed answers", same.old[answers], same.new[answers]),
        ("statuses", "Changed statuses", same.old[statuses], same.new[statuses]),
        ("questions", "Ids that name different boards, depths or targets", rest.old, rest.new),
        ("only_old", "Only in OLD", rest.only_old, new[:0]),
        ("only_new", "Only in NEW", old[:0], rest.only_new),
    ]:
        total = max(len(olds), len(news))
        first = list(zip_longest(_listed(rows, olds), _listed(rows, news)))
        parts.append(Lines(f"{title}: {total:,}", and_more([_line(*pair, key) for pair in first], total)))
        changes[kind] = {"rows": total, "first": list(starmap(_fields, first))}
    passed = not any(change["rows"] for change in changes.values())

    times = _times(rows, same.old[both_ok], same.new[both_ok])
    speeds = _speeds(times, by_solver)
    lines = [_speed_line(not answers.any(), **speed) for speed in speeds]
    points = times[["old_seconds", "new_seconds"]][:: len(times) // _MOST_POINTS + 1]
    parts += [
        Lines(
            "Ambiguous ids, on more than one row, were matched by board and then by order", list(map(short, ambiguous))
        ),
        Lines("Speed, on the boards that both solved", lines, note=SEPARATE_RUNS),
        Scatter("NEW against OLD", points.to_numpy(), "OLD", "NEW"),
    ]
    matched = len(same.old)
    headline = f"{counted(matched, 'row')} matched by {' and '.join(key)}"
    headline += ", and nothing changed." if passed else "."
    data = {"passed": passed, "matched": matched, "changes": changes, "ambiguous_ids": ambiguous, "speed": speeds}
    return Document(headline, parts, data)


def _numbered(column: pa.ChunkedArray) -> Array:
    """Equal values get equal numbers, and empty cells 0."""
    encoded = column.unify_dictionaries() if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    numbers = pa.chunked_array([chunk.indices for chunk in encoded.chunks], encoded.type.index_type)
    return numbers.fill_null(-1).to_numpy() + 1


def _hashed_texts(column: pa.ChunkedArray) -> pa.Array:
    """The same in every process, unlike Python's own hashes."""
    return pa.array(pd.util.hash_array(column.fill_null("").to_numpy(), categorize=False))


def _hashed(hashes: Array, *columns: Array) -> Array:
    """Hashes that cover those columns of numbers too. With 64 bits, different rows get different ones."""
    hashes = hashes.copy()
    for column in columns:
        hashes *= _MULTIPLIER
        np.add(hashes, column, out=hashes, dtype=np.uint64, casting="unsafe")
    return hashes


def _paired(keys: Array, old: Array, new: Array) -> Pairing:
    """The first old row with a key goes with the first new one, the second with the second, and so on."""
    if np.array_equal(keys[old], keys[new]):  # usual, and much quicker
        return Pairing(old, new, old[:0], new[:0])
    partners = _labels(keys[new]).get_indexer(_labels(keys[old]))
    is_paired = partners >= 0
    return Pairing(old[is_paired], new[partners[is_paired]], old[~is_paired], np.delete(new, partners[is_paired]))


def _labels(keys: Array) -> pd.Index:
    """Equal keys are told apart by their order."""
    labels = pd.Index(keys)
    if labels.is_unique:
        return labels
    nth = pd.Series(keys).groupby(keys, sort=False).cumcount()
    return pd.Index(keys + nth.to_numpy(np.uint64))


def _differ(column: pa.ChunkedArray, pairs: Pairing) -> Array:
    """Where both sides have a value, and not the same."""
    return pc.not_equal(column.take(pairs.old), column.take(pairs.new)).fill_null(False).to_numpy()


def _times(rows: pa.Table, old: Array, new: Array) -> pd.DataFrame:
    seconds = rows["seconds"].to_numpy()
    solvers = rows["solver"].take(old).to_pandas()
    return pd.DataFrame({"solver": solvers, "old_seconds": seconds[old], "new_seconds": seconds[new]}).dropna()


def _speeds(times: pd.DataFrame, by_solver: bool) -> list[dict]:
    speeds = []
    for solver, own in times.groupby("solver", sort=False, observed=True) if by_solver else [(None, times)]:
        old, new = own["old_seconds"].sum(), own["new_seconds"].sum()
        if old and new:
            speeds.append({"solver": solver, "old_seconds": old, "new_seconds": new, "ratio": old / new})
    return speeds


def _listed(rows: pa.Table, numbers: Array) -> list[Row]:
    first = [rows.slice(number, 1).to_pylist()[0] for number in numbers[:_LISTED]]
    return [dict.fromkeys(_SHOWN) | row for row in first]


def _line(old: Row | None, new: Row | None, key: list[str]) -> str:
    """Names the row, and the first thing that changed."""
    label = ", ".join(short(str((old or new or {})[name]), 80) for name in key)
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


def _fields(old: Row | None, new: Row | None) -> Row:
    before, now = (row and {name: row[name] for name in _SHOWN} for row in (old, new))
    return {"id": (old or new or {})["id"], "old": before, "new": now}
