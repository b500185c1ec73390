"""Graded rows, counted overall and by group, and told as a document."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.analysis.document import Bars, Case, Cases, Document, Lines, Part, Table
from batch2048.analysis.document.wording import count, short
from batch2048.analysis.summary.figures import rank
from batch2048.analysis.summary.tables import MOST_ASKED_ROWS, spelled
from batch2048.boards import Array
from batch2048.puzzles.grading.key import Key
from batch2048.puzzles.grading.rows import Graded
from batch2048.puzzles.grading.verdicts import VERDICTS
from batch2048.tally.rows import coded, combinations
from batch2048.tally.totals import MOST_GROUPS, OTHER_VALUES

_COUNTS = ("rows", "right", *VERDICTS, "tiles_stated", "tiles_correct")
_STORIES = {
    "worse": "{moves} makes {made_tile}; {best_moves} makes {best_tile}",
    "longer": "{moves} makes {best_tile}, but so does {best_moves}",
    "too_long": "{moves} is more than the depth; {best_moves} makes {best_tile}",
    "tile": "the answer says {max_tile}; {best_moves} makes {best_tile}",
}
_CASES_OF_A_KIND = 2
_MOST_ERRORS = 5
_MOST_BARS, _MOST_COLOURS = 44, 8

Groups = dict[tuple[Any, ...], Array]  # the counts for each combination of values


class Scores:
    def __init__(self, key: Key, by: Sequence[str]) -> None:
        self._key, self._by = key, by
        crossed = [tuple(by[:2])] if len(by) > 1 else []
        self._groups: dict[tuple[str, ...], Groups] = {names: {} for names in [(), *zip(by), *crossed]}
        self._cases: dict[str, list[Case]] = {kind: [] for kind in _STORIES}
        self._errors: list[str] = []
        self._error_count = 0

    def add(self, graded: Graded) -> None:
        table = graded.table
        flags = _flags(table)
        for names, groups in self._groups.items():
            columns = [coded(graded.groups[name]) for name in names]
            places, values = combinations(*columns) if names else (np.zeros(len(table), np.int64), [()])
            counts = np.stack([np.bincount(places[flags[name]], minlength=len(values)) for name in _COUNTS], axis=1)
            for value, own in zip(values, counts):
                if value not in groups and len(groups) >= MOST_GROUPS:
                    value = (OTHER_VALUES,) * len(names)
                groups[value] = groups.get(value, 0) + own

        flags["tile"] = flags["tiles_stated"] & ~flags["tiles_correct"] & _truths(table["max_tile"].is_valid())
        for kind, cases in self._cases.items():
            for row in np.flatnonzero(flags[kind])[: _CASES_OF_A_KIND - len(cases)].tolist():
                cases.append(self._case(kind, table[row : row + 1].to_pylist()[0], graded.rows[row]))
        errors = table["error"].drop_null()
        self._error_count += len(errors)
        self._errors += errors[: _MOST_ERRORS - len(self._errors)].to_pylist()

    def document(self) -> Document:
        frames = {names: _frame(groups) for names, groups in self._groups.items()}
        overall = frames[()].iloc[0]
        verdicts = [verdict for verdict in VERDICTS if overall[verdict]]
        more_errors = self._error_count - len(self._errors)
        parts: list[Part] = [
            Lines("Errors", [*self._errors, f"and {more_errors:,} more"] if more_errors else self._errors),
            _verdict_table(overall, verdicts),
            *(_group_table(name, frames[name,], verdicts) for name in self._by),
            Bars("Verdicts", "", "rows", overall[verdicts].to_frame("rows")),
            *(_accuracy_bars(names, frame) for names, frame in frames.items() if names),
            Cases("Some wrong answers", [case for cases in self._cases.values() for case in cases], only="page"),
        ]
        data = {
            "passed": bool(overall["right"] == overall["rows"]),
            **_fields(overall),
            "by": {
                name: [{"value": _json_value(own["values"][0]), **_fields(own)} for _, own in frames[name,].iterrows()]
                for name in self._by
            },
        }
        return Document(_headline(overall), parts, data)

    def _case(self, kind: str, row: dict[str, Any], key_row: int) -> Case:
        moves = {name: short(row[name] or "not moving") for name in ("moves", "best_moves")}
        depth, board = (self._key.table[name][key_row].as_py() for name in ("depth", "board"))
        return Case(row["id"], depth, board, _STORIES[kind].format_map(row | moves))


def _truths(column: pa.ChunkedArray, null: bool = False) -> Array:
    return column.fill_null(null).to_numpy()


def _flags(table: pa.Table) -> dict[str, Array]:
    """Which rows go into each count. An answer is right if all that it says is: its moves, its tile, or both."""
    flags = {verdict: _truths(pc.equal(table["verdict"], verdict)) for verdict in VERDICTS}
    tile = table["tile_correct"]
    right = _truths(pc.equal(table["verdict"], "optimal"), null=True) & _truths(tile, null=True)
    tiles = {"tiles_stated": _truths(tile.is_valid()), "tiles_correct": _truths(tile)}
    return flags | tiles | {"rows": np.ones(len(table), bool), "right": right}


def _frame(groups: Groups) -> pd.DataFrame:
    values = sorted(groups, key=lambda own: list(map(rank, own)))
    frame = pd.DataFrame([groups[own] for own in values], columns=_COUNTS)
    return frame.assign(values=values, accuracy=frame["right"] / frame["rows"])


def _percent(share: float) -> str:
    """Rounding never makes it none or all."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def _headline(overall: Mapping[str, Any]) -> str:
    headline = f"{overall['right']:,} of {overall['rows']:,} right ({_percent(overall['accuracy'])})"
    if overall["tiles_stated"]:
        headline += f"; {overall['tiles_correct']:,} of {overall['tiles_stated']:,} stated tiles are correct"
    return headline


