"""How to solve, as given on the command line or to the API."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from batch2048.errors import UserError
from batch2048.solvers.interface import STATUSES

SPLITS = ("auto", "always", "never")


@dataclass(frozen=True)
class Options:
    solvers: Sequence[str] = ("fast",)
    jobs: int | None = None
    split: str = "auto"
    per_move: bool = False
    time_limit: float | None = None
    scheduler: str | None = None
    retry: Sequence[str] = ()
    comparing: bool = False
    repeat: int = 1
    memory_limit: float | None = None

    def __post_init__(self) -> None:
        for name, count in (("jobs", 1 if self.jobs is None else self.jobs), ("repeat", self.repeat)):
            if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
                raise UserError(f"{name} must be a whole number from 1, not {count!r}")
        if self.split not in SPLITS:
            raise UserError(f"split must be one of {', '.join(SPLITS)}, not {self.split!r}")
        limit = math.inf if self.time_limit is None else self.time_limit
        if not isinstance(limit, Real) or not float(limit) > 0:
            raise UserError(f"the time limit must be a number of seconds above 0, not {limit!r}")
        if not set(self.retry) <= set(STATUSES):
            raise UserError(f"retry takes a status: {', '.join(STATUSES)}")
        if not self.solvers:
            raise UserError("name at least one solver")
