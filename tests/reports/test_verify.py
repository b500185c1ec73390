from pathlib import Path

import pytest

from batch2048.reports.verify import verify
from tests.reports.tables import table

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
    text = cli("solve", "-", stdin=JUDGE + "1\n2\n1\n3\n").out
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
        ({"target": 8, "reached": True}, "its moves make 4 and its target is 8, but reached is true"),
        ({"target": 2, "reached": False}, "its moves make 4 and its target is 2, but reached is false"),
        ({"target": 4, "reached": True, "length": 2}, "its length is 2, but that of its moves is 1"),
        ({"target": "8", "reached": "true", "length": "2"}, None),  # kept columns
    ],
    ids=range(6),
)
def test_what_a_row_says_of_its_target(claims, fault):
    assert list(verify([table(1, moves="L", **claims)])) == [("0", fault)]


def test_rectangles_with_targets_from_solve_to_the_drawing(cli):
    Path("in.csv").write_text("id,board\nwide,2 2 4/0 0 8\nline,2 2 4 8\nstuck,2/4/8\n")
    cli("solve", "in.csv", "--shape", "1x4", "-o", "line.csv")
    assert "1 verified, 0 failed" in cli("verify", "line.csv").out
    ended = cli("solve", "in.csv", "--shape", "any", "--target", "all", "-o", "out.csv")
    for text in (ended.err, cli("report", "out.csv").out):
        assert "2 reached the target, 1 can't" in text
    assert cli("verify", "out.csv").out == "3 verified, 0 failed, 0 unchecked (no moves)\n"
    assert "start\n   2  2  4\n   .  .  8\n" in cli("show", "out.csv", "--id", "wide").out
