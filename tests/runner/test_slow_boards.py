"""Boards that outlast their first try."""

import ctypes
import logging
import math
import sys
import time
from contextvars import Context
from dataclasses import replace
from itertools import count, permutations, product

import pytest

from batch2048 import solve, solve_many
from batch2048.board import rules
from batch2048.board.boards import UNLIMITED, Boards
from batch2048.pool.scheduler import Scheduler
from batch2048.pool.tasks import perform
from batch2048.runner import first_try, slow_board
from batch2048.runner.first_try import Budget
from batch2048.runner.plan import Pass
from batch2048.solvers import on_the_spot
from batch2048.solvers.built_in import kernel, workspace
from batch2048.solvers.built_in.fast.plan import hurry_for
from batch2048.solvers.built_in.solvers import BUILT_IN, FAST
from batch2048.solvers.interface import OK, TIMEOUT, Outcomes, Stop, Work, task_stop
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


@pytest.fixture
def impatient(monkeypatch):
    """From this call on, every board of a few thousand nodes goes the way of a slow one."""

    def begin():
        for budget in ("USUAL", "HURRIED"):
            monkeypatch.setattr(first_try, budget, Budget(time_slice=0.1, patience=1e-9))

    return begin


LOOK = 1e-3


@pytest.fixture
def counted_time(monkeypatch):
    """For the kernel, time passes only when it looks at its clock: between boards, and every 2,048 nodes."""
    readings = count(step=round(LOOK * 1e9))

    def write_reading(pointer):
        pointer[0] = next(readings)
        return 0

    if sys.version_info >= (3, 13):
        timer = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_int64))(write_reading)
    else:
        timer = ctypes.CFUNCTYPE(ctypes.c_int64)(readings.__next__)
    monkeypatch.setattr(kernel, "TIMER", ctypes.cast(timer, ctypes.c_void_p).value)
    yield
    del timer  # not before, since only its address was handed on


def assert_replays(board, row):
    assert rules.largest_tile(rules.replay(board, row["moves"])[-1]) == row["max_tile"]


@pytest.mark.parametrize(("solver", "depth"), [("fast", 11), ("backtrack", 7), ("exhaustive", 7)])
@pytest.mark.parametrize(
    ("split", "per_move"), [("auto", False), ("always", False), ("auto", True), ("never", True), ("never", False)]
)
def test_boards_that_are_set_aside(impatient, solver, depth, split, per_move):
    dataset = [{"board": random_board(seed, 6 + seed, 1, 4 + seed % 7), "depth": depth} for seed in range(12)]
    dataset += [{"board": random_board(seed, 7), "depth": INF} for seed in range(6 * (solver == "fast"))]
    expected = solve_many(dataset, per_move=per_move, jobs=1).drop(columns=[*MEASUREMENTS, "solver"])
    impatient()
    frame = solve_many(dataset, solver=solver, per_move=per_move, jobs=3, split=split)
    assert frame.drop(columns=[*MEASUREMENTS, "solver"]).equals(expected)


@pytest.mark.parametrize(
    "options", [{}, {"split": "always"}, {"per_move": True}, {"split": "never", "per_move": True}], ids=str
)
def test_a_time_limit_on_a_split_board(options):
    board = ENDLESS["board"]
    row = solve_many([board], 30, time_limit=0.7, jobs=2, **options).iloc[0]
    assert row["status"] == "timeout"
    assert_replays(board, row)
    assert solve(board, 5).max_tile <= row["max_tile"] <= row["upper_bound"] <= sum(map(sum, board))


WAYS = [{"jobs": 1}, {"jobs": 2}, {"jobs": 2, "split": "always"}, {"jobs": 2, "split": "never"}]


@pytest.mark.parametrize("options", [*WAYS, {"jobs": 2, "per_move": True}], ids=str)
def test_any_moves(impatient, options):
    dataset = [{"board": random_board(seed, 7 + seed % 3, 1, 8), "depth": (9, 15)[seed % 2]} for seed in range(6)]
    dataset += [{"board": random_board(seed, 6), "depth": INF} for seed in range(4)]
    exact = solve_many(dataset, jobs=1, per_move="per_move" in options)
    impatient()
    frame = solve_many([*dataset, {"board": ENDLESS["board"], "depth": INF}], moves="any", **options)
    assert (frame["status"] == "ok").all()
    for record, (_, row) in zip([*dataset, ENDLESS], frame.iterrows()):
        assert_replays(record["board"], row)
    assert frame["max_tile"].iloc[-1] == 1 << sum(map(sum, ENDLESS["board"])).bit_length() - 1
    frame, tiles = frame[:-1], [name for name in exact if name.startswith(("max_tile", "best_"))]
    assert frame[tiles].equals(exact[tiles])
    assert (frame["moves"] == exact["moves"])[frame["shortest"].astype(bool)].all()


