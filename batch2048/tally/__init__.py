"""Running totals and short lists over result tables, which don't grow with the number of rows.

Each worker adds a block's rows to an empty tally, and the parent merges those tallies in input order.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.results.columns import to_pandas
from batch2048.solvers.external.verdicts import verdict_of
from batch2048.tally.pairs import Pairs
from batch2048.tally.piles import Firsts, Pile, Totals, grouped
from batch2048.tally.rows import BY, LISTED_COLUMNS, TOTALLED_COLUMNS, Failures, by_outcome, measured

SLOWEST = 5
VERDICTS = ("", "AC", "WA", "TLE", "MLE", "RE", "CE")  # a judge's; a record that is no board has none

_MERGED_AT_ONCE = 2**15  # rows of a pile
_SLOW_SECONDS = 0.001  # which of quicker boards took longest is chance
_MOST_SECONDS_PER_NODE = 2e-5  # a board that took more was only held up


class Tally:
    def __init__(self, pairing: bool = False, by: Sequence[str] = (), verdicts: bool = False) -> None:
        """`pairing` sets solvers side by side, and needs tables that hold all the rows of their boards.

        `by` names more columns to group by. `verdicts` keeps an id for each board and a byte for each row,
        and needs every board to have a row of every solver.
        """
        self.solvers: dict[str, None] = {}  # their keys, in the order met
        self.has_targets = False
        self.totals = Totals("solver", "size", "depth")
        self.by = {name: Totals("solver", unbounded=["value"]) for name in by}
        # Of solved boards:
        self.tiles = Totals("solver", "max_tile")
        self.lengths = Totals("solver", "length")
        self.times = Totals("solver", "seconds")
        self.failures = Failures()
        self.slowest = Firsts(SLOWEST, "solver", order=_slowest_first)
        self.pairing = pairing
        self.pairs = Pairs(by)

        self.keeps_verdicts = verdicts
        self.ids: list[pa.Array] = []
        self.verdicts = bytearray()  # places in VERDICTS

    def add(self, table: pa.Table) -> None:
        rows = measured(table, self.by)
        groups = by_outcome(rows, "size", "depth")
        solvers = rows["solver"].unique().to_pylist()
        self.solvers |= dict.fromkeys(solvers)
        self.has_targets |= pa.field("reached", pa.bool_()) in table.schema
        self.totals.put(groups.select([*self.totals.keys, *TOTALLED_COLUMNS]))
        for name, totals in self.by.items():
            by_value = by_outcome(rows.append_column("value", rows[BY + name]), "value")
            totals.put(by_value.select([*totals.keys, *TOTALLED_COLUMNS]))
        self._add_solved(groups.filter(pc.equal(groups["status"], "ok")))
        self._add_times(rows)
        self._list(rows)
        if self.pairing and len(solvers) > 1:
            self.pairs.add(to_pandas(rows), list(self.solvers))
        if self.keeps_verdicts and solvers:
            self.ids += table["id"][:: len(solvers)].chunks
            cells = (column.to_pylist() for column in (rows["status"], rows["error"], rows["correct"].fill_null(True)))
            self.verdicts.extend(map(VERDICTS.index, map(verdict_of, *cells)))

    def merge(self, other: "Tally") -> None:
        """`other` was made with the same arguments, and has the rows that follow."""
        self.solvers |= other.solvers
        self.has_targets |= other.has_targets
        self.ids += other.ids
        self.verdicts += other.verdicts
        self.pairs.disputed_rows += other.pairs.disputed_rows
        self.pairs.beside_first += other.pairs.beside_first
        for pile, more in zip(self._piles(), other._piles()):
            pile.put(*more.parts, room=_MERGED_AT_ONCE)

    def _piles(self) -> list[Pile]:
        members = [*vars(self).values(), *vars(self.pairs).values(), *self.by.values(), *self.pairs.laps_by.values()]
        return [member for member in members if isinstance(member, Pile)]

    def _add_solved(self, groups: pa.Table) -> None:
        """A wrong solver may say any number, so those that are no tile become one group."""
        tiles = groups["max_tile"].fill_null(-1).to_numpy()
        is_no_tile = (tiles < 0) | (tiles & (tiles - 1) != 0)
        self.tiles.put(groups.select(["solver", "rows"]).add_column(1, "max_tile", pa.array(tiles, mask=is_no_tile)))
        self.lengths.put(groups.select(["solver", "length", "rows"]).drop_null())

    def _add_times(self, rows: pa.Table) -> None:
        """They keep three digits."""
        seconds = rows["seconds"].to_numpy().clip(1e-9, 1e9)
        scale = 10.0 ** (2 - np.floor(np.log10(seconds)))
        rounded = pa.array(np.rint(seconds * scale) / scale, from_pandas=True)
        times = pa.table({"solver": rows["solver"], "seconds": pc.if_else(rows["ok"], rounded, None)})
        self.times.put(grouped(times, self.times.keys).drop_null())

    def _list(self, rows: pa.Table) -> None:
        listed = rows.select(LISTED_COLUMNS)
        self.failures.offer(listed.filter(pc.invert(pc.and_kleene(rows["ok"], rows["correct"]))))
        seconds = rows["seconds"].to_numpy()
        was_held_up = (seconds < 1) & (seconds > rows["nodes"].to_numpy() * _MOST_SECONDS_PER_NODE)
        self.slowest.offer(listed.filter(rows["ok"].to_numpy() & (seconds >= _SLOW_SECONDS) & ~was_held_up))


def _slowest_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("seconds", ascending=False, kind="stable")
