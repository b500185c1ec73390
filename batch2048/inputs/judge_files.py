"""A file in judge format, and a folder of tests: NAME.in holds a board, and NAME.out or NAME.ans its answer."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from batch2048.errors import notice, printable
from batch2048.inputs.block import Block, blocks_of_boards
from batch2048.inputs.judge import judge_stretches
from batch2048.inputs.lines import Record, Stretch, decoded, stretches_of
from batch2048.values.faults import Broken
from batch2048.values.reading import Reading


def read_judge(pieces: Iterator[str], origin: str, reading: Reading) -> Iterator[Block]:
    return judge_blocks(judge_stretches(pieces, origin, reading), reading)


def judge_blocks(stretches: Iterator[Stretch], reading: Reading) -> Iterator[Block]:
    return blocks_of_boards(stretches, ["board", _depth_column(reading)])


def test_files(files: list[Path]) -> list[tuple[Path, Path | None]]:
    """Each NAME.in among a folder's files, with its answer."""
    answers = {file.stem: file for suffix in (".ans", ".out") for file in files if file.suffix.lower() == suffix}
    inputs = [file for file in files if file.suffix.lower() == ".in" and not file.name.startswith("._")]
    unanswered = {file.stem for file in inputs} - answers.keys()
    if others := [file for file in files if file.stem in unanswered and file.suffix.lower() != ".in"]:
        notice(f"{printable(str(others[0]))} is passed over: answers are read from NAME.out or NAME.ans")
    return [(file, answers.get(file.stem)) for file in inputs]


def read_tests(folder: Path, pairs: list[tuple[Path, Path | None]], reading: Reading) -> Iterator[Block]:
    """Messages call the files' folder `folder`."""
    tests = (_read_test(folder, *pair, reading) for pair in pairs)
    return blocks_of_boards(stretches_of(tests), ["board", "id", _depth_column(reading), "expected"])


def _depth_column(reading: Reading) -> str:
    return "depth" if reading.format == "judge-depth" else ""


def _read_test(folder: Path, file: Path, answer_file: Path | None, reading: Reading) -> Record:
    origin = printable(str(folder / file.name))
    answer = None
    if answer_file:
        with answer_file.open("rb") as stream:
            answer = next(decoded(stream, str(folder / answer_file.name), reading.encoding)).strip()[:100]
    with file.open("rb") as stream:
        stretches = judge_stretches(decoded(stream, origin, reading.encoding), origin, reading)
        cases = list(islice((case for stretch in stretches for case in zip(*stretch)), 2))
    if not cases:
        cases = [(1, Broken("the file holds no board"), "", 0)]
    elif len(cases) > 1:
        cases = [(cases[1][0], Broken("more follows the board, but a folder's test holds just one"), "", 0)]
    line, board, depth, size = cases[0]
    return f"{origin}, line {line}", board, printable(file.stem), depth, answer, size
