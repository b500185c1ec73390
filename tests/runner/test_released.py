"""The files in tests/released were saved by released versions. They are never to be made anew."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from batch2048 import read_results, solve_many
from scripts.chaos import saved_seconds
from tests.support import INF, MEASUREMENTS, ROOT, answers

RELEASED = ROOT / "tests/released"
RESUME = ["solve", "boards.csv", "-o", "out.csv", "--resume", "--jobs", "1", "--quiet"]


def lay_out(version):
    shutil.copy(RELEASED / version / "boards.csv", ".")
    Path("out.csv.partial").mkdir(exist_ok=True)
    shutil.copyfile(RELEASED / version / "run.sqlite", "out.csv.partial/run.sqlite")


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_results_of_version_1_open(kind):
    frame = read_results(RELEASED / f"1/results.{kind}")
    assert frame[["id", "status", "moves", "note"]].fillna("-").values.tolist() == [
        ["=1+1", "ok", "L", "007"],
        ["보드", "ok", "", "NA"],
        ["3", "invalid", "-", "x"],
    ]
    assert list(frame["depth"]) == [5, float("inf"), 5]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_results_of_version_2_open(kind):
    frame = read_results(RELEASED / f"2/results.{kind}")
    assert frame[["id", "size", "board", "shortest", "target", "reached", "length", "note"]].values.tolist() == [
        ["\uff1d1", 4, "2 2 4 8", True, 16, True, 3, "007"],
        ["'\nx", 3, "2 0 2/4 8 2", True, 18, False, 3, "NA"],
    ]


@pytest.mark.parametrize("name", ["results.csv", "from-2/kept.csv", "from-2/kept.parquet"])
def test_kept_text_of_versions_2_and_3_opens(name):
    frame = read_results(RELEASED / "3" / name)
    assert frame[["id", "depth", "score", "note"]].fillna("").values.tolist() == [
        ["=1;=2", 10, "9007199254740993", "x;'=1"],
        ["보드", INF, "", "007"],
        ["bad", 8, "-3", "a\n-b"],
    ]


def test_parquet_of_version_3_opens_with_its_types():
    frame = read_results(RELEASED / "3/results.parquet")
    assert frame[["id", "depth", "score", "won"]].values.tolist() == [
        ["=1;=2", 10, 2**53 + 1, True],
        ["보드", INF, pd.NA, False],
        ["bad", 8, -3, pd.NA],
    ]
    assert (frame["when"][0], list(frame["tags"][0])) == (pd.Timestamp("2024-01-02 03:04:05Z"), ["a", "b"])


def test_a_folder_of_both_versions_is_read_whole(cli):
    Path("both").mkdir()
    shutil.copy(RELEASED / "3/from-2/kept.parquet", "both/2.parquet")
    shutil.copy(RELEASED / "3/results.parquet", "both/3.parquet")
    frame = read_results("both")
    for name in ("id", "depth", "score", "won", "when", "tags"):
        assert frame[name][:3].dropna().tolist() == frame[name][3:].dropna().tolist() != []
    assert cli("verify", "both").out.startswith("4 verified")
    assert cli("diff", "both/2.parquet", "both/3.parquet").status == 0
    groups = json.loads(cli("report", "both", "--by", "won", "--json", "-").out)["by"]["won"]
    assert {group["value"] for group in groups} == {"true", "false", None}
    assert len(cli("solve", "both", "--retry", "invalid").rows) == 6


def test_an_update_writes_a_lake_of_version_2_again_with_its_answers(cli):
    shutil.copytree(RELEASED / "3/from-2/lake", ".", dirs_exist_ok=True)
    before = read_results("out")
    command = ["solve", "in", "-o", "out/", "--mirror", "--update", "--output-format", "parquet", "--keep", "score"]
    assert cli(*command).status == 0
    after = pd.read_parquet("out")
    assert (list(before["score"]), list(after["score"])) == (["1", "10", "2", "10"], [1, 10, 2, 10])
    assert answers(after) == answers(before)
    assert list(after["seconds"][::2]) == list(before["seconds"][::2])


def test_version_1_guarded_fewer_texts_and_had_no_extra_columns(tmp_path):
    text = "id,solver,solver_version,status,max_tile,board,shortest\n'\uff1d1,fast,0.1.0,ok,2,2,true\n"
    (tmp_path / "old.csv").write_text(text + "''=1,mine,3fa2c0ffee12,ok,2,2,TRUE\n", "utf-8")
    frame = read_results(tmp_path / "old.csv")
    assert frame[["id", "shortest"]].values.tolist() == [["'\uff1d1", "true"], ["'=1", "TRUE"]]


@pytest.mark.parametrize("version", ["1", "2", "3"])
def test_an_interrupted_run_resumes(cli, version):
    lay_out(version)
    saved = saved_seconds(Path("out.csv"))
    assert cli(*RESUME) == (0, "", "")
    frame = read_results("out.csv")
    assert list(frame["seconds"][list(saved)]) == list(saved.values()) != []
    assert answers(frame) == answers(solve_many("boards.csv"))


def test_an_interrupted_run_into_a_folder_resumes(cli):
    """The first shard's file was written, the second had a slow board left, and the third was not begun."""
    shutil.copytree(RELEASED / "2/shards", ".", dirs_exist_ok=True)
    Path("out/.partial").mkdir()
    Path("run.sqlite").rename("out/.partial/run.sqlite")
    with closing(sqlite3.connect("out/.partial/run.sqlite")) as database:
        pieces = database.execute("SELECT arrow FROM pieces ORDER BY shard").fetchall()
    saved = [seconds for (piece,) in pieces for seconds in pa.ipc.open_stream(piece).read_all()["seconds"].to_pylist()]
    assert cli("solve", "in", "-o", "out/", "--resume", "--quiet") == (0, "", "")
    frame = read_results("out")
    assert (len(frame), len(saved), list(frame["seconds"][:50])) == (61, 50, saved)
    assert answers(frame) == answers(solve_many("in"))
    assert sorted(path.name for path in Path("out").iterdir()) == [".updates", "a.csv", "b.csv", "c.csv"]


