"""Every record below a folder is solved, or the run is refused."""

import gzip
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048 import read_results, solve_many
from batch2048.inputs.sources import sources_named, sources_of
from tests.support import posix_only

NAMINGS = [
    ("{}.in", "{}.out"),
    ("{}.IN", "{}.ans"),
    ("{}.in", "{}.sol"),
    ("{}.in.txt", "{}.out.txt"),
    ("{}.input", "{}.output"),
    ("{}", "{}.a"),
    ("{}.dat", "{}.ans"),
    ("{}.txt", "{}.out"),
    ("input{}.txt", "output{}.txt"),
    ("in{}.txt", "ans{}.txt"),
    ("input.{}", "output.{}"),
    ("case_{}_in.txt", "case_{}_out.txt"),
    ("game.in.{}a", "game.out.{}a"),
    ("in/{}.txt", "out/{}.txt"),
    ("in/{}.in", "out/{}.out"),
    ("input/input{}.txt", "output/output{}.txt"),
]
JUDGE = "2\n{0} {0}\n0 0\n"
SHARDS = {
    "{}.csv": "board\n{0} {0}/0 0\n",
    "{}.JSONL": "[[{0}, {0}], [0, 0]]\n",
    "part-{}.txt": JUDGE,
    "part-{}": "board\n{0} {0}/0 0\n",
    "{}.csv.bz2": "packed",
    "{}.boards": JUDGE,
}
FOLDERS = st.sampled_from(["", "large", "a/b/c", "day=1", "x.parquet"])
BESIDE = {
    "README.txt": "2 2 4 4",
    "notes.md": "1\n",
    "sol.cpp": "// 12100\nint dx[] = {0, 1, 0, 1};",
    "run.log": "2026/01/02 10:00 started",
    "_SUCCESS": "",
    ".git/1.in": JUDGE,
    "_old/a.csv": "board\n4\n",
}


