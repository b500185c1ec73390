import pytest
from hypothesis import given

from batch2048.board import rules
from tests.support import boards, needs_shared, shared_cases


@pytest.mark.parametrize(
    ("line", "slid"),
    [
        ([2, 2, 2, 0], [4, 2, 0, 0]),
        ([2, 2, 4, 16], [4, 4, 16, 0]),
        ([2, 2, 2, 2], [4, 4, 0, 0]),
        ([0, 2, 0, 2], [4, 0, 0, 0]),
        ([2, 4, 2, 0], [2, 4, 2, 0]),
    ],
)
def test_slide(line, slid):
    assert rules.slide(line) == slid


def test_each_direction():
    assert [rules.move([[2, 2], [0, 2]], move) for move in "LRUD"] == [
        [[4, 0], [2, 0]],
        [[0, 4], [0, 2]],
        [[2, 4], [0, 0]],
        [[0, 0], [2, 4]],
    ]


@given(boards())
def test_moves_keep_the_sum(board):
    assert {sum(map(sum, after)) for after in rules.replay(board, "LURD")} == {sum(map(sum, board))}


@needs_shared
def test_kick_start_moves():
    for case in shared_cases("moves.jsonl"):
        assert rules.move(case["board"], case["direction"]) == case["after"]