def lay_out_older(name):
    """Returns the command that was stopped. All its boards were solved by then."""
    shutil.copytree(RELEASED / "2/numbering", ".", dirs_exist_ok=True)
    Path("out.csv.partial").mkdir()
    shutil.copyfile(f"{name}.sqlite", "out.csv.partial/run.sqlite")
    boards, _, solver = name.partition("-")
    return [
        "solve",
        f"{boards}.csv",
        "-o",
        "out.csv",
        "-q",
        "--solver",
        "mine=py:first_tile:solve" if solver else "fast",
    ]


def test_older_work_is_not_taken_where_the_records_have_other_numbers(cli):
    assert cli(*lay_out_older("gap"), "--resume").status == 1
    assert list(read_results("out.csv")["max_tile"].fillna(0)) == [0, 8, 4]


@pytest.mark.parametrize("name", ["grids", "plain-mine"])
def test_older_work_is_taken_where_it_fits(cli, name):
    command = lay_out_older(name)
    saved = saved_seconds(Path("out.csv"))
    assert cli(*command, "--resume") == (0, "", "")
    assert list(read_results("out.csv")["seconds"]) == [saved[0], saved[1]]


def test_older_moves_are_replayed(cli):
    """0.3.0 did not heed this tensor's permutation."""
    command = ["solve", "tensor.parquet", *lay_out_older("tensor")[2:]]
    assert "does not fit its boards" in cli(*command, "--resume").err
    assert answers(read_results("out.csv")) == answers(solve_many("tensor.parquet"))


@pytest.mark.parametrize("name", ["gap-mine", "grids-mine"])
def test_older_answers_that_cannot_be_checked_are_refused(cli, name):
    command = lay_out_older(name)
    refused = cli(*command, "--resume")
    assert (refused.status, "--restart" in refused.err, bool(saved_seconds(Path("out.csv")))) == (2, True, True)
    assert cli(*command, "--restart").status != 2


def test_an_older_file_of_users_solvers_keeps_its_apostrophes_beside_new_rows(cli):
    shutil.copy(RELEASED / "2/users-only.csv", "old.csv")
    assert list(read_results("old.csv")["note"]) == ["x;'=1", "x;=1"]
    assert cli("solve", "old.csv", "--retry", "timeout", "-o", "new.csv").status == 0
    assert ";=" not in Path("new.csv").read_text()
    assert list(read_results("new.csv")["note"]) == ["x;'=1", "x;=1"]
    assert list(read_results("new.csv")["solver_version"]) == list(read_results("old.csv")["solver_version"])


def test_a_marked_row_of_version_3_opens():
    assert list(read_results(RELEASED / "3/users-only.csv")["note"]) == ["x;'=1", "x;=1"]


@pytest.mark.parametrize("ids", ["default", "own"])
def test_older_results_without_stamps_are_never_counted_twice(cli, ids):
    shutil.copytree(RELEASED / f"2/unstamped-{ids}-ids", ".", dirs_exist_ok=True)
    Path("lake/day=mon/a.csv").rename("lake/day=mon/c.csv")
    shutil.rmtree("lake/day=tue")
    command = ["solve", "lake", "-o", "out/", "--mirror"]
    if ids == "own":
        refused = cli(*command)
        assert (refused.status, "like 1 more" in refused.err, len(read_results("out"))) == (2, True, 2)
        Path("out").rename("old")
    assert cli(*command).status == 0
    assert list(read_results("out")["max_tile"]) == [8]


# It runs in a process of its own, so that a cap on memory can hold.
FLIPS = """
import resource, shutil, sys
from pathlib import Path
from batch2048.cli import main
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
whole = Path("out.csv.partial/run.sqlite").read_bytes()
for bit in map(int, input().split()):
    shutil.rmtree("out.csv.partial", ignore_errors=True)
    Path("out.csv.partial").mkdir()
    damaged = bytearray(whole)
    damaged[bit // 8] ^= 1 << bit % 8
    Path("out.csv.partial/run.sqlite").write_bytes(damaged)
    if main(sys.argv[1:]) != 2:
        Path("out.csv").rename(f"flipped-{bit}.csv")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")
@pytest.mark.parametrize("version", ["1", "2"])
def test_a_flipped_bit_in_saved_work_gives_no_wrong_row(cli, version):
    lay_out(version)
    data = Path("out.csv.partial/run.sqlite").read_bytes()
    used = [
        8 * place + bit for place in range(len(data)) if any(data[max(place - 8, 0) : place + 1]) for bit in range(8)
    ]
    bits = " ".join(map(str, random.Random(1).sample(used, 200)))
    done = subprocess.run([sys.executable, "-c", FLIPS, *RESUME], input=bits, capture_output=True, text=True)
    assert (done.returncode, "unexpected" in done.stderr, "damaged" in done.stderr) == (0, False, True), done.stderr
    expected = solve_many("boards.csv").drop(columns=MEASUREMENTS)
    files = list(Path().glob("flipped-*.csv"))
    assert len(files) > 100
    for file in files:
        pd.testing.assert_frame_equal(read_results(file).drop(columns=MEASUREMENTS), expected, obj=file.name)
