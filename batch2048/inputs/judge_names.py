"""How judges name a test and its answer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from batch2048.board.values.names import without_gz

_BOARD_WORDS = ("in", "input", "inputs")
_ANSWER_WORDS = ("out", "output", "outputs", "ans", "answer", "answers", "expected")  # of two files, the first counts
_ANSWER_EXTENSIONS = (*_ANSWER_WORDS, "a", "sol", "ok")

_WORD = "|".join(_BOARD_WORDS + _ANSWER_WORDS)
_EXTENSION = "|".join(_BOARD_WORDS + _ANSWER_EXTENSIONS)

# A test and its answer differ only in the `word`. The first pattern that fits counts.
_NAMINGS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(?P<name>.+)\.(?P<word>{_EXTENSION})(\.txt)?",  # 1.in and 1.out; 1.in.txt and 1.ans.txt
        rf"(?P<name>.+\.)(?P<word>{_WORD})(?P<number>\.\d\w*)",  # game.in.1a and game.out.1a
        rf"(?P<name>.*[-_ ]|\d*)(?P<word>{_WORD})(?P<number>[-_ .]?\d[\w-]*)?(\.txt)?",  # input1.txt; 1_in.txt
        r"(?P<name>[^.]+|.+(?=\.(txt|dat)$))(?P<word>)(\.txt|\.dat)?",  # 01 and 01.a; in/1.txt and out/1.txt
    )
]


class Test(NamedTuple):
    name: str  # with its subfolders
    board: Path
    answer: Path | None


class _Name(NamedTuple):
    key: tuple[str, ...]  # what a test and its answer share
    word: str  # what tells them apart; empty if the name has none
    stem: str


def tests_among(folder: Path, files: Sequence[Path]) -> list[Test]:
    """A NAME.in is always a test. A file of another name is one if it has an answer, or is named like the others."""
    names = {file: name for file in files if (name := _parsed(file.relative_to(folder)))}
    answers = [file for file, name in names.items() if name.word in _ANSWER_EXTENSIONS]
    answers.sort(key=lambda file: _ANSWER_EXTENSIONS.index(names[file].word), reverse=True)
    answer_of = {names[file].key: file for file in answers}
    tests = []
    for file, name in names.items():
        if name.word in _BOARD_WORDS or (not name.word and name.key in answer_of):
            test_name = (file.parent.relative_to(folder) / name.stem).as_posix()
            tests.append(Test(test_name, file, answer_of.get(name.key)))
    return tests if any(test.answer or is_test(test.board) for test in tests) else []


def is_test(file: Path) -> bool:
    """By its name alone."""
    return without_gz(file).suffix.lower() == ".in"


def is_answer(file: Path) -> bool:
    name = _parsed(Path(file.name))
    return name is not None and name.word in _ANSWER_EXTENSIONS


def _parsed(relative: Path) -> _Name | None:
    plain = without_gz(relative).name
    found = next(filter(None, (naming.fullmatch(plain) for naming in _NAMINGS)), None)
    if not found:
        return None
    word = found["word"].lower()
    number = found.groupdict().get("number") or ""
    folders = list(relative.parent.parts)
    if folders and folders[-1].lower() in _BOARD_WORDS + _ANSWER_WORDS:
        word = word or folders[-1].lower()
        folders[-1] = "*"
    has_whole_name = found.re in (_NAMINGS[0], _NAMINGS[-1])
    stem = found["name"] if has_whole_name else plain.removesuffix(".txt")
    return _Name((*folders, found["name"], number), word, stem)
