import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

import batch2048
from tests.support import COMMAND, ROOT, SAMPLE, posix_only, write_jsonl

COMMANDS = ["solve", "judge", "report", "generate", "grade", "show", "verify", "compare", "diff", "hunt"]
JUDGE = "3\n2 2 2\n4 4 4\n8 8 8\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    ended = cli(command, "--help")
    assert ended.status == 0
    assert f"  batch2048 {command} " in ended.out


def test_version(cli):
    assert cli("--version").out == f"batch2048 {batch2048.__version__}\n"


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "solve", "--help"], capture_output=True, text=True
    )
    assert "batch2048.cli" in done.stderr
    assert not re.search("numba|pandas|numpy|pyarrow", done.stderr)


def test_judge(cli):
    assert cli("judge", stdin=JUDGE + "1\n0\n") == (0, "16\n0\n", "")
    assert cli("judge", "--depth", 0, stdin=JUDGE).out == "8\n"
    stopped = cli("judge", stdin=JUDGE + "1\n3\n" + JUDGE)
    assert (stopped.status, stopped.out) == (2, "16\n")
    assert stopped.err.endswith("line 5: '3' is not a power of two\n")  # with no hint of an option that it lacks


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_bar_on_a_terminal(tmp_path, jobs):
    import termios

    terminal, its_end = os.openpty()
    termios.tcsetwinsize(its_end, (24, 100))
    command = [*COMMAND, "solve", ROOT / "data/games.csv", "--jobs", jobs, "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=its_end), open(terminal, "rb", buffering=0) as screen:
        os.close(its_end)
        shown = b""
        with suppress(OSError):
            while more := screen.read(4096):
                shown += more
    assert re.search(rb"200/200 \[\d\d:\d\d<\d\d:\d\d, *[\d.]+ boards/s\]", shown)


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json", "txt", "parquet"])
def test_generate_is_reproducible_in_every_format(cli, kind):
    options = ["--count", 50, "--size", "2-5", "--fill", 1, "--min-tile", 4, "--max-tile", 16]
    cli("generate", *options, "--seed", 7, "-o", f"boards.{kind}")
    frame = batch2048.solve_many(f"boards.{kind}")
    assert list(frame["board"]) == [row["board"] for row in cli("generate", *options, "--seed", 7).rows]
    assert list(frame["board"]) != [row["board"] for row in cli("generate", *options, "--seed", 8).rows]
    assert set(frame["size"]) == {2, 3, 4, 5}
    assert set(re.findall(r"\d+", " ".join(frame["board"]))) == {"4", "8", "16"}


def test_played_positions(cli):
    def tiles(moves):
        rows = cli("generate", "--size", "2-4", "--played", moves).rows
        return [[int(tile) for tile in re.findall(r"\d+", row["board"]) if tile != "0"] for row in rows]

    assert all(len(board) == 2 and set(board) <= {2, 4} for board in tiles(0))
    assert 32 <= max(map(max, tiles(100))) <= max(map(sum, tiles(100))) <= 4 * 102


def test_show(cli):
    drawing = "start\n   2  2  2\n   4  4  4\n   8  8  8\n\nmove 1: L (left)\n   4  2  .\n   8  4  .\n  16  8  .\n"
    write_jsonl("in.jsonl", [{"id": "007", "board": SAMPLE}, {"id": 7, "board": [[2]]}, {"id": 7, "board": [[4]]}])
    cli("solve", "in.jsonl", "-o", "out.csv")
    for file in ("in.jsonl", "out.csv"):
        assert cli("show", file, "--id", "007").out == f"007: 16, by L\n\n{drawing}"
        assert "ambiguous" in cli("show", file, "--id", 7).err
        assert cli("show", file, "--id", 7, "--nth", 2).out.startswith("7: 4, with no move")
        assert cli("show", file, "--id", 8).status == 2
