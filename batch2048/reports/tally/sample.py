"""Boards that stand for all the boards of a comparison, so that it can be timed again without its input.

This is priority sampling. A board's priority is its time over a random number from 0 to 1, and the highest are kept.
With T the highest priority that is left out, a board of at least T seconds is always kept and stands for itself.
A quicker one is kept with a chance of its time over T, and so stands for T seconds of such boards.
"""

import numpy as np
import pandas as pd

from batch2048.reports.tally.piles import Pile
from batch2048.reports.tally.rows import BOARD_KEY

MOST_BOARDS = 1000


class Sample(Pile):
    def __init__(self) -> None:
        super().__init__(_highest)

    def add(self, rows: pd.DataFrame, board: pd.Series) -> None:
        """Of measured rows, with the number of each one's board. A board's time is that of all who finished it."""
        seconds = rows["seconds"].where(rows["ok"]).groupby(board).transform("sum").clip(lower=1e-9)
        finished = rows.assign(seconds=seconds)[rows["ok"]]
        boards = finished.loc[~board[rows["ok"]].duplicated(), [*BOARD_KEY, "size", "seconds"]]
        random = (pd.util.hash_pandas_object(boards, index=False) + 1.0) / 2**64
        self.offer(_highest(boards.assign(priority=boards["seconds"] / random)))

    def boards(self) -> pd.DataFrame:
        """In random order, each with the seconds that it `stands_for`."""
        boards = self.frame()
        threshold = boards["priority"].iloc[MOST_BOARDS] if len(boards) > MOST_BOARDS else 0
        kept = boards.head(MOST_BOARDS).sample(frac=1, random_state=0)
        return kept.assign(stands_for=np.maximum(kept["seconds"], threshold))


def _highest(boards: pd.DataFrame) -> pd.DataFrame:
    """One more than will be used, for the threshold."""
    return boards.sort_values("priority", ascending=False).head(MOST_BOARDS + 1)
