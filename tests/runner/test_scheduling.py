"""The answer depends on neither the jobs nor the split."""

import psutil
import pyarrow as pa
import pytest

from batch2048 import rules, solve, solve_many
from batch2048.formats import sheet
from batch2048.runner import backlog, local, reorder
from tests.support import (
    ENDLESS,
    INF,
    MEASUREMENTS,
    PER_MOVE,
    SAMPLE,
    answers,
    breadth_first,
    busy_children,
    posix_only,
    random_board,
    start,
    write_jsonl,
)  # fmt: skip

MIXED = [
    {"board": random_board(seed, 1 + seed % 9, (1, 0.6)[seed % 2], 2 + seed % 6), "depth": seed % 8}
    for seed in range(150)
] + [{"board": [[3]]}, {"board": [[0]]}]


@pytest.fixture
def workers_started(monkeypatch):
    started, start_worker = [], local.Worker.__init__
    monkeypatch.setattr(local.Worker, "__init__", lambda worker: started.append(start_worker(worker)))
    return started


@pytest.mark.parametrize("solver", ["fast", "backtrack", "exhaustive"])
@pytest.mark.parametrize("per_move", [False, True])
def test_jobs_and_split(solver, per_move):
    frames = [
        solve_many(MIXED, solver=solver, per_move=per_move, jobs=jobs, split=split).drop(columns=MEASUREMENTS)
        for jobs, split in ((1, "never"), (1, "always"), (2, "auto"), (3, "always"))
    ]
    assert all(frame.equals(frames[0]) for frame in frames)


def test_per_move_is_the_answer_after_that_move():
    frame = solve_many(MIXED[:60], per_move=True)
    for record, tiles in zip(MIXED, frame[PER_MOVE].values.tolist()):
        board, depth = record["board"], record["depth"]
        assert tiles == [breadth_first(rules.move(board, move) if depth else board, depth - 1)[0] for move in "LRUD"]


@pytest.mark.parametrize(("solver", "depth"), [("fast", 11), ("backtrack", 7), ("exhaustive", 7)])
@pytest.mark.parametrize(
    ("split", "per_move"), [("auto", False), ("always", False), ("auto", True), ("never", True), ("never", False)]
)
def test_boards_that_are_set_aside(monkeypatch, solver, depth, split, per_move):
    """With no patience, every board of a few thousand nodes goes the way of a slow one."""
    dataset = [{"board": random_board(seed, 6 + seed, 1, 4 + seed % 7), "depth": depth} for seed in range(12)]
    dataset += [{"board": random_board(seed, 7), "depth": INF} for seed in range(6 * (solver == "fast"))]
    expected = solve_many(dataset, per_move=per_move, jobs=1).drop(columns=[*MEASUREMENTS, "solver"])
    monkeypatch.setattr(backlog, "PATIENCE", 1e-9)
    monkeypatch.setattr(backlog, "PATIENCE_WITH_IDLE_WORKERS", 1e-9)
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


def test_a_small_job_starts_no_worker(workers_started):
    assert answers(solve_many([SAMPLE] * 20, jobs=4)) == [(16, "L")] * 20
    assert not workers_started


def test_workers_end_with_the_run(workers_started):
    before = set(psutil.Process().children())
    solve_many(MIXED, jobs=2, split="always")
    assert len(workers_started) == 2
    assert set(psutil.Process().children()) <= before


def test_workers_that_are_spawned_as_on_windows_and_macos(monkeypatch):
    monkeypatch.setattr(local, "FORKING", False)
    assert answers(solve_many(MIXED[:40], jobs=2, split="always")) == answers(solve_many(MIXED[:40], jobs=1))


@posix_only
def test_one_expensive_board_keeps_both_workers_busy(tmp_path):
    with start("solve", write_jsonl(tmp_path / "in.jsonl", [*MIXED, ENDLESS]), "--jobs", 2) as run:
        try:
            assert len(busy_children(run.pid, 2)) == 2
        finally:
            run.kill()


def test_rows_keep_their_order_behind_a_slow_board(monkeypatch):
    monkeypatch.setattr(sheet, "SHEET_ROWS", 32)
    frame = solve_many([ENDLESS, *[{"board": SAMPLE}] * 999], jobs=2, split="never", time_limit=1.5)
    assert list(frame["id"]) == ["endless", *map(str, range(2, 1001))]


def test_chunks_that_wait_on_disk_come_back_in_order():
    waiting = reorder.Reorder()
    for number in reversed(range(3 * reorder.HELD_IN_MEMORY)):
        assert not list(waiting.ready())
        waiting.add(number, 1, pa.table({"number": [number]}))
    assert pa.concat_tables(waiting.ready())["number"].to_pylist() == list(range(3 * reorder.HELD_IN_MEMORY))
