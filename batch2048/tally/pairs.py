"""Solvers side by side, board by board. The rows of one board are neighbours, as `compare` writes them."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from batch2048.boards import Array
from batch2048.results.columns import to_pandas
from batch2048.tally.piles import Firsts, Pile
from batch2048.tally.rows import BOARD_KEY, LISTED, LISTED_COLUMNS, smallest_first

MOST_POINTS = 600
_MOST_LAPS = 256


class Laps(Pile):
    """Each solver's totals over stretches of boards, in input order. The first solver's are beside them as `first_`."""

    def shrunk(self, rows: pd.DataFrame) -> pd.DataFrame:
        seconds = (rows["first_seconds"] + rows["seconds"]).groupby(rows["solver"])
        laps = seconds.transform(lambda times: stretches_of(times.to_numpy(), _MOST_LAPS))
        return rows.groupby(["solver", laps.rename("lap")]).sum().reset_index("solver")


class Pairs:
    """The piles stay without parts until several solvers have met."""

    def __init__(self, one_run: bool = True) -> None:
        self.one_run = one_run  # only then do the times allow a verdict
        self.beside_first = Counter[str]()  # each solver's rows on boards that the first has too
        self.disputed_rows = 0
        self.laps = Laps()
        self.points = Firsts(MOST_POINTS, "solver", order=_shuffled)  # the times of a sample of boards
        self.disputed = Firsts(LISTED, "solver", order=smallest_first)

    def add(self, measured: pa.Table, first: str) -> None:
        # A board starts where the key changes, and at the first solver's row: neighbours may have the same key.
        rows = to_pandas(measured)
        is_first = rows["solver"] == first
        keys = rows[BOARD_KEY].fillna("")
        board = (is_first | keys.ne(keys.shift()).any(axis=1)).cumsum()

        # With no expected answer, solvers can still contradict each other.
        tiles = rows["max_tile"].where(rows["ok"] & rows["correct"].isna())
        disputed = rows.loc[tiles.notna() & (tiles.groupby(board).transform("nunique") > 1), LISTED_COLUMNS]
        self.disputed.offer(disputed)
        self.disputed_rows += len(disputed)
        self.beside_first.update(rows["solver"][board.isin(board[is_first])].tolist())

        # A board counts for speed if both finished it, or if one did and the other timed out.
        rows["timeout"] = rows["status"] == "timeout"
        is_timed = rows["seconds"].notna() & (rows["ok"] | rows["timeout"])
        times = rows.filter(regex="^(solver|timeout|seconds.*)$").set_index(board)
        firsts = times[(is_timed & is_first).to_numpy()].drop(columns="solver").add_prefix("first_")
        pairs = times[(is_timed & ~is_first).to_numpy()].join(firsts, how="inner")
        pairs = pairs[~(pairs["timeout"] & pairs["first_timeout"])]
        self.laps.put(pairs.assign(boards=1).astype({"timeout": int, "first_timeout": int}))
        self.points.put(pairs[["solver", "first_seconds", "seconds"]])


def stretches_of(seconds: Array, most: int) -> Array:
    """Joins neighbours into at most that many stretches, of about equal time. Returns the stretch of each."""
    if len(seconds) <= most or not seconds.sum():
        return np.arange(len(seconds)).clip(max=most - 1)
    middles = (seconds.cumsum() - seconds / 2) / seconds.sum()
    return np.minimum(middles * most, most - 1).astype(int)


def _shuffled(points: pd.DataFrame) -> pd.DataFrame:
    """By their hash, so that the sample doesn't depend on how the rows were cut into tables."""
    return points.iloc[pd.util.hash_pandas_object(points, index=False).argsort()]
