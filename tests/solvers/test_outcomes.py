import numpy as np
import pytest

from batch2048.board.boards import Boards
from batch2048.solvers import on_the_spot
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import INVALID, OK, Outcomes
from tests.support import random_board


@pytest.mark.parametrize("sequence", [list, np.array])
def test_a_field_is_given_for_each_board_or_once_for_all(sequence):
    outcomes = Outcomes.of(2, tile=sequence([4, 8]), moves=sequence(["L", "UD"]), error="why")
    assert outcomes["tile"].tolist() == [4, 8]
    assert outcomes["moves"].tolist() == ["L", "UD"]
    assert outcomes["error"].tolist() == ["why", "why"]
    assert outcomes["status"].tolist() == [INVALID, INVALID]


def test_boards_that_take_many_moments_are_solved_as_in_one(monkeypatch):
    boards = Boards.from_lists([random_board(seed, 2 + seed % 9) for seed in range(20)], 9)
    whole = on_the_spot.solve_now(FAST, boards)
    monkeypatch.setattr(on_the_spot, "_MOMENT", 0)
    parts = on_the_spot.solve_now(FAST, boards)
    assert parts["status"].tolist() == [OK] * 20
    assert [parts[name].tolist() for name in ("tile", "moves")] == [whole[name].tolist() for name in ("tile", "moves")]


def test_no_boards():
    assert len(on_the_spot.solve_now(FAST, Boards.from_lists([], 5))) == 0
