"""The parts of `fast`: the search for small boards, the beam, any moves, and what they cost."""

from dataclasses import replace

import numpy as np
import pytest

from batch2048.board import rules
from batch2048.board.boards import UNLIMITED, Boards
from batch2048.solvers.built_in import workspace
from batch2048.solvers.built_in.fast.plan import WIDEST_BEAM
from batch2048.solvers.built_in.solvers import BUILT_IN, FAST
from batch2048.solvers.interface import OK, Step, Stop, Work
from batch2048.solvers.on_the_spot import solve_now
from tests.support import INF, random_board


def solved(dataset, depth, solver="fast", **options):
    outcomes = solve_now(BUILT_IN[solver], Boards.from_lists(dataset, depth), **options)
    for board, tile, moves in zip(dataset, outcomes["tile"], outcomes["moves"]):
        assert len(moves) <= depth
        assert rules.largest_tile(rules.replay(board, moves)[-1]) == tile
    return outcomes


def answers(outcomes):
    return list(zip(outcomes["tile"].tolist(), outcomes["moves"]))


def padded(board, size):
    """The same puzzle, but too large for the search for small boards."""
    return [row + [0] * (size - len(row)) for row in board] + [[0] * size] * (size - len(board))


def small_boards(count):
    return [random_board(seed, 4 - (seed % 5 == 0), (1, 0.8, 0.5)[seed % 3], 1 + seed % 8) for seed in range(count)]


def ceiling(board):
    return 1 << sum(map(sum, board)).bit_length() - 1


@pytest.mark.parametrize("depth", [1, 2, 5, 8])
def test_small_boards_against_exhaustive(depth):
    dataset = small_boards(300)
    assert answers(solved(dataset, depth)) == answers(solved(dataset, depth, "exhaustive"))


@pytest.mark.parametrize("depth", [10, 23, 24, 25, UNLIMITED])
def test_both_searches_agree_on_small_boards(depth):
    """Only one has a table. At the larger depths some boards outgrow the other, and are handed over."""
    dataset = small_boards(2000)
    assert answers(solved(dataset, depth)) == answers(solved([padded(board, 5) for board in dataset], depth))


