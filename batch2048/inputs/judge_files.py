"""A file in judge format, and a folder of tests: NAME.in holds a board, and NAME.out or NAME.ans its answer."""

import re
from collections.abc import Iterator
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING

from batch2048.board.values.faults import Broken
from batch2048.errors import notice, printable
from batch2048.inputs.block import Block, blocks_of_boards
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.lines import Record, Stretch, decoded, stretches_of

if TYPE_CHECKING:
    from batch2048.inputs.sources import FileSource


def judge_blocks(stretches: Iterator[Stretch], reading: Reading) -> Iterator[Block]:
    return blocks_of_boards(stretches, "board", _depth_column(reading))


def test_files(files: list[Path]) -> list[tuple[Path, Path | None]]:
    """Each NAME.in among a folder's files, with its answer."""
    answers = {file.stem: file for suffix in (".ans", ".out") for file in files if file.suffix.lower() == suffix}
    inputs = [file for file in files if re.fullmatch(r"(?is)(?!\._).+\.in", file.name)]
    unanswered = {file.stem for file in inputs}.difference(answers)
    for file in files:
        if file.stem in unanswered and file.suffix.lower() != ".in":
            notice(f"{printable(str(file))} is passed over: answers are read from NAME.out or NAME.ans", "answers")
    return [(file, answers.get(file.stem)) for file in inputs]


def read_tests(pairs: "list[tuple[FileSource, FileSource | None]]", reading: Reading) -> Iterator[Block]:
    tests = (_read_test(test, answer, reading) for test, answer in pairs)
    return blocks_of_boards(stretches_of(tests), "board", "id", _depth_column(reading), "expected")


def _depth_column(reading: Reading) -> str:
    return "depth" if reading.format == "judge-depth" else ""


def _read_test(test: "FileSource", answer: "FileSource | None", reading: Reading) -> Record:
    expected = None
    if answer:
        with answer.open() as stream, about(answer.origin):
            expected = next(decoded(stream, reading.encoding), "").strip()[:100]
    with test.open() as stream, about(test.origin):
        stretches = judge_stretches(decoded(stream, reading.encoding), test.origin, reading)
        cases = chain.from_iterable(starmap(zip, stretches))
        line, board, depth, size = next(cases, (1, Broken("the file holds no board"), "", 0))
        if second := next(cases, None):
            line = second[0]
            board = Broken("more follows the board, but a folder's test holds just one")
    return f"{test.origin}, line {line}", board, printable(test.relative.stem), depth, expected, size
