"""The compiled solvers behind the solver interface. Their code is imported only when it is needed."""

import math
from dataclasses import dataclass

from batch2048 import __version__
from batch2048.board.boards import UNLIMITED
from batch2048.solvers.interface import Outcomes, Stop, Work


@dataclass
class BuiltIn:
    name: str
    max_depth: int
    deepens: bool = False
    backtracks: bool = False
    version: str = __version__
    time_limit: float = math.inf
    start_seconds: float | None = None
    splits = pauses = in_process = takes_rectangles = True

    def prepare(self) -> None:
        from batch2048.solvers.built_in.kernel import solve_boards

        solve_boards.load()

    def release(self) -> None:
        pass

    def solve(self, work: Work, stop: Stop) -> Outcomes:
        import batch2048.solvers.built_in.kernel as kernel

        return kernel.solve(work, stop, self.deepens, self.backtracks)


FAST = BuiltIn("fast", UNLIMITED, deepens=True)
# Past their limits, the plain solvers would need some 2^48 moves: months, even on a tiny board.
BUILT_IN = {
    "fast": FAST,
    "backtrack": BuiltIn("backtrack", max_depth=48, backtracks=True),
    "exhaustive": BuiltIn("exhaustive", max_depth=24),
}
