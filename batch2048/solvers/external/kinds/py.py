"""`py:MODULE_OR_FILE:FUNCTION`: a Python function, called in a process of its own."""

import json
import sys

from batch2048.boards import Boards
from batch2048.errors import UserError
from batch2048.solvers.external import host
from batch2048.solvers.external.faults import exception_in
from batch2048.solvers.external.solver import UsersSolver, digest
from batch2048.solvers.external.warden.link import run_once
from batch2048.solvers.external.warden.messages import Ending, Limits, Program


class Hosted(UsersSolver):
    """A function that `host.py` loads: by its `target`, or from its pickle."""

    takes_rectangles = True
    target: tuple[str, ...] = ()
    pickled = b""

    def program(self, depth: float) -> Program:
        # The version keeps functions apart, and has an edited file loaded anew.
        command = sys.executable, host.__file__, self.version, *self.target
        return Program(command, answer=rb"\{.*\}", greeting=_line(list(map(str, sys.path)), self.pickled.hex()))

    def inputs(self, boards: Boards, depths: list[float]) -> list[bytes]:
        return [_line(boards.as_list(row), depth) for row, depth in enumerate(depths)]

    def understood(self, ending: Ending) -> Ending:
        if ending.how != "answered":
            return ending._replace(output="", has_read=True)
        return ending._replace(**json.loads(ending.output))

    def load(self) -> str:
        """Returns the file that the function comes from, or ""."""
        ending = self.understood(run_once(self.program(0), _line(), Limits(self.time_limit)))
        if ending.how != "returned":
            errors = ending.errors.strip()
            cause = exception_in(errors) or errors.rpartition("\n")[2] or "it ended while it was being imported"
            raise UserError(f"solver {self.name}: can't load {':'.join(self.target) or 'the function'}: {cause}")
        return ending.output


class NamedFunction(Hosted):
    def __init__(self, name: str, target: str, memory_limit: float | None) -> None:
        super().__init__(name, memory_limit)
        module, _, function = target.rpartition(":")
        if not module or not function:
            raise UserError(f"solver {name}: write {name}=py:MODULE_OR_FILE:FUNCTION")
        self.target = module, function

    def prepare(self) -> None:
        self.version = digest(self.load(), self.target[1])


def _line(*values: object) -> bytes:
    return json.dumps(values).encode() + b"\n"


make = NamedFunction