@pytest.mark.parametrize("options", WAYS[:3], ids=str)
@pytest.mark.parametrize(("solver", "depth"), [("fast", INF), ("backtrack", 48), ("exhaustive", 24)])
def test_a_target_ends_a_slow_board(impatient, solver, depth, options):
    dataset = [random_board(seed, 12, 1, 4) for seed in range(3)]
    expected = solve_many(dataset, depth, target=256, jobs=1)
    impatient()
    frame = solve_many(dataset, depth, target=256, solver=solver, **options)
    assert frame["reached"].all()
    assert frame["moves"].equals(expected["moves"])


class InStep:
    """A pool in which each worker has its own table, and tasks end in the order of their nodes."""

    def __init__(self, monkeypatch, workers):
        self.monkeypatch, self.workers = monkeypatch, workers
        self.idle, self.running, self.now = [[] for _ in range(workers)], [], 0

    def size(self):
        return self.workers

    def grow(self, wanted):
        pass

    def has_room(self):
        return bool(self.idle)

    def submit(self, ticket, call):
        memory = self.idle.pop()
        self.monkeypatch.setattr(workspace, "spare", memory)
        reply = perform(Stop(), *call)
        self.running.append((self.now + reply[0]["nodes"].sum(), memory, ticket, reply))

    def finished(self, seconds):
        if not self.running:
            return []
        self.running.sort(key=lambda task: task[0])
        self.now, memory, ticket, reply = self.running.pop(0)
        self.idle.append(memory)
        return [(ticket, reply)]

    def close(self, is_orderly):
        pass


def tried(way, boards, patience):
    context = Context()
    context.run(task_stop.set, Stop())
    return context.run(first_try.first_try, way, boards, Budget(math.inf, patience))


def set_aside(board, depth, patience=0, time_limit=math.inf, **options):
    boards, way = Boards.from_lists([board], depth), Pass(FAST, time_limit, split="auto", **options)
    start = tried(way, boards, patience)
    assert start["status"][0] == TIMEOUT
    return slow_board.SlowBoard(boards, way, start, 0)


def in_step(monkeypatch, slow, workers, most_nodes=math.inf):
    slow._may_go_on = lambda: slow.nodes < most_nodes
    [outcome] = Scheduler([slow.finish()], InStep(monkeypatch, workers), 0).results()
    return outcome


def solved_whole(board, depth, solver=FAST):
    return solver.solve(Work(Boards.from_lists([board], depth)), Stop())


def answer(outcome):
    return outcome["status"][0], outcome["tile"][0], outcome["moves"][0], outcome["shortest"][0]


@pytest.mark.parametrize(("depth", "hints"), [(INF, True), (22, False)])
def test_the_hint_is_given_once_the_tile_is_proven(monkeypatch, caplog, depth, hints):
    monkeypatch.setattr(slow_board, "HINT_AFTER_SECONDS", 0)
    with caplog.at_level(logging.WARNING, "batch2048"):
        outcome = in_step(monkeypatch, set_aside(ENDLESS["board"], min(depth, UNLIMITED)), 2, most_nodes=2_000_000)
    assert (outcome["status"][0], outcome["shortest"][0] and hints) == (TIMEOUT, False)
    assert (outcome["tile"][0] == outcome["bound"][0]) == hints
    assert any("moves='any' would end it" in message for message in caplog.messages) == hints


def test_a_timeout_may_have_proven_the_tile(counted_time):
    board = ENDLESS["board"]
    outcome = FAST.solve(Work(Boards.from_lists([board], UNLIMITED), per_board=500 * LOOK), Stop())
    assert (outcome["status"][0], outcome["shortest"][0]) == (TIMEOUT, False)
    assert outcome["tile"][0] == outcome["bound"][0] == 1 << sum(map(sum, board)).bit_length() - 1


@pytest.mark.parametrize("per_move", [False, True])
@pytest.mark.parametrize("workers", [1, 2])
def test_the_first_try_is_not_lost(monkeypatch, counted_time, workers, per_move):
    """Wherever it is cut off, most often in the middle of the last and dearest question."""
    board = random_board(7, 20)
    way = Pass(FAST, math.inf, per_move=per_move)
    whole = tried(way, Boards.from_lists([board], 14), math.inf)
    for share in (0.3, 0.6, 0.9):
        slow = set_aside(board, 14, share * LOOK * whole["nodes"][0] / 2048, per_move=per_move)
        outcome = in_step(monkeypatch, slow, workers)
        assert answer(outcome) == answer(whole)
        assert outcome["nodes"][0] <= 1.12 * whole["nodes"][0]


