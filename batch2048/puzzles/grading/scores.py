"""Graded rows, counted overall and by group, and told as a document."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, repeat

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.values.notation import plain_name
from batch2048.options import spelled
from batch2048.puzzles.grading.attempts import Attempts, model_column
from batch2048.puzzles.grading.coverage import Coverage
from batch2048.puzzles.grading.ids import NO_ROW, tidied
from batch2048.puzzles.grading.judge import COLUMNS, VERDICTS, are_right
from batch2048.puzzles.grading.key import OF_THE_KEY, Columns
from batch2048.puzzles.grading.models import compared
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.reports.document import Bars, Case, Cases, Document, Lines, Part, Table
from batch2048.reports.document.wording import and_more, percent, short
from batch2048.reports.tables import MOST_ROWS, Record, by_value, crossed, groups_tabled, records, tabled
from batch2048.reports.tally.piles import COUNT, USERS_KEYS, Pile, grouped, totalled_with_others
from batch2048.results.columns import TEXT

_FIELDS = ["rows", "right", "accuracy", "tiles_stated", "tiles_correct"]
_STORIES = {
    "worse": "{moves} makes {made_tile}; {best_moves} makes {best_tile}",
    "longer": "{moves} makes {best_tile}, but so does {best_moves}",
    "too_long": "{moves} is more than the depth; {best_moves} makes {best_tile}",
    "wrong_tile": "the answer says {max_tile}; {best_moves} makes {best_tile}",
}
_ONLY_A_TILE = "(only a tile)"  # stands for the verdict of such an answer
_CASES_OF_A_KIND = 2
_MOST_ERRORS = 5
_MOST_PLOTTED = 352  # groups: 44 places with 8 colours


class Scores:
    def __init__(self, options: GradeOptions, of_boards: Collection[str]) -> None:
        """`of_boards` are the columns to group by that the boards have."""
        self._options = options
        self._overall = Counter[str]()
        by = tuple(dict.fromkeys(options.by))
        groupings: list[tuple[str, ...]] = [(name,) for name in by]
        if len(by) > 1:
            groupings.append(by[:2])  # to be plotted together
        self._groups = {names: Pile(totalled_with_others) for names in groupings}
        name_no_models = {*COLUMNS, *OF_THE_KEY, *map(plain_name, of_boards), "extracted", "right"}
        self._coverage = {name: Coverage() for name in by if plain_name(name) not in name_no_models}
        self._cases: dict[str, list[Case]] = {kind: [] for kind in _STORIES}
        self._errors: list[str] = []

    def add(self, table: pa.Table, values: Columns, rows: Array, boards: Columns | None = None) -> None:
        """`values` are those of each column to group by, and `rows` number the boards. The page draws `boards`."""
        flags = _flags(table)
        self._overall.update({name: np.count_nonzero(flag) for name, flag in flags.items()}, rows=len(table))
        for names, pile in self._groups.items():
            keys = {key: values[name] for key, name in zip(USERS_KEYS, names)}
            pile.put(grouped(pa.table(flags | keys), list(keys), list(flags)))
        for name, coverage in self._coverage.items():
            coverage.add(values[name], rows)
        self._errors += table["error"].drop_null()[: _MOST_ERRORS - len(self._errors)].to_pylist()
        for kind, cases in self._cases.items():
            for place in np.flatnonzero(flags[kind])[: _CASES_OF_A_KIND - len(cases)]:
                cases.append(_case(kind, table, place, boards))

    def document(self, attempts: Attempts) -> Document:
        overall = self._overall
        accuracy = overall["right"] / max(overall["rows"], 1)
        verdicts = list(filter(overall.get, VERDICTS))
        kinds = [*verdicts, _ONLY_A_TILE] if verdicts else []
        counts = [(kind, overall[kind]) for kind in kinds if overall[kind]]
        shares = pd.DataFrame(counts, columns=["verdict", "rows"])
        shares["share"] = shares["rows"] / overall["rows"]

        shown = ["rows", "right", "accuracy", *verdicts]
        headline = "{right:,} of {rows:,} right (" + percent(accuracy) + ")"
        if overall["tiles_stated"]:
            shown.append("tiles_correct")
            headline += "; {tiles_correct:,} of {tiles_stated:,} stated tiles are correct"
        if overall["right_by_tile"] and set(verdicts) - {"missing"}:
            headline += "; {right_by_tile:,} of the right ones gave no moves"

        parts: list[Part] = [
            Lines("Errors", and_more(self._errors, overall["errors"])),
            tabled("Verdicts", shares, list(shares)),
            Bars("Verdicts", shares.set_index("verdict")[["rows"]], "", "rows"),
        ]
        by = {}
        frames = {"verdicts": shares}
        for (name, *second), pile in self._groups.items():
            groups = by_value(pile.frame(), "value")
            groups["accuracy"] = groups["right"] / groups["rows"]
            if not second:
                if name in self._coverage and (boards := self._coverage[name].uneven_counts()):
                    groups["boards"] = groups["value"].map(boards).astype("Int64")
                parts.append(_table(name, groups, shown).capped(MOST_ROWS))
                frames["by_" + name] = groups.filter(["value", "boards", *_FIELDS, *VERDICTS])
                by[name] = [{"value": group["value"], **_fields(group)} for group in records(groups)]
            if len(groups) <= _MOST_PLOTTED:
                parts.append(_accuracy_bars([name, *second], groups))
        parts.append(Cases("Some wrong answers", list(chain(*self._cases.values())), only="page"))
        data = {"passed": overall["right"] == overall["rows"], **_fields(overall), "accuracy": accuracy, "by": by}
        if self._options.model or self._options.pass_at or attempts.has_names():
            models = compared(attempts, self._options.pass_at or [1])
            data["models"] = models.records
            frames["models"] = models.frame
            parts = models.parts + parts
        return Document(headline.format_map(overall), parts, data, frames)


def document_of(table: pa.Table, options: GradeOptions, of_boards: Collection[str] = ()) -> Document:
    """Of rows that were graded before. They tell what the boards were: an id that no board has is never solved."""
    is_of_a_board = pc.or_(table["best_tile"].is_valid(), pc.is_in(table["verdict"], pa.array(["missing", "ungraded"])))
    ids = tidied(table["id"])
    boards = ids.filter(is_of_a_board).unique()
    rows = pc.index_in(ids, boards).fill_null(NO_ROW).to_numpy()
    scores = Scores(options, of_boards)
    scores.add(table, {name: table[name].combine_chunks() for name in options.by}, rows)
    is_missing = pc.equal(table["verdict"], "missing").fill_null(False).to_numpy()
    model = options.model or model_column(table.column_names)
    names = table[model].cast(TEXT).combine_chunks() if model else pa.nulls(len(table), TEXT)
    attempts = Attempts(len(boards))
    if len(boards):
        attempts.add(names, np.where(is_missing, NO_ROW, rows), are_right(table).to_numpy())
    return scores.document(attempts)


def _table(name: str, groups: pd.DataFrame, shown: list[str]) -> Table:
    """A model would gain by skipping hard boards, so where the values have different ones, the table says so."""
    table = groups_tabled(name, groups, ["boards", *shown])
    if "boards" in groups:
        advice = f"If they are models, {spelled('model', name)} grades each on all boards."
        table.note = f"The values have different boards. {advice}"
    return table


def _case(kind: str, table: pa.Table, place: int, boards: Columns | None) -> Case:
    [row] = table.slice(place, 1).to_pylist()
    row["moves"] = short(row.get("extracted", row["moves"]) or "not moving")
    row["best_moves"] = row["best_moves"] or "not moving"
    stories = [_STORIES[kind].format_map(row)]
    if boards is None:
        return Case(row["id"], None, None, stories)
    return Case(row["id"], boards["depth"][place].as_py(), boards["board"][place].as_py(), stories)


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
    }
    return {name: flag.fill_null(False).cast(COUNT) for name, flag in flags.items()}


def _accuracy_bars(names: list[str], groups: pd.DataFrame) -> Bars:
    """Of two columns, the one with fewer values gives the colours."""
    heights = crossed(groups["value"], groups.get("second_value", repeat("right")), 100 * groups["accuracy"])
    if len(heights.columns) > len(heights):
        heights = heights.T
        names.reverse()
    return Bars("Accuracy by " + " and ".join(names), heights, names[0], "right, %")


def _fields(counts: Record) -> Record:
    names = ["boards", *_FIELDS] if "boards" in counts else _FIELDS
    return {name: counts[name] for name in names} | {"verdicts": {verdict: counts[verdict] for verdict in VERDICTS}}
