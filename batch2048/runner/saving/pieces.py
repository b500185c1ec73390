"""Some outcomes of one pass, in the form in which they are saved."""

from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array, Boards
from batch2048.board.rules import MOVES
from batch2048.errors import notice
from batch2048.results.tables import arrow_bytes
from batch2048.solvers.built_in.playing import play
from batch2048.solvers.interface import BLANKS, OK, STATUSES, TIMEOUT, Outcomes, Solver, Texts

DAMAGED = "some of the saved work is damaged, or does not fit its boards; those are solved again"
_OF_THIS_RUN = ("paused", "searched")  # fields that say where a search can go on


class Origin(Enum):
    THIS_RUN = auto()
    SEALED = auto()  # an earlier run's, under a checksum
    OLDER = auto()  # under a checksum too, but its release read some inputs otherwise, so its moves are replayed
    UNSEALED = auto()  # from a result file or a journal of format version 1, so its form is checked as well


@dataclass(frozen=True)
class Piece:
    which: int  # of the plan's passes
    first: int  # record
    last: int
    arrow: bytes
    origin: Origin = Origin.THIS_RUN

    @classmethod
    def of(cls, which: int, records: Array, outcomes: Outcomes, origin: Origin = Origin.THIS_RUN) -> "Piece":
        names = [name for name in outcomes.fields if name not in _OF_THIS_RUN]
        columns = {name: column_of(outcomes, name) for name in names}
        arrow = arrow_bytes(pa.table(columns | {"record": records}), "lz4").to_pybytes()
        return cls(which, int(records.min()), int(records.max()), arrow, origin)

    def among(self, first: int, boards: Boards, solver: Solver) -> tuple[Array, Outcomes]:
        """Its outcomes for those boards, whose records count from `first`, with their rows."""
        with suppress(pa.ArrowException, OSError, LookupError, TypeError, ValueError):
            table = pa.ipc.open_stream(self.arrow).read_all()
            table.validate(full=True)
            records = table["record"].to_numpy()
            fields = {name: table[name].to_numpy() for name in table.column_names if name != "record"}
            inside = (records >= first) & (records < first + len(boards))
            rows = records[inside] - first
            outcomes = Outcomes(len(table), fields).take(inside)
            if self.origin in (Origin.THIS_RUN, Origin.SEALED):
                return rows, outcomes
            is_whole = self.origin is Origin.OLDER or self._is_whole(records, outcomes)
            if is_whole and _fit(boards[rows], outcomes, solver):
                return rows, outcomes
        notice(DAMAGED)
        return np.zeros(0, np.int64), Outcomes(0)

    def _is_whole(self, records: Array, outcomes: Outcomes) -> bool:
        has_fields = {"status", "tile", "moves", "bound", "nodes", "seconds", "error"} <= outcomes.fields.keys()
        has_types = all(outcomes[name].dtype == BLANKS[name].dtype for name in outcomes.fields)
        is_in_order = records[0] == self.first and records[-1] == self.last and (np.diff(records) > 0).all()
        has_statuses = np.isin(outcomes["status"], range(len(STATUSES))).all()
        return bool(has_fields and has_types and is_in_order and has_statuses)


def _fit(boards: Boards, outcomes: Outcomes, solver: Solver) -> bool:
    """A built-in solver's moves must make its tile with their last move. They are played on the `boards`."""
    if not solver.splits or not len(boards):
        return True
    status, tile, bound = (outcomes[name] for name in ("status", "tile", "bound"))
    moves = outcomes["moves"].tolist()
    if any(outcomes["error"]) or not set("".join(moves)) <= set(MOVES):
        return False
    is_proven = np.where(status == OK, bound == tile, (status == TIMEOUT) & (bound >= tile))
    lengths = np.array(list(map(len, moves)))
    before_last = play(boards, (way[:-1] for way in moves))
    after_last = play(boards, (way[-1:] for way in moves))
    is_made_last = (after_last == tile) & ((before_last < tile) | (lengths == 0))
    return bool((is_proven & is_made_last & (lengths <= boards.depths)).all())


def column_of(outcomes: Outcomes, name: str) -> pa.Array:
    """Text goes without a Python object for each board, where it has none yet."""
    values = outcomes.fields.get(name)
    if values is None:
        return pa.nulls(len(outcomes), pa.string())
    if isinstance(values, Texts):
        return pa.StringArray.from_buffers(len(outcomes), *map(pa.py_buffer, values))
    return pa.array(values, pa.string() if values.dtype == np.object_ else None)
