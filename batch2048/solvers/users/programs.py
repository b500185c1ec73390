"""Users' programs, which read a board in judge format and print its tile."""

import math
import os
import shlex
import shutil
from pathlib import Path

from batch2048.errors import UserError, excerpt, notice, printable
from batch2048.solvers.interface import CRASHED, TIMEOUT
from batch2048.solvers.users.base import UsersSolver
from batch2048.solvers.users.building.build import Build, DoesNotCompile
from batch2048.solvers.users.building.environment import environment_of
from batch2048.solvers.users.building.hashes import digest, is_readable
from batch2048.solvers.users.building.languages import LANGUAGES, is_source, language_of, path_and_revision
from batch2048.solvers.users.building.revision import as_of
from batch2048.solvers.users.building.uses import files_of_source
from batch2048.solvers.users.shell import files_of_command, sign_for_a_shell
from batch2048.solvers.users.verdicts import NOT_COMPILED
from batch2048.solvers.users.warden.faults import NUMBER, has_tile
from batch2048.solvers.users.warden.link import run_once
from batch2048.solvers.users.warden.messages import START_SECONDS, Ending, Limits, Program

_JUDGES_MEGABYTES = 512
_START_TRIALS = 3
_START_SECONDS = 1.0  # for each trial; a slow one is not repeated
_PATIENCE = 0.5  # seconds for a stream's answer to a trivial board
_AFTERWARDS = START_SECONDS + 2.0  # and for its start and that answer, where its input ends at once
_UNFLUSHED = (
    "no answer until its input ended; a stream must flush a whole line after each board "
    "(endl, fflush(stdout) or flush=True), and must not read all of its input first"
)

# A cluster's worker prepares a solver once, and then gets copies whose command names the client's folders.
_built_here: dict[tuple[str, str], tuple[str, ...]] = {}


class Command(UsersSolver):
    """`cmd:COMMAND`: a program that is started for each board."""

    kind = "cmd"
    is_told_the_depth = False
    words: tuple[str, ...] = ()

    def define(self, definition: object) -> None:
        command = str(definition)
        try:
            self.words = tuple(shlex.split(command))
        except ValueError as error:
            raise self.refusal(f"can't split its command: {error}") from None
        self.is_told_the_depth = any("{depth}" in word for word in self.words)
        if sign := sign_for_a_shell(command):
            fix = f"write {self.kind}:sh -c {shlex.quote(command)}, or quote it if it is meant as text"
            raise self.refusal(printable(f"no shell reads its command, so {sign} would stay text; {fix}"))

    def program(self, depth: float) -> Program:
        return Program(tuple(word.replace("{depth}", str(depth)) for word in self.words), stack_mb=self.stack_mb)

    @property
    def stack_mb(self) -> float:
        """As on a judge, all the memory may be stack: that limit is met first. With none, recursion must still end."""
        return 1.25 * self.megabytes if self.megabytes < math.inf else _JUDGES_MEGABYTES

    def prepare(self) -> None:
        file, *arguments = self.words
        program = shutil.which(file) or ""
        self.version = digest(program, *arguments)
        before = {used: used.stat().st_mtime_ns for used in files_of_command(self.words)}
        ending = self.first_run()
        if ending.how == "unstarted":
            raise self.refusal(f"can't start {excerpt(file, 200)}: {ending.errors}{self._fix(file)}")

        # A file that the trial wrote is the command's own, like output.txt, unless it is a program that it built.
        named = [Path(word).resolve() for word in (program, *arguments) if is_readable(word)]
        others = [
            used
            for used in files_of_command(self.words)
            if used not in named and (before.get(used) == used.stat().st_mtime_ns or os.access(used, os.X_OK))
        ]
        self.files = named + others
        if others:  # with none, the version is the one that earlier releases saved
            self.version = digest(self.version, *others)

    def first_run(self) -> Ending:
        """Sets `start_seconds` to the least time for a board that needs no search. Returns the last ending."""
        self.start_seconds = None
        for _ in range(_START_TRIALS):
            ending = self.try_trivial_board(self.program(1), _START_SECONDS)
            if not has_tile(ending):
                break
            self.start_seconds = min(ending.seconds, self.start_seconds or math.inf)
            if ending.seconds > _START_SECONDS / 5:
                break
        return ending

    def try_trivial_board(self, program: Program, seconds: float) -> Ending:
        return run_once(program, b"1\n2\n", Limits(seconds, self.megabytes))

    def _fix(self, file: str) -> str:
        if not os.path.isfile(file):
            return ""
        if is_source(file):
            return f"; it is a source file, so write {self.name}=src:{file}"
        return f"; write {os.path.join('.', os.path.normpath(file))}, after chmod +x; a script also needs its #! line"


class Stream(Command):
    """`stream:COMMAND`: one process that answers board after board, a line for each."""

    kind = "stream"

    def program(self, depth: float) -> Program:
        return super().program(depth)._replace(solver=self.identity, answer=NUMBER.pattern, is_stream=True)

    def first_run(self) -> Ending:
        """A program that holds back its answers is found out here, so that no row has to wait for it."""
        stream = self.program(1)
        ending = self.try_trivial_board(stream, _PATIENCE)
        if ending.how == "timeout":
            at_the_end = self.try_trivial_board(super().program(1), _AFTERWARDS)
            patience = 2 * at_the_end.seconds + 3 * _PATIENCE  # this clears one that is merely slow
            if at_the_end.output and self.try_trivial_board(stream, patience).how == "timeout":
                self.failure = TIMEOUT, _UNFLUSHED
                notice(printable(f"solver {self.name}: {_UNFLUSHED}"))
        return ending


class Source(Command):
    """`src:PATH[@REV]`: a source file, built as a judge would, and started for each board."""

    def define(self, definition: object) -> None:
        target = str(definition)
        self.path, self.revision = path_and_revision(os.path.expanduser(target))
        if not is_source(self.path):
            raise self.refusal(
                f"{excerpt(target, 200)} is no known source file; src: takes {', '.join(LANGUAGES)}, "
                f"with no arguments. For anything else, write {self.name}=cmd:COMMAND"
            )

    def program(self, depth: float) -> Program:
        words = _built_here.get((self.path, self.version), self.words)
        environment = environment_of(language_of(Path(self.path)))
        return Program(words, environment=environment, is_apart=True, stack_mb=self.stack_mb)

    def prepare(self) -> None:
        was_prepared_elsewhere = self.version
        try:
            self.files = files_of_source(Path(self.path).absolute()) if is_readable(self.path) else ()
            build = Build(self.file())
            self.version = self.version_of(build)
            self.words = build.command()
        except DoesNotCompile as error:
            self.failure = CRASHED, f"{NOT_COMPILED}: {error}"
            return
        except UserError as error:
            raise self.refusal(error) from None
        if was_prepared_elsewhere:
            _built_here[self.path, self.version] = self.words
        self.failure = None
        self.first_run()

    def version_of(self, build: Build) -> str:
        return build.version

    def file(self) -> Path:
        """The one to build."""
        if self.revision is not None:
            return as_of(Path(self.path), self.revision)
        if not os.path.isfile(self.path):
            fix = f"; if that is a command, put cmd: after {self.name}=" if " " in self.path else ""
            raise UserError(f"there is no file {excerpt(self.path, 200)}{fix}")
        return Path(self.path).absolute()
