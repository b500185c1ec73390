"""Whether a solver takes too much longer than the one that it is set against. Nothing passes for want of data.

its measured time is   and its interval                 so it
over the limit         lies over it too                 fails
over the limit         reaches under it                 is measured again, and fails if it stays over
within the limit       lies within it too, or is tight  passes
within the limit       is wide, or there is none        is measured again
"""

from dataclasses import dataclass

from batch2048.reports.document import Lines
from batch2048.reports.document.wording import counted, figure
from batch2048.reports.speed import RISK, Speed
from batch2048.reports.tables import Record

_TIGHT = 1.1  # the factor by which a speed may be off, and still count as measured
_FEW_LINES = 5  # with more solvers, those that pass are only counted
_RISK_OF_STOPPING = 0.01  # less than RISK, since it is run again after every round


@dataclass(frozen=True)
class Limit:
    percent: float
    steps: int  # how many speeds are held against it: the more, the likelier that one is over by chance

    def is_exceeded_by(self, ratio: float) -> bool:
        return ratio * (1 + self.percent / 100) < 1

    def is_surely_exceeded(self, speed: Speed, risk: float = RISK) -> bool:
        return speed.timeouts > 0 or self.is_exceeded_by(speed.at_most(risk / max(self.steps, 1)))

    def is_settled(self, speed: Speed) -> bool:
        """Whether more measuring would be wasted."""
        return not self.is_exceeded_by(speed.ratio) or self.is_surely_exceeded(speed, _RISK_OF_STOPPING)


class Gate(Limit):
    """A limit that a solver must also be shown to keep."""

    def is_settled(self, speed: Speed) -> bool:
        if self.is_exceeded_by(speed.ratio):
            return super().is_settled(speed)
        return not self.is_exceeded_by(speed.at_least()) or speed.ratio <= speed.at_least() * _TIGHT

    def is_too_slow(self, speed: Speed) -> bool:
        return self.is_surely_exceeded(speed) or (speed.rounds > 0 and self.is_exceeded_by(speed.ratio))

    def passes(self, speed: Speed | None) -> bool:
        return speed is not None and speed.at_least() > 0 and not self.is_exceeded_by(speed.ratio)

    def outcome(self, speeds: dict[str, Speed | None], others_passed: bool, is_unchanged: bool) -> tuple[Lines, Record]:
        """For people, and for the JSON. With no speed to judge, it passes only a solver that `is_unchanged`."""
        too_slow = [solver for solver, speed in speeds.items() if speed and self.is_too_slow(speed)]
        passed = all(map(self.passes, speeds.values())) if speeds else is_unchanged
        if not passed:
            word = "failed" if too_slow else "not measured, and so not passed"
        else:
            word = "passed" if others_passed else "passed, but the run fails as above"
        told = [solver for solver, speed in speeds.items() if len(speeds) <= _FEW_LINES or not self.passes(speed)]
        lines = [f"{solver} {self._story(speeds[solver])}" for solver in told]
        if len(told) < len(speeds):
            lines.append(f"{len(speeds) - len(told)} of {len(speeds)} pass")
        part = Lines(f"Speed gate of {self.percent:g}%: {word}", lines or ["there is no step to measure"])
        return part, {"percent": self.percent, "passed": passed, "too_slow": too_slow}

    def _story(self, speed: Speed | None) -> str:
        if speed is None:
            return "was not measured: it has no finished board in common with the solver that it is set against"
        if speed.timeouts:
            return f"fails: it timed out on {counted(speed.timeouts, 'board')} that {speed.against} finished"
        if not speed.ratio > 0:
            return "was not measured: its boards took no time"
        change = slowdown(speed) + (f" (measured again in {speed.rounds} rounds)" if speed.rounds else "")
        if self.is_surely_exceeded(speed):
            return f"fails: {change}, and with 95% confidence at least {figure(1 / speed.at_most())} times"
        if self.is_too_slow(speed):
            return f"fails: {change}"
        if not self.passes(speed):
            return f"was not measured well enough: {change}, but its boards must all be ok to be timed again"
        if self.is_exceeded_by(speed.at_least()):
            return f"passes: {change}, and with 95% confidence at most {figure(1 / speed.at_least())} times"
        return f"passes: {change}"


def slowdown(speed: Speed) -> str:
    return f"it takes {figure(1 / speed.ratio)} times as long as {speed.against}"
