"""Solvers side by side, board by board. The rows of one board are neighbours, as `compare` writes them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from batch2048.boards import Array
from batch2048.results.columns import REPEAT_COLUMN
from batch2048.tally.rows import TIMED_OUT, UNCHECKED, Row, Rows, SolverKey, numbers, smallness

BOARD_KEY = ("id", "depth", "board")
MOST_POINTS = 600
_MOST_LAPS = 256
_LISTED = 10

Contradiction = list[tuple[SolverKey, Row]]


def _no_pairs() -> Array:
    return np.zeros((0, 2))


@dataclass
class Race:
    """One solver's times beside the first solver's. Every array has those two columns, the first solver's first.

    A board counts if both finished it, or if one did and the other timed out.
    """

    boards: int = 0
    laps: Array = field(default_factory=_no_pairs)  # seconds for stretches of boards, in input order
    runs: Array = field(default_factory=_no_pairs)  # seconds for all boards, in each run of --repeat
    points: Array = field(default_factory=_no_pairs)  # seconds for a sample of single boards
    timeouts: Array = field(default_factory=lambda: np.zeros(2, np.int64))

    def merge(self, other: "Race") -> None:
        if not other.boards:
            return
        if not self.boards:
            self.runs = other.runs
        else:
            self.runs = self.runs + other.runs if len(self.runs) == len(other.runs) else _no_pairs()
        self.boards += other.boards
        self.timeouts = self.timeouts + other.timeouts
        self.points = _sampled(np.concatenate([self.points, other.points]))
        self.laps = np.concatenate([self.laps, other.laps])
        if len(self.laps) > 2 * _MOST_LAPS:
            self.laps = joined_laps(self.laps, _MOST_LAPS)


def joined_laps(laps: Array, most: int) -> Array:
    """Joins neighbouring laps into at most that many, of about equal time."""
    seconds = laps.sum(axis=1)
    if len(laps) <= most or not seconds.sum() > 0:
        return laps[:most]
    middles = (seconds.cumsum() - seconds / 2) / seconds.sum()
    parts = np.minimum(middles * most, most - 1).astype(np.intp)
    return np.add.reduceat(laps, np.flatnonzero(np.diff(parts, prepend=-1)))


def _sampled(points: Array) -> Array:
    """Those with the least hash, so that it doesn't matter how the rows were cut into tables."""
    if len(points) <= MOST_POINTS:
        return points
    first, own = points.view(np.uint64).T
    hashes = (first * np.uint64(0x9E3779B97F4A7C15) ^ own) * np.uint64(0xD6E8FEB86659FD93)
    return points[np.unique(hashes, return_index=True)[1][:MOST_POINTS]]


class Pairs:
    def __init__(self, one_run: bool = True) -> None:
        self.one_run = one_run  # only then do the times allow a verdict
        self.first: SolverKey | None = None
        self.rows_beside_first = Counter[SolverKey]()  # that share their board with the first solver
        self.races: dict[SolverKey, Race] = {}
        # With no expected answer, solvers can still contradict each other.
        self.contradictions: list[Contradiction] = []
        self.contradicting_rows = 0

    def add(self, rows: Rows) -> None:
        self.first = self.first or rows.solvers[0]
        if len(rows.solvers) == 1:
            return
        first = rows.solvers.index(self.first) if self.first in rows.solvers else -1
        board = _board_numbers(rows, first)
        self._add_contradictions(rows, board)
        beside_first = np.isin(board, board[rows.solver == first])
        self.rows_beside_first.update(dict(zip(rows.solvers, np.bincount(rows.solver[beside_first]).tolist())))

        timed = (rows.ok | (rows.grade == TIMED_OUT)) & ~np.isnan(rows.seconds)
        firsts_row = np.full(board[-1] + 1, -1)
        own = np.flatnonzero(timed & (rows.solver == first))
        firsts_row[board[own]] = own
        runs = [numbers(rows.table[name]) for name in rows.table.column_names if REPEAT_COLUMN.fullmatch(name)]
        for number, solver in enumerate(rows.solvers):
            own = np.flatnonzero(timed & (rows.solver == number))
            pairs = np.column_stack([firsts_row[board[own]], own])
            pairs = pairs[(pairs[:, 0] >= 0) & rows.ok[pairs].any(axis=1)]
            if number != first and len(pairs):
                seconds = rows.seconds[pairs]
                totals = np.array([run[pairs].sum(axis=0) for run in runs]).reshape(-1, 2)
                race = Race(len(pairs), seconds, totals, seconds, (~rows.ok[pairs]).sum(axis=0))
                self.races.setdefault(solver, Race()).merge(race)

    def merge(self, other: "Pairs") -> None:
        self.first = self.first or other.first
        self.rows_beside_first += other.rows_beside_first
        for solver, race in other.races.items():
            self.races.setdefault(solver, Race()).merge(race)
        self._list(other.contradictions, other.contradicting_rows)

    def _add_contradictions(self, rows: Rows, board: Array) -> None:
        unchecked = np.flatnonzero(rows.grade == UNCHECKED)
        boards, tiles = board[unchecked], rows.tile[unchecked]
        changes = np.flatnonzero((boards[1:] == boards[:-1]) & (tiles[1:] != tiles[:-1]))
        if not len(changes):
            return
        disputed, where = np.unique(boards[changes], return_index=True)
        found = []
        for smallest in rows.smallest(unchecked[changes[where]], _LISTED):
            places = unchecked[boards == board[smallest["place"]]]
            solvers = [rows.solvers[number] for number in rows.solver[places]]
            found.append([(solver, smallest | row) for solver, row in zip(solvers, rows.listed(places))])
        self._list(found, int(np.isin(boards, disputed).sum()))

    def _list(self, found: list[Contradiction], rows: int) -> None:
        self.contradicting_rows += rows
        self.contradictions = sorted(self.contradictions + found, key=lambda said: smallness(said[0][1]))[:_LISTED]


def _board_numbers(rows: Rows, first: int) -> Array:
    """A board starts where the key changes, and at the first solver's row: neighbours may have the same key."""
    starts = rows.solver == first
    for name in BOARD_KEY:
        column = rows.table[name]
        starts[1:] |= numbers(pc.not_equal(column[1:], column[:-1])) == 1
    return starts.cumsum()
