from pathlib import Path

import pytest

HEADER = "id,depth,solver,status,max_tile,moves,upper_bound,seconds,board\n"
A, B = "007,5,fast,ok,4,L,4,2.0,2 2/0 0\n", "7,5,fast,ok,2,,2,2.0,2\n"
OTHER = A.replace("fast", "mine")


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (A + B, (B + A).replace("2.0", "0.5"), 0, "4.00x faster"),
        (A, A.replace("fast,ok,4,L,4", "mine,ok,4,,"), 0, "nothing changed"),
        (A + B, A.replace("ok,4", "ok,8") + B, 1, "007: max_tile 4 -> 8"),
        (A, A.replace(",L,", ",R,"), 1, "007: moves L -> R"),
        (A, A.replace("ok", "timeout"), 1, "007: ok -> timeout"),
        (A.replace("ok", "timeout"), A.replace("ok,4", "timeout,2"), 0, "nothing changed"),
        (A + B, A, 1, "Only in OLD: 1\n  7"),
        (B, A + B, 1, "Only in NEW: 1\n  007"),
        (A, A.replace("2 2/0 0", "0 0/2 2"), 1, "007: different boards"),
        (A, A.replace(",5,", ",inf,"), 1, "007: depth 5 -> inf"),
        (A + "00" + B, "00" + B + A, 0, "Ambiguous ids"),
        (A + OTHER, OTHER.replace("ok,4", "ok,2") + A, 1, "007 (mine): max_tile 4 -> 2"),
    ],
    ids=range(12),
)
def test_diff(cli, old, new, status, said):
    Path("old.csv").write_text(HEADER + old)
    Path("new.csv").write_text(HEADER + new)
    ended = cli("diff", "old.csv", "new.csv")
    assert ended.status == status
    assert said in ended.out
