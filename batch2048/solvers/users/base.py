"""What all kinds of users' solvers share: boards go to the warden, and its endings become outcomes."""

import math
import os
import signal
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from time import monotonic

import numpy as np

from batch2048.board.boards import UNLIMITED
from batch2048.board.rules import Board, judge_text
from batch2048.errors import UserError
from batch2048.solvers.interface import CRASHED, MEMORY, OK, TIMEOUT, Outcomes, Stop, Work
from batch2048.solvers.users import USERS_TIME_LIMIT
from batch2048.solvers.users.warden.faults import error_of, has_tile
from batch2048.solvers.users.warden.link import dismiss_warden, run_each, run_once
from batch2048.solvers.users.warden.messages import Ending, Limits, Program

_BOARDS_PER_REQUEST = 200
_STATUSES = {"timeout": TIMEOUT, "memory": MEMORY}  # any other fault is a crash


class UsersSolver:
    """A kind of solver adds `define`, `prepare` and `program`."""

    splits = pauses = in_process = deepens = takes_rectangles = False
    time_limit = USERS_TIME_LIMIT
    max_depth = UNLIMITED
    version = ""
    files: Sequence[Path] = ()  # the user's files that it reads, once it is prepared
    is_told_the_depth = True
    start_seconds: float | None = None
    failure: tuple[int, str] | None = None  # the status and error of every row, if `prepare` has found them

    def __init__(self, name: str, definition: object, memory_limit: float | None) -> None:
        self.name = name
        self.megabytes = memory_limit or math.inf
        self.identity = os.urandom(8)  # its copies in the workers have it too
        if os.name != "posix":
            raise self.refusal("users' solvers need Linux or macOS; on Windows, use WSL")
        self.define(definition)

    def define(self, definition: object) -> None:
        """Takes a function, or what follows `NAME=KIND:`."""

    def prepare(self) -> None:
        """Sets the version and the files."""

    def program(self, depth: float) -> Program:
        raise NotImplementedError

    def input(self, board: Board, depth: float) -> bytes:
        return judge_text(board).encode()

    def understood(self, ending: Ending) -> Ending:
        """For a kind whose program prints more than the tile."""
        return ending

    def refusal(self, cause: object) -> UserError:
        return UserError(f"solver {self.name}: {cause}")

    def release(self) -> None:
        dismiss_warden()

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        if self.failure:
            status, error = self.failure
            return Outcomes.of(len(work.boards), status=status, error=error)
        limits = Limits(work.per_board, self.megabytes)
        endings = list(self._endings(work, limits, stop))
        seconds = np.round([ending.seconds for ending in endings], 7)
        outcomes = Outcomes.of(len(endings), status=OK, seconds=seconds, peak_mb=[each.peak_mb for each in endings])
        for row, ending in enumerate(endings):
            if not ending.has_read:
                outcomes.set(row, never_read=True)
            if ending.left_file:
                outcomes.set(row, left_file=ending.left_file)
            if has_tile(ending):
                outcomes["tile"][row] = int(ending.output)
            else:
                outcomes.set(row, status=_STATUSES.get(ending.how, CRASHED), error=error_of(ending, limits))
        return outcomes

    def _endings(self, work: Work, limits: Limits, stop: Stop) -> Iterator[Ending]:
        """Of the first boards: until the time slice has run out, or the warden has died or is stopped."""
        deadline = monotonic() + work.time_slice
        program = cache(self.program)
        depths = [math.inf if depth == UNLIMITED else depth for depth in work.boards.depths.tolist()]
        waiting = ((program(depth), self.input(work.boards.as_list(row), depth)) for row, depth in enumerate(depths))
        while runs := list(islice(waiting, _BOARDS_PER_REQUEST)):
            endings = run_each(runs, limits, deadline - monotonic(), stop.is_set)
            for run, ending in zip(runs, endings):
                if ending.how == "died" and ending.status == -signal.SIGKILL and not stop.is_set():
                    ending = run_once(*run, limits, stop.is_set)  # that may not have been its own doing
                yield self.understood(ending)
            if len(endings) < len(runs):
                break
