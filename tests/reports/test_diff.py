from pathlib import Path

import numpy as np
import pytest

from batch2048.reports import diff as diffing
from batch2048.reports.document.terminal import as_text
from tests.reports.tables import table

HEADER = "id,depth,solver,status,max_tile,moves,upper_bound,seconds,board\n"
A, B = "007,5,fast,ok,4,L,4,2.0,2 2/0 0\n", "7,5,fast,ok,2,,2,2.0,2\n"
AIMED = {"target": 8, "reached": False, "length": 1}
OTHER = A.replace("fast", "mine")


def diff(old, new):
    return diffing.diff(map(diffing.compared_part, old), map(diffing.compared_part, new))


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (A + B, (B + A).replace("2.0", "0.5"), 0, "4.00x faster"),
        (A, A.replace("fast,ok,4,L,4", "mine,ok,4,,"), 0, "nothing changed"),
        (A + B, A.replace("ok,4", "ok,8") + B, 1, "007: max_tile 4 -> 8"),
        (A, A.replace(",L,", ",R,"), 1, "007: moves L -> R"),
        (A, A.replace("ok", "timeout"), 1, "007: status ok -> timeout"),
        (A.replace("ok", "timeout"), A.replace("ok,4", "timeout,2"), 0, "nothing changed"),
        (A + B, A, 1, "Only in OLD: 1\n  7"),
        (B, A + B, 1, "Only in NEW: 1\n  007"),
        (A, A.replace("2 2/0 0", "0 0/2 2"), 1, "007: different boards"),
        (A, A.replace(",5,", ",inf,"), 1, "007: depth 5 -> inf"),
        (A + "00" + B, "00" + B + A, 0, "Ambiguous ids"),
        (A + OTHER, OTHER.replace("ok,4", "ok,2") + A, 1, "007, mine: max_tile 4 -> 2"),
    ],
    ids=range(12),
)
def test_diff(cli, old, new, status, said):
    Path("old.csv").write_text(HEADER + old)
    Path("new.csv").write_text(HEADER + new)
    ended = cli("diff", "old.csv", "new.csv")
    assert ended.status == status
    assert said in ended.out


def test_other_answers_are_not_called_faster():
    assert "3 s -> 1.5 s\n" in as_text(diff([table(3, seconds=1.0)], [table(3, seconds=0.5, max_tile=2)]))


def test_speed_comes_with_a_warning():
    text = as_text(diff([table(3, seconds=1.0)], [table(3, seconds=1.13)]))
    assert "3 s -> 3.39 s, 1.13x slower\n  Separate runs are noisy" in text


@pytest.mark.parametrize(
    ("columns", "passed"),
    [
        ({}, False),
        ({"shortest": True}, False),
        ({"shortest": False}, True),
        ({"shortest": False, "max_tile": 8}, False),
        ({"shortest": "false"}, False),  # a kept column
    ],
    ids=range(5),
)
def test_only_moves_proven_shortest_are_compared(columns, passed):
    old, new = table(1, moves="L"), table(1, moves="UL", **columns)
    assert diff([old], [new]).data["passed"] == diff([new], [old]).data["passed"] == passed


def test_another_target_is_another_question():
    assert "0: target none -> 8" in as_text(diff([table(1)], [table(1, **AIMED, max_tile=8)]))
    assert diff([table(1, **AIMED)], [table(1, **AIMED)]).data["passed"]
    assert diff([table(1)], [table(1, target="8")]).data["passed"]  # a kept column


def test_many_rows_in_another_order_and_other_tables():
    old = table(5000, id=[str(row // 2) for row in range(5000)], depth=["1", "2"], max_tile=np.arange(5000))
    tiles = np.arange(5000)
    tiles[100:150] = -1
    new = old.set_column(old.column_names.index("max_tile"), "max_tile", [tiles]).take(np.arange(4999, 9, -1))
    data = diff([old[:77], old[77:]], [new[:3000], new[3000:]]).data
    counts = {name: change["rows"] for name, change in data["changes"].items()}
    assert counts == {"answers": 50, "statuses": 0, "questions": 0, "only_old": 10, "only_new": 0}
    first = data["changes"]["answers"]["first"][0]
    assert (first["id"], first["old"]["max_tile"], first["new"]["max_tile"]) == ("50", 100, -1)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_changed_first_moves_are_a_changed_answer(cli, kind):
    Path("in.csv").write_text("id,board\na,2 2/0 0\nb,2\n")
    cli("solve", "in.csv", "--first-moves", "-o", f"old.{kind}")
    cli("solve", "in.csv", "-o", "without.csv")
    text = cli("solve", "in.csv", "--first-moves").out
    Path("same.csv").write_text(text)
    Path("new.csv").write_text(text.replace(",LR\n", ",L\n"))
    assert [cli("diff", f"old.{kind}", name).status for name in ("same.csv", "without.csv")] == [0, 0]
    ended = cli("diff", f"old.{kind}", "new.csv")
    assert ended.status == 1
    assert "a: first_moves LR -> L" in ended.out
