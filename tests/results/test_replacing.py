"""An output replaces only what the same command writes."""

import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from batch2048 import read_results, solve_many
from batch2048.results.tests_folder import write_tests
from tests.support import COMMAND, SAMPLE, posix_only, write_jsonl

DATASET = "id,board,player\n1,2 2/4 4,ann\n"
SOLVE = ["solve", "in.jsonl"]
COMPARE = ["compare", "in.jsonl", "--solver", "fast"]
WRITERS = [
    *([*SOLVE, "-o", f"out.{kind}"] for kind in ("csv", "tsv.gz", "jsonl", "json", "parquet")),
    *([*SOLVE, f"--{kind}", "out"] for kind in ("html", "json", "markdown")),
    [*COMPARE, "-o", "out.csv"],
    [*COMPARE, "--verdicts", "out.csv"],
    *(["generate", "--count", "2", "--answers", "-o", f"out.{kind}"] for kind in ("csv", "json", "parquet")),
    ["generate", "--count", "2", "-o", "out.txt"],
    ["grade", "in.jsonl", "answers.jsonl", "-o", "out.jsonl"],
]


@pytest.fixture(autouse=True)
def inputs(cli):
    write_jsonl("in.jsonl", [{"id": "a", "board": SAMPLE}])
    write_jsonl("answers.jsonl", [{"id": "a", "moves": "L"}])


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_it_replaces_an_empty_file_and_its_own_but_no_dataset(cli, command):
    out = Path(command[-1])
    out.touch()
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    out.write_text(DATASET)
    refused = cli(*command)
    assert (refused.status, "remove the file" in refused.err, out.read_text()) == (2, True, DATASET)


def test_a_dataset_among_the_results_of_a_folder_stays(cli):
    Path("in.csv").write_text(DATASET)
    assert (cli(*SOLVE, "-o", "./").status, Path("in.csv").read_text()) == (2, DATASET)


def test_a_dataset_that_was_joined_with_its_results_stays(cli):
    solve_many(pd.DataFrame({"player": ["ann"], "board": [SAMPLE]}), join=True).to_parquet("out.parquet")
    assert "remove the file" in cli(*SOLVE, "-o", "out.parquet").err


@pytest.mark.parametrize("output", ["out.json", "out.jsonl.gz", "out.parquet"])
def test_a_result_without_rows_is_replaced(cli, output):
    Path("in").mkdir()
    Path("in/out.csv").write_text("board\n")
    shutil.copy("in.jsonl", "in")
    for _ in range(2):
        assert cli("solve", "in", "-o", "results/", "--output-format", output.partition(".")[2]).status == 0


@posix_only
@pytest.mark.parametrize("file", ["mine.py", "helper.py"])
def test_a_solvers_files_are_inputs(cli, file):
    Path("mine.py").write_text("from helper import TILE\ndef f(board, depth): return TILE")
    Path("helper.py").write_text("TILE = 16")
    refused = cli("compare", "in.jsonl", "--solver", "mine=py:mine.py:f", "--json", file)
    assert (refused.status, "also an input" in refused.err, "TILE" in Path(file).read_text()) == (2, True, True)


@posix_only
def test_an_open_descriptor_is_written_where_it_stands(cli):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        assert cli(*SOLVE, "--markdown", f"/dev/fd/{log.fileno()}").status == 0
        log.write("later\n")
    first, heading, *_, last = Path("log").read_text().splitlines()
    assert (first, heading.startswith("## "), last) == ("earlier", True, "later")


@posix_only
def test_standard_error_is_not_emptied(cli):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run([*COMMAND, *SOLVE, "-q", "-o", "/dev/stderr"], stderr=log, check=True)
    assert Path("log").read_text().startswith("earlier\n")
    assert ",ok,16," in Path("log").read_text()


def test_a_disk_without_modes(cli, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(os, "chmod", refuse)
    assert [cli(*SOLVE, "-o", "out.csv").status for _ in range(2)] == [0, 0]


def test_a_result_that_another_program_holds_open_on_windows(cli, monkeypatch):
    def deny(*_):
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", deny)
        ended = cli(*SOLVE, "-o", "out.csv")
    assert (ended.status, "close it" in ended.err, "--resume" in ended.err) == (2, True, True)
    assert cli(*SOLVE, "-o", "out.csv", "--resume").status == 0
    assert len(read_results("out.csv")) == 1


def test_a_folder_of_tests_records_its_depth(cli):
    write_tests(Path("tests"), [("a", [[2, 2], [2, 2]], 4)], depth=1)
    assert [(row["depth"], row["correct"]) for row in cli("solve", "tests").rows] == [("1", "true")]


def test_solve_writes_its_summary_to_files(cli):
    ended = cli(*SOLVE, "-q", "-o", "out/", "--html", "out/page.html", "--json", "-", "--markdown", "out.md")
    assert (ended.status, ended.err, '"command": "solve"' in ended.out) == (0, "", True)
    assert "<svg" in Path("out/page.html").read_text("utf-8")
    assert "1 board" in Path("out.md").read_text("utf-8")
    assert "only one output" in cli(*SOLVE, "--json", "-").err
