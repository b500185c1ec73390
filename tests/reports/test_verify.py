import random
from pathlib import Path

import pytest

from batch2048.board import rules
from batch2048.reports.verify import replayed
from tests.reports.tables import table
from tests.support import as_text, random_board

JUDGE = "3\n2 2 2\n4 4 4\n8 8 8\n"


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        (",16,L,", ",32,L,", "make 16, not 32"),
        (",L,", ",U,", "make 8"),
        (",L,", ",X,", "not a move"),
        (",L,", ",LLLLLL,", "depth"),
    ],
)
def test_verify(cli, right, wrong, said):
    text = cli("solve", "-", stdin=JUDGE + "1\n2\n1\n100\n").out
    assert cli("verify", "-", stdin=text) == (0, "2 verified, 0 failed, 1 unchecked (no moves)\n", "")
    Path("out.csv").write_text(text.replace(right, wrong))
    ended = cli("verify", "out.csv")
    assert ended.status == 1
    assert said in ended.out


@pytest.mark.parametrize(
    ("claims", "fault"),
    [
        ({"target": 4, "reached": True, "length": 1}, None),
        ({"target": 8, "reached": False, "length": 1}, None),
        ({"target": 8, "reached": True, "length": 1}, "its moves make 4 and its target is 8, but reached is true"),
        ({"target": 2, "reached": False, "length": 1}, "its moves make 4 and its target is 2, but reached is false"),
        ({"target": 4, "reached": True, "length": 2}, "its length is 2, but that of its moves is 1"),
        ({"target": "8", "reached": "true", "length": "2"}, None),  # kept columns
    ],
    ids=range(6),
)
def test_what_a_row_says_of_its_target(claims, fault):
    assert replayed(table(1, moves="L", **claims)).failures == ([("0", fault)] if fault else [])


def test_rectangles_with_targets_from_solve_to_the_drawing(cli):
    Path("in.csv").write_text("id,board\nwide,2 2 4/0 0 8\nline,2 2 4 8\nstuck,2/4/8\n")
    cli("solve", "in.csv", "--shape", "1x4", "-o", "line.csv")
    assert "1 verified, 0 failed" in cli("verify", "line.csv").out
    ended = cli("solve", "in.csv", "--shape", "any", "--target", "all", "-o", "out.csv")
    for text in (ended.err, cli("report", "out.csv").out):
        assert "2 reached the target, 1 can't" in text
    assert cli("verify", "out.csv").out == "3 verified, 0 failed, 0 unchecked (no moves)\n"
    assert "start\n   2  2  4\n   .  .  8\n" in cli("show", "out.csv", "--id", "wide").out


def test_nothing_to_replay_is_no_pass(cli):
    ended = cli("verify", "-", stdin=cli("solve", "-", stdin="1\n100\n").out)
    assert ended.status == 1
    assert "nothing is proven" in ended.out


def test_it_agrees_with_the_plain_rules_on_any_moves():
    rng = random.Random(0)
    shapes = [(2, 2), (3, 2), (4, 4), (7, 7), (5, 3)] * 80
    boards = [
        [row[:width] for row in random_board(seed, height, 0.7, 3)] for seed, (height, width) in enumerate(shapes)
    ]
    moves = ["".join(rng.choices("LRUD", k=rng.randrange(6))) for _ in boards]
    made = [rules.largest_tile(rules.replay(*pair)[-1]) for pair in zip(boards, moves)]
    claimed = [tile if row % 3 else tile + 2 for row, tile in enumerate(made)]
    rows = table(
        len(boards), board=list(map(as_text, boards)), size=list(map(len, boards)), moves=moves, max_tile=claimed
    )
    assert [name for name, _ in replayed(rows).failures] == list(map(str, range(0, len(boards), 3)))


def test_workers_name_the_failures_of_a_large_file_in_order(cli):
    lines = cli("solve", "-", stdin=JUDGE * 60_000).out.splitlines(keepends=True)
    for number in (1, 30_000, 60_000):
        lines[number] = lines[number].replace(",L,", ",U,")
    Path("out.csv").write_text("".join(lines))
    *failures, totals = cli("verify", "out.csv", "--jobs", 2).out.splitlines()
    assert [line.partition(":")[0] for line in failures] == ["1", "30000", "60000"]
    assert totals.startswith("59,997 verified, 3 failed")
