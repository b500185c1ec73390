"""Builds a source file once for each content that it and the files it uses have."""

import codecs
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from batch2048.errors import UserError, excerpt, printable
from batch2048.solvers.external.building import java
from batch2048.solvers.external.building.cache import cached_folder, digest
from batch2048.solvers.external.building.languages import LANGUAGES
from batch2048.solvers.external.faults import error_of
from batch2048.solvers.external.warden.link import run_once
from batch2048.solvers.external.warden.messages import Ending, Limits, Program

_LIMITS = Limits(seconds=120, megabytes=4096)
_MESSAGE_LENGTH = 1000
_ENCODING = re.compile(r"(?i)utf-?8|encoding|stray|unexpected token")  # how compilers stumble over another one


class DoesNotCompile(Exception):
    """With the compiler's message, its first error first."""


class Build:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.language = LANGUAGES[source.suffix.lower()]
        self.outline = java.outline(source) if source.suffix.lower() == ".java" else None
        self.root = self.outline.root if self.outline else source.parent
        self.files = self._files()
        self.version = digest(*self.files)  # it doesn't depend on where they lie

    def command(self) -> tuple[str, ...]:
        """What starts the program, which is built now unless the cache has it."""
        compiler = Path(self._installed(self._words(self.language.build, Path())[0])).resolve()
        key = digest(self.version, repr((self.source.name, self.language, compiler, compiler.stat().st_mtime)))
        words = self._words(self.language.run, cached_folder(f"built-{key}", self._build))
        return self._installed(words[0]), *words[1:]

    def _build(self, out: Path) -> None:
        if self.outline:
            (out / self.outline.file_name).write_bytes(self.source.read_bytes().removeprefix(codecs.BOM_UTF8))
        self._compile(out)
        if digest(*self._files()) != self.version:
            raise UserError(f"{self.source} changed while it was being built; try again")

    def _compile(self, out: Path) -> None:
        complaints = []
        for standard in self.language.standards:
            words = self._words(self.language.build, out, standard)
            ending = _run(*words)
            if ending.how == "exited":
                return
            if ending.how != "died":
                raise DoesNotCompile(error_of(ending, _LIMITS))
            complaints.append(ending)
        if _run(words[0], self.language.probe).status:
            said = ending.errors.strip().partition("\n")[0]
            raise UserError(f"{self._lacking(words[0])}; the one there says {excerpt(said, 300)}")
        # The standard that it was written for has the least to say.
        raise DoesNotCompile(self._message(min(complaints, key=lambda ending: ending.errors.count("error")), out))

    def _words(self, command: str, out: Path, standard: str = "") -> tuple[str, ...]:
        names = {"source": self.source, "out": out, "python": sys.executable, "root": self.root, "standard": standard}
        if self.outline:
            names |= {"renamed": out / self.outline.file_name, "main": self.outline.main}
        return tuple(word.format_map(names) for word in shlex.split(command))

    def _installed(self, program: str) -> str:
        if found := shutil.which(program):
            return found
        raise UserError(self._lacking(program))

    def _lacking(self, program: str) -> str:
        return f"{self.source.name} needs {program}, which is not installed or not on the PATH"

    def _message(self, ending: Ending, out: Path) -> str:
        text = (ending.errors or ending.output).replace("\0", "").strip()
        if self.outline:
            text = text.replace(str(out / self.outline.file_name), self.source.name)
        text = text.replace(f"{self.source.parent}{os.sep}", "")
        first = re.search(r"(?im)^\S.*(?<![\w/])\w*error\b[:\[].*|^\w*error\b[:\[].*|^.*undefined reference.*", text)
        lead = first[0] if first else f"the compiler's exit status was {ending.status}"
        if _ENCODING.search(text) and not _is_utf8(self.source):
            lead = f"{printable(self.source.name)} is not UTF-8; save it in that encoding"
        return (text if text.startswith(lead) else f"{lead}\n{text}")[:_MESSAGE_LENGTH].strip()

    def _files(self) -> list[Path]:
        """The source, and the files beside it that it uses."""
        files = [self.source]
        seen = {self.source.resolve()}
        for file in files:  # it grows as we go
            for used in self._files_used_by(file):
                if os.path.isfile(used) and os.access(used, os.R_OK) and used.resolve() not in seen:
                    seen.add(used.resolve())
                    files.append(used)
        return files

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


def _run(*words: str) -> Ending:
    return run_once(Program(words), b"", _LIMITS)


def _is_utf8(file: Path) -> bool:
    content = file.read_bytes()
    return content.decode(errors="ignore").encode() == content
