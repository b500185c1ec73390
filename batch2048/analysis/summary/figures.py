"""A tally's numbers as pandas tables, with solvers under the names that a summary shows."""

from typing import Any

import numpy as np
import pandas as pd

from batch2048.analysis.document import Frame
from batch2048.tally import SIZE_AND_DEPTH, SolverTally, Tally
from batch2048.tally.rows import GRADES, SolverKey
from batch2048.tally.totals import NO_TILE, OTHER_VALUES, PEAKS, SUMS, Histogram, seconds_of

PERCENTILES = {"median": 0.5, "90%": 0.9, "99%": 0.99}


class Figures:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.labels: dict[SolverKey, str] = {}
        for name, version in tally.solvers:  # two versions of one solver are told apart
            self.labels[name, version] = f"{name}@{version}" if name in self.labels.values() else name
        self.solvers: dict[str, SolverTally] = {self.labels[key]: own for key, own in tally.solvers.items()}
        self.totals = self.grouped(SIZE_AND_DEPTH, ())  # a row for each solver
        self.overall = {name: self.totals[name].to_numpy().sum() for name in ("ok", *GRADES, "seconds", "reached")}

    @property
    def several(self) -> bool:
        return len(self.solvers) > 1

    def grouped(self, grouping: tuple[str, ...], columns: tuple[str, ...] | None = None) -> Frame:
        """A row for each solver and `values` of those of a grouping's columns, in the order of the values."""
        groups = self.tally.groups[grouping]
        wanted = [grouping.index(name) for name in (grouping if columns is None else columns)]
        order = {solver: place for place, solver in enumerate(self.labels)}
        keys = [(tuple(values[at] for at in wanted), solver) for solver, *values in groups.places]
        distinct = sorted(set(keys), key=lambda key: (list(map(rank, key[0])), order[key[1]]))
        row_of = {key: row for row, key in enumerate(distinct)}
        rows = np.array([row_of[key] for key in keys], np.intp)
        sums, peaks = np.zeros((len(distinct), len(SUMS))), np.full((len(distinct), len(PEAKS)), np.nan)
        np.add.at(sums, rows, groups.sums)
        np.fmax.at(peaks, rows, groups.peaks)

        own = dict(zip(SUMS, sums.T)) | dict(zip(PEAKS, peaks.T))
        for total, known in (("seconds", "timed"), ("nodes", "with_nodes"), ("length", "with_length")):
            own[total] = np.where(own[known] > 0, own[total], np.nan)
        return pd.DataFrame(
            {
                "values": [values for values, _ in distinct],
                "solver": [self.labels[solver] for _, solver in distinct],
                "rows": sum(own[grade] for grade in GRADES),
                "ok": own["right"] + own["wrong"] + own["unchecked"],
                "mean_seconds": own["seconds"] / own["timed"],
                "mean_length": own["length"] / own["with_length"],
            }
            | own
        )

    def tiles(self) -> Frame:
        """Solved boards: a row for each largest tile, and a column for each solver."""
        counts = _side_by_side({label: own.tiles for label, own in self.solvers.items()})
        return counts.set_axis(["other" if code == NO_TILE else str(2**code // 2) for code in counts.index.tolist()])

    def lengths(self) -> Frame:
        counts = _side_by_side({label: own.lengths for label, own in self.solvers.items() if len(own.lengths.values)})
        return counts.set_axis(list(map(str, counts.index)))

    def solved_within(self, solver: str) -> Frame:
        """How many boards took each time or less."""
        times = self.solvers[solver].times
        return pd.Series(times.counts.cumsum(), seconds_of(times.values))

    def percentile(self, solver: str, share: float) -> float:
        times = self.solvers[solver].times
        passed = times.counts.cumsum()
        return seconds_of(times.values)[passed.searchsorted(share * passed[-1])] if len(passed) else np.nan


def _side_by_side(histograms: dict[str, Histogram]) -> Frame:
    values = sum(histograms.values(), Histogram()).values
    counts = np.zeros((len(values), len(histograms)), np.int64)
    for column, histogram in zip(counts.T, histograms.values()):
        column[values.searchsorted(histogram.values)] = histogram.counts
    return pd.DataFrame(counts, values, list(histograms))


def rank(value: Any) -> tuple[int, float, str]:
    """Numbers by size, even if written as text; then other text; then what stands for no value."""
    if value is None or value is OTHER_VALUES:
        return 2 if value is None else 3, 0, ""
    try:
        number = float(value)
    except ValueError:
        number = np.nan
    return (1, 0, str(value)) if np.isnan(number) else (0, number, str(value))
