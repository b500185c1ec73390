"""Running totals and short lists over result tables, which don't grow with the number of rows.

Each worker adds a block's rows to an empty tally, and the parent merges those tallies in input order.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.solvers.external.verdicts import verdict_of
from batch2048.tally.pairs import Pairs
from batch2048.tally.piles import Firsts, Pile, Totals
from batch2048.tally.rows import LISTED, LISTED_COLUMNS, TOTALLED_COLUMNS, measured, optional, smallest_first

SLOWEST = 5
VERDICTS = ("", "AC", "WA", "TLE", "MLE", "RE", "CE")  # a judge's; a record that is no board has none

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
        # Every solver has its own share of each list, so that one bad solver can't hide the others.
        self.problems = Firsts(LISTED, "solver", "status")
        self.wrong = Firsts(LISTED, "solver", order=smallest_first)
        self.slowest = Firsts(SLOWEST, "solver", order=_slowest_first)
        self.pairs = Pairs(wanted=pairing)

        self.keeps_verdicts = verdicts
        self.ids: list[pa.Array] = []
        self.verdicts = bytearray()  # places in VERDICTS

    def add(self, table: pa.Table) -> None:
        rows = measured(table)
        solvers = rows["solver"].unique().to_pylist()
        self.solvers |= dict.fromkeys(solvers)
        self.has_targets |= pa.field("reached", pa.bool_()) in table.schema
        self.totals.add(rows.select([*self.totals.keys, *TOTALLED_COLUMNS]))
        for name, totals in self.by.items():
            totals.add(rows.select(["solver", *TOTALLED_COLUMNS]).append_column("value", _values(table, name)))
        self._add_solved(rows.select(["solver", "max_tile", "length", "seconds"]).filter(rows["ok"]))
        self._list(rows)
        if self.pairs.wanted and len(solvers) > 1:
            self.pairs.add(rows, first=next(iter(self.solvers)))
        if self.keeps_verdicts and solvers:
            self.ids += table["id"][:: len(solvers)].chunks
            cells = (column.to_pylist() for column in (rows["status"], rows["error"], pc.invert(rows["wrong"])))
            self.verdicts.extend(map(VERDICTS.index, map(verdict_of, *cells)))

    def merge(self, other: "Tally") -> None:
        """`other` was made with the same arguments, and has the rows that follow."""
        self.solvers |= other.solvers
        self.has_targets |= other.has_targets
        self.ids += other.ids
        self.verdicts += other.verdicts
        for pile, more in zip(self._piles(), other._piles()):
            pile.put(*more.parts)

    def _piles(self) -> list[Pile]:
        lists = [self.problems, self.wrong, self.slowest]
        return [self.totals, *self.by.values(), self.tiles, self.lengths, self.times, *lists, *self.pairs.piles()]

    def _add_solved(self, solved: pa.Table) -> None:
        """A wrong solver may say any number, so those that are no tile become one group. Times keep three digits."""
        tiles = solved["max_tile"].fill_null(-1).to_numpy()
        is_no_tile = (tiles < 0) | (tiles & (tiles - 1) != 0)
        self.tiles.add(pa.table({"solver": solved["solver"], "max_tile": pa.array(tiles, mask=is_no_tile)}))
        self.lengths.add(solved.select(self.lengths.keys).drop_null())

        timed = solved.select(self.times.keys).drop_null()
        seconds = timed["seconds"].to_numpy().clip(1e-9, 1e9)
        scale = 10.0 ** (2 - np.floor(np.log10(seconds)))
        self.times.add(pa.table({"solver": timed["solver"], "seconds": np.rint(seconds * scale) / scale}))

    def _list(self, rows: pa.Table) -> None:
        listed = rows.select(LISTED_COLUMNS)
        self.problems.put(listed.filter(pc.invert(rows["ok"])))
        self.wrong.put(listed.filter(rows["wrong"]))
        seconds = rows["seconds"].to_numpy()
        was_held_up = (seconds < 1) & (seconds > rows["nodes"].to_numpy() * _MOST_SECONDS_PER_NODE)
        self.slowest.put(listed.filter(rows["ok"].to_numpy() & (seconds >= _SLOW_SECONDS) & ~was_held_up))


def _slowest_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("seconds", ascending=False, kind="stable")


def _values(table: pa.Table, name: str) -> pa.ChunkedArray | pa.Array:
    """Of a column to group by."""
    if name not in table.column_names and name == "length":
        return pc.binary_length(table["moves"]).cast(pa.int64())
    if name in table.column_names and table[name].type != pa.string():
        return table[name]
    texts = optional(table, name, pa.string())  # only another file may have it
    nulls = pa.nulls(len(table), pa.string())  # given None instead, pyarrow 19 garbles a slice
    return pc.if_else(pc.equal(texts, ""), nulls, texts)  # CSV can't tell the two apart