def test_small_boards_with_the_smallest_and_the_largest_tiles():
    dataset = [
        [[tile * scale // 2 for tile in row] for row in board] for board in small_boards(40) for scale in (1, 2**25)
    ]
    dataset += [[[2**32] * 4] * 4, [[1, 1, 2**32, 0]], [[0]], [[1], [0], [1]]]
    assert answers(solved(dataset, 7)) == answers(solved(dataset, 7, "exhaustive"))
    assert answers(solved(dataset, 24)) == answers(solved([padded(board, 5) for board in dataset], 24))


@pytest.mark.parametrize(
    ("size", "depth", "count"), [(4, 9, 200), (7, 8, 200), (20, 7, 40), (7, 16, 100), (6, 40, 100)]
)
def test_any_moves_prove_the_same_tile(size, depth, count):
    dataset = [random_board(seed, size, (1, 0.7)[seed % 2], 3 + seed % 8) for seed in range(count)]
    exact, quick = solved(dataset, depth), solved(dataset, depth, any_moves=True)
    assert (quick["status"] == OK).all()
    assert quick["tile"].tolist() == quick["bound"].tolist() == exact["tile"].tolist()
    assert exact["shortest"].all()
    assert (quick["moves"] == exact["moves"])[quick["shortest"]].all()


def test_the_beam_and_leaps_keep_the_shortest_moves():
    """These boards are slow enough for a beam. The same answers must come at the depth of their length."""
    dataset = [random_board(seed, 8 + seed % 3, 1, 9) for seed in range(24)]
    for depth in (14, 17):
        outcomes = solved(dataset, depth)
        assert (outcomes["nodes"] > 50_000).any()
        for board, tile, moves in zip(dataset, outcomes["tile"], outcomes["moves"]):
            assert solved([board], len(moves) - 1, any_moves=True)["tile"][0] < tile
            assert answers(solved([board], len(moves))) == [(tile, moves)]


def test_slow_boards_against_a_plain_solver():
    dataset = [random_board(seed, 10, 1, 6) for seed in range(40)]
    outcomes = solved(dataset, 12)
    slowest = np.argsort(outcomes["nodes"])[-2:]
    assert (outcomes["nodes"][slowest] > 30_000).all()
    assert answers(outcomes.take(slowest)) == answers(solved([dataset[row] for row in slowest], 12, "backtrack"))


@pytest.mark.parametrize(("depth", "count"), [(4, 600), (6, 300), (9, 30)])
def test_questions_that_leap_or_resume_against_exhaustive(depth, count):
    """With few values the best tile doubles again and again, and each "yes" narrows the next question."""
    dataset = [random_board(seed, 5 + seed % 3, (1, 0.7, 0.4)[seed // 3 % 3], 1 + seed % 4) for seed in range(count)]
    exact = solved(dataset, depth, "exhaustive")
    assert answers(solved(dataset, depth)) == answers(exact)
    assert solved(dataset, depth, any_moves=True)["tile"].tolist() == exact["tile"].tolist()


@pytest.mark.parametrize(("rows", "columns"), [(1, 32), (32, 2), (3, 19), (18, 5), (9, 6)])
def test_ragged_boards_with_runs_of_three_against_exhaustive(rows, columns):
    """The axis test sees through short lines, and can't tell at which end a run of three leaves its pair."""
    squares = [random_board(seed, 32, (1, 0.6, 0.3)[seed % 3], 1 + seed % 4) for seed in range(36)]
    dataset = [
        [[tile // (1 + index // 18) for tile in row[:columns]] for row in board[:rows]]
        for index, board in enumerate(squares)
    ]
    for depth in (3, 6):
        exact = solved(dataset, depth, "exhaustive")
        assert answers(solved(dataset, depth)) == answers(exact)
        assert solved(dataset, depth, any_moves=True)["tile"].tolist() == exact["tile"].tolist()


@pytest.mark.parametrize("size", [17, 25, 32])
def test_lopsided_boards_against_exhaustive(size):
    """The halves of a wide board have heights of their own, and either may be the lower one, or empty."""
    rng = np.random.default_rng(size)
    dataset = []
    for seed in range(150):
        board = np.array(random_board(seed, size, (0.1, 0.3, 1)[seed % 3], 2 + seed % 9))
        board[rng.integers(size) * (seed % 2) :, : rng.integers(12, size)] = 0
        dataset.append(np.rot90(board, seed // 6).tolist())
    assert answers(solved(dataset, 5)) == answers(solved(dataset, 5, "exhaustive"))


@pytest.mark.parametrize(("size", "fill", "values"), [(20, 1, 10), (20, 0.1, 10), (32, 1, 10), (20, 1, 2), (10, 1, 10)])
def test_the_beam_proves_the_tile_with_no_limit(size, fill, values):
    dataset = [random_board(seed, size, fill, values) for seed in range(3)]
    outcomes = solved(dataset, UNLIMITED, any_moves=True)
    assert (outcomes["status"] == OK).all()
    assert outcomes["tile"].tolist() == list(map(ceiling, dataset))


def one_beam(board, depth, width):
    work = Work(Boards.from_lists([board], depth), step=Step(depth, any_moves=True, beam=width, salt=2**60))
    outcome = FAST.solve(work, Stop())
    assert len(outcome["moves"][0]) <= depth
    assert rules.largest_tile(rules.replay(board, outcome["moves"][0])[-1]) == outcome["tile"][0]
    return outcome


def test_a_beam_with_room_for_all_against_exhaustive():
    """Its grids lie end to end, so one of any shape must leave its neighbours whole."""
    dataset = [random_board(seed, 1 + seed % 32, (1, 0.6, 0.2)[seed % 3], 1 + seed % 7) for seed in range(160)]
    tiles = [one_beam(board, 6, WIDEST_BEAM)["tile"][0] for board in dataset]
    assert tiles == solved(dataset, 6, "exhaustive")["tile"].tolist()


def test_the_widest_beam_on_the_largest_board_keeps_to_its_room():
    assert one_beam(random_board(1, 32, 1, 32), 18, WIDEST_BEAM)["nodes"][0] > 200_000


def test_the_beams_score_finds_short_paths():
    outcomes = [one_beam(random_board(seed, 20), UNLIMITED, 256) for seed in range(20)]
    assert all(outcome["tile"][0] == outcome["bound"][0] for outcome in outcomes)
    assert np.mean([len(outcome["moves"][0]) for outcome in outcomes]) < 48


@pytest.mark.parametrize(
    ("size", "depth", "count", "any_moves", "solver"),
    [(6, 7, 200, False, "exhaustive"), (15, 13, 27, False, "fast"), (15, 13, 27, True, "fast")],
)
def test_asking_for_the_bound_first_changes_no_answer(size, depth, count, any_moves, solver):
    """A time limit that is near has that effect on the plan, and `per_board` lets the search end all the same."""
    dataset = [random_board(seed, size + seed % 4, (1, 0.7)[seed % 2], 1 + seed % 9) for seed in range(count)]
    hurried = FAST.solve(Work(Boards.from_lists(dataset, depth), any_moves=any_moves, time_limit=0), Stop())
    exact = solved(dataset, depth, solver)
    assert hurried["nodes"].sum() != solved(dataset, depth, any_moves=any_moves)["nodes"].sum()
    assert hurried["tile"].tolist() == hurried["bound"].tolist() == exact["tile"].tolist()
    assert any_moves or answers(hurried) == answers(exact)


def test_the_beam_stops_at_a_target():
    boards = replace(Boards.from_lists([random_board(1, 20)], UNLIMITED), targets=np.array([32768]))
    outcomes = solve_now(FAST, boards, any_moves=True)
    assert (outcomes["status"][0], outcomes["tile"][0], outcomes["shortest"][0]) == (OK, 32768, False)


def test_a_call_ends_early_when_its_solutions_fill_the_text():
    count = workspace.SEARCH["text"].itemsize // 6
    boards = Boards.from_lists([[[2, 2, 4, 8], [0, 0, 0, 16], [0, 0, 0, 32], [0, 0, 0, 64]]], 9)[np.zeros(count, int)]
    outcomes = FAST.solve(Work(boards), Stop())
    assert 0 < len(outcomes) < count
    assert set(outcomes["moves"]) == {"LLLUUU"}


@pytest.mark.parametrize(("limit", "slots"), [(14, 2**13), (18, 2**19), (1000, 2**22)])
def test_a_subtree_of_a_slow_board_uses_no_more_table_than_its_question_could_fill(monkeypatch, limit, slots):
    search = workspace.borrow()
    monkeypatch.setattr(workspace, "spare", [search])
    step = Step(limit, any_moves=True, tile=2, target=3, limit=limit, salt=2**60, nodes=10**9)
    FAST.solve(Work(Boards.from_lists([random_board(1, 6, 1, 1)], limit), step=step), Stop())
    assert search["slots"] == slots


def test_more_questions_than_a_slot_can_number(monkeypatch):
    dataset = [random_board(seed, 6, 0.9) for seed in range(8)]
    expected = answers(solved(dataset, UNLIMITED))
    search = workspace.borrow()
    monkeypatch.setattr(workspace, "spare", [search])
    search["question"] = 2**32 - 10
    assert answers(solved(dataset, UNLIMITED)) == expected
    assert search["question"] > 2**32


@pytest.mark.parametrize(
    ("size", "fill", "values", "depth", "any_moves", "nodes"),
    [
        (4, 0.8, 7, 10, False, 836),
        (6, 0.9, 10, UNLIMITED, False, 15_908),
        (10, 1, 10, 14, False, 134_520),
        (20, 1, 10, 10, False, 68_690),
        (20, 0.1, 10, 10, False, 2_440),
        (20, 1, 3, 10, True, 39_406),
        (20, 1, 10, UNLIMITED, True, 11_036),
    ],
)
def test_node_counts(size, fill, values, depth, any_moves, nodes):
    """A count that rises has lost a cut. One that falls may have lost paths: trust the other tests, then edit it."""
    boards = Boards.from_lists([random_board(seed, size, fill, values) for seed in range(4)], depth)
    for _ in range(2):  # nothing carries over from an earlier search
        assert FAST.solve(Work(boards, INF, INF, any_moves), Stop())["nodes"].sum() == nodes
