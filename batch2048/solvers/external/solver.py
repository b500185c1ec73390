"""What all kinds of users' solvers share: boards go to the warden, and its endings become outcomes."""

import hashlib
import math
import os
import signal
import time

import numpy as np

from batch2048.boards import TILE_OF_CODE, UNLIMITED, Boards
from batch2048.errors import UserError
from batch2048.rules import judge_text
from batch2048.solvers.external.faults import fault_of, tile_of
from batch2048.solvers.external.warden.link import ask_warden, dismiss_warden, run_once
from batch2048.solvers.external.warden.messages import Ending, Limits, Program, Request
from batch2048.solvers.interface import OK, UNKNOWN, Outcomes, Stop, Work

TRIVIAL_BOARD = judge_text([[2]]).encode()
_BOARDS_PER_REQUEST = 200
_START_TRIALS, _START_SECONDS = 3, 1.0  # to measure a start; the seconds are for all trials


class UsersSolver:
    built_in = splits = pauses = in_process = deepens = takes_rectangles = False
    time_limit = 10.0
    max_depth = UNLIMITED
    version = ""
    start_seconds: float | None = None
    failure: tuple[int, str] | None = None  # the status and error of every row, if `prepare` has found them

    def __init__(self, name: str, memory_limit: float | None) -> None:
        if os.name != "posix":
            raise UserError(f"solver {name}: users' solvers need Linux or macOS; on Windows, use WSL")
        self.name, self.megabytes = name, memory_limit or math.inf

    def program(self, depth: float) -> Program:
        raise NotImplementedError

    def prepare(self) -> None:
        raise NotImplementedError

    def inputs(self, boards: Boards, depths: list[float]) -> list[bytes]:
        """In judge format, a size at a time, since a stream's boards may take only microseconds."""
        texts = np.empty(len(boards), object)
        for size in set(boards.sizes.tolist()):
            rows = boards.sizes == size
            template = b"%d\n" % size + (b" ".join([b"%d"] * size) + b"\n") * size
            tiles = TILE_OF_CODE[boards.cells[rows, :size, :size]].reshape(-1, size * size)
            texts[rows] = [template % tuple(board) for board in tiles.tolist()]
        return texts.tolist()

    def understood(self, ending: Ending) -> Ending:
        """For a kind whose program prints more than the tile."""
        return ending

    def release(self) -> None:
        dismiss_warden()

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        if self.failure:
            return Outcomes.blank(len(work.boards)).set(slice(None), status=self.failure[0], error=self.failure[1])
        limits = Limits(work.per_board, self.megabytes)
        endings = self._endings(work.boards, limits, work.time_slice, stop)
        tiles = list(map(tile_of, endings))
        outcomes = Outcomes.blank(len(endings)).set(
            slice(None),
            status=OK,
            tile=[UNKNOWN if tile is None else tile for tile in tiles],
            seconds=np.round([ending.seconds for ending in endings], 7),
            peak_mb=[ending.peak_mb for ending in endings],
        )
        for row, tile in enumerate(tiles):
            if tile is None:
                status, error = fault_of(endings[row], limits)
                outcomes.set(row, status=status, error=error)
        return outcomes

    def reads(self, board: Boards, time_limit: float, stop: Stop) -> bool:
        """Whether it takes any of its input."""
        return self._endings(board, Limits(time_limit, self.megabytes), math.inf, stop)[0].has_read

    def _endings(self, boards: Boards, limits: Limits, time_slice: float, stop: Stop) -> list[Ending]:
        deadline, count = time.monotonic() + time_slice, _BOARDS_PER_REQUEST
        endings: list[Ending] = []
        while len(endings) < len(boards):
            runs = self._runs(boards[len(endings) : len(endings) + count])
            for run, ending in zip(runs, ask_warden(Request(runs, limits, deadline - time.monotonic()), stop)):
                if ending.how == "exit" and ending.status == -signal.SIGKILL and not stop.is_set():
                    [ending] = ask_warden(Request([run], limits), stop)  # that may not have been its own doing
                    count = 1  # if the warden died too, the next death should name its board
                endings.append(self.understood(ending))
            if stop.is_set() or time.monotonic() > deadline:
                break
        return endings

    def _runs(self, boards: Boards) -> list[tuple[Program, bytes]]:
        depths = [math.inf if depth == UNLIMITED else depth for depth in boards.depths.tolist()]
        programs = {depth: self.program(depth) for depth in set(depths)}
        return list(zip(map(programs.__getitem__, depths), self.inputs(boards, depths)))

    def measure_start(self) -> Ending:
        """Sets `start_seconds` to the least time for a board that needs no search. Returns the last ending."""
        self.start_seconds, left = None, _START_SECONDS
        for _ in range(_START_TRIALS):
            ending = run_once(self.program(1), TRIVIAL_BOARD, Limits(left, self.megabytes))
            if tile_of(ending) is None:
                break
            self.start_seconds = min(ending.seconds, self.start_seconds or math.inf)
            left -= ending.seconds
            if left < 4 * ending.seconds:
                break
        return ending


def digest(*words: str) -> str:
    """A word that names a file counts by that file's content. Saved runs hold these hashes."""
    hashed = hashlib.sha256()
    for word in words:
        if os.path.isfile(word) and os.access(word, os.R_OK):
            with open(word, "rb") as stream:
                word = hashlib.file_digest(stream, "sha256").hexdigest()
        hashed.update(repr(word).encode())
    return hashed.hexdigest()[:12]
