"""The answer depends on neither the jobs nor the split."""

import psutil
import pyarrow as pa
import pytest

from batch2048 import rules, solve_many
from batch2048.runner import reorder
from batch2048.runner.pools import local
from tests.support import (
    ENDLESS,
    MEASUREMENTS,
    PER_MOVE,
    SAMPLE,
    answers,
    breadth_first,
    random_board,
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


def test_rows_keep_their_order_behind_a_slow_board():
    frame = solve_many([ENDLESS, *[{"board": SAMPLE}] * 49_999], jobs=2, split="never", time_limit=1.5)
    assert list(frame["id"]) == ["endless", *map(str, range(2, 50_001))]


def test_chunks_that_wait_on_disk_come_back_in_order():
    waiting = reorder.Reorder()
    for number in reversed(range(3 * reorder.HELD_IN_MEMORY)):
        assert not list(waiting.ready())
        waiting.add(number, pa.table({"number": [number]}))
    assert pa.concat_tables(waiting.ready())["number"].to_pylist() == list(range(3 * reorder.HELD_IN_MEMORY))
