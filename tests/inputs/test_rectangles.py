from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import batch2048
from batch2048 import read_results, solve_many
from batch2048.board import rules
from tests.support import answers, as_text, boards, breadth_first, posix_only, write_jsonl

BOARD = [[2, 0, 2], [4, 8, 0]]
TEXT = as_text(BOARD)


@given(boards(), st.integers(1, 5), st.booleans(), st.integers(0, 5))
def test_a_rectangle_gets_the_plain_rules_answer(square, height, turned, depth):
    board = rules.transpose(square[:height]) if turned else square[:height]
    expected = breadth_first(board, depth)
    for solver in ("fast", "backtrack", "exhaustive"):
        assert answers(solve_many([board], depth, solver=solver, shape="any", tiles=True)) == [expected]
    assert batch2048.solve(board, depth, shape=np.shape(board)) == batch2048.Solution(*expected)
    assert batch2048.move(board, "D", shape="any") == rules.move(board, "D")


@pytest.mark.parametrize(
    ("name", "text", "shapes"),
    [
        ("cell.csv", f"board\n{TEXT}\n", ["any", "2x3"]),
        ("flat.csv", "board\n2 0 2 4 8 0\n", ["2x3"]),
        ("wide.csv", "c0,c1,c2,c3,c4,c5\n2,0,2,4,8,0\n", ["2x3"]),
        ("named.csv", "r1c1,r2c1,r1c2,r2c2,r1c3,r2c3\n2,4,0,8,2,0\n", ["2x3"]),
        ("bare.csv", "a,2,0,2,4,8,0\n", ["2x3"]),
        ("grid.txt", "2 0 2\n4 8 0\n", ["any", "2x3", "2×3"]),
        ("grid.csv", "2,,2\n4,8,\n", ["any", "2x3"]),
        ("printed.txt", f"{np.array(BOARD)}\n", ["any", "2x3"]),
        ("nested.jsonl", f"{BOARD}\n", ["any", "2x3"]),
        ("nested.json", f"{BOARD}\n", ["any", "2x3"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_each_layout(cli, name, text, shapes):
    Path(name).write_text(text)
    assert cli("solve", name).status != 0
    for shape in shapes:
        rows = cli("solve", name, "--shape", shape).rows
        assert [(row["size"], row["board"], row["max_tile"]) for row in rows] == [("3", TEXT, "16")]


def test_arrays_and_frames():
    for dataset in (np.array([BOARD]), np.array([BOARD]).reshape(1, 6), pd.DataFrame({"board": [BOARD]})):
        assert list(solve_many(dataset, shape=(2, 3))["board"]) == [TEXT]
    assert "is 2 × 3, but the shape is given as 3x2" in solve_many([BOARD], shape="3x2")["error"][0]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_results_need_no_option(cli, kind):
    lists, out = [BOARD, [[2, 2, 4, 8]], [[2], [2], [4], [8]], [[2, 2], [4, 8]]], f"out.{kind}"
    assert "--shape any" in cli("solve", write_jsonl("in.jsonl", lists)).err
    assert cli("solve", "in.jsonl", "--shape", "any", "--per-move", "-o", out).status == 0
    assert list(solve_many(out)["board"]) == list(read_results(out)["board"]) == list(map(as_text, lists))
    assert cli("verify", out).out.startswith("4 verified, 0 failed")
    assert cli("show", out, "--id", 2).out.startswith("2: 16, by LLL\n\nstart\n   2  2  4  8\n\n")
    assert cli("report", out).status == cli("diff", out, out).status == 0


@posix_only
def test_a_program_that_reads_judge_format_is_given_none():
    frame = batch2048.compare([BOARD, [[2]]], ["echo=cmd:echo 2", lambda board, _: len(board[0])], shape="any")
    assert list(frame["status"]) == ["invalid", "ok", "ok", "ok"]
    assert "judge format" in frame["error"][0]
    assert frame["max_tile"][1] == 3


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_a_generated_row_does_not_read_back_as_a_square(cli, kind):
    cli("generate", "--shape", "1x4", "--count", 20, "--answers", "-o", f"set.{kind}")
    assert {(row["size"], row["correct"]) for row in cli("solve", f"set.{kind}", "--shape", "any").rows} == {
        ("4", "true")
    }
    assert "--shape any" in cli("solve", f"set.{kind}").err


@pytest.mark.parametrize(
    ("text", "said"),
    [("a1,a2,a3,a4\n" + "2,2,4,4\n" * 8, "--shape 4x4"), ("2\n" + "2 2 4 4\n" * 8, "count of boards is 2")],
    ids=["header", "count"],
)
def test_any_shape_does_not_settle_stacked_grids(cli, text, said):
    ended = cli("solve", "-", "--shape", "any", stdin=text)
    assert said in ended.err


@pytest.mark.parametrize("shape", ["any", "3x3"])
def test_the_size_above_a_grid_is_no_count(cli, shape):
    Path("in.csv").write_text("3,,\n" + "2,2,4\n" * 3)
    assert [row["max_tile"] for row in cli("solve", "in.csv", "--shape", shape).rows] == ["16"]
