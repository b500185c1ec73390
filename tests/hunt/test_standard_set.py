"""The solvers here are those of contest_entry.cpp, which know nothing of the catalogue."""

import ast
import os
import shlex
import subprocess
import sys

import pytest

import batch2048
from batch2048.board.rules import judge_text, largest_tile
from batch2048.hunt.mistakes.standard import standard_set
from tests.support import ROOT

# The least depth at which each can be wrong.
MISTAKES = {
    1: "merges_again cascades no_gap one_merge ignores_start only_at_full_depth one_too_few one_too_many "
    "shared_board shared_board:UDLR moves_its_argument:RDLU",
    2: "wrong_side always_forward always_backward must_merge none:LRU none:LRD none:LUD none:RUD "
    "one_saved_board one_saved_board:URDL visited_on_entry:DULR",
    3: "no_repeat visited_ignores_depth visited_ignores_depth:UDLR cuts_trailing cuts_trailing:RDLU",
}


@pytest.mark.parametrize("depth", [1, 3, 5, 10])
def test_each_mistake_fails_three_times(entry, depth):
    boards = standard_set(depth)
    assert len({str(board) for board in boards}) == len(boards) <= 40
    assert (max(map(len, boards)), max(map(largest_tile, boards))) == (20, 1024)
    assert not any(1 in row for board in boards for row in board)
    small = [board for board in boards if len(board) <= 6]
    assert len(small) == 32
    truths = list(batch2048.solve_many(small, depth=depth, jobs=1)["max_tile"])

    def failures(mistake):
        command = shlex.split(entry(mistake).partition("=cmd:")[2].format(depth=depth))
        ended = subprocess.run(command, input="".join(map(judge_text, small)), capture_output=True, text=True)
        return sum(int(tile) != truth for tile, truth in zip(ended.stdout.split(), truths, strict=True))

    mistakes = " ".join(names for least, names in MISTAKES.items() if least <= depth).split()
    if depth == 10:  # the others take seconds each
        mistakes = ["no_repeat+bounded", "wrong_side+bounded", "visited_ignores_depth:UDLR"]
    assert [mistake for mistake in mistakes if failures(mistake) < 3] == []
    assert failures("bounded") == 0


@pytest.mark.parametrize("depth", [0, 2, 4, 6, 7, 8, 9, 11, 1000])
def test_every_depth_has_a_set(depth):
    assert len(set(standard_set(depth))) == 40


def test_the_script_that_breeds_the_small_boards():
    """In plain Python, which is quicker for so little work."""
    script = "import make_standard_set as maker; print(maker.make(depth=1, rounds=3))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT)}
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "scripts", env=environment, capture_output=True)
    assert ended.returncode == 0, ended.stderr
    boards = ast.literal_eval(ended.stdout.decode().splitlines()[-1])
    assert len(boards) == 32
    assert sum(len(batch2048.solve(board, depth=1).moves) for board in boards) >= 20


def test_smaller_limits_are_kept():
    boards = standard_set(5, max_size=3, max_tile=16)
    assert (max(map(len, boards)), max(map(largest_tile, boards))) == (3, 16)
