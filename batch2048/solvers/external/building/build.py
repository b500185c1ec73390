"""Builds a source file once for each content that it and the files it uses have."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from batch2048.errors import UserError
from batch2048.solvers.external.building import java
from batch2048.solvers.external.building.cache import cached_folder, digest
from batch2048.solvers.external.building.languages import LANGUAGES
from batch2048.solvers.external.faults import error_of
from batch2048.solvers.external.warden.link import run_once
from batch2048.solvers.external.warden.messages import Ending, Limits, Program

_LIMITS = Limits(seconds=120, megabytes=4096)
_MESSAGE_LENGTH = 1000


class DoesNotCompile(Exception):
    """With the compiler's message, its first error first."""


class Build:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.language = LANGUAGES[source.suffix.lower()]
        self.outline = java.outline(source) if source.suffix.lower() == ".java" else None
        self.root = self.outline.root if self.outline else source.parent
        self.version = self._content()

    def command(self) -> tuple[str, ...]:
        """What starts the program, which is built now unless the cache has it."""
        compiler = Path(self._installed(self._words(self.language.build, Path())[0])).resolve()
        key = digest(self.version, repr((self.source.name, self.language, compiler, compiler.stat().st_mtime)))
        words = self._words(self.language.run, cached_folder(f"built-{key}", self._build))
        return self._installed(words[0]), *words[1:]

    def _build(self, out: Path) -> None:
        if self.outline:
            shutil.copyfile(self.source, out / self.outline.file_name)
        ending = run_once(Program(self._words(self.language.build, out)), b"", _LIMITS)
        if ending.how != "exit" or ending.status:
            raise DoesNotCompile(self._message(ending, out))
        if self._content() != self.version:
            raise UserError(f"{self.source} changed while it was being built; try again")

    def _words(self, command: str, out: Path) -> tuple[str, ...]:
        names = {"source": self.source, "out": out, "python": sys.executable, "root": self.root}
        if self.outline:
            names |= {"renamed": out / self.outline.file_name, "main": self.outline.main}
        return tuple(word.format_map(names) for word in shlex.split(command))

    def _installed(self, program: str) -> str:
        if found := shutil.which(program):
            return found
        raise UserError(f"{self.source.name} needs {program}, which is not installed or not on the PATH")

    def _message(self, ending: Ending, out: Path) -> str:
        if ending.how != "exit":
            return error_of(ending._replace(has_read=True), _LIMITS)
        text = (ending.errors or ending.output).replace("\0", "").strip()
        if self.outline:
            text = text.replace(str(out / self.outline.file_name), self.source.name)
        text = text.replace(f"{self.source.parent}{os.sep}", "")
        first = re.search(r"(?im)^\S.*(?<![\w/])\w*error\b[:\[].*|^\w*error\b[:\[].*|^.*undefined reference.*", text)
        lead = first[0] if first else f"the compiler's exit status was {ending.status}"
        return (text if text.startswith(lead) else f"{lead}\n{text}")[:_MESSAGE_LENGTH].strip()

    def _content(self) -> str:
        """A hash of the source and of the files beside it that it uses. It doesn't depend on where they lie."""
        files = [self.source]
        seen = {self.source.resolve()}
        for file in files:  # it grows as we go
            for used in self._files_used_by(file):
                if os.path.isfile(used) and os.access(used, os.R_OK) and used.resolve() not in seen:
                    seen.add(used.resolve())
                    files.append(used)
        return digest(*map(str, files))

    def _files_used_by(self, file: Path) -> Iterator[Path]:
        """Most of these don't exist."""
        text = file.read_text("utf-8", "replace")
        suffix = self.source.suffix
        paths = [file.parent / name for name in re.findall(self.language.paths, text)]
        yield from paths
        for name in dict.fromkeys(re.findall(r"[\w.]+", " ".join(re.findall(self.language.modules, text)))):
            parts = name.strip(".").split(".")  # a.b.c may lie in a, in a/b or in a/b/c
            for folder in dict.fromkeys((file.parent, self.root)):
                paths += [folder.joinpath(*parts[:count]) for count in range(1, len(parts) + 1) if parts[0]]
        for module in paths:
            yield Path(f"{module}{suffix}")
            if os.path.isdir(module):
                yield from sorted(module.glob(f"*{suffix}"))
