"""A target caps the search of every built-in solver."""

from dataclasses import replace

import numpy as np
import pytest

from batch2048.board import rules
from batch2048.board.boards import UNLIMITED, Boards
from batch2048.solvers.built_in.solvers import BUILT_IN
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now
from tests.support import ENDLESS, breadth_first, random_board


def solved(solver, dataset, depth, targets):
    boards = replace(Boards.from_lists(dataset, depth), targets=np.array(targets, np.int64))
    return solve_now(BUILT_IN[solver], boards)


def capped_answer(board, depth, target):
    for moves_allowed in range(depth + 1):
        answer = breadth_first(board, moves_allowed)
        if target and answer[0] >= target:
            break
    return answer


@pytest.mark.parametrize("solver", BUILT_IN)
def test_the_fewest_moves_to_a_target(solver):
    dataset = [random_board(seed, 2 + seed % 5, 0.8, 2 + seed % 3) for seed in range(120)]
    targets = [(0, 1, 4, 8, 16, 32, 64, 2**42)[number % 8] for number in range(len(dataset))]
    outcomes = solved(solver, dataset, 5, targets)
    assert list(zip(outcomes["tile"], outcomes["moves"])) == [
        capped_answer(board, 5, target) for board, target in zip(dataset, targets)
    ]
    assert (outcomes["status"] == OK).all()
    assert outcomes["shortest"].all()
    assert (outcomes["bound"] == outcomes["tile"]).all()


@pytest.mark.parametrize(("solver", "depth"), [("fast", UNLIMITED), ("backtrack", 48), ("exhaustive", 24)])
def test_a_reachable_target_ends_the_search(solver, depth):
    board = ENDLESS["board"]
    outcomes = solved(solver, [board], depth, [4096])
    assert (outcomes["tile"][0], outcomes["moves"][0]) == capped_answer(board, 6, 4096)
    assert rules.largest_tile(rules.replay(board, outcomes["moves"][0])[-1]) == 4096
