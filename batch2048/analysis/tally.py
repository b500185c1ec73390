"""Running totals over result tables, in memory that doesn't grow with the number of rows."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.formats.results import REPEAT_COLUMN, to_pandas
from batch2048.solvers.interface import STATUSES

Frame = Any  # a pandas DataFrame or Series

VERDICTS = ["right", "wrong", "unchecked", *STATUSES[1:]]  # the first three are the status ok
BOARD_KEY = ["id", "depth", "board"]
LISTED = 10
SLOWEST = 5
PAIRED_ROWS = 100_000
_BUFFER_BYTES = 2**24


class Tally:
    """Every table is indexed by solver first. Call `flush` before reading them."""

    def __init__(self, pairing: bool = False) -> None:
        """`pairing` keeps what is needed to set solvers side by side, board by board."""
        self.pairing = pairing
        self.solvers: dict[tuple[str, str], str] = {}  # name and version: label
        self.rows = 0
        self.verdicts: Frame = None
        self.tiles: Frame = None
        self.lengths: Frame = None
        self.times: Frame = None  # of solved boards, to three digits
        self.groups: Frame = None  # by size and depth
        self.totals: Frame = None
        self.slowest: Frame = None
        self.problems: Frame = None
        self.disagreements: Frame = None  # the rows of the smallest boards
        self.disagreeing_rows = 0
        self.sample: Frame = None  # the same boards for every solver: those whose hash is least
        self.is_sampled = False
        self._buffer: list[pa.Table] = []

    def add(self, table: pa.Table) -> None:
        self._buffer.append(table)
        if sum(table.nbytes for table in self._buffer) > _BUFFER_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._buffer:
            return
        table, self._buffer = pa.concat_tables(self._buffer, promote_options="default"), []
        rows = to_pandas(table)
        rows["solver"], rows["ok"] = self._labels(rows), rows["status"] == "ok"
        checked = rows["ok"] & rows["expected"].notna()
        rows["wrong"] = checked & (rows["max_tile"] != rows["expected"]).fillna(True).astype(bool)
        by_status = pc.index_in(table["status"], pa.array(["", "", *STATUSES])).to_numpy()
        rows["verdict"] = pd.Categorical.from_codes(np.where(checked, rows["wrong"], by_status), VERDICTS)
        rows["length"] = to_pandas(pc.binary_length(table["moves"]).cast(pa.int64()))
        rows["rounded"] = _three_digits(rows["seconds"])
        self.rows += len(rows)
        self._add_distributions(rows)
        self._add_listed_rows(rows)
        if self.pairing:
            self._add_sample(rows)

    def _labels(self, rows: Frame) -> Frame:
        """Two versions of one solver are told apart."""
        groups = rows.groupby(["solver", "solver_version"], sort=False, dropna=False).ngroup()
        labels = []
        for name, version in rows.loc[~groups.duplicated(), ["solver", "solver_version"]].fillna("").values:
            label = f"{name}@{version}" if name in self.solvers.values() else name
            labels.append(self.solvers.setdefault((name, version), label))
        return pd.Categorical(labels).take(groups.to_numpy())

    def _add_distributions(self, rows: Frame) -> None:
        solved = rows.loc[rows["ok"], ["solver", "max_tile", "length", "rounded"]]
        self.verdicts = _plus(self.verdicts, rows.groupby(["solver", "verdict"]).size())
        self.tiles = _plus(self.tiles, solved.groupby(["solver", "max_tile"]).size())
        self.lengths = _plus(self.lengths, solved.groupby(["solver", "length"]).size())
        self.times = _plus(self.times, solved.groupby(["solver", "rounded"]).size())
        groups = rows.groupby(["solver", "size", "depth"])
        sums = groups[["ok", "seconds"]].sum().assign(boards=groups.size(), max_tile=groups["max_tile"].max())
        self.groups = _plus(self.groups, sums, largest=["max_tile"])
        solvers = rows.groupby("solver")
        peaks = solvers[["peak_mb", "seconds"]].max().rename(columns={"seconds": "worst"})
        totals = solvers[["seconds", "nodes"]].sum(min_count=1).join(peaks)
        self.totals = _plus(self.totals, totals, largest=["peak_mb", "worst"])

    def _add_listed_rows(self, rows: Frame) -> None:
        timed = _joined(self.slowest, rows.loc[rows["seconds"].nlargest(SLOWEST).index]).dropna(subset="seconds")
        self.slowest = timed.nlargest(SLOWEST, "seconds")
        self.problems = _joined(self.problems, rows[~rows["ok"]].head(LISTED)).head(LISTED)

        differs = rows["wrong"].copy()
        open_rows = rows[rows["ok"] & rows["expected"].isna()] if len(self.solvers) > 1 else rows[:0]
        if len(open_rows):  # with no truth, solvers can still contradict each other
            differs[open_rows.index] = open_rows.groupby(BOARD_KEY)["max_tile"].transform("nunique") > 1
        self.disagreeing_rows += int(differs.sum())
        if differs.any():
            found = rows[differs].assign(tiles=rows.loc[differs, "board"].str.count(r"(^|[ /])[1-9]"))
            found = _joined(self.disagreements, found).sort_values(["size", "tiles", "expected"], kind="stable")
            self.disagreements = found[found.groupby(BOARD_KEY, sort=False, dropna=False).ngroup() < LISTED].head(500)

    def _add_sample(self, rows: Frame) -> None:
        rows = rows[rows["status"].isin(["ok", "timeout"])]
        runs = [name for name in rows.columns if REPEAT_COLUMN.fullmatch(name)]
        keys = pd.util.hash_pandas_object(rows[BOARD_KEY], index=False, categorize=False)
        sample = _joined(self.sample, rows[["solver", "ok", "seconds", *runs]].assign(key=keys))
        if len(sample) > PAIRED_ROWS:
            self.is_sampled = True
            sample = sample.drop_duplicates(["key", "solver"])
            sample = sample[sample["key"] <= sample["key"].nsmallest(PAIRED_ROWS).max()]
        self.sample = sample


def _three_digits(values: Frame) -> Frame:
    scale = 10 ** (2 - np.floor(np.log10(values.clip(lower=1e-9))))
    return (values * scale).round() / scale


def _joined(before: Frame, more: Frame) -> Frame:
    return pd.concat([before, more], ignore_index=True)


def _plus(before: Frame, more: Frame, largest: list[str] | None = None) -> Frame:
    if before is None:
        return more
    groups = pd.concat([before, more]).groupby(level=list(range(more.index.nlevels)))
    total = groups.sum(min_count=1)
    if largest:
        total[largest] = groups[largest].max()
    return total
