"""How a source file is built and started, by its extension.

In a command, {source} is the file, {out} an empty folder for what is built, {main} the class that
has Java's `main`, and {python} this interpreter.
"""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    build: str  # for an interpreted language, a check of the syntax
    run: str


_CPP = Language("C++", "c++ -O2 -std=gnu++20 -DONLINE_JUDGE -x c++ {source} -o {out}/solver -pthread", "{out}/solver")
_JAVASCRIPT = Language("JavaScript", "node --check {source}", "node {source}")

LANGUAGES = {
    ".cpp": _CPP,
    ".cc": _CPP,
    ".cxx": _CPP,
    ".c": Language("C", "cc -O2 -std=gnu11 -DONLINE_JUDGE -x c {source} -o {out}/solver -lm", "{out}/solver"),
    ".py": Language("Python", "{python} -m py_compile {source}", "{python} {source}"),
    ".java": Language("Java", "javac -d {out} {source}", "java -cp {out} {main}"),
    ".js": _JAVASCRIPT,
}


def language_of(file: str) -> Language | None:
    return LANGUAGES.get(os.path.splitext(file)[1].lower())
