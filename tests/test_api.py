import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import batch2048
from tests.support import INF, ROOT, SAMPLE, answers, as_text

COLUMNS = (
    "id size depth solver solver_version status max_tile moves upper_bound expected correct "
    "nodes seconds peak_mb error board"
)


def test_move_leaves_its_board_alone_and_takes_its_own_output():
    board = [[2**32, 2**32], [0, 4]]
    assert batch2048.move(board, "L") == [[2**33, 0], [4, 0]]
    assert board == [[2**32, 2**32], [0, 4]]
    assert batch2048.move([[2**41, 2**41], [0, 0]], "R") == [[0, 2**42], [0, 0]]


@pytest.mark.parametrize("board", [SAMPLE, np.array(SAMPLE), np.array(SAMPLE, float), tuple(map(tuple, SAMPLE))])
def test_solve(board):
    assert batch2048.solve(board) == batch2048.Solution(16, "L")
    assert batch2048.solve(board, depth=0) == batch2048.Solution(8, "")
    assert batch2048.solve(board, INF).max_tile == 16


@pytest.mark.parametrize(
    "board",
    [[], [[]], None, [[2, 2]] * 3, [[2, 2], [4]], [[3]], [[-2]], [[True]], [[2.5]], [[np.nan]], [[10**5000]], {2: 4},
     [[2] * 33] * 33, [[2, 2], [], [4, 4]], [[2, 2, 2, 2]], [[[2], [2]], [[4], [4]]], [[2, 2], 4, 4]],
    ids=range(17),
)  # fmt: skip
def test_a_bad_board_raises(board):
    with pytest.raises(ValueError):
        batch2048.solve(board)
    with pytest.raises(ValueError):
        batch2048.move(board, "L")


@pytest.mark.parametrize(
    "options",
    [{"depth": -1}, {"depth": 1001}, {"depth": 2.5}, {"jobs": 0}, {"split": "often"}, {"solver": "slow"},
     {"time_limit": 0}, {"format": "xml"}, {"retry": "timeout"}, {"keep": "absent"},
     {"solver": 7}, {"board_columns": 1}],
    ids=str,
)  # fmt: skip
def test_a_bad_option_raises(options):
    with pytest.raises(ValueError):
        batch2048.solve_many([SAMPLE], **options)


def test_a_bad_direction_or_tile_raises():
    with pytest.raises(ValueError, match="not a move"):
        batch2048.move(SAMPLE, "X")
    with pytest.raises(ValueError, match=r"2\^32"):
        batch2048.solve([[2**33]])


@pytest.mark.parametrize(
    "dataset",
    [
        lambda: [SAMPLE, SAMPLE],
        lambda: (board for board in [SAMPLE, np.array(SAMPLE)]),
        lambda: np.array([SAMPLE] * 2, np.uint16),
        lambda: np.array([SAMPLE] * 2, float),
        lambda: [{"board": SAMPLE}, {"Board": as_text(SAMPLE)}],
        lambda: pd.DataFrame({"board": [SAMPLE, as_text(SAMPLE)]}),
        lambda: pd.DataFrame(np.array([SAMPLE] * 2).reshape(2, 9)),
    ],
)
def test_solve_many_takes_any_dataset(dataset):
    frame = batch2048.solve_many(dataset())
    assert list(frame.columns) == COLUMNS.split()
    assert frame[["id", "depth", "board"]].values.tolist() == [[id, 5, as_text(SAMPLE)] for id in "12"]
    assert answers(frame) == [(16, "L")] * 2


def test_a_result_frame_is_a_dataset():
    first = batch2048.solve_many([{"id": "007", "board": SAMPLE, "depth": INF, "expected": 16}, {"board": [[100]]}])
    again = batch2048.solve_many(first)
    assert again.drop(columns="seconds").drop(columns="error").equals(first.drop(columns=["seconds", "error"]))
    assert list(first["depth"]) == [INF, 5]


