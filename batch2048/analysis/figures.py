"""A tally's numbers as DataFrames, with solvers in their order and under the names that a summary shows.

Columns have the names of the JSON's fields. docs/reports.md lists those, and scripts depend on them.
"""

import numpy as np
import pandas as pd

from batch2048.analysis.tables import by_value
from batch2048.results.columns import result_schema
from batch2048.tally import Tally
from batch2048.tally.piles import totals_by
from batch2048.tally.rows import BEFORE_VERSION, GRADES, TOTALLED_COLUMNS

COUNTS = ["rows", "ok", *GRADES]
TOTALS = [*COUNTS, "max_tile", "nodes", "reached", "mean_length", "seconds", "peak_mb", "worst_seconds"]
PERCENTILES = ["p50_seconds", "p90_seconds", "p99_seconds"]


class Figures:
    def __init__(self, tally: Tally) -> None:
        if not tally.solvers:
            tally.add(result_schema().empty_table())  # gives the piles their columns
        self.tally = tally
        self.several = len(tally.solvers) > 1
        self.labels: dict[str, str] = {}
        versions = []
        for key in tally.solvers:
            name, _, version = key.rpartition(BEFORE_VERSION)
            self.labels[key] = f"{name}@{version}" if name in self.labels.values() else name
            versions.append(version)
        self.names = list(self.labels.values())

        self.by_size_and_depth = self.named(tally.totals.frame())
        self.by = {name: self.grouped(self.named(totals.frame()), ["value"]) for name, totals in tally.by.items()}
        self.tiles = by_value(self.named(tally.tiles.frame()), ["max_tile"])  # empty for a number that is no tile
        self.lengths = by_value(self.named(tally.lengths.frame()), ["length"])

        # For each solver, how many boards it solved in each time or less.
        times = self.named(tally.times.frame()).set_index("seconds").sort_index()
        self.solved_within = {name: times.loc[times["solver"] == name, "rows"].cumsum() for name in self.names}

        self.solvers = self.grouped(self.by_size_and_depth, []).assign(version=versions)
        for percent in (50, 90, 99, 100):
            self.solvers[f"p{percent}_seconds"] = [_time_for(percent, passed) for passed in self.solved_within.values()]
        self.overall = {name: self.solvers[name].sum() for name in [*COUNTS, "seconds", "reached", "missed"]}

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A pile's rows, solver by solver."""
        places = pd.Index(self.labels).get_indexer(rows["solver"])
        return rows.assign(solver=np.array(self.names, object)[places]).take(places.argsort(kind="stable"))

    def grouped(self, totals: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        """A row for each solver and each value of those columns, in the order of the values."""
        keys = [*columns, "solver"]
        groups = totals_by(keys, totals[[*keys, *TOTALLED_COLUMNS]])
        if self.tally.has_targets:
            groups["reached"] = groups["reached"].fillna(0).astype(int)
        groups["mean_seconds"] = groups["seconds"] / groups["timed"]
        groups["mean_length"] = groups["total_length"].astype(float) / groups["with_length"]
        return by_value(groups, columns)


def _time_for(percent: int, solved_within: pd.Series) -> float:
    if solved_within.empty:
        return np.nan
    return solved_within.index[solved_within.searchsorted(percent / 100 * solved_within.iloc[-1])]
