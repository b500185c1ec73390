"""What `hunt` says of a failure, and what `compare` is told. The budgets are so large that the clock has no part."""

from pathlib import Path

import pytest

import batch2048
from batch2048.hunt.diagnosis import Failed, diagnose
from batch2048.hunt.mistakes.standard import standard_set
from batch2048.solvers.choosing.specs import prepared, solver_from
from tests.support import posix_only, program

pytestmark = posix_only

FREOPEN = """
#include <cstdio>
#include <vector>
int main() {{
    std::freopen({});
    int size = 0;
    std::scanf("%d", &size);
    {}
    std::printf("%d\\n", size);
}}
"""
INPUT, OUTPUT = '"input.txt", "r", stdin', '"output.txt", "w", stdout'
HANGS = "for (volatile int spin = 1; spin;) {}"
EATS = "std::vector<char> food(300 << 20, 1); size = food[size];"
READS = "size, *tiles = map(int, open(0).read().split())\n"


def stream(entry, mistake):
    return entry(mistake).replace("=cmd:", "=stream:")


@pytest.mark.parametrize(
    ("opened", "then", "said", "key"),
    [
        (INPUT, HANGS, "no answer in 0.3 s", "never-read"),
        (INPUT, EATS, "used more than 100 MB", "never-read"),
        (OUTPUT, "", "printed nothing", "wrote-a-file"),
        (OUTPUT, HANGS, "no answer in 0.3 s", "wrote-a-file"),
    ],
)
def test_a_leftover_freopen(cli, opened, then, said, key):
    program("g++")
    Path("mine.cpp").write_text(FREOPEN.format(opened, then))
    limits = ["--time-limit", 0.3] if then == HANGS else ["--memory-limit", 100]
    out = cli("hunt", "mine.cpp", *limits, "--jobs", 1).out
    assert said in out
    assert f"[{key}]" in out
    assert ("it left the file 'output.txt' behind\n" in out) == (opened == OUTPUT)


@pytest.mark.parametrize(
    ("source", "key", "remark"),
    [
        ("open('input.txt')", "never-read", ""),
        ("import no_such_module", "", "it died before it read its input"),
        (READS + "open('log', 'w')\nprint(1)", "", "it left the file 'log' behind"),
        (READS + "open('log', 'w')\n1 / 0", "", "it left the file 'log' behind"),
        (READS + "print(2 * sum(tiles))", "", "its answer is impossible: all the tiles together make only 2"),
    ],
)
def test_what_may_not_be_the_cause_is_only_remarked_on(cli, source, key, remark):
    Path("mine.py").write_text(source)
    out = cli("hunt", "mine.py", "--seconds", 200).out
    assert f"[{key}]" in out if key else "likely cause" not in out
    assert f"\n{remark}\n" in out


@pytest.mark.parametrize(
    ("mistakes", "key"),
    [
        ("only_at_full_depth+right_on_one_cell", "leaves-only"),
        ("ignores_start+right_on_one_cell", "ignores-start"),
        ("merges_again+wrong_on_one_cell", "merges-twice"),
        ("wrong_on_one_cell", None),
    ],
)
def test_a_special_case_for_one_cell_costs_no_name(cli, entry, mistakes, key):
    out = cli("hunt", "--solver", stream(entry, mistakes), "--seconds", 200).out
    if key:
        assert f"[{key}]" in out
        assert not out.startswith("1\n")
    else:
        assert "likely cause" not in out
        assert out.startswith("1\n2\n")


def test_the_failures_of_a_comparison(entry):
    keys = {
        "merges_again": "merges-twice",
        "one_too_few": "depth-4",
        "one_saved_board": "shared-save",
        "no_reverse": "",
    }
    boards = standard_set(5)[:32]
    failed = []
    for mistake in keys:
        rows = batch2048.compare(boards, [stream(entry, mistake)], jobs=1)
        last_wrong = boards[rows.index[~rows["correct"].astype(bool)][-1]]
        failed.append(Failed(prepared(solver_from(stream(entry, mistake))), last_wrong, 5, "ok", None))
    right = prepared(solver_from(entry("none")))

    diagnoses = diagnose([*failed, Failed(right, boards[5], 5, "ok", None)], None, 200, 2)
    assert {name: diagnosis.cause for name, diagnosis in diagnoses.items()} == keys
    for name, diagnosis in diagnoses.items():
        solution = batch2048.solve(diagnosis.board)
        assert (diagnosis.true_tile, diagnosis.true_moves) == (solution.max_tile, solution.moves)
        assert batch2048.compare([diagnosis.board], [entry(name)])["max_tile"][0] == diagnosis.tile
        assert diagnosis.tile != diagnosis.true_tile
        assert len(diagnosis.board) <= 4


def test_a_hang_in_a_comparison_is_named_from_its_row_and_never_waited_out():
    hangs = prepared(solver_from("hangs=cmd:sh -c 'read size; test $size = 1 || sleep 999; echo 2'"))
    board = ((2, 2), (0, 0))
    [row] = batch2048.compare([board], ["deaf=cmd:sleep 999"], time_limit=0.1).itertuples()
    assert diagnose([Failed(hangs, board, 5, row.status, row.error)], 999, 200, 1)["hangs"].cause == "never-read"
    assert diagnose([Failed(hangs, board, 5, "ok", None)], 999, 0.2, 1) == {}
