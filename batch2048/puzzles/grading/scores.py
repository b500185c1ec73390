"""Graded rows, counted overall and by group, and told as a document."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, starmap

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.analysis.document import Bars, Case, Cases, Document, Lines, Part
from batch2048.analysis.document.wording import percent, short
from batch2048.analysis.tables import MOST_BARS, Record, by_value, crossed, records, tabled
from batch2048.puzzles.grading.answers import read_each
from batch2048.puzzles.grading.judge import VERDICTS, are_right
from batch2048.puzzles.grading.key import Columns, tidy_id
from batch2048.puzzles.grading.models import Models
from batch2048.results.columns import TEXT
from batch2048.tally.piles import COUNT, Totals, grouped

_FIELDS = ["rows", "right", "accuracy", "tiles_stated", "tiles_correct"]
_STORIES = {
    "worse": "{moves} makes {made_tile}; {best_moves} makes {best_tile}",
    "longer": "{moves} makes {best_tile}, but so does {best_moves}",
    "too_long": "{moves} is more than the depth; {best_moves} makes {best_tile}",
    "wrong_tile": "the answer says {max_tile}; {best_moves} makes {best_tile}",
}
_ONLY_A_TILE = "(only a tile)"  # stands for the verdict of such an answer
_KEYS = ["value", "second_value"]
_CASES_OF_A_KIND = 2
_MOST_ERRORS = 5
_MOST_COLOURS = 8


class Scores:
    def __init__(self, by: Sequence[str], models: Models | None) -> None:
        self._by = list(dict.fromkeys(by))
        self._models = models
        self._overall = Counter[str]()
        groupings = [*zip(by), tuple(self._by[:2])] if by else []  # the first two columns are also plotted together
        self._groups = {names: Totals(unbounded=_KEYS[: len(names)]) for names in groupings}
        self._cases: dict[str, list[Case]] = {kind: [] for kind in _STORIES}
        self._errors: list[str] = []

    def add(self, table: pa.Table, values: Columns, boards: Columns | None = None) -> None:
        """`values` are those of each column to group by. Given the rows' `boards`, the page draws some."""
        flags = _flags(table)
        self._overall.update({name: np.count_nonzero(flag) for name, flag in flags.items()}, rows=len(table))
        if self._models:
            self._models.add(
                boards["id"] if boards else read_each(tidy_id, table["id"].combine_chunks(), TEXT), values, flags
            )
        for names, totals in self._groups.items():
            keys = {key: values[name] for key, name in zip(_KEYS, names)}
            totals.put(grouped(pa.table(flags | keys), totals.keys, list(flags)))
        self._errors += table["error"].drop_null()[: _MOST_ERRORS - len(self._errors)].to_pylist()
        for kind, cases in self._cases.items():
            for place in np.flatnonzero(flags[kind])[: _CASES_OF_A_KIND - len(cases)]:
                [row] = table.slice(place, 1).to_pylist()
                row["moves"] = short(row.get("extracted", row["moves"]) or "not moving")
                row["best_moves"] = short(row["best_moves"] or "not moving")
                depth, board = (boards[name][place].as_py() if boards else "" for name in ("depth", "board"))
                cases.append(Case(row["id"], depth, board, _STORIES[kind].format_map(row)))

    def document(self) -> Document:
        overall = self._overall
        accuracy = overall["right"] / max(overall["rows"], 1)
        verdicts = [verdict for verdict in VERDICTS if overall[verdict]]
        kinds = [*verdicts, _ONLY_A_TILE] if verdicts and overall[_ONLY_A_TILE] else verdicts
        shares = pd.DataFrame(zip(kinds, map(overall.get, kinds)), columns=["verdict", "rows"])
        shares["share"] = shares["rows"] / overall["rows"]

        shown = ["value", "rows", "right", "accuracy", *verdicts]
        headline = f"{overall['right']:,} of {overall['rows']:,} right ({percent(accuracy)})"
        if overall["tiles_stated"]:
            shown.append("tiles_correct")
            headline += f"; {overall['tiles_correct']:,} of {overall['tiles_stated']:,} stated tiles are correct"
        if overall["right_by_tile"] and set(verdicts) - {"missing"}:
            headline += f"; {overall['right_by_tile']:,} of the right ones gave no moves"

        groups = {names: _with_accuracy(totals) for names, totals in self._groups.items()}
        by = {name: groups[(name,)][["value", *_FIELDS, *VERDICTS]] for name in self._by}
        more_errors = overall["errors"] - len(self._errors)
        parts: list[Part] = [
            Lines("Errors", [*self._errors, f"and {more_errors:,} more"] if more_errors else self._errors),
            tabled("Verdicts", shares, list(shares)),
            *(tabled(f"By {short(name)}", frame, shown, {"value": short(name)}) for name, frame in by.items()),
            Bars("Verdicts", shares.set_index("verdict").loc[verdicts, ["rows"]], "", "rows"),
            *starmap(_accuracy_bars, groups.items()),
            Cases("Some wrong answers", list(chain(*self._cases.values())), only="page"),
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


def _flags(table: pa.Table) -> Columns:
    """1 where a row goes into a count."""
    flags = {verdict: pc.equal(table["verdict"], verdict) for verdict in VERDICTS}
    gave_no_moves = table["verdict"].is_null()
    tile_correct = table["tile_correct"]
    flags |= {
        _ONLY_A_TILE: gave_no_moves,
        "right": are_right(table),
        "right_by_tile": pc.and_(gave_no_moves, tile_correct),
        "tiles_stated": tile_correct.is_valid(),
        "tiles_correct": tile_correct,
        "wrong_tile": pc.and_not(table["max_tile"].is_valid(), tile_correct),
        "errors": table["error"].is_valid(),
        "solved": table["best_tile"].is_valid(),
    }
    return {name: flag.fill_null(False).cast(COUNT) for name, flag in flags.items()}


def _with_accuracy(totals: Totals) -> pd.DataFrame:
    groups = by_value(totals.frame(), totals.keys)
    return groups.assign(accuracy=groups["right"] / groups["rows"])


def _accuracy_bars(names: tuple[str, ...], groups: pd.DataFrame) -> Bars:
    """Of two columns, the one with fewer values gives the colours."""
    keys = groups.reindex(columns=_KEYS, fill_value="right")
    sizes = keys.nunique(dropna=False).sort_values(ascending=False, kind="stable")
    places, colours = sizes.index
    fits = sizes[places] <= MOST_BARS and sizes[colours] <= _MOST_COLOURS
    heights = crossed(keys[places], keys[colours], 100 * groups["accuracy"]) if fits else pd.DataFrame()
    name = names[_KEYS.index(places)]
    return Bars("Accuracy by " + " and ".join(map(short, names)), heights, name, "right, %")


def _fields(counts: Record) -> Record:
    fields = {name: counts[name] for name in ["value", *_FIELDS] if name in counts}
    return fields | {"verdicts": {verdict: counts[verdict] for verdict in VERDICTS}}
