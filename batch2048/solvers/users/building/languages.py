"""How a source file is built and started, by its extension.

In a command, {source} is the file, {out} a folder for what is built, and {python} this interpreter.
{out}/{copy} is the file without a byte order mark. For Java, `java.py` finds that name, {main} and {root}.
"""

import re
from os.path import isfile
from pathlib import Path
from typing import NamedTuple

_NOTHING = "(?!)"


class Language(NamedTuple):
    builds: list[str]  # tried in turn; for an interpreted language, a check of the syntax
    run: str
    # Patterns for the other files that a source uses, which uses.py looks for:
    paths: str = _NOTHING  # beside it, or on the search path
    searched: str = _NOTHING  # on the search path alone
    modules: str = _NOTHING
    search_path: tuple[str, ...] = ()  # the variables that list its folders
    toolchain: tuple[str, ...] = ()  # further variables that its tools need, beside those of environment.py
    probe: str = "--version"  # a compiler that fails on this is only a stand-in, like rustup's with no toolchain


_NATIVE = "-O2 -DONLINE_JUDGE -w -fmax-errors=5 {source} -o {out}/solver -pthread -lm"
_C = Language(
    [f"gcc -x c -std=gnu17 {_NATIVE}"],
    "{out}/solver",
    paths=r'(?m)^[ \t]*#[^"\n]*"([^"\n]+)"',
    searched=r"(?m)^[ \t]*#[ \t]*include[ \t]*<([^>\n]+)>",
    search_path=("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"),
    toolchain=("GCC_EXEC_PREFIX", "COMPILER_PATH", "CCACHE_DIR"),
)
# Each standard adds names to std, such as `numbers` and `size`, that clash with those of older solutions.
_CPP = _C._replace(builds=[f"g++ -x c++ -std=gnu++{year} {_NATIVE}" for year in (20, 17, 14)])
PYTHON = Language(
    [
        """{python} -I -S -c 'import sys, tokenize; sys.tracebacklimit = 0; """
        """compile(tokenize.open(sys.argv[1]).read(), sys.argv[1], "exec")' {source}"""
    ],
    "{python} -B {source}",
    modules=r"\b(?:from|import)[ \t][\w., \t]+",
    search_path=("PYTHONPATH",),
    toolchain=("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8", "PYTHONHASHSEED"),
)
JAVA = Language(
    ["javac -encoding UTF-8 -nowarn -proc:none -cp {out} -sourcepath {root} -d {out} {out}/{copy}"],
    # With these sizes the heap grows with what the program keeps, and not with its garbage.
    "java -XX:+UseSerialGC -Xms32m -Xmn16m -XX:MaxRAMPercentage=75 -Xss64m -XX:-UsePerfData -DONLINE_JUDGE=true "
    "-Djava.io.tmpdir=. -cp {out} {main}",
    modules=r"\b[A-Z]\w*|\w+(?:\.\w+)+",
    toolchain=("JAVA_HOME", "JENV_ROOT", "JENV_VERSION", "ASDF_JAVA_VERSION"),
    probe="-version",
)
_JAVASCRIPT = Language(
    ["node --check {source}"],
    "node {source}",
    paths=r"""["'](\.\.?/[^"'\n]+)["']""",
    searched=r"""\brequire\(["']([\w/-]+)["']\)""",
    search_path=("NODE_PATH",),
    toolchain=("VOLTA_HOME", "NODENV_ROOT", "NODENV_VERSION", "ASDF_NODEJS_VERSION"),
)
_RUST = Language(
    ["rustc -O --edition 2021 --cfg ONLINE_JUDGE -A warnings --crate-name solver {source} -o {out}/solver"],
    "{out}/solver",
    paths=r'(?:include\w*!\s*\(|path\s*=)\s*"([^"\n]+)"',
    modules=r"\bmod\s+(\w+)",
    toolchain=("RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME"),
)

LANGUAGES = {
    ".cpp": _CPP,
    ".cc": _CPP,
    ".cxx": _CPP,
    ".c": _C,
    ".py": PYTHON,
    ".java": JAVA,
    ".js": _JAVASCRIPT,
    ".mjs": _JAVASCRIPT,
    ".cjs": _JAVASCRIPT,
    ".rs": _RUST,
}


def is_source(file: str | Path) -> bool:
    """By its name."""
    return Path(file).suffix.lower() in LANGUAGES


def language_of(source: Path) -> Language:
    return LANGUAGES[source.suffix.lower()]


def path_and_revision(target: str) -> tuple[str, str | None]:
    """Both may hold an @, so the cut is at the first one that follows a source file's name."""
    for at in re.finditer("@", target):
        if is_source(path := target[: at.start()]) and not isfile(target):
            return path, target[at.end() :]
    return target, None
