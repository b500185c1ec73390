from pathlib import Path

import pytest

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
