"""`src:PATH[@REV]`: a source file, built as a judge would, and started for each board."""

import os
from pathlib import Path

from batch2048.errors import UserError, excerpt
from batch2048.solvers.external.building.build import Build, DoesNotCompile
from batch2048.solvers.external.building.languages import LANGUAGES, language_of
from batch2048.solvers.external.building.revision import as_of
from batch2048.solvers.external.solver import UsersSolver
from batch2048.solvers.external.verdicts import NOT_COMPILED
from batch2048.solvers.external.warden.messages import Program
from batch2048.solvers.interface import CRASHED

# A cluster's worker prepares a solver once, and then gets copies whose command names the client's folders.
_built_here: dict[tuple[str, str], tuple[str, ...]] = {}


class Source(UsersSolver):
    command: tuple[str, ...] = ()

    def __init__(self, name: str, target: str, memory_limit: float | None) -> None:
        super().__init__(name, memory_limit)
        self.path, self.revision = _split(os.path.expanduser(target))
        language = language_of(self.path)
        if language is None:
            raise UserError(
                f"solver {name}: {excerpt(target, 200)} is no known source file; src: takes {', '.join(LANGUAGES)}, "
                f"with no arguments. For anything else, write {name}=cmd:COMMAND"
            )
        self.language = language

    def program(self, depth: float) -> Program:
        command = _built_here.get((self.path, self.version), self.command)
        return Program(command, variables=(("ONLINE_JUDGE", "1"),))

    def prepare(self) -> None:
        try:
            build = Build(self._file(), self.language)
            self.version = build.version
            self.command = _built_here[self.path, self.version] = build.command()
            self.failure = None
        except DoesNotCompile as error:
            self.failure = CRASHED, f"{NOT_COMPILED}: {error}"
        except UserError as error:
            raise UserError(f"solver {self.name}: {error}") from None
        else:
            self.measure_start()

    def _file(self) -> Path:
        if self.revision is not None:
            return as_of(Path(self.path), self.revision)
        if not os.path.isfile(self.path):
            raise UserError(f"there is no file {excerpt(self.path, 200)}")
        return Path(self.path).absolute()


def _split(target: str) -> tuple[str, str | None]:
    """Both a path and a revision may hold an @, so the cut is at the first one that follows a source file's name."""
    if not os.path.isfile(target):
        for place, character in enumerate(target):
            if character == "@" and language_of(target[:place]):
                return target[:place], target[place + 1 :]
    return target, None


make = Source
