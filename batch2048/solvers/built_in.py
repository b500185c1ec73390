"""The compiled solvers behind the solver interface."""

import importlib
import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from batch2048 import __version__
from batch2048.boards import TILE_OF_CODE, UNLIMITED, Array, Boards, codes_of
from batch2048.rules import MOVES
from batch2048.solvers.clock import new_clock
from batch2048.solvers.entries import ENTRY, LONGEST_PATH
from batch2048.solvers.interface import LARGEST_CODE, OK, TIMEOUT, Outcomes, Stop, Work
from batch2048.solvers.mass import CODES

_USUAL_LENGTH = 32  # room per solution; a kernel that runs out returns early, but never before four subtrees
_STATUS_IF_DONE = np.array([TIMEOUT, OK], np.int8)
_import = cache(importlib.import_module)


@dataclass
class BuiltIn:
    name: str
    kernel: str  # a module with `workspace` and `solve_boards`
    max_depth: int
    deepens: bool = False
    switches: tuple[bool, ...] = ()  # the last arguments of `solve_boards`
    version: str = __version__
    time_limit: float = math.inf
    start_seconds: float | None = None
    splits = pauses = in_process = takes_rectangles = True

    def prepare(self) -> None:
        self.solve(Work(Boards.from_lists([[[2]]], depth=0)), Stop())

    def release(self) -> None:
        pass

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        kernel = _import(f"batch2048.solvers.{self.kernel}")
        boards = work.boards
        entries = self._entries(work)
        levels = min(int(boards.depths.max(initial=0)), LONGEST_PATH)
        text = np.zeros(len(boards) * (_USUAL_LENGTH + 1) + len(MOVES) * (levels + 1), np.uint8)
        masses = np.zeros(CODES, np.int64)
        path = np.zeros(levels + 1, np.int64)
        with kernel.workspace(levels, boards.cells.shape[1]) as memory:
            clock = new_clock(work.per_board, work.time_slice)
            count = kernel.solve_boards(
                boards.cells, entries, text, clock, stop.flag, masses, path, *memory, *self.switches
            )
        entries = entries[:count]
        found = {
            "status": _STATUS_IF_DONE.take(entries["searched"] >= entries["depth"]),
            "tile": TILE_OF_CODE.take(entries["tile"]),
            "moves": text[: entries["length"].sum() + count].tobytes(),
            "shortest": entries["shortest"].astype(np.bool_),
            "bound": TILE_OF_CODE.take(entries["bound"]),
            "nodes": entries["nodes"].copy(),
            "seconds": entries["nanoseconds"] / 1e9,
        }
        if self.deepens:
            found["searched"] = entries["searched"].astype(np.int64)
        return Outcomes(count, found)

    def _entries(self, work: Work) -> Array:
        boards = work.boards
        entries = np.zeros(len(boards), ENTRY)
        entries["size"] = boards.sizes
        entries["depth"] = boards.depths
        entries["any_moves"] = work.any_moves
        entries["goal"] = entries["bound"] = LARGEST_CODE
        entries["shortest"] = self.deepens  # it starts from the empty path, and knows at each step
        if boards.targets is not None:
            entries["goal"] = np.where(boards.targets, codes_of(boards.targets), LARGEST_CODE)
        if work.step:
            for name, value in vars(work.step).items():
                entries[name] = value
        return entries


# Past their limits, the plain solvers would need some 2^48 moves: months, even on a tiny board.
BUILT_IN = {
    "fast": BuiltIn("fast", "fast.deepen", UNLIMITED, deepens=True),
    "backtrack": BuiltIn("backtrack", "plain", max_depth=48, switches=(True,)),
    "exhaustive": BuiltIn("exhaustive", "plain", max_depth=24, switches=(False,)),
}
FAST = BUILT_IN["fast"]
