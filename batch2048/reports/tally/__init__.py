"""Running totals and short lists over result tables, which don't grow with the number of rows.

Each worker adds a block's rows to an empty tally, and the parent merges those tallies in input order.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.reports.tally.pairs import Pairs
from batch2048.reports.tally.piles import Pile, grouped, totalled_with_others
from batch2048.reports.tally.rows import (
    BY,
    LISTED_COLUMNS,
    TOTALLED_COLUMNS,
    by_outcome,
    first_boards,
    first_failures,
    measured,
)
from batch2048.results.columns import to_pandas
from batch2048.solvers.users.verdicts import verdict_of

SLOWEST = 5
FAILURES = ("WA", "TLE", "MLE", "RE", "CE")  # the verdicts that are the solver's own fault
VERDICTS = ("", "AC", "JE", *FAILURES)  # a record that is no board has none

_SLOW_SECONDS = 0.001  # which of quicker boards took longest is chance
_MOST_SECONDS_PER_NODE = 2e-5  # a board that took more was only held up


class Tally:
    def __init__(
        self,
        pairing: bool = False,
        by: Sequence[str] = (),
        verdicts: bool = False,
        sampling: bool = False,
    ) -> None:
        """`pairing` sets solvers side by side, and needs tables that hold all the rows of their boards.

        `by` names more columns to group by. `verdicts` keeps an id for each board and a byte for each row,
        and needs every board to have a row of every solver. `sampling` keeps some boards, on which solvers can be
        timed again.
        """
        self.solvers: dict[str, None] = {}  # their keys, in the order met
        self.has_targets = False
        # All piles tell the solvers apart.
        self.totals = Pile()  # by size, depth, tile and length
        self.by = {name: Pile(totalled_with_others) for name in by}
        self.tiles_by = {name: Pile(totalled_with_others) for name in by}
        self.times = Pile()  # how many solved boards took each time
        self.failures = Pile(first_failures)
        self.unjudged = Pile(first_boards)
        self.slowest = Pile(slowest_of_each)
        self.pairing = pairing
        self.pairs = Pairs(by, sampling=sampling)

        self.keeps_verdicts = verdicts
        self.ids: list[pa.Array] = []
        self.verdicts = bytearray()  # places in VERDICTS

    def add(self, table: pa.Table) -> None:
        rows = measured(table, self.by)
        solvers = rows["solver"].unique().to_pylist()
        self.solvers |= dict.fromkeys(solvers)
        self.has_targets |= pa.field("reached", pa.bool_()) in table.schema
        groups = by_outcome(rows, "size", "depth")
        self.totals.put(groups.select(["size", "depth", "tile", "length", *TOTALLED_COLUMNS]))
        for name, pile in self.by.items():
            by_value = by_outcome(rows.append_column("value", rows[BY + name]), "value")
            pile.put(by_value.select(["value", *TOTALLED_COLUMNS]))
            self.tiles_by[name].put(by_value.select(["value", "solver", "tile", "ok"]))
        self._add_times(rows)
        listed = rows.select(LISTED_COLUMNS)
        _offer_where(self.failures, listed, pc.invert(pc.and_kleene(rows["ok"], rows["correct"])))
        _offer_where(self.unjudged, listed, pc.and_(rows["in_doubt"], rows["correct"].is_null()))
        if self.pairing and len(solvers) > 1:
            self.pairs.add(to_pandas(rows), list(self.solvers))
        if self.keeps_verdicts and solvers:
            self.ids += table["id"][:: len(solvers)].chunks
            cells = rows.select(["status", "error", "correct"]).to_pydict().values()
            self.verdicts.extend(map(VERDICTS.index, map(verdict_of, *cells)))

    def merge(self, other: "Tally") -> None:
        """`other` was made with the same arguments, and has the rows that follow."""
        self.solvers |= other.solvers
        self.has_targets |= other.has_targets
        self.ids += other.ids
        self.verdicts += other.verdicts
        self.pairs.merge(other.pairs)
        for pile, more in zip(self._piles(), other._piles()):
            pile.merge(more)

    def _piles(self) -> list[Pile]:
        lists = self.failures, self.unjudged, self.slowest
        return [self.totals, self.times, *lists, *self.by.values(), *self.tiles_by.values()]

    def _add_times(self, rows: pa.Table) -> None:
        """They keep three digits. Slow rows are listed as well."""
        seconds = rows["seconds"].to_numpy()
        clipped = seconds.clip(1e-9, 1e9)
        scale = 10.0 ** (2 - np.floor(np.log10(clipped)))
        rounded = pa.array(np.rint(clipped * scale) / scale, from_pandas=True)
        times = pa.table({"solver": rows["solver"], "time": pc.if_else(rows["ok"], rounded, None)})
        self.times.put(grouped(times, ["solver", "time"]).drop_null())

        was_held_up = (seconds < 1) & (seconds > rows["nodes"].to_numpy() * _MOST_SECONDS_PER_NODE)
        is_slow = rows["ok"].to_numpy() & (seconds >= _SLOW_SECONDS) & ~was_held_up
        _offer_where(self.slowest, rows.select(LISTED_COLUMNS), is_slow)


def _offer_where(pile: Pile, rows: pa.Table, is_wanted: pa.ChunkedArray | Array) -> None:
    """Most tables have no such row, and asking is far quicker than filtering."""
    if pc.any(is_wanted).as_py():
        pile.put(rows.filter(is_wanted))


def slowest_of_each(rows: pd.DataFrame) -> pd.DataFrame:
    """Each solver's, the very slowest first."""
    return rows.sort_values("seconds", ascending=False, kind="stable").groupby("solver").head(SLOWEST)