def make(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return folder


@given(
    st.lists(st.tuples(FOLDERS, st.sampled_from(NAMINGS)), max_size=4),
    st.just([]) | st.lists(st.tuples(FOLDERS, st.sampled_from(list(SHARDS))), max_size=3),
)
@settings(max_examples=120)
def test_every_record_of_a_tree_is_solved_or_refused(tmp_path, tests, shards):
    files = dict(BESIDE)
    tiles = [4 << number for number in range(len(tests) + len(shards))]
    for tile, (folder, (board, answer)) in zip(tiles, tests):
        files[f"./{folder}/{board.format(tile)}"] = JUDGE.format(tile // 2)
        files[f"./{folder}/{answer.format(tile)}"] = f"{tile}\n"
    for tile, (folder, name) in zip(tiles[len(tests) :], shards):
        files[f"./{folder}/{name.format(tile)}"] = SHARDS[name].format(tile // 2)
    top = make(tempfile.mkdtemp(dir=tmp_path), files)
    is_plain = bool(tests) != bool(shards) and all(name in list(SHARDS)[:3] for _, name in shards)
    if is_plain:
        found = solve_many(top)
        assert sorted(found["max_tile"]) == tiles
        assert found["correct"].sum() == len(tests)
        assert found["id"].is_unique
    else:
        with pytest.raises(ValueError, match=r"holds both tests|may hold boards|has no NAME.in"):
            solve_many(top)


def test_tests_are_named_with_their_subfolders_and_the_first_answer_counts(cli):
    files = {"10.in": JUDGE.format(2), "10.ans": "1", "10.out": "4", "9/ok.in": JUDGE.format(4), "9/ok.out": "8"}
    make("tests", files | {"notes.txt": "The tests of week 3\n", "gone.out": "2", "input3.txt": JUDGE.format(8)})
    assert [(row["id"], row["expected"]) for row in cli("solve", "tests").rows] == [
        ("9/ok", "8"),
        ("10", "4"),
        ("input3", ""),
    ]


def test_files_that_only_sound_like_tests_are_shards(cli):
    make("data", {"input.csv": "board\n2\n", "output.csv": "board\n4\n", "input1.txt": JUDGE.format(4) * 2})
    assert [row["max_tile"] for row in cli("solve", "data").rows] == ["2", "8", "8", "4"]


def test_a_format_reads_files_of_any_name(cli):
    make("data", {"a.csv": "board\n2\n", "deep/part-0": "board\n4 4/0 0\n", "README": "Boards"})
    assert "data/deep/part-0 may hold boards, but its name tells no format" in cli("solve", "data").err
    assert [row["max_tile"] for row in cli("solve", "data", "--format", "csv").rows] == ["2", "8"]


def test_results_among_boards_are_refused_and_results_alone_are_not(cli):
    make("data", {"a.csv": "board\n2\n", "b.csv": "board\n4\n"})
    cli("solve", "data", "-o", "data/results.csv")
    ended = cli("solve", "data")
    assert (ended.status, ended.out) == (2, "")
    assert "results, such as data/results.csv, and boards, such as data/a.csv" in ended.err
    assert len(cli("solve", "data/a.csv", "data/results.csv").rows) == 3
    cli("solve", "data/a.csv", "data/b.csv", "-o", "out/")
    assert len(cli("solve", "out", "--retry", "timeout").rows) == len(read_results("out")) == 2


def test_the_output_folder_is_passed_over(tmp_path):
    make(tmp_path, {"a.csv": "board\n2\n", "deep/out/a.csv": "", "deep/out/.partial/x": ""})
    assert [source.path.name for source in sources_of(tmp_path, None, tmp_path / "deep/out")] == ["a.csv"]
    with pytest.raises(ValueError, match=r"holds an unfinished run.*--resume"):
        sources_of(tmp_path)


@pytest.mark.parametrize("named", ["lake", "lake/table", "lake/table/day=1"])
def test_a_delta_table_is_refused(cli, named):
    make("lake/table", {"day=1/a.csv": "board\n2\n", "_delta_log/0.json": "{}"})
    ended = cli("solve", named)
    assert (ended.status, "is a Delta table" in ended.err) == (2, True)


def test_the_working_folder_changes_no_answer(cli, monkeypatch):
    make("runs/depth=1/in", {"a.csv": "board\n2 2/0 4\n"})
    monkeypatch.chdir("runs/depth=1/in")
    for name in ("a.csv", ".", "../in/a.csv", Path("a.csv").absolute()):
        assert [(row["depth"], row["max_tile"]) for row in cli("solve", name).rows] == [("1", "4")]


def test_a_folder_of_tests_records_its_depth(cli):
    board = "2\n2 2\n0 4\n"
    make("tests", {"depth.txt": "1\n", "a.in": board, "b/b.in": board, "c/c.in": board, "c/depth.txt": "inf\r\n"})
    assert [(row["depth"], row["max_tile"]) for row in cli("solve", "tests").rows] == [("1", "4")] * 2 + [("inf", "8")]
    assert cli("solve", "tests/a.in").rows[0]["depth"] == "1"
    assert {row["depth"] for row in cli("solve", "tests", "--depth", 2).rows} == {"2"}
    before = sources_of("tests")[0].digest()
    Path("tests/depth.txt").write_text("2\n")
    assert sources_of("tests")[0].digest() != before


def test_packed_tests(cli):
    make("tests", {"a.out": "4"})
    Path("tests/a.in.gz").write_bytes(gzip.compress(JUDGE.format(2).encode()))
    assert [(row["id"], row["correct"]) for row in cli("solve", "tests").rows] == [("a", "true")]


@posix_only
def test_links_bring_no_folder_twice(cli):
    make("data/real", {"a.csv": "board\n2\n"})
    Path("data/real/up").symlink_to("..")
    Path("data/same").symlink_to("real")
    assert len(cli("solve", "data").rows) == 1


def test_on_windows_a_command_expands_its_patterns(cli, monkeypatch):
    make("data", {"a[1].csv": "", "b.csv": "", "c.txt": ""})
    monkeypatch.setattr(sys, "platform", "win32")
    assert [source.origin for source in sources_named(["data/*.csv", "data/a[1].*"])] == [
        "data/a[1].csv",
        "data/b.csv",
        "data/a[1].csv",
    ]


@pytest.mark.parametrize(
    "text", ["id,board\na,0x1102\n", f'{{"prompt": "{"word " * 2000}", "cells": [2, 2, 0, 4]}}'], ids=["hex", "late"]
)
def test_a_file_of_no_known_kind_is_not_passed_over_for_its_start(cli, text):
    Path("in").mkdir()
    Path("in/a.csv").write_text("board\n2\n")
    Path("in/part-1").write_text(text)
    assert "part-1 may hold boards" in cli("solve", "in").err


@pytest.mark.parametrize("named", ["table", "table/data"])
def test_an_iceberg_table_is_refused(cli, named):
    for name, text in {"data/a.csv": "board\n2\n", "metadata/v1.metadata.json": "{}"}.items():
        Path("table", name).parent.mkdir(parents=True)
        Path("table", name).write_text(text)
    assert "Iceberg" in cli("solve", named).err
