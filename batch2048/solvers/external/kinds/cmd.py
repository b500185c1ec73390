"""`cmd:COMMAND`: a program that is started for each board."""

import os
import re
import shlex
import shutil

from batch2048.errors import UserError, excerpt, notice, printable
from batch2048.solvers.external.building.languages import language_of
from batch2048.solvers.external.solver import UsersSolver, digest
from batch2048.solvers.external.warden.messages import Ending, Program

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_FOR_A_SHELL = re.compile(r"[|&;<>`*]|\$(?=[\w{(])|(?<!\S)~|^\s*\w+=")


class Command(UsersSolver):
    kind = "cmd"

    def __init__(self, name: str, command: str, memory_limit: float | None) -> None:
        super().__init__(name, memory_limit)
        try:
            self.words = shlex.split(command)
        except ValueError as error:
            raise UserError(f"solver {name}: can't split its command: {error}") from None
        if sign := _FOR_A_SHELL.search(_QUOTED.sub("_", command)):
            fix = "write the path in full" if sign[0] == "~" else f"write {self.kind}:sh -c {shlex.quote(command)}"
            notice(printable(f"solver {name}: no shell reads its command, so {sign[0]} stays text; {fix}"))

    def program(self, depth: float) -> Program:
        return Program(tuple(word.replace("{depth}", str(depth)) for word in self.words))

    def prepare(self) -> None:
        self.version = digest(shutil.which(self.words[0]) or "", *self.words[1:])
        ending = self.first_run()
        if ending.how == "unstarted":
            raise UserError(
                f"solver {self.name}: can't start {excerpt(self.words[0], 200)}: {ending.errors}{self._fix()}"
            )

    def first_run(self) -> Ending:
        return self.measure_start()

    def _fix(self) -> str:
        file = self.words[0]
        if file.startswith("~"):
            return f"; no shell reads ~, so write {os.path.expanduser(file)}"
        if not os.path.isfile(file):
            return ""
        if "/" not in file and os.access(file, os.X_OK):
            return f"; write ./{file}"
        if language_of(file):
            return f"; it is a source file, so write {self.name}=src:{file}"
        if not os.access(file, os.X_OK):
            return f"; make it executable with chmod +x, and write {file if '/' in file else f'./{file}'}"
        return ""


make = Command
