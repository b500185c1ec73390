"""The rows that a summary lists. Solvers take turns, so that one bad solver can't fill a list."""

import pandas as pd

from batch2048.reports.document import Case, Cases, Only
from batch2048.reports.document.wording import duration
from batch2048.reports.figures import Figures
from batch2048.reports.stories import TRUTH_SECONDS, case_of_board
from batch2048.reports.tables import Record, records
from batch2048.reports.tally import SLOWEST, slowest_of_each
from batch2048.reports.tally.rows import LISTED, board_numbers, smallest_first
from batch2048.solvers.users.verdicts import NOT_COMPILED

_PER_SOLVER = 3  # rows that are not ok, where there are several solvers
_MOST_LISTED = 100


class Lists:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self.rows: dict[str, pd.DataFrame] = {}  # the lists that have any, by their names in the JSON
        tally = figures.tally
        self._failed: pd.DataFrame | None = None
        self._unjudged: pd.DataFrame | None = None
        if frames := [figures.named(pile) for pile in (tally.failures, tally.pairs.disputed) if pile.parts]:
            self._failed = _with_cases(pd.concat(frames, ignore_index=True))
            is_ok = self._failed["status"] == "ok"
            self._not_ok = _problems(self._failed[~is_ok], figures.several)
            self.rows["problems"] = self._not_ok
            self.rows["differences"] = _differences(self._failed[is_ok])
        if tally.unjudged.parts:
            self._unjudged = _with_cases(figures.named(tally.unjudged))
            self.rows["problems"] = pd.concat([self.rows.get("problems"), self._unjudged])
        if tally.slowest.parts and figures.overall["rows"] > 1:
            self.rows["slowest"] = _slowest(figures)

    def failures(self) -> list[Cases]:
        """The rows that are not ok, and the wrong or disputed answers. Of several solvers, the page joins them."""
        if self._failed is None:
            return []
        figures = self._figures
        problems, differences = self._not_ok, self.rows["differences"]
        not_ok = figures.overall["rows"] - figures.overall["ok"]
        share = f" ({len(problems)} of {not_ok:,.0f})" if not_ok > len(problems) else ""
        differing = figures.overall["wrong"] + figures.tally.pairs.disputed_rows
        only: Only = "text" if figures.several else None
        parts = [
            self._cases("Rows that are not ok" + share, problems, False, only),
            self._cases(f"Answers that differ ({differing:,}), smallest board first", differences, True, only),
        ]
        if figures.several:
            is_listed = self._failed["case"].isin([*problems["case"], *differences["case"]])
            joined = smallest_first(self._failed[is_listed]).sort_values("uncompiled", ascending=False, kind="stable")
            parts.append(self._cases("Failures, smallest board first", joined, True, "page"))
        return parts

    def invalid_records(self) -> list[Cases]:
        """For a summary that tells the failures solver by solver, where these belong to none."""
        if self._failed is None:
            return []
        rows = self._failed[self._failed["status"] == "invalid"].drop_duplicates(["id", "error"])
        return [self._cases("Rows that are invalid", rows.head(LISTED), False, None)]

    def unjudged(self) -> list[Cases]:
        if self._unjudged is None:
            return []
        part = self._cases("Boards that can't judge (JE)", self._unjudged, False, None)
        part.note = "Mend or remove these boards. Where time ran out, a longer --time-limit may prove the answer."
        return [part]

    def slowest(self, earlier: list[Cases]) -> list[Cases]:
        """A board is not drawn a second time."""
        if "slowest" not in self.rows:
            return []
        drawn = {case.board for part in earlier for case in part.content}
        cases = []
        for row in records(self.rows["slowest"]):
            story = duration(row["seconds"]) + (", " + row["solver"] if self._figures.several else "")
            cases.append(Case(row["id"], row["depth"], None if row["board"] in drawn else row["board"], [story]))
            drawn.add(row["board"])
        return [Cases("Slowest", cases)]

    def smallest_failures(self) -> dict[str, Record]:
        """Each solver's own: a wrong answer if it gave any, since that says most."""
        if self._failed is None:
            return {}
        rows = smallest_first(self._failed[self._failed["status"] != "invalid"])
        rows = rows.sort_values("status", key=lambda statuses: statuses != "ok", kind="stable")
        return {row["solver"]: row for row in records(rows.drop_duplicates("solver"))}

    def _cases(self, title: str, rows: pd.DataFrame, spell_boards: bool, only: Only) -> Cases:
        groups = rows.drop_duplicates(["case", "solver"]).groupby("case", sort=False)
        told = [case_of_board(records(case), self._figures.several, TRUTH_SECONDS / len(groups)) for _, case in groups]
        return Cases(title, told, spell_boards, only=only)


def _with_cases(rows: pd.DataFrame) -> pd.DataFrame:
    """A case is a board, or else a source that doesn't compile, for which no board is to blame."""
    uncompiled = rows["error"].str.startswith(NOT_COMPILED, na=False)
    return rows.assign(uncompiled=uncompiled, case=board_numbers(rows).astype(object).mask(uncompiled, rows["solver"]))


def _slowest(figures: Figures) -> pd.DataFrame:
    """Only those that stand out, or that take long in any case."""
    rows = figures.named(figures.tally.slowest)
    medians = rows["solver"].map(figures.solvers["p50_seconds"])
    least = (2 * medians).clip(upper=1) if figures.enough_boards else 1
    return slowest_of_each(rows[rows["seconds"] >= least]).head(SLOWEST)


def _problems(rows: pd.DataFrame, several: bool) -> pd.DataFrame:
    """An invalid record is listed once, and so is an error that one of several solvers makes again and again."""
    rows = _in_turns(rows.sort_values("status", kind="stable"), "solver", "status")
    if several:
        blamed = rows["solver"].mask(rows["status"] == "invalid", rows["id"])
        rows = rows[~rows.assign(solver=blamed).duplicated(["solver", "status", "error"])]
        rows = _in_turns(rows.groupby("solver").head(_PER_SOLVER), "solver")
    return rows.head(_room(rows["solver"]))


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Smallest board first. Each wrong solver's own smallest is among them."""
    rows = smallest_first(rows)
    room = _room(rows.drop_duplicates("solver")["case"])
    return rows[rows["case"].isin(_in_turns(rows, "solver")["case"].unique()[:room])]


def _in_turns(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The first row of each group, then the second of each, and so on."""
    return rows.iloc[rows.groupby(list(keys)).cumcount().argsort(kind="stable")]


def _room(needed: pd.Series) -> int:
    return min(max(LISTED, needed.nunique()), _MOST_LISTED)
