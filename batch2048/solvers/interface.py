"""What the runner asks of a solver, and what it gets back."""

import math
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Array, Boards
from batch2048.solvers import STATUSES as STATUSES

OK, TIMEOUT, CRASHED, INVALID, MEMORY = range(len(STATUSES))
LARGEST_CODE = len(TILE_OF_CODE) - 1
UNKNOWN = np.iinfo(np.int64).min

PER_MOVE = ("best_left", "best_right", "best_up", "best_down")

# Each field of an outcome, with its value where nothing is known.
BLANKS = {
    "status": np.array(INVALID, np.int8),
    "shortest": np.array(False),  # whether `moves` is proven to be the shortest and first way to `tile`
    "searched": np.array(0),  # no path of this many moves improves on `tile`, or on `moves` unless any will do
    **dict.fromkeys(("tile", "bound", "nodes", *PER_MOVE), np.array(UNKNOWN)),
    **dict.fromkeys(("seconds", "peak_mb"), np.array(math.nan)),
    **dict.fromkeys(("moves", "first_moves", "error"), np.array(None)),
    "never_read": np.array(False),  # whether a user's program ended, or was stopped, before it took any of its input
    "left_file": np.array(None),  # the name of a file that a user's source left in its working folder
    "paused": np.array(None),  # where a search that was cut off can go on (runner/first_try.py); it is never saved
}


class Texts(NamedTuple):
    """ASCII texts end to end, as Arrow keeps them."""

    bounds: Array  # int32
    data: bytes


@dataclass
class Outcomes:
    """How each of some boards ended, as one array per field.

    An array is made only when it is asked for, which for most is never. Until then a blank field is left out, and a
    field of text may be `Texts`.
    """

    count: int
    fields: dict[str, Array | Texts] = field(default_factory=dict)

    @classmethod
    def of(cls, count: int, **values: object) -> "Outcomes":
        """A value is given for each board, or once for all."""
        return cls(count).set(slice(None), **values)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, name: str) -> Array:
        values = self.fields.get(name)
        if values is None:
            values = self.fields[name] = BLANKS[name].repeat(self.count)
        elif isinstance(values, Texts):
            text = values.data.decode()
            texts = [text[start:end] for start, end in pairwise(values.bounds.tolist())]
            values = self.fields[name] = np.array(texts, object)
        return values

    def take(self, rows: Array | slice) -> "Outcomes":
        return Outcomes(len(self["status"][rows]), {name: self[name][rows] for name in self.fields})

    def put(self, rows: Array | slice, source: "Outcomes") -> None:
        self.set(rows, **{name: source[name] for name in self.fields | source.fields})

    def set(self, rows: Array | slice | int, **values: object) -> "Outcomes":
        for name, value in values.items():
            self[name][rows] = value
        return self


@dataclass
class Step:
    """A part of a built-in solver's search of one board. These are fields of an entry, which entries.py explains."""

    depth: int
    any_moves: bool = False
    prefix: Array | int = 0  # one for each copy of the board in the work
    prefix_length: int = 0
    # Only for a solver that deepens:
    tile: int = 0
    shortest: bool = False
    searched: int = 0
    bound: int = LARGEST_CODE
    target: int = 0
    limit: int = 0
    beam: int = 0
    first_within: int = 0
    passed: int = 0
    hurry: int = 0
    salt: int = 0
    nodes: int = 0


@dataclass(frozen=True)
class Work:
    boards: Boards
    per_board: float = math.inf  # seconds, after which a board is a timeout
    time_slice: float = math.inf  # seconds, after which no further board is started
    any_moves: bool = False  # a board is done once its tile is proven, whatever the moves
    step: Step | None = None  # if given, only that part of the search is wanted
    time_limit: float = math.inf  # the user's, for a board's whole search; `per_board` may be a part of it


@dataclass
class Stop:
    """Set from another thread, it ends a solver's work at once. The outcomes are then worthless."""

    flag: Array = field(default_factory=lambda: np.zeros(1, np.bool_))

    def set(self) -> None:
        self.flag[0] = True

    def is_set(self) -> bool:
        return bool(self.flag[0])


task_stop: ContextVar[Stop] = ContextVar("task_stop")  # in a worker, that of the task at hand


class Solver(Protocol):
    """A solver is sent to the workers with every task, so it is small and can be pickled."""

    name: str
    version: str
    splits: bool  # gives exact answers with moves: it takes targets, can be the truth, and can search a subtree
    pauses: bool  # can be cut off on a board and taken up again, so a slow board can be set aside
    in_process: bool  # needs no child process, file or memory limit; the same in every release and on every machine
    deepens: bool  # searches in the steps of fast/plan.py
    max_depth: int
    takes_rectangles: bool
    time_limit: float  # seconds per board, unless the user says otherwise
    start_seconds: float | None  # what starting a process costs each board; None if there is no such start

    def prepare(self) -> None:
        """Compiles, or raises UserError if the solver can't start."""

    def release(self) -> None:
        """Ends any process that this thread started for the solver."""

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        """Outcomes for the first boards: at least one, and all unless the time slice ran out."""
