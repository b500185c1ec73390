"""Whether a solver is faster than the first, from their times on the same boards.

The figure is a ratio of two totals. Neighbouring boards run in one task and share its luck, so
the unit of evidence is not a board but a stretch of the run. The interval is the jackknife's: how
far the ratio moves when each stretch in turn is left out.
"""

import math
from collections.abc import Sequence

import numpy as np

from batch2048.board.boards import Array

STRETCHES = 12  # at most, and of about equal time

_FEW = 3  # stretches, or runs
_LEAST_EVIDENCE = 1.5  # in stretches of equal time: no board may take more than about 80% of it
# Student's t for 95%, by degrees of freedom. With endless ones it is the normal distribution's.
_DEGREES = (1, 2, 3, 4, 5, 6, 8, 11, 20, 60, 1000)
_TWO_SIDED = (12.71, 4.303, 3.182, 2.776, 2.571, 2.447, 2.306, 2.201, 2.086, 2.0, 1.96)
_ONE_SIDED = (6.314, 2.92, 2.353, 2.132, 2.015, 1.943, 1.86, 1.796, 1.725, 1.671, 1.645)

# Allowances for noise that the stretches can't show, since they all share it.
_PROCESS_NOISE = 0.01  # of where a program lies in memory, and the like
_TASK_NOISE = 0.1  # of a task that holds many stretches
_TASK_SECONDS = 0.03
_LEAST_TASKS = 0.05  # a shorter run is noisier still, with cold caches, but not without end


class Speed:
    """Its attributes are the fields of the JSON."""

    def __init__(self, stretches: Array, runs: Array, counts: Sequence[int], one_run: bool, has_failed: bool) -> None:
        """`stretches` has the seconds for each stretch, and `runs` those for all boards in each run of --repeat.

        Both have two columns, the first solver's first. `counts` are those of the boards, and of each solver's
        timeouts on boards that the other finished.
        A solver that `has_failed` on any board is never the faster, since it may have left out the work.
        """
        self.boards, self.first_timeouts, self.timeouts = counts
        self.first_seconds, self.seconds = stretches.sum(axis=0)
        self.low = 0.0  # the 95% interval of `ratio`; from 0 to infinity if there is too little data
        self.high = math.inf
        self.at_most = math.inf  # with 95% confidence: a gate asks only about this side, so it is below `high`
        self.ratio = self.first_seconds / self.seconds if self.seconds else math.nan  # higher is faster
        if one_run and self.ratio > 0:
            spread = _spread(stretches, runs, _TWO_SIDED)
            # A timeout counts with the time that it was given, and might have taken any time more.
            if not self.timeouts:
                self.low = self.ratio / spread
            if not self.first_timeouts:
                self.high = self.ratio * spread
                self.at_most = self.ratio * _spread(stretches, runs, _ONE_SIDED)
        self.verdict = "faster" if self.low > 1 and not has_failed else "slower" if self.high < 1 else "can't tell"

    @property
    def is_open(self) -> bool:
        return self.low == 0 and self.high == math.inf

    def fails(self, percent: float) -> bool:
        """Whether it surely takes that much longer than the first."""
        return self.timeouts > 0 or self.at_most * (1 + percent / 100) < 1


def _spread(stretches: Array, runs: Array, students: tuple[float, ...]) -> float:
    """The factor by which the ratio may be off."""
    totals = stretches.sum(axis=0)
    others = totals - stretches
    # Where a few boards take most of the time, the others are little evidence about the total.
    evidence = 1 / ((stretches.sum(axis=1) / totals.sum()) ** 2).sum()
    # A row's time is the median of its runs, which varies up to π/2 times as much as their mean.
    damping = min(math.pi / 2 / max(len(runs), 1), 1)
    if evidence < _FEW <= len(runs) and (runs > 0).all():
        evidence = units = len(runs)
        variance = damping * np.log(runs[:, 0] / runs[:, 1]).var(ddof=1)
    elif len(stretches) >= _FEW and evidence >= _LEAST_EVIDENCE and (others > 0).all():
        units = len(stretches)
        variance = (units - 1) * np.log(others[:, 0] / others[:, 1]).var()
    else:
        return math.inf
    tasks = np.maximum(totals / _TASK_SECONDS, _LEAST_TASKS)
    unseen = _PROCESS_NOISE**2 + damping * _TASK_NOISE**2 * np.maximum(1 / tasks - 1 / units, 0).sum()
    student = np.interp(evidence - 1, _DEGREES, students)
    return math.exp(math.sqrt(student**2 * variance + students[-1] ** 2 * unseen))
