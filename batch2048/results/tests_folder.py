"""Tests as judges keep them: NAME.in holds a board in judge format, NAME.out its answer, and depth.txt the depth."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from batch2048.board.rules import Board, Grid, judge_text
from batch2048.board.values.names import DEPTH_FILE, refuse_url
from batch2048.errors import UserError, naming
from batch2048.results.files import try_folder

Test = tuple[str, Board | Grid, int]  # its name, its board and its answer

_TEST_SUFFIXES = (".in", ".out", ".ans")


def check_tests_folder(folder: Path) -> None:
    """Raises UserError unless a set can be written there. Call it before long work; it leaves nothing behind."""
    refuse_url(folder)
    try:
        try_folder(folder.absolute(), may_be_new=True)
        earlier = [file.name for file in folder.glob("*") if file.suffix.lower() in _TEST_SUFFIXES]
    except OSError as error:
        raise UserError(f"{folder}: can't write tests there: {error.strerror}") from None
    if earlier:
        raise UserError(f"{folder}: already holds tests, such as {min(earlier)}; remove them, or choose another folder")
    if (folder / DEPTH_FILE).exists():
        raise UserError(f"{folder}: already holds a {DEPTH_FILE}; remove it, or choose another folder")


def write_tests(folder: Path, tests: Iterable[Test], depth: float) -> int:
    """Writes them with their depth, and returns how many. After a failure or Ctrl-C, none is left."""
    check_tests_folder(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []

    def write(file: Path, text: str) -> None:
        with naming(file), file.open("xb") as stream:
            written.append(file)
            stream.write(text.encode())

    count = 0
    try:
        for name, board, answer in tests:
            write(folder / f"{name}.in", judge_text(board))
            write(folder / f"{name}.out", f"{answer}\n")
            count += 1
        if count:
            write(folder / DEPTH_FILE, f"{depth}\n")
    except BaseException:
        for file in written:
            file.unlink(missing_ok=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
    return count
