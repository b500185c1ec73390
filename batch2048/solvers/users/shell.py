"""What the text of a command says: whether it needs a shell, and which of the user's files it runs or reads."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path

from batch2048.solvers.users.building.hashes import is_readable
from batch2048.solvers.users.building.languages import is_source
from batch2048.solvers.users.building.uses import files_of_source

_LITERAL = r"\\.|'[^']*'"
_QUOTED = re.compile(rf'{_LITERAL}|"(?:\\.|[^"\\])*"', re.DOTALL)
_FOR_A_SHELL = re.compile(r"[|&;<>`*]|\$\w+|\$[{(]|(?<!\S)~|^\s*\w+=")
_SHELL = re.compile(r"(?:ba|da|z|k|a)?sh")
_OWN_FOLDER = re.compile(r"""\$\(dirname [^)]*\)""")  # of a script
_SYSTEM_FOLDERS = tuple(map(Path, ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/dev", "/proc", "/sys")))
_LONGEST_SCRIPT = 2**20


def sign_for_a_shell(command: str) -> str | None:
    """The first unquoted one that only a shell understands, such as | or $K."""
    sign = _FOR_A_SHELL.search(_QUOTED.sub("'", command))
    return sign[0].strip() if sign else None


def files_of_command(words: Sequence[str]) -> list[Path]:
    """With those named in `sh -c` and in shell scripts, and the modules of sources. The system's programs are not."""
    files = dict.fromkeys(_named_by(words, [Path.cwd()]))
    waiting = list(files)
    while waiting:
        for used in _used_by(waiting.pop(0)):
            if used not in files:
                files[used] = None
                waiting.append(used)
    return list(files)


def _used_by(file: Path) -> Iterator[Path]:
    if is_source(file):
        yield from (used.resolve() for used in files_of_source(file, [Path.cwd()]))
        return
    with file.open("rb") as stream:
        start = stream.read(_LONGEST_SCRIPT).decode(errors="replace")
    interpreter = re.findall(r"[\w.]+", start.partition("\n")[0]) if start.startswith("#!") else []
    if file.suffix == ".sh" or any(map(_SHELL.fullmatch, interpreter)):
        yield from _named_by(_words_of(start), [Path.cwd(), file.parent])


def _named_by(words: Sequence[str], folders: list[Path]) -> Iterator[Path]:
    """A file that the command writes, such as a log, is left out: it would give every run another version."""
    written = {word for before, word in pairwise(words) if before.endswith((">", ">|")) or before == "tee"}
    written |= {word for tee, flag, word in zip(words, words[1:], words[2:]) if (tee, flag) == ("tee", "-a")}
    has_shell = False
    for before, word in pairwise(["", *words]):
        has_shell |= bool(_SHELL.fullmatch(os.path.basename(before)))
        if has_shell and re.fullmatch(r"-[a-z]*c", before):
            yield from _named_by(_words_of(word), folders)
        elif before == "cd":
            folders = [*folders, *(folder / word for folder in folders)]
        elif word not in written:
            for candidate in filter(is_readable, _meanings(before, word, folders)):
                if not any(map(candidate.is_relative_to, _SYSTEM_FOLDERS)):
                    yield candidate.resolve()


def _meanings(before: str, word: str, folders: Sequence[Path]) -> Iterator[Path]:
    """The files that a word may stand for."""
    if before == "-m":  # python -m package.module
        module = word.replace(".", "/")
        names = [f"{module}.py", f"{module}/__main__.py"]
    elif before in ("-cp", "-classpath", "--class-path"):
        names = word.split(os.pathsep)
        for folder, name in product(folders, names):
            yield from sorted((folder / name).rglob("*.class"))
    else:
        names = [word, word.partition("=")[2]]  # as in --weights=FILE
    if before == "java":
        for folder in folders:
            yield from sorted(folder.glob("*.class"))
    for folder, name in product(folders, names):
        yield folder / name
    if program := shutil.which(word):
        yield Path(program).absolute()


def _words_of(script: str) -> list[str]:
    """As a shell would split it, as far as that can be told without running it."""
    lexer = shlex.shlex(_OWN_FOLDER.sub(".", script), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    with suppress(ValueError):  # a quote that is not closed, as in a here-document
        for word in lexer:
            expanded = os.path.expanduser(os.path.expandvars(word))
            words.append(re.sub(r"^\$\{?\w+\}?/", "./", expanded))  # a variable that the script sets to a folder
    return words
