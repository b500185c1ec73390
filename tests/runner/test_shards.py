"""Folders in, folders out."""

import gzip
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from batch2048 import read_results, solve_many
from batch2048.board.boards import Boards
from batch2048.pool.tasks import perform
from batch2048.runner import shard
from batch2048.runner.first_try import Budget, first_try
from batch2048.runner.plan import Pass
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import Stop
from tests.support import (
    ENDLESS,
    INF,
    MEASUREMENTS,
    SAMPLE,
    busy_children,
    posix_only,
    random_board,
    start,
    write_jsonl,
)


def same_rows(first, second):
    return first.drop(columns=MEASUREMENTS).equals(second.drop(columns=MEASUREMENTS))


@pytest.fixture
def shards(cli):
    Path("in/year=2").mkdir(parents=True)
    Path("in/part.10.jsonl.gz").write_bytes(gzip.compress(b'{"board": [[2]], "note": "=x"}\n\n[[100]]\n'))
    Path("in/part.2.csv").write_text("board\n" + "2 2/4 4\n" * 3000)
    Path("in/part.3.csv").write_text("board\n")
    pd.DataFrame({"id": ["p"], "board": [SAMPLE]}).to_parquet("in/year=2/z.parquet")
    for name in ("_SUCCESS", ".part.2.csv.crc", "_metadata", "README.md"):
        Path("in", name).write_text("no data")


def test_a_folder_is_its_data_files_in_name_order(cli, shards):
    ended = cli("solve", "in")
    ids = [row["id"] for row in ended.rows]
    assert [ids[0], *ids[-3:]] == ["in/part.2.csv:1", "in/part.10.jsonl.gz:1", "in/part.10.jsonl.gz:2", "p"]
    assert ended.rows[-2]["error"].startswith("in/part.10.jsonl.gz, line 3:")
    assert "_SUCCESS" not in ended.err


@pytest.mark.parametrize("kind", ["csv", "jsonl.gz", "json.gz", "parquet"])
@pytest.mark.parametrize("options", [["--jobs", 1], ["--jobs", 2, "--split", "always"]], ids=["here", "workers"])
def test_a_file_for_each_input_with_the_rows_of_one_file(cli, shards, monkeypatch, kind, options):
    monkeypatch.setattr(shard, "BLOCK_BYTES", 2**13)
    one = cli("solve", "in", "--keep", "note", "-o", f"one.{kind}")
    many = cli("solve", "in", "--keep", "note", "-o", "out/new/", "--output-format", kind, *options)
    assert sorted(path.name for path in Path("out/new").glob("[!.]*")) == [
        f"{name}.{kind}" for name in ("part.10", "part.2", "part.3", "z")
    ]
    assert same_rows(read_results("out/new"), read_results(f"one.{kind}"))
    assert one.status == many.status == cli("report", "out/new").status == 1
    assert "3,003 boards: 3,002 ok, 1 invalid" in many.err
    assert cli("verify", "out/new").out.startswith("3,002 verified")


@pytest.mark.parametrize("kind", ["csv.gz", "json", "parquet"])
def test_a_file_of_several_blocks(cli, kind):
    Path("in.csv").write_text("note,board\n" + "".join(f"{'x' * 400},{2 << n % 9} 2/4 4\n" for n in range(30_000)))
    assert cli("solve", "in.csv", "-o", f"out.{kind}", "--jobs", 2).status == 0
    assert same_rows(read_results(f"out.{kind}"), solve_many("in.csv", jobs=1))
    assert sorted(map(str, Path().iterdir())) == ["in.csv", f"out.{kind}"]
    assert kind != "csv.gz" or len(pd.read_csv("out.csv.gz")) == 30_000


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["a.csv", "a.jsonl", "-o", "out/"], "would both be written"),
        (["-", "-o", "out/"], "is no file"),
        (["a.csv", "-o", "./"], "also an input"),
        (["a.csv", "-o", "a.jsonl/"], "can't write"),
        (["a.csv", "-o", "out/", "--output-format", "xml"], "is no format"),
        (["a.csv", "-o", "out.csv", "--output-format", "jsonl"], "contradicts"),
        (["a.csv", "-o", "out.parquet.gz"], "extension"),
    ],
    ids=range(7),
)
def test_refused_before_any_work(cli, arguments, said):
    Path("a.csv").write_text("board\n2\n")
    Path("a.jsonl").write_text("[[2]]\n")
    ended = cli("solve", *arguments)
    assert (ended.status, sorted(map(str, Path().iterdir()))) == (2, ["a.csv", "a.jsonl"])
    assert said in ended.err


@posix_only
def test_one_shard_uses_every_core(cli):
    write_jsonl("in.jsonl", [{"board": random_board(seed, 20), "depth": 14} for seed in range(200)] + [ENDLESS])
    with start("solve", "in.jsonl", "-o", "out/", "--jobs", 2) as run:
        try:
            assert len(busy_children(run.pid, 2, 1.5)) == 2
        finally:
            run.kill()


@posix_only
def test_many_files_are_not_held_open(cli):
    import resource

    for number in range(300):
        Path(f"{number}.csv").write_text("board\n" + "2\n" * (1 + 2500 * (number % 2)))
    with start("solve", ".", "--quiet", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99))) as run:
        out, err = run.communicate()
    assert (out.count(",ok,"), run.returncode) == (300 + 150 * 2500, 0), err


def test_a_folder_collects_the_results_of_other_inputs_and_hides_none(cli):
    for name in ("a.jsonl", "b.jsonl", "_c.jsonl"):
        write_jsonl(name, [SAMPLE])
    for _ in range(2):
        assert cli("solve", "a.jsonl", "--quiet", "-o", "out/").err == ""
    assert "out/a.csv is not written by this run" in cli("solve", "b.jsonl", "-o", "out/").err
    cli("solve", "_c.jsonl", "-o", "out/")
    assert len(read_results("out")) == 3


def test_the_output_folder_is_no_input(cli):
    Path("in").mkdir()
    write_jsonl("in/a.jsonl", [SAMPLE])
    for _ in range(2):
        assert cli("solve", "in", "-o", "in/out/").status == 0
    assert len(read_results("in/out")) == 1


def test_per_move_pads_only_the_neighbours_of_a_large_board():
    boards = Boards.from_lists([[[2, 2], [4, 0]]] * 30_000 + [random_board(1, 32, 0.1)], depth=2)
    tracemalloc.start()
    try:
        arguments = Pass(FAST, INF, per_move=True), boards, Budget(INF, INF)
        found, _ = perform(Stop(), first_try, arguments, for_command=False)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (len(found), set(found["best_left"][:-1])) == (len(boards), {8})
    assert peak < 2 * boards.cells.nbytes
