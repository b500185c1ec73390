"""A file in judge format, and a folder of tests: NAME.in holds a board, and NAME.out or NAME.ans its answer."""

from collections.abc import Iterator, Sequence
from itertools import chain, starmap
from typing import TYPE_CHECKING

from batch2048.board.values.faults import Broken
from batch2048.board.values.notation import plain_name
from batch2048.inputs.block import Block, blocks_of_boards
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import about
from batch2048.inputs.lines import Record, Stretch, decoded, stretches_of

if TYPE_CHECKING:
    from batch2048.inputs.sources import FileSource


def judge_blocks(stretches: Iterator[Stretch], reading: Reading) -> Iterator[Block]:
    return blocks_of_boards(stretches, "board", _depth_column(reading))


def read_tests(tests: "Sequence[tuple[str, FileSource, FileSource | None]]", reading: Reading) -> Iterator[Block]:
    """Each has a name, a board and perhaps an answer."""
    own = ["board", "id", _depth_column(reading), "expected"]
    keys = dict.fromkeys(key for _, test, _ in tests for key in test.partitions if plain_name(key) not in own)
    records = (_read_test(name, test, answer, reading, list(keys)) for name, test, answer in tests)
    return blocks_of_boards(stretches_of(records), *own, *keys)


def _depth_column(reading: Reading) -> str:
    return "depth" if reading.format == "judge-depth" else ""


def _read_test(name: str, test: "FileSource", answer: "FileSource | None", reading: Reading, keys: list[str]) -> Record:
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
    return f"{test.origin}, line {line}", board, name, depth, expected, *map(test.partitions.get, keys), size
