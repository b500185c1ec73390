"""Graded rows, counted overall and by group, and told as a document."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.analysis.document import Bars, Case, Cases, Document, Lines, Part
from batch2048.analysis.document.wording import percent, short
from batch2048.analysis.tables import MOST_BARS, Record, by_value, crossed, records, tabled
from batch2048.boards import Array
from batch2048.puzzles.grading.judge import VERDICTS, are_right
from batch2048.puzzles.grading.models import Models
from batch2048.tally.piles import COUNT, Totals, grouped

_FIELDS = ["rows", "right", "accuracy", "tiles_stated", "tiles_correct"]
_STORIES = {
    "worse": "{moves} makes {made_tile}; {best_moves} makes {best_tile}",
    "longer": "{moves} makes {best_tile}, but so does {best_moves}",
    "too_long": "{moves} is more than the depth; {best_moves} makes {best_tile}",
    "wrong_tile": "the answer says {max_tile}; {best_moves} makes {best_tile}",
}
_KEYS = ["value", "second_value"]
_CASES_OF_A_KIND = 2
_MOST_ERRORS = 5
_MOST_COLOURS = 8


class Scores:
    def __init__(self, by: Sequence[str], models: Models | None, boards: pa.Table | None = None) -> None:
        """The page draws the `boards` of some wrong answers."""
        self._boards = boards
        self._models = models
        self._overall = Counter[str]()
        groupings = [*zip(by), tuple(by[:2])] if by else []  # the first two columns are also plotted together
        self._groups = {names: Totals(unbounded=_KEYS[: len(names)]) for names in groupings}
        self._cases: dict[str, list[Case]] = {kind: [] for kind in _STORIES}
        self._errors: list[str] = []

    def add(self, table: pa.Table, values: Mapping[str, pa.Array], board_rows: Array | Sequence[int] = ()) -> None:
        """`values` are those of each column to group by, and `board_rows` the rows' places in the boards."""
        flags = _flags(table)
        self._overall.update({name: np.count_nonzero(flag) for name, flag in flags.items()}, rows=len(table))
        if self._models:
            self._models.add(table, values, flags)
        for names, totals in self._groups.items():
            keys = {key: values[name] for key, name in zip(_KEYS, names)}
            totals.put(grouped(pa.table(flags | keys), totals.keys, list(flags)))
        self._errors += table["error"].drop_null()[: _MOST_ERRORS - len(self._errors)].to_pylist()
        for kind, cases in self._cases.items():
            for place in np.flatnonzero(flags[kind])[: _CASES_OF_A_KIND - len(cases)]:
                row = table[place : place + 1].to_pylist()[0]
                row["moves"] = row.get("extracted", row["moves"])
                row |= {name: short(row[name] or "not moving") for name in ("moves", "best_moves")}
                depth, board = (
                    self._boards[name][board_rows[place]].as_py() if self._boards else "" for name in ("depth", "board")
                )
                cases.append(Case(row["id"], depth, board, _STORIES[kind].format_map(row)))

    def document(self) -> Document:
        overall = self._overall
        accuracy = overall["right"] / max(overall["rows"], 1)
        counts = {verdict: overall[verdict] for verdict in VERDICTS if overall[verdict]}
        verdicts = list(counts)
        if verdicts and (tile_only := overall["rows"] - sum(counts.values())):
            counts["(only a tile)"] = tile_only
        shares = pd.DataFrame(counts.items(), columns=["verdict", "rows"])
        shares["share"] = shares["rows"] / overall["rows"]

        groups = {names: _with_accuracy(totals) for names, totals in self._groups.items()}
        by = {names[0]: frame[["value", *_FIELDS, *VERDICTS]] for names, frame in groups.items() if len(names) == 1}
        shown = ["value", "rows", "right", "accuracy", *verdicts]
        headline = f"{overall['right']:,} of {overall['rows']:,} right ({percent(accuracy)})"
        if overall["tiles_stated"]:
            shown.append("tiles_correct")
            headline += f"; {overall['tiles_correct']:,} of {overall['tiles_stated']:,} stated tiles are correct"
        if overall["right_by_tile"] and set(verdicts) - {"missing"}:
            headline += f"; {overall['right_by_tile']:,} of the right ones gave no moves"

        more_errors = overall["errors"] - len(self._errors)
        parts: list[Part] = [
            Lines("Errors", [*self._errors, f"and {more_errors:,} more"] if more_errors else self._errors),
            tabled("Verdicts", shares, list(shares)),
            *(tabled(f"By {short(name)}", frame, shown, {"value": short(name)}) for name, frame in by.items()),
            Bars("Verdicts", shares.set_index("verdict").loc[verdicts, ["rows"]], "", "rows"),
            *(_accuracy_bars(names, frame) for names, frame in groups.items()),
            Cases("Some wrong answers", [case for cases in self._cases.values() for case in cases], only="page"),
        ]
        data = {
            "passed": overall["right"] == overall["rows"],
            **_fields({**overall, "accuracy": accuracy}),
            "by": {name: list(map(_fields, records(frame))) for name, frame in by.items()},
        }
        frames = {"verdicts": shares} | {f"by_{name}": by[name] for name in by}
        if self._models:
            data["models"], frames["models"], parts[:0] = self._models.compared()
        return Document(headline, parts, data, frames)


def _flags(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    """1 where a row goes into a count."""
    flags = {verdict: pc.equal(table["verdict"], verdict) for verdict in VERDICTS}
    tile_correct = table["tile_correct"]
    flags |= {
        "right": are_right(table),
        "right_by_tile": pc.and_(table["verdict"].is_null(), tile_correct),
        "tiles_stated": tile_correct.is_valid(),
        "tiles_correct": tile_correct,
        "wrong_tile": pc.and_not(table["max_tile"].is_valid(), tile_correct),
        "errors": table["error"].is_valid(),
    }
    return {name: flag.fill_null(False).cast(COUNT) for name, flag in flags.items()}


def _with_accuracy(totals: Totals) -> pd.DataFrame:
    groups = by_value(totals.frame(), totals.keys)
    return groups.assign(accuracy=groups["right"] / groups["rows"])


def _accuracy_bars(names: tuple[str, ...], groups: pd.DataFrame) -> Bars:
    """Of two columns, the one with fewer values gives the colours."""
    places = groups["value"]
    colours = groups.get("second_value", pd.Series("right", groups.index))
    name = names[0]
    if colours.nunique(dropna=False) > places.nunique(dropna=False):
        places, colours = colours, places
        name = names[1]
    fits = places.nunique(dropna=False) <= MOST_BARS and colours.nunique(dropna=False) <= _MOST_COLOURS
    heights = crossed(places, colours, 100 * groups["accuracy"]) if fits else pd.DataFrame()
    return Bars("Accuracy by " + " and ".join(map(short, names)), heights, name, "right, %")


def _fields(counts: Record) -> Record:
    fields = {name: counts[name] for name in ["value", *_FIELDS] if name in counts}
    return fields | {"verdicts": {verdict: counts[verdict] for verdict in VERDICTS}}
