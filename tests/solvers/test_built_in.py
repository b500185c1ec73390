import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import batch2048
from batch2048 import solve, solve_many
from batch2048.board import rules
from tests.support import (
    ENDLESS,
    INF,
    PER_MOVE,
    ROOT,
    SHARED,
    answers,
    boards,
    breadth_first,
    needs_shared,
    random_board,
    shared_cases,
)  # fmt: skip

SOLVERS = ["fast", "backtrack", "exhaustive"]


@given(boards(), st.integers(0, 6))
def test_every_solver_gives_the_contracts_answer(board, depth):
    expected = breadth_first(board, depth)
    for solver in SOLVERS:
        assert answers(solve_many([board], depth, solver=solver, tiles=True)) == [expected]


@pytest.mark.parametrize(
    ("sizes", "depth", "count"),
    [((2, 5), 8, 300), ((3, 4), 10, 40), ((5, 10), 7, 200), ((11, 32), 6, 88), ((15, 18), 8, 8)],
)
def test_the_cuts_lose_nothing(sizes, depth, count):
    """From few values come runs of three, which break twins; from low fill, transpositions."""
    dataset = [
        random_board(seed, sizes[0] + seed % (sizes[1] - sizes[0] + 1), (1, 0.7, 0.3)[seed % 3], 1 + seed % 7)
        for seed in range(count)
    ]
    expected = answers(solve_many(dataset, depth, solver="exhaustive"))
    assert answers(solve_many(dataset, depth)) == expected
    assert answers(solve_many(dataset, depth, solver="backtrack")) == expected


@pytest.mark.parametrize("depths", [[14], [1000, INF]], ids=str)
def test_deep_searches(depths):
    """These boards run out of new positions long before 1000 moves, so both limits have one answer."""
    dataset = [random_board(seed, 2 + seed % 3, 0.8, 3 + seed % 5) for seed in range(45)]
    expected = [breadth_first(board, max(depths)) for board in dataset]
    for depth in depths:
        assert answers(solve_many(dataset, depth)) == expected


def test_no_limit_ends_when_the_mass_is_there_but_out_of_reach():
    assert solve([[2, 4], [4, 2]], INF) == batch2048.Solution(4, "")
    frame = solve_many([random_board(seed, 6, 0.9) for seed in range(200)], INF)
    assert (frame["status"] == "ok").all()


@given(boards(max_size=20, largest_exponent=30), st.integers(0, 7))
def test_turning_mirroring_and_doubling(board, depth):
    solution, tiles = solve(board, depth), np.array(board)
    for image in (np.rot90(tiles), tiles[::-1], tiles.T):
        turned = solve(image, depth)
        assert (turned.max_tile, len(turned.moves)) == (solution.max_tile, len(solution.moves))
    assert solve(2 * tiles, depth) == batch2048.Solution(2 * solution.max_tile, solution.moves)
    assert rules.largest_tile(rules.replay(board, solution.moves)[-1]) == solution.max_tile


def test_the_largest_answer():
    assert solve([[2**32] * 32] * 32, 10) == batch2048.Solution(2**42, "LLLLLUUUUU")


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_timeout_gives_the_best_so_far_and_a_bound(solver):
    board = ENDLESS["board"]
    row = solve_many([board], 22, solver=solver, time_limit=0.05, jobs=1).iloc[0]
    assert row["status"] == "timeout"
    assert rules.largest_tile(rules.replay(board, row["moves"])[-1]) == row["max_tile"]
    assert solve(board, 12).max_tile <= row["upper_bound"] <= sum(map(sum, board))


@pytest.mark.parametrize(("solver", "depth"), [("exhaustive", 25), ("backtrack", 1000), ("backtrack", INF)])
def test_a_hopeless_depth_is_invalid(solver, depth):
    row = solve_many([[[2]]], depth, solver=solver).iloc[0]
    assert row["status"] == "invalid"
    assert "can never finish" in row["error"]


def test_a_generic_cpu(tmp_path):
    script = f"""
import batch2048
from tests.support import random_board
dataset = [random_board(seed, 1 + seed % 32, 0.8, 2 + seed % 5) for seed in range(128)]
batch2048.solve_many(dataset, 7).to_pickle({str(tmp_path / "frame")!r})
"""
    environment = os.environ | {"BATCH2048_CPU": "generic"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=ROOT, check=True)
    generic = pd.read_pickle(tmp_path / "frame")
    assert answers(generic) == answers(solve_many(generic[["board"]], 7, solver="backtrack"))


@needs_shared
@pytest.mark.parametrize("name", ["answers.jsonl", "public.jsonl"])
@pytest.mark.parametrize("per_move", [False, True])
def test_shared_cases(name, per_move):
    cases, frame = shared_cases(name), solve_many(SHARED / "cases" / name, per_move=per_move, jobs=2)
    assert answers(frame) == [(case["expected"], case["expected_moves"]) for case in cases]
    assert not per_move or frame[PER_MOVE].values.tolist() == [case["expected_per_move"] for case in cases]
