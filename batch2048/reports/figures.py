"""A tally's numbers as DataFrames, with solvers in their order and under the names that a summary shows.

Columns have the names of the JSON's fields. docs/reference/summaries.md lists those, and scripts depend on them.
"""

import numpy as np
import pandas as pd

from batch2048.reports.tables import by_value
from batch2048.reports.tally import Tally
from batch2048.reports.tally.piles import Pile, totalled
from batch2048.reports.tally.rows import BEFORE_VERSION, COUNTS, TOTALLED_COLUMNS
from batch2048.results.columns import result_schema

ENOUGH_BOARDS = 10  # statistics of fewer say less than the rows themselves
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

        self.totals = self.named(tally.totals)
        self.overall = {name: self.totals[name].sum() for name in [*COUNTS, "seconds", "reached", "missed"]}
        self.by = {name: self.grouped(self.named(pile), "value") for name, pile in tally.by.items()}
        solved = self.totals[self.totals["ok"] > 0]
        self.tiles = _counted(solved, "tile").rename(columns={"tile": "max_tile"})
        self.lengths = _counted(solved, "length").dropna()
        self.times = self.named(tally.times)

        percentiles = {
            solver: np.percentile(own["time"], [50, 90, 99, 100], method="inverted_cdf", weights=own["rows"])
            for solver, own in self.times.groupby("solver")
        }
        by_solver = pd.DataFrame(percentiles, [*PERCENTILES, "p100_seconds"], dtype=float).T
        self.solvers = self.grouped(self.totals).set_axis(self.names).assign(version=versions).join(by_solver)
        self.enough_boards = (self.solvers["ok"] >= ENOUGH_BOARDS).any()

    def named(self, pile: Pile) -> pd.DataFrame:
        """Its rows, solver by solver."""
        rows = pile.frame()
        places = pd.Index(self.labels).get_indexer(rows["solver"])
        return rows.assign(solver=np.array(self.names, object)[places]).take(places.argsort(kind="stable"))

    def grouped(self, totals: pd.DataFrame, *keys: str) -> pd.DataFrame:
        """A row for each solver and each value of the keys, in the order of the values."""
        groups = totalled(totals[[*keys, *TOTALLED_COLUMNS]])
        if not self.tally.has_targets:
            groups["reached"] = np.nan
        groups["mean_seconds"] = groups["seconds"] / groups["timed"]
        groups["mean_length"] = groups["total_length"].astype(float) / groups["with_length"]
        return by_value(groups, *keys)


def _counted(solved: pd.DataFrame, key: str) -> pd.DataFrame:
    counts = solved.groupby(["solver", key], sort=False, dropna=False)["ok"].sum()
    return by_value(counts.reset_index(name="rows"), key)
