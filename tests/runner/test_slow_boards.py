"""Boards that outlast their first try."""

import pytest

from batch2048 import rules, solve, solve_many
from batch2048.runner import scheduler
from batch2048.runner.first_try import Budget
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
)  # fmt: skip


@pytest.mark.parametrize(("solver", "depth"), [("fast", 11), ("backtrack", 7), ("exhaustive", 7)])
@pytest.mark.parametrize(
    ("split", "per_move"), [("auto", False), ("always", False), ("auto", True), ("never", True), ("never", False)]
)
def test_boards_that_are_set_aside(monkeypatch, solver, depth, split, per_move):
    """With no patience, every board of a few thousand nodes goes the way of a slow one."""
    dataset = [{"board": random_board(seed, 6 + seed, 1, 4 + seed % 7), "depth": depth} for seed in range(12)]
    dataset += [{"board": random_board(seed, 7), "depth": INF} for seed in range(6 * (solver == "fast"))]
    expected = solve_many(dataset, per_move=per_move, jobs=1).drop(columns=[*MEASUREMENTS, "solver"])
    for budget in ("USUAL", "HURRIED"):
        monkeypatch.setattr(scheduler, budget, Budget(time_slice=0.1, patience=1e-9))
    frame = solve_many(dataset, solver=solver, per_move=per_move, jobs=3, split=split)
    assert frame.drop(columns=[*MEASUREMENTS, "solver"]).equals(expected)


@pytest.mark.parametrize(
    "options", [{}, {"split": "always"}, {"per_move": True}, {"split": "never", "per_move": True}], ids=str
)
def test_a_time_limit_on_a_split_board(options):
    board = ENDLESS["board"]
    row = solve_many([board], 30, time_limit=0.7, jobs=2, **options).iloc[0]
    assert row["status"] == "timeout"
    assert rules.largest_tile(rules.replay(board, row["moves"])[-1]) == row["max_tile"]
    assert solve(board, 5).max_tile <= row["max_tile"] < row["upper_bound"] <= sum(map(sum, board))


@posix_only
def test_one_expensive_board_keeps_both_workers_busy(tmp_path):
    with start("solve", write_jsonl(tmp_path / "in.jsonl", [{"board": SAMPLE}, ENDLESS]), "--jobs", 2) as run:
        try:
            assert len(busy_children(run.pid, 2)) == 2
        finally:
            run.kill()
