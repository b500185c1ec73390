"""Builds a source file once for each content that it and the files it uses have."""

import codecs
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from batch2048.compiling.cache import cached_folder
from batch2048.errors import UserError, excerpt, printable
from batch2048.solvers.users.building import java
from batch2048.solvers.users.building.environment import environment_of
from batch2048.solvers.users.building.hashes import digest
from batch2048.solvers.users.building.languages import JAVA, language_of
from batch2048.solvers.users.building.uses import files_of_source
from batch2048.solvers.users.warden.faults import error_of
from batch2048.solvers.users.warden.link import run_once
from batch2048.solvers.users.warden.messages import Ending, Limits, Program

_LIMITS = Limits(seconds=120, megabytes=4096)
_MESSAGE_LENGTH = 1000
_FIRST_ERROR = re.compile(r"(?im)^\S.*(?<![\w/])\w*error\b[:\[].*|^\w*error\b[:\[].*|^.*undefined reference.*")
_ENCODING = re.compile(r"(?i)utf-?8|encoding|stray|unexpected token")  # how compilers stumble over another one


class DoesNotCompile(Exception):
    """With the compiler's message, its first error first."""


class Build:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.language = language_of(source)
        self.outline = java.outline(source) if self.language is JAVA else java.Outline(source.parent, source.name, "")
        self.files = files_of_source(self.source)
        self.version = digest(*self.files)  # it doesn't depend on where they lie

    def command(self) -> tuple[str, ...]:
        """What starts the program, which is built now unless the cache has it."""
        compiler = Path(self._words(self.language.builds[0])[0]).resolve()
        key = digest(self.version, repr((self.source.name, self.language, compiler, compiler.stat().st_mtime)))
        return self._words(self.language.run, cached_folder(f"built-{key}", self._build))

    def _build(self, out: Path) -> None:
        (out / self.outline.copy).write_bytes(self.source.read_bytes().removeprefix(codecs.BOM_UTF8))
        complaints = []
        for command in self.language.builds:
            words = self._words(command, out)
            ending = self._run(*words)
            if ending.how == "exited":
                if digest(*files_of_source(self.source)) != self.version:
                    raise UserError(f"{self.source} changed while it was being built; try again")
                return
            if ending.how != "died":
                raise DoesNotCompile(error_of(ending, _LIMITS))
            complaints.append((ending.errors or ending.output).replace(str(out / self.outline.copy), self.source.name))
        if self._run(words[0], self.language.probe).status:
            raise self._lacking(words[0], f"; the one there says {excerpt(ending.errors.strip(), 300)}")
        # The standard that it was written for has the least to say.
        raise DoesNotCompile(self._message(min(complaints, key=lambda text: text.count("error")), ending.status))

    def _words(self, command: str, out: Path | None = None) -> tuple[str, ...]:
        values = {"source": self.source, "out": out, "python": sys.executable, **self.outline._asdict()}
        program, *arguments = (word.format_map(values) for word in shlex.split(command))
        if found := shutil.which(program):
            return str(Path(found).absolute()), *arguments
        raise self._lacking(program)

    def _lacking(self, program: str, more: str = "") -> UserError:
        program = os.path.basename(program)
        return UserError(f"{self.source.name} needs {program}, which is not installed or not on the PATH{more}")

    def _message(self, text: str, status: int) -> str:
        text = text.replace("\0", "").replace(f"{self.source.parent}/", "").strip()
        first = _FIRST_ERROR.search(text)
        lead = first[0] if first else f"the compiler's exit status was {status}"
        if _ENCODING.search(text) and not _is_utf8(self.source):
            lead = f"{printable(self.source.name)} is not UTF-8; save it in that encoding"
        return (text if text.startswith(lead) else f"{lead}\n{text}")[:_MESSAGE_LENGTH].strip()

    def _run(self, *words: str) -> Ending:
        return run_once(Program(words, environment=environment_of(self.language)), b"", _LIMITS)


def _is_utf8(file: Path) -> bool:
    try:
        file.read_text("utf-8")
    except UnicodeDecodeError:
        return False
    return True
