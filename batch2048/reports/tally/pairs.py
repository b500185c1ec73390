"""Solvers side by side, board by board. The rows of one board are neighbours, as `compare` writes them."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

import pandas as pd

from batch2048.reports.tally import piles
from batch2048.reports.tally.piles import Pile
from batch2048.reports.tally.rows import BOARD_KEY, BY, LISTED_COLUMNS, first_failures

MOST_POINTS = 600
OVERALL = ""  # in the place of a column to group by, for all boards together


class Pairs:
    """The piles stay without parts until several solvers have met."""

    def __init__(self, by: Iterable[str], one_run: bool = True) -> None:
        self.one_run = one_run  # only then do the times allow a verdict
        self.beside_first = Counter[str]()  # each solver's rows on boards that the first has too
        self.disputed_rows = 0
        self.disputed = Pile(first_failures)
        self.points = Pile(_sample)
        # A lap is a stretch of boards with one `value`. It has a solver's totals, and as `first_` those of the
        # solver that it is set `against`.
        self.laps = {name: Pile(partial(joined_laps, 48 if name else 256)) for name in [OVERALL, *by]}

    def add(self, rows: pd.DataFrame, solvers: list[str]) -> None:
        """Of measured rows."""
        # A board starts where the key changes, and at the first solver's row: neighbours may have the same key.
        is_first = rows["solver"] == solvers[0]
        keys = rows[BOARD_KEY].fillna("")
        board = (is_first | keys.ne(keys.shift()).any(axis=1)).cumsum()

        # With no expected answer, solvers can still contradict each other.
        tiles = rows["max_tile"].where(rows["ok"] & rows["correct"].isna())
        disputed = rows.loc[tiles.notna() & (tiles.groupby(board).transform("nunique") > 1), LISTED_COLUMNS]
        self.disputed.offer(disputed)
        self.disputed_rows += len(disputed)
        self.beside_first.update(rows["solver"][board.isin(board[is_first])].tolist())

        # Speed is against the first solver that finishes any board, which no later one of these rows can be.
        rows = rows.assign(timeout=(rows["status"] == "timeout").astype(int)).set_index(board)
        timed = rows[rows["seconds"].notna() & rows["status"].isin(["ok", "timeout"])]
        for solver in solvers:
            is_first = timed["solver"] == solver
            self._add_times(timed[~is_first].assign(against=solver, boards=1), timed[is_first])
            if timed["ok"][is_first].any():
                break

    def _add_times(self, others: pd.DataFrame, firsts: pd.DataFrame) -> None:
        """A board counts if both finished it, or if one did and the other timed out."""
        pairs = others.join(firsts.filter(regex="^(timeout|seconds)").add_prefix("first_"), how="inner")
        pairs = pairs[pairs["timeout"] + pairs["first_timeout"] < 2]
        laps = pairs.filter(regex="^(against|solver|boards|timeout|seconds|first_)")
        for name, pile in self.laps.items():
            pile.offer(laps.assign(value=pairs.get(BY + name)))
        self.points.offer(pairs[["against", "solver", "first_seconds", "seconds"]])


def joined_laps(most: int, laps: pd.DataFrame) -> pd.DataFrame:
    """Joins neighbours, so that each group has at most so many laps, of about equal time."""
    group = laps.groupby(["against", "solver", "value"], sort=False, dropna=False).ngroup()
    seconds = laps["first_seconds"] + laps["seconds"]
    grouped = seconds.groupby(group)
    middles = (grouped.cumsum() - seconds / 2) / grouped.transform("sum")
    lap = grouped.cumcount().mask(grouped.transform("size") > most, middles * most // 1)
    return piles.totalled(laps.assign(lap=lap)[group < piles.MOST_GROUPS])


def _sample(points: pd.DataFrame) -> pd.DataFrame:
    """The times of some boards. Chosen by their hash, they don't depend on how the rows were cut into tables."""
    shuffled = points.iloc[pd.util.hash_pandas_object(points, index=False).argsort()]
    return shuffled.groupby(["against", "solver"]).head(MOST_POINTS)
