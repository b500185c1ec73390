"""--target and --moves, from the options to the columns."""

from pathlib import Path

import pandas as pd
import pytest

import batch2048
from batch2048 import read_results, solve_many
from batch2048.board import rules
from tests.support import ENDLESS, INF, SAMPLE, answers, breadth_first, random_board, write_jsonl

BOARDS = [random_board(seed, 2 + seed % 3, 0.8, 3) for seed in range(40)]


def capped(board, depth, target):
    for moves in range(depth + 1):
        if (found := breadth_first(board, moves))[0] >= target:
            break
    return found


@pytest.mark.parametrize("solver", ["fast", "backtrack", "exhaustive"])
@pytest.mark.parametrize("split", ["auto", "always"])
def test_a_target_for_each_record(solver, split):
    records = [{"board": board, "goal": 4 << n % 4} for n, board in enumerate(BOARDS)]
    frame = solve_many(records, 4, columns={"target": "goal"}, solver=solver, split=split, jobs=1)
    expected = [capped(record["board"], 4, record["goal"]) for record in records]
    assert answers(frame) == expected
    assert list(frame.columns[-4:]) == ["board", "target", "reached", "length"]
    assert list(frame["reached"]) == [tile >= record["goal"] for (tile, _), record in zip(expected, records)]
    assert list(frame["length"]) == [len(moves) for _, moves in expected]


def test_merging_everything_in_judge_depth_format(cli):
    text = "4\n2 3\n2 2\n4 0\n2 1\n2 2\n4 0\n2 9\n2 2\n2 0\n1 0\n8\n"
    rows = cli("solve", "-", "--format", "judge-depth", "--target", "all", stdin=text).rows
    assert [(row["target"], row["reached"], row["moves"], row["length"]) for row in rows] == [
        ("8", "true", "LU", "2"),
        ("8", "false", "", "0"),
        ("6", "false", "L", "1"),
        ("8", "true", "", "0"),
    ]


def test_a_reachable_target_ends_the_search_and_an_open_one_is_empty():
    assert batch2048.solve(ENDLESS["board"], INF, target=4096) == batch2048.Solution(*capped(ENDLESS["board"], 5, 4096))
    row = solve_many([ENDLESS], target=32768, time_limit=1e-6, jobs=1).iloc[0]
    assert (row["status"], row["reached"] is pd.NA) == ("timeout", True)


def test_expected_is_set_aside_and_kept_columns_make_room(cli):
    write_jsonl("in.jsonl", [{"board": SAMPLE, "expected": 16, "target": "x", "length": "007"}])
    keep = ["--keep", "target", "--keep", "length"]
    assert list(cli("solve", "in.jsonl", *keep).rows[0].items())[-2:] == [("target", "x"), ("length", "007")]
    ended = cli("solve", "in.jsonl", *keep, "--target", 8)
    assert (ended.status, ended.rows[0]["expected"], "set aside" in ended.err) == (0, "", True)
    assert list(ended.rows[0])[-5:] == ["target", "reached", "length", "input_target", "input_length"]
    assert "target 'x' is not a tile" in cli("solve", "in.jsonl", "--column", "target=target").rows[0]["error"]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_the_new_columns_read_back_and_a_retry_asks_the_same(cli, kind):
    write_jsonl("in.jsonl", [{"board": SAMPLE, "t": "all"}, ENDLESS | {"t": 8192}, {"board": SAMPLE}])
    options = ["--column", "target=t", "--moves", "any", "--keep", "t", "--time-limit", 1e-6]
    cli("solve", "in.jsonl", *options, "--solver", "fast", "-o", f"first.{kind}")
    assert cli("solve", f"first.{kind}", "--retry", "timeout", "-o", f"second.{kind}").status == 0
    frame = read_results(f"second.{kind}")
    assert [str(own) for own in frame.dtypes[-5:-1]] == ["boolean", "Int64", "boolean", "Int64"]
    assert (list(frame["target"]), list(frame["reached"])) == ([42, 8192, pd.NA], [False, True, pd.NA])
    assert list(cli("solve", f"first.{kind}", "--depth", 1).rows[0])[-2:] == ["board", "t"]


def test_a_kept_column_of_such_a_name_stays_text(cli):
    cli("solve", "-", "--keep", "shortest", "-o", "out.csv", stdin="board,shortest\n2,LUR\n")
    assert list(read_results("out.csv")["input_shortest"]) == ["LUR"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--target", "100"], "power of two"),
        (["--target", "8", "--per-move"], "--per-move"),
        (["--target", "8", "--solver", "a=cmd:true"], "built-in"),
        (["--target", "8", "--column", "target=board"], "give one"),
    ],
    ids=range(4),
)
def test_what_makes_no_sense_with_a_target(cli, options, said):
    Path("in.csv").write_text("board\n2\n")
    ended = cli("solve", "in.csv", *options)
    assert (ended.status, ended.out) == (2, "")
    assert said in ended.err


def test_any_moves_make_the_true_tile():
    dataset = [random_board(seed, 4 + seed % 9) for seed in range(40)]
    frame, exact = solve_many(dataset, 11, moves="any"), solve_many(dataset, 11)
    assert list(frame.columns) == [*exact.columns, "shortest"]
    for board, row, (tile, moves) in zip(dataset, frame.itertuples(), answers(exact)):
        assert row.max_tile == rules.largest_tile(rules.replay(board, row.moves)[-1]) == tile
        assert len(row.moves) == len(moves) if row.shortest else len(row.moves) <= 11


def test_a_target_column_gets_a_hint_only_where_that_can_be_followed(cli):
    table = "board,target\n2 2/4 0,4\n"
    assert "--column target=target" in cli("solve", "-", stdin=table).err
    for command in (["solve", "-", "--per-move"], ["compare", "-", "--solver", "fast"]):
        assert "--column target" not in cli(*command, stdin=table).err
