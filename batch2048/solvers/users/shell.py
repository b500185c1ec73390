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
from batch2048.solvers.users.building.languages import LANGUAGES, is_source
from batch2048.solvers.users.building.uses import files_of_source

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_FOR_A_SHELL = re.compile(r"[|&;<>`*]|\$\w+|\$[{(]|(?<!\S)~|^\s*\w+=")
_INTERPRETERS = {".sh": r"(?:ba|da|z|k|a)?sh", ".py": r"(?:python|pypy)\d*", ".js": "node"}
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


def _used_by(file: Path) -> list[Path]:
    with file.open("rb") as stream:
        start = stream.read(_LONGEST_SCRIPT).decode(errors="replace")
    suffix = file.suffix
    if not is_source(file) and start.startswith("#!"):
        first_line = start.partition("\n")[0]
        suffix = next((own for own, name in _INTERPRETERS.items() if re.search(rf"\b{name}\b", first_line)), "")
    if suffix == ".sh":
        return list(_named_by(_words_of(start), [Path.cwd(), file.parent]))
    if suffix.lower() in LANGUAGES:
        return [used.resolve() for used in files_of_source(file, [Path.cwd()], suffix)]
    return []


def _named_by(words: Sequence[str], folders: list[Path]) -> Iterator[Path]:
    """A file that output goes to, such as a log, is left out: it would give every run another version."""
    written = {word for before, word in pairwise(words) if before.endswith((">", ">|"))}
    has_shell = False
    for before, word in pairwise(["", *words]):
        if re.fullmatch(_INTERPRETERS[".sh"], os.path.basename(before)):
            has_shell = True
        if has_shell and re.fullmatch(r"-[a-z]*c", before):
            yield from _named_by(_words_of(word), folders)
        if before == "cd":
            folders = [*folders, *(folder / word for folder in folders)]
        if word not in written:
            for candidate in filter(is_readable, _meanings(before, word, folders)):
                if not any(map(candidate.is_relative_to, _SYSTEM_FOLDERS)):
                    yield candidate.resolve()


def _meanings(before: str, word: str, folders: Sequence[Path]) -> Iterator[Path]:
    """The files that a word may stand for."""
    names = [word, word.partition("=")[2]]  # as in --weights=FILE
    class_path = ["."] if before == "java" and not word.startswith("-") else []
    if before in ("-m", "-c"):  # Python's module, or its code
        for module in re.findall(r"\w[\w.]*", word):
            path = module.replace(".", "/")
            names += [f"{path}.py", f"{path}/__init__.py", f"{path}/__main__.py"]
    elif before in ("-cp", "-classpath", "--class-path"):
        class_path = word.split(os.pathsep)
    for folder, name in product(folders, names + class_path):
        yield folder / name
    for folder, name in product(folders, class_path):
        if os.path.isdir(folder / name):
            yield from sorted((folder / name).rglob("*.class"))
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
