"""Running totals over result tables, as plain data that doesn't grow with the number of rows.

Each worker tallies its own rows, and the parent merges the tallies in input order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.tally.pairs import Pairs
from batch2048.tally.rows import (
    GRADES,
    TIMED_OUT,
    WRONG,
    Row,
    Rows,
    SolverKey,
    coded,
    combinations,
    smallness,
)
from batch2048.tally.totals import Groups, Histogram, tile_codes, time_steps
from batch2048.tally.verdicts import Verdicts

SIZE_AND_DEPTH = ("size", "depth")
LISTED = 10
SLOWEST = 5
# Which of quicker boards took longest is chance, and one that takes this long for each node was only held up.
_SLOW_SECONDS, _MOST_SECONDS_PER_NODE = 0.001, 2e-5


@dataclass
class SolverTally:
    """Every solver has lists of its own, so that one bad solver can't hide the others."""

    tiles: Histogram = field(default_factory=Histogram)  # these three are of solved boards
    lengths: Histogram = field(default_factory=Histogram)
    times: Histogram = field(default_factory=Histogram)
    slowest: list[Row] = field(default_factory=list)
    wrong: list[Row] = field(default_factory=list)  # the smallest boards
    problems: dict[str, list[Row]] = field(default_factory=dict)  # the first rows of each status but ok

    @classmethod
    def of(cls, rows: Rows, solver: int) -> "SolverTally":
        own = rows.solver == solver
        solved = own & rows.ok
        tiles, lengths, seconds = (
            values[solved & ~np.isnan(values)] for values in (rows.tile, rows.length, rows.seconds)
        )
        slow = np.flatnonzero(solved & (rows.seconds >= _SLOW_SECONDS))
        held_up = rows.seconds[slow] > rows.nodes[slow] * _MOST_SECONDS_PER_NODE  # false where nodes are not known
        slow = slow[~held_up | (rows.seconds[slow] >= 1)]
        failed = np.flatnonzero(own & ~rows.ok)
        return cls(
            Histogram.of(tile_codes(tiles)),
            Histogram.of(lengths),
            Histogram.of(time_steps(seconds)),
            rows.listed(slow[np.argsort(-rows.seconds[slow], kind="stable")[:SLOWEST]]),
            rows.smallest(np.flatnonzero(own & (rows.grade == WRONG)), LISTED),
            {
                GRADES[grade]: rows.listed(places[:LISTED])
                for grade in range(TIMED_OUT, len(GRADES))
                if len(places := failed[rows.grade[failed] == grade])
            },
        )

    def merge(self, other: "SolverTally") -> None:
        self.tiles += other.tiles
        self.lengths += other.lengths
        self.times += other.times
        self.slowest = sorted(self.slowest + other.slowest, key=lambda row: -row["seconds"])[:SLOWEST]
        self.wrong = sorted(self.wrong + other.wrong, key=smallness)[:LISTED]
        for status, rows in other.problems.items():
            self.problems[status] = (self.problems.get(status, []) + rows)[:LISTED]


class Tally:
    def __init__(self, pairing: bool = False, by: Sequence[str] = (), verdicts: bool = False) -> None:
        """`pairing` sets solvers side by side, and needs tables that hold all the rows of their boards.

        `by` names more columns to group by. `verdicts` keeps an id for each board and a byte for each row.
        """
        self.rows = 0
        self.has_targets = False
        self.solvers: dict[SolverKey, SolverTally] = {}
        self.by = list(dict.fromkeys(by))
        self.groups = {columns: Groups() for columns in [SIZE_AND_DEPTH, *((name,) for name in self.by)]}
        self.pairs = Pairs() if pairing else None
        self.verdicts = Verdicts() if verdicts else None

    def add(self, table: pa.Table) -> None:
        if not len(table):
            return
        rows = Rows(table)
        self.rows += len(rows)
        self.has_targets |= rows.optional("reached", pa.bool_()) is not None
        for number, solver in enumerate(rows.solvers):
            self._solver(solver).merge(SolverTally.of(rows, number))
        for columns, groups in self.groups.items():
            values = [_values(table, name) for name in columns]
            groups.add(rows, *combinations((rows.solver, rows.solvers), *values))
        if self.pairs:
            self.pairs.add(rows)
        if self.verdicts:
            self.verdicts.add(rows)

    def merge(self, other: "Tally") -> None:
        """`other` was made with the same arguments, and has the rows that follow."""
        self.rows += other.rows
        self.has_targets |= other.has_targets
        for solver, own in other.solvers.items():
            self._solver(solver).merge(own)
        for columns, groups in self.groups.items():
            groups.merge(other.groups[columns])
        if self.pairs and other.pairs:
            self.pairs.merge(other.pairs)
        if self.verdicts and other.verdicts:
            self.verdicts.merge(other.verdicts)

    def all_is_well(self) -> bool:
        """Whether every row is ok, and no answer differs from the expected one or another solver's."""
        contradicted = self.pairs is not None and self.pairs.contradicting_rows > 0
        return not contradicted and not any(own.wrong or own.problems for own in self.solvers.values())

    def _solver(self, solver: SolverKey) -> SolverTally:
        if solver not in self.solvers:
            self.solvers[solver] = SolverTally()
        return self.solvers[solver]


def _values(table: pa.Table, name: str) -> tuple[Array, list[Any]]:
    if name in table.column_names:
        places, values = coded(table[name])
        return places, [None if value == "" else value for value in values]  # CSV can't tell the two apart
    if name == "length":
        return coded(pc.binary_length(table["moves"]))
    return np.zeros(len(table), np.int64), [None]  # another file may have it
