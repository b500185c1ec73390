"""No answer passes or fails without a proven one to hold it against."""

import json
from pathlib import Path

import pytest

import batch2048
from tests.support import ENDLESS, posix_only, write_jsonl

pytestmark = posix_only

LADDER = "5\n2 2 4 8 16\n" + "0 0 0 0 0\n" * 4  # 16 up to depth 3, and then 32


def printing(**numbers):
    return [f"--solver={name}=cmd:sh -c 'cat >/dev/null; echo {number}'" for name, number in numbers.items()]


def test_with_no_true_answer_in_time_an_answer_is_wrong_outside_the_bounds_and_else_not_judged(cli):
    write_jsonl("in.jsonl", [ENDLESS])
    solvers = printing(three=3, small=1024, odd=40_000, huge=2**40, fits=65_536)
    options = ["--solver=fast", "--time-limit", 0.5, "--verdicts", "v.csv", "-o", "out.csv"]
    ended = cli("compare", "in.jsonl", *solvers, *options)
    verdicts = [line.split(",")[1:3] for line in Path("v.csv").read_text().splitlines()[1:]]
    assert (ended.status, verdicts) == (1, [["WA", "0"]] * 4 + [["JE", "0"], ["TLE", "0"]])
    assert "the true answer was not proven in time, and is a tile from" in ended.out

    rows = batch2048.read_results("out.csv")
    assert rows["correct"].to_numpy(object, na_value=None).tolist() == [False] * 4 + [None, None]
    solvers = batch2048.report(rows)["solvers"]
    assert (list(solvers["wrong"]), list(solvers["unjudged"])) == ([1, 1, 1, 1, 0, 0], [0, 0, 0, 0, 1, 0])
    rows[rows["solver"] == "fits"].to_csv("fits.csv", index=False)
    again = cli("report", "fits.csv")
    assert (again.status, "1 can't be judged (JE)" in again.out) == (1, True)


@pytest.mark.parametrize(
    ("depth", "given", "true", "remark"),
    [(5, 16, 32, "; depth 0 would give 16"), (2, 32, 16, "; depth 4 would give 32"), (5, 64, 32, ""), (5, 7, 32, "")],
)
def test_a_wrong_out_file_judges_nobody(cli, depth, given, true, remark):
    Path("tests").mkdir()
    Path("tests/1.in").write_text(LADDER)
    Path("tests/1.out").write_text(f"{given}\n")
    solvers = printing(right=true, wrong=given)
    ended = cli("compare", "tests", "--depth", depth, *solvers, "--verdicts", "v.csv", "-o", "out.parquet")
    assert (ended.status, Path("v.csv").read_text().splitlines()[1:]) == (1, ["right,JE,0,JE,", "wrong,JE,0,JE,"])
    story = f"right says {true}, wrong says {given}; the test expects {given}, but the true answer is {true}{remark}\n"
    assert story in ended.out
    again = cli("report", "out.parquet", "--json", "out.json")
    assert (again.status, story in again.out) == (1, True)
    solvers = json.loads(Path("out.json").read_text())["solvers"]
    assert [(each["right"], each["wrong"], each["unjudged"]) for each in solvers] == [(0, 0, 1)] * 2


def test_a_failure_goes_before_a_board_that_cannot_judge(cli):
    write_jsonl("in.jsonl", [{"board": [[2]], "expected": 4}, {"board": [[4]], "expected": 4}])
    ended = cli("compare", "in.jsonl", *printing(two=2, four=4), "--verdicts", "-")
    assert [line[:-1] for line in ended.out.splitlines()[1:]] == ["two,WA,0,JE,WA", "four,JE,1,JE,AC"]
    assert ended.err.startswith("0 of 2 accepted, 1 WA, 1 JE.")


def test_an_expected_answer_that_the_search_cannot_disprove_still_judges():
    spec = "mine=cmd:sh -c 'cat >/dev/null; echo 65536'"
    frame = batch2048.compare([ENDLESS | {"expected": 65_536}], [spec, "fast"], time_limit=0.5)
    assert (frame["correct"][0], frame["status"][1]) == (True, "timeout")


def test_rows_of_solve_need_no_answer_to_go_by(cli):
    assert cli("report", "-", stdin=cli("solve", "-", stdin=LADDER).out).status == 0
