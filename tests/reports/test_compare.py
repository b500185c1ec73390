import re
import subprocess
from pathlib import Path

import batch2048
from tests.support import ROOT, SAMPLE, SHARED, needs_shared, posix_only, program, write_jsonl

LARGE, SMALL = [[2, 2, 4, 8, 16, 32, 0]] + [[0] * 7] * 6, [[0, 0, 2], [0, 2, 4], [2, 16, 8]]


def verdicts(text):
    """Right, wrong, timed out and crashed, by solver."""
    return {
        name: tuple(map(int, counts.split())) for name, counts in re.findall(r"(?m)^ +([a-z_]+)((?: +\d+){4}) ", text)
    }


@posix_only
def test_the_table_and_the_disagreements_smallest_first(cli, entry):
    write_jsonl(
        "in.jsonl", [{"id": "large", "board": LARGE}, {"id": "fine", "board": SAMPLE}, {"id": "small", "board": SMALL}]
    )
    solvers = [entry("none"), entry("one_too_few"), "hangs=cmd:sleep 99", "dies=cmd:false"]
    ended = cli("compare", "in.jsonl", *(f"--solver={spec}" for spec in solvers), "--time-limit", 1, "-o", "out.csv")
    expected = {"none": (3, 0, 0, 0), "one_too_few": (1, 2, 0, 0), "hangs": (0, 0, 3, 0), "dies": (0, 0, 0, 3)}
    assert (ended.status, verdicts(ended.out)) == (1, expected)
    assert ended.out.index("small (depth 5): one_too_few says 16; the true answer is 32, by") < ended.out.index(
        "large (depth 5): one_"
    )
    assert verdicts(cli("report", "out.csv").out.partition("Largest tile")[0]) == expected
    assert "0 verified, 0 failed, 12 unchecked" in cli("verify", "out.csv").out
    assert "solved now" in cli("show", "out.csv", "--id", "small").out


def test_the_frame_has_a_row_for_each_board_and_solver():
    frame = batch2048.compare([{"board": SAMPLE}, {"board": SAMPLE, "expected": 8}], ["backtrack", "fast"], repeat=3)
    assert frame[["id", "solver", "expected", "correct"]].to_numpy(na_value=None).tolist() == [
        ["1", "backtrack", 16, True],
        ["1", "fast", 16, True],
        ["2", "backtrack", 8, None],
        ["2", "fast", 8, None],
    ]
    assert list(frame["seconds"]) == list(frame.filter(like="seconds_run_").median(axis=1))


@posix_only
def test_one_wrong_repeat_makes_the_row_wrong(tmp_path):
    (tmp_path / "flaky.py").write_text("answers = iter([16, 4, 16])\ndef f(board, depth): return next(answers)")
    frame = batch2048.compare([SAMPLE], [f"flaky=py:{tmp_path / 'flaky.py'}:f"], repeat=3, jobs=1)
    assert frame[["max_tile", "correct"]].values.tolist() == [[4, False]]


def test_solvers_that_contradict_each_other_with_no_truth(cli):
    Path("a.csv").write_text(cli("solve", "-", stdin="1\n2\n").out)
    Path("b.csv").write_text(Path("a.csv").read_text().replace(f"fast,{batch2048.__version__},ok,2", "fast,9.9,ok,4"))
    ended = cli("report", "a.csv", "b.csv")
    assert ended.status == 1
    assert "fast says 2, fast@9.9 says 4" in ended.out


@needs_shared
@posix_only
def test_the_public_counterexamples(cli, entry):
    subprocess.run([program("g++"), "-O2", ROOT / "scripts/contest.cpp", "-o", "contest"], check=True)
    solvers = ["exhaustive", "backtrack", "fast", "contest=cmd:./contest {depth}", entry("merges_again")]
    ended = cli("compare", SHARED / "cases/public.jsonl", *(f"--solver={spec}" for spec in solvers))
    found = verdicts(ended.out)
    assert found.pop("merges_again")[1] > 0
    assert found == dict.fromkeys(["exhaustive", "backtrack", "fast", "contest"], (64, 0, 0, 0))
