"""Solvers side by side, board by board. The rows of one board are neighbours, as `compare` writes them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial

import pandas as pd

from batch2048.reports.tally import piles
from batch2048.reports.tally.piles import Pile
from batch2048.reports.tally.rows import BEFORE_VERSION, BOARD_KEY, BY, LISTED_COLUMNS, first_failures
from batch2048.reports.tally.sample import Sample
from batch2048.solvers import history_in

OVERALL = ""  # in the place of a column to group by, for all boards together


class Pairs:
    """The piles stay without parts until several solvers have met."""

    def __init__(self, by: Iterable[str], one_run: bool = True, sampling: bool = False) -> None:
        self.one_run = one_run  # only then do the times allow a verdict
        self.beside_first = Counter[str]()  # each solver's rows on boards that the first has too
        self.disputed_rows = 0
        self.disputed = Pile(first_failures)
        # A lap is a stretch of boards with one `value`. It has a solver's totals, and as `first_` those of the
        # solver that it is set `against`.
        self.laps = {name: Pile(partial(joined_laps, 48 if name else 256)) for name in [OVERALL, *by]}
        self.sample = Sample()
        self._is_sampling = sampling
        self._waiting: list[pd.DataFrame] = []

    def add(self, rows: pd.DataFrame, solvers: list[str]) -> None:
        """Of measured rows."""
        # A board starts where the key changes, and at the first solver's row: neighbours may have the same key.
        is_first = rows["solver"] == solvers[0]
        keys = rows[BOARD_KEY].fillna("")
        board = (is_first | keys.ne(keys.shift()).any(axis=1)).cumsum()

        # With no expected answer, solvers can still contradict each other.
        tiles = rows["max_tile"].where(rows["ok"] & rows["correct"].isna() & ~rows["in_doubt"])
        disputed = rows.loc[tiles.notna() & (tiles.groupby(board).transform("nunique") > 1), LISTED_COLUMNS]
        self.disputed.offer(disputed)
        self.disputed_rows += len(disputed)
        self.beside_first.update(rows["solver"][board.isin(board[is_first])].tolist())
        if self._is_sampling:
            self.sample.add(rows, board)

        times = rows.filter(regex=f"^(solver$|seconds|{BY})")
        times = times.assign(board=board, timeout=(rows["status"] == "timeout").astype(int))
        times = times[rows["seconds"].notna() & rows["status"].isin(["ok", "timeout"])]
        # Whom a revision is set against is known only at the end, so each row's time waits for that.
        if any(history_in(key.rpartition(BEFORE_VERSION)[0]) for key in solvers):
            self._waiting.append(times.astype({"solver": "category"}))
            return
        # Speed is against the first solver that finishes any board, which no later one of these rows can be.
        finishers = set(times["solver"][times["timeout"] == 0].unique())
        for first in solvers:
            self._add_laps(times, {solver: first for solver in solvers if solver != first})
            if first in finishers:
                break

    def merge(self, other: "Pairs") -> None:
        self.disputed_rows += other.disputed_rows
        self.beside_first += other.beside_first
        self._waiting += other._waiting
        self.disputed.merge(other.disputed)
        self.sample.merge(other.sample)
        for name, pile in self.laps.items():
            pile.merge(other.laps[name])

    def set_against(self, firsts: Mapping[str, str]) -> None:
        """Makes the laps of a history. `firsts` has for each solver the one that it is set against."""
        while self._waiting:
            self._add_laps(self._waiting.pop(0).astype({"solver": object}), firsts)

    def _add_laps(self, times: pd.DataFrame, firsts: Mapping[str, str]) -> None:
        """A board counts if both finished it, or if one did and the other timed out."""
        others = times[times["solver"].isin(list(firsts))]
        if others.empty:
            return
        others = others.assign(against=others["solver"].map(firsts), boards=1)
        measures = times[times["solver"].isin(set(firsts.values()))].set_index(["solver", "board"])
        measures = measures.filter(regex="^(timeout|seconds)").add_prefix("first_")
        pairs = others.join(measures, on=["against", "board"], how="inner").sort_index()
        pairs = pairs[pairs["timeout"] + pairs["first_timeout"] < 2]
        laps = pairs.filter(regex="^(against|solver|boards|timeout|seconds|first_)")
        for name, pile in self.laps.items():
            pile.offer(laps.assign(value=pairs.get(BY + name)))


def joined_laps(most: int, laps: pd.DataFrame) -> pd.DataFrame:
    """Joins neighbours, so that each group has at most so many laps, of about equal time."""
    group = laps.groupby(["against", "solver", "value"], sort=False, dropna=False).ngroup()
    seconds = laps["first_seconds"] + laps["seconds"]
    grouped = seconds.groupby(group)
    middles = (grouped.cumsum() - seconds / 2) / grouped.transform("sum")
    lap = grouped.cumcount().mask(grouped.transform("size") > most, middles * most // 1)
    return piles.totalled(laps.assign(lap=lap)[group < piles.MOST_GROUPS])
