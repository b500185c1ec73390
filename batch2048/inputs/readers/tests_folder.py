"""A folder of tests as judges keep them: NAME.in holds a board, and NAME.out or NAME.ans its answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from batch2048.errors import notice, printable
from batch2048.inputs.block import Block, in_batches
from batch2048.inputs.readers.judge import JudgeBlock, read_judge
from batch2048.inputs.sheet import ArrowBlock
from batch2048.inputs.text.decoding import decoded
from batch2048.values.reading import Reading

_TEST_BYTES = 2**16  # read at once


class Test(NamedTuple):
    place: str
    fault: str | None
    size: int
    id: str
    board: str
    depth: str | None
    expected: str | None


def test_files(files: list[Path]) -> list[tuple[Path, Path | None]]:
    """Each NAME.in among a folder's files, with its answer."""
    answers = {file.stem: file for suffix in (".ans", ".out") for file in files if file.suffix.lower() == suffix}
    inputs = [file for file in files if file.suffix.lower() == ".in" and not file.name.startswith("._")]
    unanswered = {file.stem for file in inputs} - answers.keys()
    if others := [file for file in files if file.stem in unanswered and file.suffix.lower() != ".in"]:
        notice(f"{printable(str(others[0]))} is passed over: answers are read from NAME.out or NAME.ans")
    return [(file, answers.get(file.stem)) for file in inputs]


def read_tests(folder: Path, pairs: list[tuple[Path, Path | None]], reading: Reading, size: int) -> Iterator[Block]:
    """Messages call the files' folder `folder`."""
    for batch in in_batches((_read_test(folder, *pair, reading) for pair in pairs), lambda test: len(test.board), size):
        places, faults, sizes, *columns = zip(*batch)
        texts = pa.record_batch([pa.array(column, pa.string()) for column in columns], Test._fields[3:])
        known = {row: fault for row, fault in enumerate(faults) if fault}
        yield ArrowBlock(np.array(places, object), known, texts, np.array(sizes))


def _read_test(folder: Path, file: Path, answer_file: Path | None, reading: Reading) -> Test:
    origin, answer = printable(str(folder / file.name)), None
    if answer_file:
        with answer_file.open("rb") as stream:
            answer = (
                next(decoded(stream, str(folder / answer_file.name), reading.encoding, _TEST_BYTES), b"")
                .decode()
                .strip()[:100]
            )
    with file.open("rb") as stream:
        blocks = read_judge(decoded(stream, origin, reading.encoding, _TEST_BYTES), origin, reading, _TEST_BYTES)
        block, more = next(blocks, None), next(blocks, None)
    test = Test(f"{origin}, line 1", "the file holds no board", 0, printable(file.stem), "", None, answer)
    if not isinstance(block, JudgeBlock):
        return test
    if len(block) > 1 or more:
        line = block.places[1] if len(block) > 1 or not more else more.places[0]
        fault = "more follows the board, but a folder's test holds just one"
        return test._replace(place=f"{origin}, line {line}", fault=fault)
    test = test._replace(place=f"{origin}, line {block.places[0]}", fault=block.faults.get(0), size=block.sizes[0])
    return test._replace(board=block.boards[0], depth=block.depths[0] if block.depths else None)
