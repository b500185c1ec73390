"""The answer depends on neither the jobs nor the split."""

import math
import os
import time

import psutil
import pytest

from batch2048 import solve_many
from batch2048.board import rules
from batch2048.inputs.sources import Source
from batch2048.pool import processes, scheduler
from batch2048.pool.tasks import Task, Turn
from batch2048.runner import first_try
from batch2048.runner.progress import Progress
from batch2048.runner.slow_board import SlowBoard
from tests.support import (
    ENDLESS,
    MEASUREMENTS,
    PER_MOVE,
    SAMPLE,
    answers,
    breadth_first,
    random_board,
    write_jsonl,
)  # fmt: skip

MIXED = [
    {"board": random_board(seed, 1 + seed % 9, (1, 0.6)[seed % 2], 2 + seed % 6), "depth": seed % 8}
    for seed in range(150)
] + [{"board": [[100]]}, {"board": [[0]]}]


@pytest.fixture
def workers_hired(monkeypatch):
    hired, hire = [], processes.Processes._hire
    monkeypatch.setattr(processes.Processes, "_hire", lambda pool: hired.append(hire(pool)))
    monkeypatch.setattr(processes, "_take_kept", lambda: None)  # an earlier test may have left some
    return hired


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


def test_a_small_job_starts_no_worker(monkeypatch, workers_hired):
    monkeypatch.setattr("batch2048.runner.run.SMALL_JOB_SECONDS", math.inf)  # however busy the machine
    monkeypatch.setattr(first_try, "HURRIED", first_try.Budget(math.inf, math.inf))
    assert answers(solve_many([SAMPLE] * 20, jobs=4)) == [(16, "L")] * 20
    assert not workers_hired


def test_a_commands_workers_end_with_it(cli, workers_hired):
    before = set(psutil.Process().children())
    assert cli("solve", write_jsonl("in.jsonl", MIXED), "--jobs", 2, "--split", "always").status == 1
    assert workers_hired
    assert set(psutil.Process().children()) <= before | {psutil.Process(kept.process.pid) for kept in kept_workers()}


def kept_workers():
    return [kept for kept in processes._kept[os.getpid()] if kept.process.is_alive()]


def test_workers_are_kept_for_the_next_call_and_replaced_if_they_have_gone():
    expected = answers(solve_many(MIXED[:40], jobs=1))
    assert answers(solve_many(MIXED[:40], jobs=2, split="always")) == expected
    kept = kept_workers()
    solve_many([SAMPLE], jobs=2, split="always")
    assert set(kept_workers()) == set(kept) != set()
    for gone in kept:
        psutil.Process(gone.process.pid).kill()
    assert answers(solve_many(MIXED[:40], jobs=2, split="always")) == expected


@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_behind_a_slow_board_are_solved_meanwhile_and_keep_their_order(monkeypatch, jobs):
    """The slow board gives up once all the others are done."""
    blocks, count, finish = Source.blocks, Progress.count, SlowBoard.finish
    finished = []

    def finish_last(board):
        if board.board.sizes[0] != 20:  # on a busy machine, any board may seem slow
            return (yield from finish(board))
        while sum(finished) < 9_999:
            yield Turn(0, tasks=512, slow=True)
            yield Task(time.sleep, (0.01,))
        return board.start

    monkeypatch.setattr(Source, "blocks", lambda source, reading, size=0: blocks(source, reading, 2**13))
    monkeypatch.setattr(Progress, "count", lambda progress, *some: finished.append(sum(some)) or count(progress, *some))
    monkeypatch.setattr(SlowBoard, "finish", finish_last)
    frame = solve_many([ENDLESS, *[{"board": SAMPLE}] * 9_999], jobs=jobs)
    assert list(frame["id"]) == ["endless", *map(str, range(2, 10_001))]
    assert list(frame["status"]) == ["timeout"] + ["ok"] * 9_999


def test_an_error_in_a_workers_own_loop_reaches_the_caller():
    def job():
        yield Task(memoryview, (b"its result can't be sent",))

    with pytest.raises(RuntimeError, match=r"pickle.*memoryview"):
        list(scheduler.Scheduler([job()], processes.Processes(2, forks=False), 0).results())
