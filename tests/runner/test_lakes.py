"""Partitioned folders in and out, and reruns that solve only what changed."""

import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from batch2048 import read_results, solve_many
from batch2048.runner import shard
from batch2048.runner.saving.journal import Journal
from batch2048.runner.saving.updates import Updates
from tests.support import ROOT, as_text, random_board

FRAME = pd.DataFrame(
    {"id": f"g{seed}", "board": as_text(random_board(seed, 4, 1, 3)), "day": f"1/{seed % 2}", "depth": seed % 3}
    for seed in range(30)
)
UPDATE = ["solve", "in", "-o", "out/", "--update", "--jobs", 1]


def tiles(frame):
    return sorted(zip(frame["id"], map(int, frame["depth"]), frame["max_tile"]))


@pytest.mark.parametrize("keep", [[], ["--keep", "day"]], ids=["plain", "kept"])
def test_a_lake_is_mirrored(cli, keep):
    FRAME.to_parquet("lake", partition_cols=["day", "depth"])
    assert "--mirror" in cli("solve", "lake", "-o", "out/").err
    command = ["solve", "lake", "-o", "out/", "--mirror", "--update", "--output-format", "parquet", *keep]
    first = cli(*command)
    assert first.status == 0, first.err
    assert [file.relative_to("out") for file in sorted(Path("out").rglob("*.parquet"))] == [
        file.relative_to("lake") for file in sorted(Path("lake").rglob("*.parquet"))
    ]
    from_duckdb = duckdb.sql("SELECT * FROM 'out/**/*.parquet'").df()
    for frame in (pd.read_parquet("out"), from_duckdb, read_results("out")):
        assert tiles(frame) == tiles(solve_many(FRAME))
        assert set(frame["day"]) == {"1/0", "1/1"}
    assert cli("verify", "out").status == 0
    assert "30 boards" in cli(*command).err


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("folder", "options", "said"),
    [
        ("depth=1", ["--depth", 2], "contradicts the folder depth=1"),
        ("depth=1", ["--column", "depth=limit"], "`depth` is '2'"),
        ("status=raw", [], "`status` is 'ok'"),
        ("depth=2.0", ["--depth", 2], ""),
        ("size=2", [], ""),
        ("depth=NULL", [], ""),
        ("country=NA", ["--keep", "country"], ""),
    ],
    ids=str,
)
def test_no_mirrored_result_contradicts_its_folders(cli, kind, folder, options, said):
    Path("lake", folder).mkdir(parents=True)
    Path("lake", folder, "a.csv").write_text("board,limit\n2 2/4 0,2\nx,2\n")
    ended = cli("solve", "lake", "-o", "out/", "--mirror", "--output-format", kind, *options)
    assert (ended.status, said in ended.err) == (2 if said else 1, True)
    assert len(list(Path("out").rglob("a.*"))) == (0 if said else 1)
    if not said:
        assert read_results("out")["max_tile"][0] == 8
    assert cli("solve", "lake", "-o", "all.csv", *options).status == 1


@pytest.fixture
def solved(cli, monkeypatch):
    """The names of the inputs that were solved since the last look."""
    Path("in").mkdir()
    Path("in/a.csv").write_text("board\n2 2/4 4\n100\n")
    Path("in/b.csv").write_text("board,note\n2 2/0 4,x\n")
    Path("in/empty.csv").write_text("board\n")
    names, check = [], Journal.check_shard
    monkeypatch.setattr(Journal, "check_shard", lambda *given: names.append(Path(given[2]).stem) or check(*given))
    return lambda: sorted(names.pop() for _ in list(names))


def test_an_update_solves_only_what_changed(cli, solved):
    assert (cli(*UPDATE).status, solved()) == (1, ["a", "b", "empty"])
    before = Path("out/a.csv").stat()
    again = cli(*UPDATE)
    assert (again.status, solved(), "3 boards: 2 ok, 1 invalid" in again.err) == (1, [], True)
    assert cli(*UPDATE, "--quiet") == (1, "", "")

    Path("in/b.csv").write_text("board,note\n4 4/0 8,x\n")
    Path("in/c.csv").write_text("board\n2\n")
    assert "4 boards" in cli(*UPDATE).err
    assert solved() == ["b", "c"]
    after = Path("out/a.csv").stat()
    assert (after.st_ino, after.st_ctime_ns) == (before.st_ino, before.st_ctime_ns)

    Path("out/b.csv").write_text(Path("out/b.csv").read_text().replace(",16,", ",32,"))
    Path("out/c.csv").unlink()
    Path("in/a.csv").unlink()
    ended = cli(*UPDATE)
    assert (ended.status, solved(), "is now _a.csv.stale" in ended.err) == (0, ["b", "c"], True)
    assert list(read_results("out")["max_tile"]) == [16, 2]


