"""A large result file that workers write, from the parts that they stashed. The parent only says in which order."""

from pathlib import Path
from typing import Any

from batch2048.errors import naming
from batch2048.runner.jobs.job import Load, Progress, StepByStep
from batch2048.runner.pools.pool import Task
from batch2048.runner.saving.stash import Stashed, discard, fetch
from batch2048.solvers.interface import Stop

_PARTS_PER_TASK = 4


def append(_stop: Stop, draft: Path, result: Path, offset: int, parts: list[Any]) -> int:
    """Returns where the parts end. Running it again does no harm."""
    with naming(result), draft.open("r+b") as file:
        file.seek(offset)
        for part in parts:
            file.write(fetch(part))
        return file.tell()


class Appending(StepByStep):
    """A stream to the writer of a format, and a job to the scheduler."""

    def __init__(self, draft: Path, result: Path) -> None:
        self.files, self.subject, self.offset = (draft, result), str(result), 0
        self.parts: list[Any] = []
        self.taken = 0

    def write(self, part: Any) -> None:
        if isinstance(part, Stashed) or len(part):
            self.parts.append(part)

    def flush(self) -> None:
        pass

    def waiting(self) -> int:
        return int(self.is_ready and len(self.parts) >= _PARTS_PER_TASK)

    def step(self, load: Load) -> Task:
        self.taken = len(self.parts)
        return Task(append, (*self.files, self.offset, list(self.parts)))

    def stepped(self, result: int) -> Progress:
        for part in self.parts[: self.taken]:
            discard(part)
        self.parts, self.offset = self.parts[self.taken :], result
        return self.again()

    def finish(self) -> None:
        """Writes the last few parts, once the run is over."""
        append(Stop(), *self.files, self.offset, self.parts)
