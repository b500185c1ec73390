"""A file in judge format, and a folder of tests: each is a file with a board, and perhaps one with its answer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from batch2048.board.values.notation import plain_name
from batch2048.inputs.block import Block, block_of_boards
from batch2048.inputs.judge import Stretch, judge_stretches
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.lines import decoded

if TYPE_CHECKING:
    from batch2048.inputs.sources import FileSource

_TESTS_AT_ONCE = 50


class TestFiles(NamedTuple):
    name: str
    board: "FileSource"
    answer: "FileSource | None"


def judge_blocks(stretches: Iterable[Stretch], reading: Reading) -> Iterator[Block]:
    for stretch in stretches:
        columns = [("board", stretch.boards), (_depth_column(reading), stretch.depths)]
        yield block_of_boards(columns, stretch.sizes, np.array(stretch.lines), stretch.faults)


def read_tests(tests: Sequence[TestFiles], reading: Reading) -> Iterator[Block]:
    """What a test's folders say, such as its depth, becomes a column."""
    depth = _depth_column(reading)
    said = dict.fromkeys(key for test in tests for key in test.board.partitions)
    keys = [key for key in said if plain_name(key) not in ("board", "id", "expected", depth)]
    for start in range(0, len(tests), _TESTS_AT_ONCE):
        some = tests[start : start + _TESTS_AT_ONCE]
        found = [_only_board(test.board, reading) for test in some]
        columns: list[tuple[str, Sequence[str | None]]] = [
            ("board", [one.boards[0] for one in found]),
            ("id", [test.name for test in some]),
            (depth, [one.depths[0] for one in found]),
            ("expected", [first_text(test.answer, reading.encoding) if test.answer else None for test in some]),
            *((key, [test.board.partitions.get(key) for test in some]) for key in keys),
        ]
        places = [f"{test.board.origin}, line {one.lines[0]}" for test, one in zip(some, found)]
        faults = {row: one.faults[0] for row, one in enumerate(found) if 0 in one.faults}
        yield block_of_boards(columns, [one.sizes[0] for one in found], np.array(places), faults)


def first_text(file: "FileSource", encoding: str | None) -> str:
    """Of a file that should hold one number."""
    with file.open() as stream, about(file.origin):
        return next(decoded(stream, encoding), "").strip()[:100]


def _depth_column(reading: Reading) -> str:
    return "depth" if reading.format == "judge-depth" else ""


def _only_board(test: "FileSource", reading: Reading) -> Stretch:
    with test.open() as stream, about(test.origin):
        stretches = judge_stretches(decoded(stream, reading.encoding), test.origin, reading)
        first = next(stretches, Stretch([1], [""], [""], [0], {0: "the file holds no board"}))
        if more := first.lines[1:] or next(stretches, Stretch()).lines:
            return Stretch(more[:1], [""], [""], [0], {0: "more follows the board, but a folder's test holds just one"})
    return first