@pytest.mark.parametrize("any_moves", [False, True])
def test_nor_is_the_moment_in_the_main_thread_lost(monkeypatch, counted_time, any_moves):
    dataset = [random_board(seed, 10 + seed % 5, 1, 6 + seed % 5) for seed in range(10)]
    boards = Boards.from_lists(dataset, 14)
    whole = FAST.solve(Work(boards, any_moves=any_moves), Stop())
    for looks in (1, 5, 15, 30):
        monkeypatch.setattr(on_the_spot, "_MOMENT", looks * LOOK)
        found = on_the_spot.solve_now(FAST, boards, any_moves=any_moves)
        assert (found["status"] == OK).all()
        assert found["tile"].tolist() == whole["tile"].tolist()
        assert any_moves or found["moves"].tolist() == whole["moves"].tolist()
        assert 0.95 <= found["nodes"].sum() / whole["nodes"].sum() <= 1.08
        for board, tile, moves in zip(dataset, found["tile"], found["moves"]):
            assert_replays(board, {"max_tile": tile, "moves": moves})


@pytest.mark.parametrize(("reference", "depth", "boards"), [("exhaustive", 10, 6), ("fast", 13, 8)])
def test_a_search_can_go_on_from_any_point(monkeypatch, counted_time, reference, depth, boards):
    """With no time limit, and with one so near that the bound is asked for first."""
    cut_off = 0
    for seed in range(boards):
        board = random_board(seed, 11 - seed % 2, 1, 4 + seed % 4)
        expected = answer(solved_whole(board, depth, BUILT_IN[reference]))
        all_looks = solved_whole(board, depth)["nodes"][0] // 2048
        for looks, time_limit in product(range(0, all_looks, 1 + all_looks // 6), (math.inf, 0)):
            root = Boards.from_lists([board], depth)
            start = FAST.solve(Work(root, per_board=(looks + 0.5) * LOOK), Stop())
            if start["status"][0] == TIMEOUT:
                cut_off += 1
                start["paused"][0].hurry = hurry_for(time_limit)
                whole = FAST.solve(Work(root, step=start["paused"][0]), Stop())
                assert answer(whole.set(0, moves=whole["moves"][0] or start["moves"][0])) == expected
                slow = slow_board.SlowBoard(root, Pass(FAST, math.inf, split="auto"), start, 0)
                assert answer(in_step(monkeypatch, slow, 1 + cut_off % 3)) == expected
    assert cut_off > 30


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("any_moves", [False, True])
def test_under_a_time_limit_the_gap_is_halved_first(monkeypatch, counted_time, workers, any_moves):
    slow = set_aside(random_board(100, 20), 19, time_limit=2, any_moves=any_moves)
    slow.way = replace(slow.way, time_limit=math.inf)  # the nodes end it
    outcome = in_step(monkeypatch, slow, workers, most_nodes=9_000_000)
    assert (outcome["status"][0], outcome["tile"][0], outcome["bound"][0]) == (TIMEOUT, 16384, 32768)
    assert slow.standing()[1:] == (16384, 32768)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_parent_that_is_held_up_costs_a_board_no_time(monkeypatch, impatient, jobs):
    """As when the reader of standard output pauses: here, for an hour after each task."""
    real, accept, hours = time.perf_counter, Scheduler._accept, []
    monkeypatch.setattr(time, "perf_counter", lambda: real() + 3600 * len(hours))
    monkeypatch.setattr(Scheduler, "_accept", lambda *arguments: hours.append(1) or accept(*arguments))
    impatient()
    row = solve_many([ENDLESS["board"]], 14, time_limit=1000, jobs=jobs).iloc[0]
    assert (row["status"], row["seconds"] < 1000, len(hours) > 3) == ("ok", True, True)


def test_a_board_is_billed_for_the_time_that_any_task_ran_in_whatever_order_they_end():
    for spans in permutations([(0, 2), (1, 3), (10, 14), (11, 12), (20, 21)]):
        board = slow_board.SlowBoard(None, None, Outcomes.of(1, nodes=0, seconds=0.5), 0)
        for span in spans:
            board._add_time(*span)
        assert board.seconds == 8.5


@pytest.mark.parametrize(("size", "depth", "seed"), [(8, 40, 52), (7, UNLIMITED, 5), (7, UNLIMITED, 43), (10, 18, 5)])
def test_two_workers_search_little_more_than_one(monkeypatch, counted_time, size, depth, seed):
    board = random_board(seed, size)
    whole = solved_whole(board, depth)
    assert whole["nodes"][0] > 400_000
    for workers in (1, 2):
        outcome = in_step(monkeypatch, set_aside(board, depth), workers)
        assert (outcome["status"][0], outcome["moves"][0]) == (OK, whole["moves"][0])
        assert outcome["nodes"][0] <= 1.25 * whole["nodes"][0]


@posix_only
def test_one_expensive_board_keeps_both_workers_busy(tmp_path):
    with start("solve", write_jsonl(tmp_path / "in.jsonl", [{"board": SAMPLE}, ENDLESS]), "--jobs", 2) as run:
        try:
            assert len(busy_children(run.pid, 2)) == 2
        finally:
            run.kill()