@pytest.mark.parametrize(
    "option", [["--depth", 0], ["--keep", "note"], ["--time-limit", 9], ["--first-moves"]], ids=str
)
def test_an_update_with_another_option_solves_all(cli, solved, option):
    for options in ([], option, []):
        cli(*UPDATE, *options)
        assert solved() == ["a", "b", "empty"]


def test_the_ids_of_an_update_do_not_depend_on_the_other_inputs(cli, solved):
    cli("solve", "in/b.csv", "-o", "out/", "--update")
    assert list(read_results("out")["id"]) == ["in/b.csv:1"]


@pytest.mark.parametrize(
    "moment", [(Updates, "add"), (shard, "whole_file")], ids=["before the stamp", "before the file"]
)
def test_an_update_that_was_cut_short_leaves_nothing_stale(cli, solved, monkeypatch, moment):
    cli(*UPDATE)
    first = Path("in/a.csv").read_text()
    Path("in/a.csv").write_text("board\n64\n")
    with monkeypatch.context() as patch:
        patch.setattr(*moment, lambda *_: 1 / 0)
        assert cli(*UPDATE).status == 2
    with Path("out/.updates").open("a") as stamps:
        stamps.write('{"version": 1, "resu')
    Path("in/a.csv").write_text(first)
    assert cli(*UPDATE).status == 1
    assert list(read_results("out")["max_tile"].fillna(0)) == [8, 0, 8]
    assert sorted(path.name for path in Path("out").iterdir()) == [".updates", "a.csv", "b.csv", "empty.csv"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_update_is_still_current(cli, solved, version):
    shutil.rmtree("in")
    shutil.copytree(ROOT / f"tests/released/updates-{version}", ".", dirs_exist_ok=True)
    assert (cli(*UPDATE, "--depth", 7, "--keep", "note").status, solved()) == (0, [])


def test_they_need_a_place_for_results(cli):
    assert "-o results/" in cli("solve", ROOT / "data/sample.csv", "-o", "out.csv", "--mirror").err
    assert "-o results.csv" in cli("solve", ROOT / "data/sample.csv", "--update").err


@pytest.mark.parametrize("update", [[], ["--update"]], ids=["plain", "update"])
def test_a_lake_that_is_written_again_is_counted_once(cli, update):
    for _ in range(3):
        shutil.rmtree("lake", ignore_errors=True)
        FRAME.to_parquet("lake", partition_cols=["day"])  # under new names
        assert cli("solve", "lake", "-o", "out/", "--mirror", "--output-format", "parquet", *update).status == 0
    assert len(pd.read_parquet("out")) == len(read_results("out")) == 30
    assert duckdb.sql("SELECT count(*) FROM 'out/**/*.parquet'").fetchall() == [(30,)]
    assert len(list(Path("out").rglob("_*.stale"))) == 4


@pytest.mark.parametrize("has_stamps", [True, False])
def test_results_in_another_format_are_set_aside_and_none_is_lost(cli, solved, has_stamps):
    for kind in ("csv", "jsonl", "csv", "jsonl"):
        cli("solve", "in/b.csv", "-o", "out/", "--output-format", kind)
        if not has_stamps:
            Path("out/.updates").unlink()
    names = sorted(path.name for path in Path("out").glob("[_b]*"))
    assert names == ["_b.csv.2.stale", "_b.csv.stale", "_b.jsonl.stale", "b.jsonl"]


def test_a_released_update_is_not_counted_twice_from_another_working_folder(cli, monkeypatch):
    shutil.copytree(ROOT / "tests/released/updates-1", "old")
    Path("old/in/a.csv").rename("old/in/c.csv")
    assert "counted twice" in cli("solve", "old/in", "-o", "old/out/").err
    monkeypatch.chdir("old")
    assert "is now _a.csv.stale" in cli("solve", "in", "-o", "out/").err


def test_a_renamed_input_is_counted_once_also_from_another_place(cli, solved, monkeypatch):
    cli("solve", "in/a.csv", "in/b.csv", "-o", "out/")
    Path("moved").mkdir()
    for name in ("in", "out"):
        Path(name).rename(Path("moved", name))
    monkeypatch.chdir("moved/in")
    Path("b.csv").rename("c.csv")
    cli("solve", "a.csv", "c.csv", "-o", "../out/")
    assert len(read_results("../out")) == 3


def test_named_inputs_that_were_written_again_with_more_rows_are_counted_once(cli):
    Path("in").mkdir()
    FRAME[:10].to_csv("in/old.csv", index=False)
    FRAME[10:20].to_csv("in/other.csv", index=False)
    cli("solve", "in/old.csv", "in/other.csv", "-o", "out/")
    Path("in/old.csv").unlink()
    FRAME.drop(FRAME.index[10:20]).to_csv("in/new.csv", index=False)
    cli("solve", "in/new.csv", "-o", "out/")
    assert sorted(read_results("out")["id"]) == sorted(FRAME["id"])
    assert Path("out/_old.csv.stale").exists()


def test_a_partition_that_is_gone_is_not_counted(cli):
    FRAME.to_parquet("lake", partition_cols=["depth"])
    cli("solve", "lake", "-o", "out/", "--mirror")
    shutil.rmtree("lake/depth=0")
    cli("solve", "lake", "-o", "out/", "--mirror")
    assert len(read_results("out")) == 20


def test_only_our_results_of_these_inputs_are_set_aside(cli, solved):
    Path("other").mkdir()
    Path("other/x.csv").write_text("board\n2\n")
    cli("solve", "other", "-o", "out/")
    cli("solve", "in", "-o", "out/")
    shutil.rmtree("other")
    Path("in/b.csv").unlink()
    for name in ("a.jsonl", "b.csv"):
        Path("out", name).write_text("board\n4\n")
    cli("solve", "in", "-o", "out/")
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == [
        "a.csv",
        "a.jsonl",
        "b.csv",
        "empty.csv",
        "x.csv",
    ]


def test_a_result_that_was_put_into_the_folder_by_its_name_stays(cli, solved):
    Path("out").mkdir()
    cli("solve", "-", "-o", "out/mine.csv", stdin="board\n2\n")
    assert cli("solve", "in", "-o", "out/").status == 1
    assert len(read_results("out")) == 4


def test_an_update_notices_a_depth_above_the_working_folder(cli, monkeypatch):
    Path("depth=1").mkdir()
    Path("depth=1/a.csv").write_text("board\n2 2/2 2\n")
    monkeypatch.chdir("depth=1")
    cli("solve", "a.csv", "-o", "../out/", "--update")
    monkeypatch.chdir("..")
    Path("depth=1").rename("depth=2")
    monkeypatch.chdir("depth=2")
    cli("solve", "a.csv", "-o", "../out/", "--update")
    assert list(read_results("../out")["max_tile"]) == [8]


def test_a_mirrored_target_is_read_back_as_one(cli):
    FRAME.assign(target=8).to_parquet("lake", partition_cols=["target"])
    cli("solve", "lake", "-o", "out/", "--mirror", "--output-format", "parquet", "--column", "target=target")
    frame = read_results("out")
    assert (set(frame["target"]), frame["reached"].dtype) == ({8}, "boolean")


def cut_short(cli, monkeypatch, *command):
    with monkeypatch.context() as patch:
        patch.setattr(shard, "whole_file", lambda *_: 1 / 0)
        assert cli(*command).status == 2


def test_a_run_that_stops_before_it_solves_a_board_still_marks_its_folder(cli, solved, monkeypatch):
    cli("solve", "in", "-o", "first/")
    command = ["solve", "first", "--retry", "timeout", "-o", "out/", "--jobs", 1]
    for stop in ("add", "__init__"):
        with monkeypatch.context() as patch:
            patch.setattr(Updates, stop, lambda *_: 1 / 0)
            assert cli(*command).status == 2
        assert "--resume" in cli("report", "out").err
    cli(*command, "--resume")
    assert len(read_results("out")) == 3


def test_work_saved_for_one_partition_is_not_taken_for_another(cli, monkeypatch):
    Path("in/depth=1").mkdir(parents=True)
    Path("in/depth=1/a.csv").write_text("board\n2 2/2 2\n")
    cut_short(cli, monkeypatch, *UPDATE)
    Path("in/depth=1").rename("in/depth=3")
    assert "the partitioning changed" in cli("solve", "in", "-o", "out/", "--resume").err
    assert cli(*UPDATE).status == 0
    assert list(read_results("out")["max_tile"]) == [8]


def test_an_update_takes_up_no_timeout_from_under_another_limit(cli, monkeypatch):
    Path("in").mkdir()
    Path("in/a.csv").write_text(f"depth,board\n12,{as_text(random_board(1, 20))}\n")
    cut_short(cli, monkeypatch, *UPDATE, "--time-limit", 1e-9)
    assert cli(*UPDATE).status == 0


def test_a_mirrored_result_is_not_also_a_folder(cli):
    Path("in/a.csv").mkdir(parents=True)
    Path("in/a.csv/part-0.csv").write_text("board\n2\n")
    Path("in/a.jsonl").write_text("[[2]]\n")
    assert "both a result file and a folder" in cli("solve", "in", "-o", "out/", "--mirror").err
