"""`stream:COMMAND`: one process that answers board after board, a line for each."""

from batch2048.errors import notice, printable
from batch2048.solvers.external.faults import NUMBER
from batch2048.solvers.external.kinds.cmd import Command
from batch2048.solvers.external.solver import TRIVIAL_BOARD
from batch2048.solvers.external.warden.link import run_once
from batch2048.solvers.external.warden.messages import Ending, Limits, Program
from batch2048.solvers.interface import TIMEOUT

_PATIENCE, _AFTERWARDS = 0.5, 2.0  # seconds for a trivial board
_UNFLUSHED = (
    "no answer until its input ended; a stream must flush a whole line after each board "
    "(endl, fflush(stdout) or flush=True), and must not read all of its input first"
)


class Stream(Command):
    kind = "stream"

    def program(self, depth: float) -> Program:
        return super().program(depth)._replace(answer=NUMBER.pattern.encode())

    def first_run(self) -> Ending:
        """A program that holds back its answers is found out here, so that no row has to wait for it."""
        ending = self._try(_PATIENCE)
        if ending.how == "late" and self._try(2 * ending.seconds + _PATIENCE).how == "late":  # not merely slow
            self.failure = TIMEOUT, _UNFLUSHED
            notice(printable(f"solver {self.name}: {_UNFLUSHED}"))
        return ending

    def _try(self, seconds: float) -> Ending:
        return run_once(self.program(1), TRIVIAL_BOARD, Limits(seconds, self.megabytes, _AFTERWARDS))


make = Stream
