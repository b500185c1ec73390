"""Whether one solver is faster than another, from their times on the same boards.

The figure is a ratio of two totals. Neighbouring boards run in one task and share its luck, so
the unit of evidence is not a board but a stretch of the run. The interval is the jackknife's: how
far the ratio moves when each stretch in turn is left out.

Times come in two columns: those of the solver that is the measure, called the first, and those of the other.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from batch2048.board.boards import Array

STRETCHES = 12  # at most, and of about equal time
RISK = 0.05  # that the truth lies outside an interval, or beyond a one-sided bound
FEW = 3  # stretches, runs or rounds: the least that give an interval

_LARGEST_EXPONENT = 100  # exp overflows not far beyond
_LEAST_EVIDENCE = 1.5  # in stretches of equal time: no board may take more than about 80% of it

# Allowances for noise that the stretches can't show, since they all share it.
_PROCESS_NOISE = 0.01  # of where a program lies in memory, and the like
_TASK_NOISE = 0.1  # of a task that holds many stretches
_TASK_SECONDS = 0.03
_LEAST_TASKS = 0.05  # a shorter run is noisier still, with cold caches, but not without end


class Noise(NamedTuple):
    """The variance of the ratio's logarithm. By default there is too little data to know it."""

    seen: float = math.inf
    degrees: float = 1  # of freedom, with which that was estimated
    unseen: float = _PROCESS_NOISE**2

    def spread(self, risk: float) -> float:
        """The factor by which the ratio may be off to one side."""
        seen = _students_t(risk, self.degrees) ** 2 * self.seen
        unseen = NormalDist().inv_cdf(risk) ** 2 * self.unseen
        exponent = math.sqrt(seen + unseen)
        return math.exp(exponent) if exponent < _LARGEST_EXPONENT else math.inf


@dataclass(frozen=True)
class Speed:
    against: str  # the first solver
    boards: int
    first_seconds: float
    seconds: float
    noise: Noise = Noise()
    first_timeouts: int = 0  # on boards that the other finished
    timeouts: int = 0
    has_failed: bool = False  # on any board; then it is never the faster, since it may have left out the work
    rounds: int = 0  # in which the two were measured again, if the times come from those

    @property
    def ratio(self) -> float:
        """Higher is faster."""
        return self.first_seconds / self.seconds if self.seconds else math.nan

    def at_least(self, risk: float = RISK) -> float:
        """A timeout counts with the time that it was given, and might have taken any time more."""
        return self.ratio / self.noise.spread(risk) if self.ratio > 0 and not self.timeouts else 0

    def at_most(self, risk: float = RISK) -> float:
        return self.ratio * self.noise.spread(risk) if self.ratio > 0 and not self.first_timeouts else math.inf

    @property
    def low(self) -> float:
        return self.at_least(RISK / 2)

    @property
    def high(self) -> float:
        return self.at_most(RISK / 2)

    @property
    def is_open(self) -> bool:
        return self.low == 0 and self.high == math.inf

    @property
    def verdict(self) -> str:
        if self.low > 1 and not self.has_failed:
            return "faster"
        return "slower" if self.high < 1 else "can't tell"

    def fields(self) -> dict[str, str | float | None]:
        """For the JSON."""
        names = "against", "boards", "first_timeouts", "timeouts", "first_seconds", "seconds", "ratio"
        bounds = {"low": self.low or None, "high": self.high, "at_most": self.at_most()}
        return {name: getattr(self, name) for name in names} | bounds | {"verdict": self.verdict, "rounds": self.rounds}


def noise_of_a_run(stretches: Array, runs: Array) -> Noise:
    """`stretches` has the seconds for each stretch, and `runs` those for all boards in each run of --repeat."""
    totals = stretches.sum(axis=0)
    if not totals.all():
        return Noise()
    others = totals - stretches
    # Where a few boards take most of the time, the others are little evidence about the total.
    evidence = 1 / ((stretches.sum(axis=1) / totals.sum()) ** 2).sum()
    if evidence < FEW <= len(runs) and (runs > 0).all():
        units = len(runs)
        noise = noise_of_rounds(runs)
    elif len(stretches) >= FEW and evidence >= _LEAST_EVIDENCE and (others > 0).all():
        units = len(stretches)
        noise = Noise((units - 1) * np.log(others[:, 0] / others[:, 1]).var(), max(evidence - 1, 1))
    else:
        return Noise()
    tasks = np.maximum(totals / _TASK_SECONDS, _LEAST_TASKS)
    shared_luck = _TASK_NOISE**2 * np.maximum(1 / tasks - 1 / units, 0).sum()
    return noise._replace(unseen=noise.unseen + _damping(len(runs)) * shared_luck)


def noise_of_rounds(rounds: Array) -> Noise:
    """From the seconds for all boards in each round, where a board counts with the median of its rounds."""
    if len(rounds) < FEW or not (rounds > 0).all():
        return Noise()
    return Noise(_damping(len(rounds)) * np.log(rounds[:, 0] / rounds[:, 1]).var(ddof=1), len(rounds) - 1)


def _damping(times: int) -> float:
    """The median of so many times varies up to π/2 times as much as their mean."""
    return min(math.pi / 2 / max(times, 1), 1)


@lru_cache(maxsize=256)
def _students_t(risk: float, degrees: float) -> float:
    """The value that t exceeds with that chance.

    With t = √degrees / tan(angle), the angle lies between 0 and π, with a density of sin(angle)^(degrees - 1).
    """
    edges = np.linspace(0, math.pi, 2001)
    middles = (edges[:-1] + edges[1:]) / 2
    chances = np.append(0, np.cumsum(np.sin(middles) ** (degrees - 1)))
    angle = np.interp(risk, chances / chances[-1], edges)
    return math.sqrt(degrees) / math.tan(angle)
