"""`--seconds` is set so high that only the seed decides these outcomes."""

import sys
from pathlib import Path

import pytest

import batch2048
from batch2048.rules import tile_count
from tests.support import posix_only

pytestmark = posix_only

MISTAKES = (
    "merges_again wrong_side shared_board only_at_full_depth one_too_few one_too_many no_repeat "
    "visited_ignores_depth rotation_not_undone stops_at_1024 small_arrays cuts_trailing"
)


def found_board():
    return [list(map(int, line.split())) for line in Path("board.txt").read_text().splitlines()[1:]]


@pytest.mark.parametrize("mistake", MISTAKES.split())
def test_each_mistake_is_caught_and_shrunk(cli, entry, mistake):
    ended = cli("hunt", "--solver", entry(mistake), "--seconds", 200, "-o", "board.txt")
    board = found_board()
    assert ended.status == 1
    assert ended.out.startswith(Path("board.txt").read_text())
    assert f"true answer at depth 5: {batch2048.solve(board).max_tile}" in ended.out
    assert 1 <= tile_count(board) <= 10
    assert len(board) <= 20
    assert {tile for row in board for tile in row} <= {0, *(2**exponent for exponent in range(1, 11))}
    assert list(batch2048.compare([board], [entry(mistake)])["correct"]) == [False]


def test_the_same_seed_gives_the_same_board(cli, entry):
    first, second = (cli("hunt", "--solver", entry("shared_board"), "--seed", 5, "--seconds", 200) for _ in range(2))
    assert first.out == second.out != ""


@pytest.mark.parametrize("options", [[], ["--depth", 0], ["--depth", 3, "--max-size", 2, "--max-tile", 2]], ids=str)
def test_a_correct_solver_is_not_accused(cli, entry, options):
    ended = cli("hunt", "--solver", entry("none"), "--seconds", 1.5, "-o", "board.txt", *options)
    assert (ended.status, ended.out, Path("board.txt").exists()) == (0, "", False)


@pytest.mark.parametrize(("fault", "said"), [("sys.exit(9)", "exit status 9"), ("time.sleep(99)", "no answer in 1 s")])
def test_a_solver_that_dies_or_hangs(cli, fault, said):
    Path("mine.py").write_text(
        f"import sys, time\nsize, *tiles = map(int, sys.stdin.read().split())\nif size > 1: {fault}\nprint(*tiles)"
    )
    ended = cli("hunt", "--solver", f"m=cmd:{sys.executable} -S mine.py", "--time-limit", 1, "-o", "board.txt")
    assert said in ended.out
    assert (len(found_board()), sum(map(sum, found_board()))) == (2, 2)
