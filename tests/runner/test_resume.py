import errno
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pytest

from batch2048 import read_results
from batch2048.inputs.records import RecordReader
from batch2048.results.tables import arrow_bytes
from batch2048.runner import block, first_try
from batch2048.runner.first_try import Budget
from batch2048.runner.saving.journal import Journal, _checksum
from batch2048.solvers.interface import OK, TIMEOUT
from scripts.chaos import saved_seconds
from tests.support import (
    ENDLESS,
    MEASUREMENTS,
    ROOT,
    SAMPLE,
    posix_only,
    random_board,
    start,
    wait_until,
    write_jsonl,
)  # fmt: skip

BOARDS = [{"id": f"={seed}", "board": random_board(seed, 5, 0.8, 4)} for seed in range(300)] + [{"board": [[100]]}]
COMMANDS = {"solve": ["solve", "--per-move"], "compare": ["compare", "--solver", "fast", "--solver", "backtrack"]}


@pytest.fixture
def interrupted(cli, monkeypatch):
    """Runs a command, with Ctrl-C after its first task."""

    def run(*arguments, **options):
        finish = Journal.save

        def finish_and_stop(*parts):
            finish(*parts)
            signal.raise_signal(signal.SIGINT)

        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        with monkeypatch.context() as patch:
            patch.setattr(Journal, "save", finish_and_stop)
            for budget in ("USUAL", "HURRIED"):  # so that a task takes one board
                patch.setattr(first_try, budget, Budget(time_slice=0, patience=99))
            assert cli(*arguments, **options).status == 130
        for number, handler in zip((signal.SIGINT, signal.SIGTERM), handlers):
            signal.signal(number, handler)

    write_jsonl("in.jsonl", BOARDS)
    return run


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_resumed_run_equals_an_undisturbed_one(cli, interrupted, command, kind):
    out = Path(f"out.{kind}")
    cli(*COMMANDS[command], "in.jsonl", "-o", out)
    undisturbed, earlier = read_results(out), out.read_bytes()
    interrupted(*COMMANDS[command], "in.jsonl", "-o", out, "--jobs", 1)
    assert out.read_bytes() == earlier
    saved = saved_seconds(out)
    assert 0 < len(saved) < len(BOARDS)

    assert cli(*COMMANDS[command], "in.jsonl", "-o", out, "--jobs", 2, "--time-limit", 99, "--resume").status == 1
    resumed = read_results(out)
    assert resumed.drop(columns=MEASUREMENTS).equals(undisturbed.drop(columns=MEASUREMENTS))
    assert list(resumed.query("solver == 'fast'")["seconds"].iloc[list(saved)]) == list(saved.values())
    assert sorted(map(str, Path().iterdir())) == ["in.jsonl", out.name]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (["--resume", "--depth", "6"], "the depth changed"),
        (["--resume", "--solver", "backtrack"], "the solver changed"),
        (["--resume", "--log2"], "--log2 changed"),
        (["--resume", "input"], "the input changed"),
        (["--resume", "--shape", "any"], "--shape changed"),
        (["--resume", "--target", "64"], "--target changed"),
        (["--resume", "--moves", "any"], "--moves changed"),
        (["--resume", "format"], "a later batch2048"),
        ([], "--resume"),
    ],
    ids=str,
)
def test_a_changed_run_is_refused_and_the_saved_work_stays(cli, interrupted, change, said):
    interrupted("solve", "in.jsonl", "-o", "out.csv")
    if "input" in change:
        write_jsonl("in.jsonl", [*BOARDS, {"board": SAMPLE}])
    if "format" in change:
        with closing(sqlite3.connect("out.csv.partial/run.sqlite")) as database:
            database.execute("PRAGMA user_version = 99")
    saved = saved_seconds(Path("out.csv"))
    refused = cli("solve", "in.jsonl", "-o", "out.csv", *(word for word in change if word not in ("input", "format")))
    assert refused.status == 2
    assert said in refused.err
    assert saved_seconds(Path("out.csv")) == saved != {}
    assert cli("solve", "in.jsonl", "-o", "out.csv", "--restart").status == 1


def test_standard_input_resumes_too(cli, interrupted):
    text = Path("in.jsonl").read_text()
    interrupted("solve", "-", "-o", "out.csv", stdin=text)
    assert "input changed" in cli("solve", "-", "-o", "out.csv", "--resume", stdin=text + text).err
    cli("solve", "-", "-o", "out.csv", "--resume", stdin=text)
    assert len(read_results("out.csv")) == len(BOARDS)


@posix_only
def test_rows_behind_a_slow_board_are_saved_and_a_second_run_is_kept_out(cli):
    write_jsonl("in.jsonl", [ENDLESS, *[{"board": SAMPLE}] * 40_000])
    with start("solve", "in.jsonl", "-o", "out.csv", "--jobs", 2) as first:
        try:
            wait_until(lambda: len(saved_seconds(Path("out.csv"))) == 40_000)
            for option in ("--resume", "--restart"):
                assert "another run is writing" in cli("solve", "in.jsonl", "-o", "out.csv", option).err
        finally:
            first.kill()
    assert len(saved_seconds(Path("out.csv"))) == 40_000
    assert not Path("out.csv").exists()


