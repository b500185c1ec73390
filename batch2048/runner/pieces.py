"""Some outcomes of one pass, in the form in which they are saved."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from batch2048 import rules
from batch2048.boards import Array, Boards
from batch2048.errors import notice
from batch2048.results.tables import arrow_bytes
from batch2048.solvers.interface import OK, STATUSES, TIMEOUT, Outcomes, Solver
from batch2048.solvers.scalar import after

DAMAGED = "some of the saved work is damaged, or does not fit its boards; those are solved again"


@dataclass(frozen=True)
class Piece:
    which: int  # of the plan's passes
    first: int  # record
    last: int
    arrow: bytes
    has_checksum: bool = True  # format version 1 has none

    @classmethod
    def of(cls, which: int, records: Array, outcomes: Outcomes) -> "Piece":
        columns = {
            name: pa.array(values, pa.string() if values.dtype == np.object_ else None)
            for name, values in outcomes.fields.items()
        }
        arrow = arrow_bytes(pa.table(columns | {"record": records}), "lz4").to_pybytes()
        return cls(which, int(records.min()), int(records.max()), arrow)

    def among(self, first: int, boards: Boards, solver: Solver) -> tuple[Array, Outcomes]:
        """Its outcomes for those boards, whose records count from `first`, with their rows."""
        try:
            table = pa.ipc.open_stream(self.arrow).read_all()
            table.validate(full=True)
            fields = {name: table[name].to_numpy() for name in table.column_names}
            records = fields.pop("record")
            inside = (records >= first) & (records < first + len(boards))
            rows, outcomes = records[inside] - first, Outcomes(fields).take(inside)
            if self.has_checksum or (self._is_whole(records, outcomes) and _fit(boards[rows], outcomes, solver)):
                return rows, outcomes
        except (pa.ArrowException, OSError, LookupError, TypeError, ValueError):
            pass
        notice(DAMAGED)
        return np.zeros(0, np.int64), Outcomes.blank(0)

    def _is_whole(self, records: Array, outcomes: Outcomes) -> bool:
        blank = Outcomes.blank(0, per_move=True).fields
        has_fields = {"status", "tile", "moves", "bound", "nodes", "seconds", "error"} <= outcomes.fields.keys()
        has_types = all(values.dtype == blank[name].dtype for name, values in outcomes.fields.items())
        is_in_order = records[0] == self.first and records[-1] == self.last and (np.diff(records) > 0).all()
        has_statuses = np.isin(outcomes["status"], range(len(STATUSES))).all()
        return bool(has_fields and has_types and is_in_order and has_statuses)


def _fit(boards: Boards, outcomes: Outcomes, solver: Solver) -> bool:
    """A built-in solver's moves must make its tile with their last move."""
    if not solver.splits:
        return True
    status, tiles, bounds = outcomes["status"], outcomes["tile"], outcomes["bound"]
    paths = [[rules.MOVES.index(move) for move in moves] for moves in outcomes["moves"]]
    lengths, before_last = np.array(list(map(len, paths)), np.int64), np.zeros_like(tiles)
    for step in range(lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > step)
        playing = Boards(boards.cells[rows], boards.sizes[rows], boards.depths[rows])
        before_last[rows] = playing.largest_tiles()
        boards.cells[rows] = after(playing, np.array([paths[row][step] for row in rows.tolist()]))
    is_proven = ~outcomes["error"].astype(bool) & np.where(
        status == OK, bounds == tiles, (status == TIMEOUT) & (bounds >= tiles)
    )
    is_made = (boards.largest_tiles() == tiles) & ((before_last < tiles) | (lengths == 0)) & (lengths <= boards.depths)
    return bool((is_proven & is_made).all())
