"""A folder of tests as judges keep them: NAME.in holds a board, and NAME.out its answer."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from batch2048.errors import UserError, printable
from batch2048.formats.judge import Block, blocks, sheet_of
from batch2048.formats.sheet import MAX_RECORD, Reading, Sheet, in_batches
from batch2048.formats.text import decoded, lines

Test = tuple[Path, Block, str | None]


def test_files(folder: Path) -> list[tuple[Path, Path | None]]:
    """Each NAME.in with its NAME.out, in natural order: 2 before 10."""
    files = sorted(folder.iterdir(), key=lambda file: (_natural(file.stem), file.name))
    answers = {file.stem: file for file in files if file.suffix.lower() == ".out"}
    inputs = [file for file in files if file.suffix.lower() == ".in" and not file.name.startswith("._")]
    if not inputs:
        raise UserError(f"{folder}: the folder has no NAME.in files")
    return [(file, answers.get(file.stem)) for file in inputs]


def _natural(name: str) -> list[str]:
    return [part.zfill(40) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def read_folder(folder: Path, reading: Reading) -> Iterator[Sheet]:
    tests = (_read_test(*pair, reading) for pair in test_files(folder))
    for batch in in_batches(tests, lambda test: min(test[1].length, MAX_RECORD)):
        files, found, answers = zip(*batch)
        boards = sheet_of(list(found))
        places = [f"{printable(str(file))}, line {block.line}" for file, block in zip(files, found)]
        ids = [printable(file.stem) for file in files]
        sheet = Sheet.of(places, {"id": ids, "board": boards.column(0), "expected": answers}, boards.faults)
        sheet.sizes = boards.sizes
        yield sheet


def _read_test(file: Path, answer_file: Path | None, reading: Reading) -> Test:
    with file.open("rb") as stream:
        found = list(islice(blocks(lines(decoded(stream, str(file), reading.encoding))), 2))
    block = found[0] if found else Block(1, 0, fault="the file holds no board")
    if len(found) > 1:
        block = Block(found[1].line, 0, fault="more follows the board, but a folder's test holds just one")
    if answer_file is None:
        return file, block, None
    with answer_file.open("rb") as stream:
        answer = next(decoded(stream, str(answer_file), reading.encoding), "")
    return file, block, answer.strip()[:100]
