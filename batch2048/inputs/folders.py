"""Which of a folder's files are data, and in which order. A file that may hold boards is never passed over."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from urllib.parse import unquote

from batch2048.board.values.names import DEPTH_FILE, MAX_RECORD, format_of
from batch2048.errors import UserError, notice, printable
from batch2048.inputs.judge_names import Test, is_answer, tests_among
from batch2048.options import spelled

WORK_FOLDER = ".partial"  # ends the name of a run's saved work

_TABLE_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata/*.metadata.json": "an Iceberg"}
_DOCUMENT_OR_CODE = re.compile(
    r"(?i)(readme|licen[cs]e|copying|changelog)(\.txt)?"
    r"|.*\.(md|rst|html|svg|ipynb|ya?ml|toml|py|sh|cc?|cpp|h|java|js|rs|go|kt)"
)
_UNREAD_DATA = re.compile(r"(?i)\.(gz|bz2|xz|zst|zip|7z|tar|tgz|xlsx?|ods|arrow|feather|ipc|orc|avro|np[yz]|pkl|h5)")
_NUMBERS_ALONE = re.compile(rb"(?m)^[ \t]*\d[\d \t,;.]*\r?$")
_FOUR_TILES = re.compile(rb"(\b(\d|16|32|64|128|256|512|1024|2048)[ \t,;/|\[\]]+){3}\d")
_BOARD_NAME = re.compile(rb'(?i)"board" *:|\A(?:[^\n]*[,;\t])?"?board"?(?:[,;\t]|\r?\n)')  # as a key, or in a header
_FIRST_BYTES = 4096


def contents_of(folder: Path, format: str | None, output_folder: Path | None) -> tuple[list[Test], list[Path]]:
    """Its tests, or else its shards."""
    files: list[Path] = []
    for above in Path(os.path.abspath(folder)).parents:
        _refuse_logged_table(above)
    for subfolder, its_files in _walk(folder, {output_folder.resolve()} if output_folder else set()):
        _refuse_logged_table(subfolder)
        _refuse_stopped_run(subfolder)
        files += its_files
    files.sort(key=_natural_order)

    tests = tests_among(folder, files)
    of_tests = {file for test in tests for file in (test.board, test.answer)}
    shards = []
    for file in files:
        if file in of_tests or (tests and file.name == DEPTH_FILE):
            continue
        if tests and format_of(file) == "judge" and not _may_hold_boards(file):  # notes, beside the tests
            _pass_over(file, folder)
        elif _is_shard(file, format):
            shards.append(file)
        elif _may_hold_boards(file) and not (tests and is_answer(file)):
            raise UserError(
                f"{_shown(file)} may hold boards, but its name tells no format that can be read; "
                f"give {spelled('format')} if it is text, or else convert it or move it out of {_shown(folder)}"
            )
        else:
            _pass_over(file, folder)
    if tests and shards:
        raise UserError(
            f"{_shown(folder)} holds both tests, such as {_shown(tests[0].board)}, and data files, such as "
            f"{_shown(shards[0])}; move one kind to another folder, or name the files that you mean"
        )
    if not tests and not shards:
        raise UserError(f"{_shown(folder)}: the folder has no NAME.in files, and no data files such as NAME.csv")
    return tests, shards


def partitions_of(folder: Path) -> dict[str, str | None]:
    """What the folders named KEY=VALUE along a path say, as Hive writes it."""
    pairs = (map(unquote, printable(name).split("=", 1)) for name in folder.parts if name.find("=") > 0)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def partitions_above(folder: Path) -> dict[str, str | None]:
    """Along its whole path, so that the working folder makes no difference. A link's own name counts too."""
    return partitions_of(folder.resolve()) | partitions_of(Path(os.path.abspath(folder)))


def is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "_", "~$")) or path.suffix in (WORK_FOLDER, ".crc")


def _walk(folder: Path, passed: set[Path]) -> Iterator[tuple[Path, Sequence[Path]]]:
    """Each folder with its files. Links are followed, but no folder comes twice."""
    passed.add(folder.resolve())
    entries = sorted(filterfalse(is_hidden, folder.iterdir()), key=_natural_order)
    yield folder, [entry for entry in entries if not entry.is_dir() and not _DOCUMENT_OR_CODE.fullmatch(entry.name)]
    for entry in entries:
        if entry.is_dir() and entry.resolve() not in passed:
            yield from _walk(entry, passed)


def _natural_order(path: Path) -> list[tuple[list[str], str]]:
    """2 comes before 10."""
    key = []
    for name in path.parts:
        runs = re.split(r"(\d+)", os.path.splitext(name)[0])
        key.append(([run.zfill(40) if run.isdigit() else run for run in runs], name))
    return key


def _is_shard(file: Path, format: str | None) -> bool:
    return bool(format or format_of(file))


def _may_hold_boards(file: Path) -> bool:
    """By its extension, or by its start. A first record's board may come after a long text."""
    if _UNREAD_DATA.fullmatch(file.suffix):
        return True
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        start = stream.read(MAX_RECORD)
    if b"\0" in start[:_FIRST_BYTES]:  # a program or a picture, unless it is Parquet or UTF-16
        return start.startswith((b"PAR1", b"\xff\xfe", b"\xfe\xff"))
    return bool(_NUMBERS_ALONE.search(start[:_FIRST_BYTES]) or _FOUR_TILES.search(start) or _BOARD_NAME.search(start))


def _pass_over(file: Path, folder: Path) -> None:
    notice(
        f"{_shown(file)} is no data file by its name or its start, and is passed over with all such",
        f"passed over in {folder}",
    )


def _refuse_logged_table(folder: Path) -> None:
    for log, kind in _TABLE_LOGS.items():
        if glob.glob(log, root_dir=folder):
            raise UserError(
                f"{_shown(folder)} is {kind} table, whose files hold its deleted rows too (see {log}); "
                "read it with its own library, and then write plain Parquet, or give the "
                "Arrow table to batch2048.solve_many"
            )


def _refuse_stopped_run(folder: Path) -> None:
    if (folder / WORK_FOLDER).exists():
        raise UserError(
            f"{_shown(folder)} holds an unfinished run, so rows may be missing or out of date; repeat that command "
            f"with --resume, or remove {_shown(folder / WORK_FOLDER)} to read the files as they are"
        )


def _shown(path: Path) -> str:
    return printable(path.as_posix())
