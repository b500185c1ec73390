"""The words that the scheduler, its jobs and its pools share.

chunk   some records in input order, with room for their outcomes
lane    one solver's pass over the boards; `compare` has several
job     what is still to do for some rows of a chunk in one lane; it hands out tasks
task    one call of a solver, short enough that its loss costs little
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from batch2048.boards import Array
from batch2048.formats.dataset import Records
from batch2048.solvers.interface import CRASHED, Outcomes, Solver, Work

MOST_DEATHS = 3  # of workers on one board, before it is a crashed row


@dataclass(eq=False)
class Lane:
    solver: Solver
    run: int = 0  # counts the repeats
    time_limit: float = math.inf
    split: str = "never"
    per_move: bool = False
    pace: float | None = None  # recent seconds per board
    last_count: int = 0  # boards finished by the latest task


@dataclass
class Chunk:
    first: int  # the number of its first record in the run, from 0
    records: Records
    outcomes: list[Outcomes]  # by lane
    open_lanes: Array = field(init=False)  # by row

    def __post_init__(self) -> None:
        self.open_lanes = np.zeros(len(self.records), np.int64)


@dataclass(frozen=True)
class Load:
    """What the scheduler knows when it asks a job for a task."""

    workers: int
    can_grow: bool  # the run is still in the parent, and workers could be started
    waiting: float  # boards in no task yet; infinite while the input may hold many more


@dataclass(frozen=True)
class Lost:
    """The result of a task whose worker died."""

    deaths: int = 1


@dataclass
class Progress:
    """What a task's result led to."""

    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # that are finished
    outcomes: Outcomes | None = None
    jobs: list["Job"] = field(default_factory=list)  # that are new


@dataclass(frozen=True)
class Task:
    work: Work
    accept: Callable[[Outcomes | Lost], Progress]


class Job(Protocol):
    chunk: Chunk
    lane: Lane
    slow: bool  # whether it is a board that was set aside

    def position(self) -> int:
        """The first record that it has a task for. Earlier ones go first."""

    def waiting(self) -> int:
        """How many boards or subtrees it could hand out now."""

    def is_over(self) -> bool:
        """Whether it will never have another task."""

    def next_task(self, load: Load) -> Task: ...


def crashed(rows: Array) -> Progress:
    error = f"its worker process died {MOST_DEATHS} times on this board"
    return Progress(rows, Outcomes.blank(len(rows)).set(slice(None), status=CRASHED, error=error))
