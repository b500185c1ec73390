"""What to solve and how, as given on the command line or to the API."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from batch2048.errors import UserError
from batch2048.solvers.interface import STATUSES

_CHOICES = {"split": ("auto", "always", "never"), "moves": ("shortest", "any")}


def check_choice(name: str, given: object) -> None:
    if given not in _CHOICES[name]:
        raise UserError(f"{name} must be one of {', '.join(_CHOICES[name])}, not {given!r}")


@dataclass(frozen=True)
class Options:
    solvers: Sequence[Any] = ("fast",)
    depth: float | None = None
    target: int | None = None
    moves: str = "shortest"
    per_move: bool = False
    time_limit: float | None = None
    memory_limit: float | None = None
    retry: Sequence[str] = ()
    comparing: bool = False
    repeat: int = 1
    jobs: int | None = None
    split: str = "auto"
    first_moves: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, count in (("jobs", 1 if self.jobs is None else self.jobs), ("repeat", self.repeat)):
            if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
                raise UserError(f"{name} must be a whole number from 1, not {count!r}")
        check_choice("split", self.split)
        check_choice("moves", self.moves)
        for name, unit, given in (("time", "seconds", self.time_limit), ("memory", "MB", self.memory_limit)):
            limit = math.inf if given is None else given
            if not isinstance(limit, Real) or not float(limit) > 0:
                raise UserError(f"the {name} limit must be a number of {unit} above 0, not {limit!r}")
        if not set(self.retry) <= set(STATUSES):
            raise UserError(f"retry takes a status: {', '.join(STATUSES)}")
        if not self.solvers:
            raise UserError("name at least one solver")