@posix_only
@pytest.mark.parametrize("room", [40_000, 400_000], ids=["for the journal", "for the result file"])
def test_a_full_disk(cli, room):
    import resource

    cli("generate", "--count", 9000, "-o", "in.csv")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    with start("solve", "in.csv", "-o", "out.csv", preexec_fn=limit) as run:
        err = run.communicate()[1]
    assert (run.returncode, Path("out.csv").exists()) == (2, False)
    assert "Traceback" not in err
    assert cli("solve", "in.csv", "-o", "out.csv", "--resume").status == 0
    assert len(read_results("out.csv")) == 9000


def test_retry_solves_only_those_rows(cli):
    slow = {"id": "slow", "board": random_board(1, 20), "depth": 12, "note": "007"}
    write_jsonl("in.jsonl", [{"board": SAMPLE, "note": "=a"}, slow, {"board": [[100]]}])
    cli("solve", "in.jsonl", "--time-limit", 0.001, "--keep", "note", "--per-move", "-o", "first.csv")
    cli("solve", "first.csv", "--retry", "timeout", "-o", "second.csv")
    first, second = read_results("first.csv"), read_results("second.csv")
    assert (list(first["status"]), list(second["status"])) == (["ok", "timeout", "invalid"], ["ok", "ok", "invalid"])
    assert second.drop(1).equals(first.drop(1))
    assert (second["note"][1], second["best_up"].notna()[1]) == ("007", True)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_retry_asks_for_first_moves_if_the_earlier_run_did(cli, kind):
    slow = {"board": random_board(1, 20), "depth": 11, "first_moves": "mine"}
    write_jsonl("in.jsonl", [{"board": SAMPLE, "first_moves": "mine"}, slow])
    for options in (["--first-moves"], ["--keep", "first_moves"], ["--first-moves", "--keep", "first_moves"]):
        cli("solve", "in.jsonl", *options, "--time-limit", 1e-4, "-o", f"first.{kind}")
        cli("solve", f"first.{kind}", "--retry", "timeout", "-o", f"second.{kind}")
        cli("solve", "in.jsonl", *options, "-o", f"fresh.{kind}")
        first, second, fresh = (read_results(f"{name}.{kind}") for name in ("first", "second", "fresh"))
        assert first["status"][1] == "timeout"
        assert second.drop(columns=MEASUREMENTS).equals(fresh.drop(columns=MEASUREMENTS))


@posix_only
def test_retry_needs_a_solver_for_a_users_rows(cli):
    cli("solve", "-", "--solver", "mine=cmd:false", "-o", "out.csv", stdin="1\n2\n")
    refused = cli("solve", "out.csv", "--retry", "crashed")
    assert (refused.status, refused.out, "--solver mine=SPEC" in refused.err) == (2, "", True)
    assert cli("solve", "out.csv", "--retry", "crashed", "--solver", "fast").rows[0]["max_tile"] == "2"


def test_a_task_of_a_retry_does_not_grow_with_the_inputs(cli, monkeypatch):
    text = cli("solve", "-", stdin="1\n2\n").out
    sizes = []
    visit = block.visit
    monkeypatch.setattr(block, "visit", lambda plan, *more: sizes.append(len(pickle.dumps(plan))) or visit(plan, *more))
    for count in (2, 30):
        Path(str(count)).mkdir()
        for number in range(count):
            Path(f"{count}/{number}.csv").write_text(text)
        for output in ("-", f"out{count}/"):
            assert cli("solve", count, "--retry", "timeout", "--jobs", 1, "-o", output).status == 0
    assert max(sizes) < min(sizes) + 1000


def with_saved(**fields):
    """Every saved outcome gets those values, as if the earlier run had found them."""
    with closing(sqlite3.connect("out.csv.partial/run.sqlite")) as database, database:
        for rowid, solver, run, first, last, arrow in database.execute(
            "SELECT rowid, solver, run, first, last, arrow FROM pieces"
        ).fetchall():
            table = pa.ipc.open_stream(arrow).read_all()
            for name, value in fields.items():
                column = pa.array([value] * len(table), table[name].type)
                table = table.set_column(table.column_names.index(name), name, column)
            changed = arrow_bytes(table).to_pybytes()
            checksum = _checksum(solver, run, first, last, changed, 0)
            database.execute("UPDATE pieces SET arrow = ?, checksum = ? WHERE rowid = ?", [changed, checksum, rowid])