@pytest.mark.parametrize("tile", [3, -2, 2**33, -(2**63)])
def test_a_bad_board_in_an_array_costs_its_own_row(tile):
    frame = batch2048.solve_many(np.array([[[2]], [[tile]], [[2**32]]]))
    assert list(frame["status"]) == ["ok", "invalid", "ok"]
    assert str(frame["max_tile"].dtype) == "Int64"
    assert "item 2" in frame["error"][1]


def test_any_iterable_of_rows_is_a_board():
    for board in (iter(SAMPLE), map(iter, SAMPLE), pd.DataFrame(SAMPLE)):
        assert batch2048.solve(board).max_tile == 16


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame])
def test_one_board_is_not_taken_for_four_flat_ones(kind):
    with pytest.raises(ValueError, match=r"one board|shape"):
        batch2048.solve_many(kind([[2, 2, 4, 4]] * 4))


def test_a_kept_field_may_come_late():
    frame = batch2048.solve_many([{"board": [[2]]}] * 9000 + [{"board": [[2]], "note": {"a": 1}}], keep="note")
    assert frame["note"].iloc[-1] == "{'a': 1}"


def test_join_keeps_a_shuffled_frame_whole(caplog):
    tiles = [2, 4, 8, 16]
    frame = pd.DataFrame({"board": [[[tile]] for tile in tiles], "size": np.float32(tiles)}, index=[3, 1, 1, 0])
    joined = batch2048.solve_many(frame, join=True)
    assert joined[list(frame.columns)].equals(frame)
    assert (list(joined["max_tile"]), list(joined["result_size"]), caplog.text) == (tiles, [1] * 4, "")
    assert list(frame.columns) == ["board", "size"]
    assert batch2048.solve_many(frame["board"], join=True)["max_tile"].equals(joined["max_tile"])
    with pytest.raises(ValueError, match="DataFrame"):
        batch2048.solve_many([SAMPLE], join=True)


def test_a_named_index_can_be_the_id_or_be_kept():
    frame = pd.DataFrame({"board": [SAMPLE], "game": ["g"], "depth": [0]}).set_index(["game", "depth"])
    found = batch2048.solve_many(frame, columns={"id": "game"}, keep="game")
    assert found[["id", "game", "depth"]].values.tolist() == [["g", "g", 0]]


def test_a_generator_may_change_one_board_in_place():
    def growing(board):
        for board[0][0] in (2, 4, 8):
            yield board

    for board in ([[0]], np.zeros((1, 1), int), [np.zeros(1, int)]):
        assert list(batch2048.solve_many(growing(board))["max_tile"]) == [2, 4, 8]


@pytest.mark.parametrize("odd", [[[2.0, True], [0, 0]], [{2, 4}, [0, 0]], [[2, 2], [4]], [[2.5]], [[2**70]], [], None])
def test_an_odd_list_among_plain_ones_costs_its_own_row(odd):
    assert list(batch2048.solve_many([SAMPLE, odd, [[2.0, None], [0, 0]]])["status"]) == ["ok", "invalid", "ok"]


def test_no_boards_give_an_empty_frame():
    assert list(batch2048.solve_many([]).columns) == COLUMNS.split()


def test_a_path_is_a_dataset():
    assert batch2048.solve_many(ROOT / "data/sample.csv")["correct"].all()


def test_solving_needs_nothing_of_posix(tmp_path):
    script = f"""
import os, select, signal, sys
import batch2048.cli.batch, joblib, pandas
for module, names in ((os, "fork killpg setsid wait4 waitid"), (signal, "SIGKILL SIGHUP SIGPIPE pthread_sigmask"), (select, "poll")):
    for name in names.split():
        vars(module).pop(name, None)
for name in [name for name in sys.modules if name.startswith("batch2048")]:
    del sys.modules[name]
sys.modules["fcntl"] = sys.modules["resource"] = None
from batch2048.cli import main
sys.exit(main(["solve", {str(ROOT / "data/sample.csv")!r}, "-o", "out.csv"]))
"""  # noqa: E501
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(batch2048.read_results(tmp_path / "out.csv")) == 12