def _verdict_table(overall: Mapping[str, Any], verdicts: list[str]) -> Table:
    counts = {verdict: overall[verdict] for verdict in verdicts}
    if verdicts and (tile_only := overall["rows"] - sum(counts.values())):
        counts["(only a tile)"] = tile_only
    rows = [(name, count(own), _percent(own / overall["rows"])) for name, own in counts.items()]
    return Table("Verdicts", pd.DataFrame(rows, columns=["verdict", "rows", "share"]))


def _group_table(name: str, frame: pd.DataFrame, verdicts: list[str]) -> Table:
    cells = frame[["rows", "right", *verdicts]].map(count)
    cells.insert(2, "accuracy", frame["accuracy"].map(_percent))
    if frame["tiles_stated"].any():
        cells["tile correct"] = frame["tiles_correct"].map(count)
    cells.insert(0, short(name), [spelled(own[0]) for own in frame["values"]], allow_duplicates=True)
    overflowed = (OTHER_VALUES,) in list(frame["values"])
    note = f"Only the first {MOST_GROUPS:,} groups are told apart." if overflowed else ""
    return Table(f"By {short(name)}", cells, note).capped(MOST_ASKED_ROWS)


def _accuracy_bars(names: tuple[str, ...], frame: pd.DataFrame) -> Bars:
    """Of two columns, the one with fewer values gives the colours."""
    title = "Accuracy by " + " and ".join(map(short, names))
    values = [sorted({own[at] for own in frame["values"]}, key=rank) for at in range(len(names))]
    across = max(range(len(names)), key=lambda at: len(values[at]))
    places, colours = values[across], values[1 - across] if len(names) > 1 else ["right"]
    if len(places) > _MOST_BARS or len(colours) > _MOST_COLOURS:
        return Bars(title, "", "", pd.DataFrame())
    heights = np.full((len(places), len(colours)), np.nan)
    for own, accuracy in zip(frame["values"], frame["accuracy"]):
        heights[places.index(own[across]), colours.index(own[1 - across]) if len(names) > 1 else 0] = 100 * accuracy
    labelled = pd.DataFrame(heights, list(map(spelled, places)), list(map(spelled, colours)))
    return Bars(title, names[across], "right, %", labelled)


def _fields(counts: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: counts[name] for name in ("rows", "right", "accuracy", "tiles_stated", "tiles_correct")}
    return fields | {"verdicts": {verdict: counts[verdict] for verdict in VERDICTS}}


def _json_value(value: Any) -> Any:
    return spelled(value) if value is OTHER_VALUES else value