@posix_only
@pytest.mark.parametrize(
    ("solver", "status", "limit", "stands"),
    [
        ("mine=cmd:echo 2", OK, 200, True),
        ("mine=cmd:echo 2", OK, 50, False),
        ("mine=cmd:echo 2", TIMEOUT, 150, True),
        ("mine=cmd:echo 2", TIMEOUT, 200, False),
        ("fast", OK, 50, True),
        ("fast", TIMEOUT, 50, True),
        ("fast", TIMEOUT, 200, False),
    ],
)
def test_a_saved_row_is_held_against_the_new_limit(cli, interrupted, solver, status, limit, stands):
    command = ["solve", write_jsonl("in.jsonl", [[[2]]] * 3), "-o", "out.csv", "--jobs", 1, "--solver", solver]
    interrupted(*command)
    with_saved(seconds=150, status=status)
    cli(*command, "--resume", "--time-limit", limit)
    assert (read_results("out.csv")["seconds"][0] == 150) == stands


@posix_only
def test_saved_work_is_private(cli, interrupted):
    interrupted("solve", "in.jsonl", "-o", "out/", "--jobs", 1)
    assert Path("out/.partial").stat().st_mode & 0o077 == 0


@posix_only
def test_a_disk_without_locks_is_named(cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    # SQLite takes a lock that the system refuses for one that is held.
    holder = Journal(Path("out.csv.partial"), Path("out.csv"), [])
    monkeypatch.setattr("fcntl.lockf", refuse)
    ended = cli("solve", "-", "-o", "out.csv", stdin="1\n2\n")
    holder.close(keep=False)
    assert (ended.status, "has no locks" in ended.err, "another run" in ended.err) == (2, True, False)


@posix_only
def test_retry_leaves_other_solvers_rows_of_a_comparison(cli):
    cli("compare", "-", "--solver", "a=cmd:false", "--solver", "b=cmd:false", "-o", "out.csv", stdin="1\n2\n")
    rows = cli("solve", "out.csv", "--retry", "crashed", "--solver", "b=cmd:echo 2").rows
    assert [(row["solver"], row["status"]) for row in rows] == [("a", "crashed"), ("b", "ok")]


@posix_only
def test_a_few_rounds_of_chaos():
    done = subprocess.run([sys.executable, ROOT / "scripts/chaos.py", "--kills", "5"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "whole and right" in done.stdout


def test_shards_resume(cli, interrupted):
    write_jsonl("more.jsonl", BOARDS[:9])
    command = ["solve", "in.jsonl", "more.jsonl", "-o", "out/", "--jobs", 1]
    interrupted(*command)
    saved, text = saved_seconds(Path("out")), Path("in.jsonl").read_text()
    for reader in (["report", "out"], ["verify", "out"], ["diff", "out", "out"]):
        refused = cli(*reader)
        assert (refused.status, "--resume" in refused.err) == (2, True)
    with pytest.raises(ValueError, match="--resume"):
        read_results("out")
    assert "--resume" in cli(*command).err
    Path("in.jsonl").write_text(text + text)
    assert "the input changed (in.jsonl)" in cli(*command, "--resume").err
    Path("in.jsonl").write_text(text)
    assert "310 boards" in cli(*command, "--resume").err
    assert list(read_results("out")["seconds"][list(saved)]) == list(saved.values()) != []
    assert sorted(path.name for path in Path("out").iterdir()) == [".updates", "in.csv", "more.csv"]


@posix_only
def test_another_version_of_a_users_solver_is_refused(cli, interrupted):
    command = ["solve", "in.jsonl", "-o", "out.csv", "--jobs", 1, "--solver", "mine=py:mine.py:f"]
    Path("mine.py").write_text("def f(board, depth): return 2")
    interrupted(*command)
    Path("mine.py").write_text("def f(board, depth): return 4")
    assert "the solver version changed" in cli(*command, "--resume").err


@pytest.mark.parametrize("output", ["out.csv", "out/", "-"])
@pytest.mark.parametrize("change", ["cut", "rewritten", "rewritten in disguise", "removed"])
def test_an_input_that_changes_during_the_run(cli, monkeypatch, output, change):
    text = "note,board\n" + f"{'x' * 200},2 2/4 4\n" * 30_000
    (file := Path("in.csv")).write_text(text)
    before, read = file.stat(), RecordReader.read

    def change_and_read(*arguments):
        monkeypatch.setattr(RecordReader, "read", read)
        file.write_text(text[: 209 * 20_000 + 11] if change == "cut" else text.replace("4 4", "8 8"))
        if change == "removed":
            file.unlink()
        if "disguise" in change:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        return read(*arguments)

    monkeypatch.setattr(RecordReader, "read", change_and_read)
    ended = cli("solve", "in.csv", "-o", output, "--jobs", 1)
    assert (ended.status, Path("out.csv").exists(), "8 8" in ended.out) == (2, False, False)
    assert "in.csv: the input changed during the run" in ended.err
    file.write_text(text)
    if output != "-":
        assert cli("solve", "in.csv", "-o", output, "--resume").status == 0
        assert list(read_results(output)["max_tile"]) == [8] * 30_000


def test_an_input_that_is_only_touched(cli, monkeypatch):
    read = RecordReader.read
    monkeypatch.setattr(RecordReader, "read", lambda *arguments: os.utime("in.jsonl") or read(*arguments))
    assert cli("solve", write_jsonl("in.jsonl", BOARDS[:9]), "-o", "out.csv", "--jobs", 1).status == 0
