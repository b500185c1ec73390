"""`batch2048.report`."""

import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import batch2048
from tests.support import ROOT, SAMPLE, write_jsonl

RECORDS = [
    {"id": "<script>", "board": SAMPLE, "expected": 32, "level": "hard"},
    {"id": "fine", "board": SAMPLE, "expected": 16, "level": "easy", "depth": "inf"},
    {"id": "bad", "board": [[100]]},
    *({"id": str(number), "board": [[2]], "level": "easy"} for number in range(10)),
]
PUZZLES = [ROOT / "data/puzzles/puzzles.jsonl", ROOT / "data/puzzles/answers.jsonl"]


@pytest.fixture(scope="module")
def solved():
    return batch2048.solve_many(RECORDS, keep="level")


@pytest.mark.parametrize(
    "command", ["solve", "solve --target 8", "compare --solver fast --solver backtrack --repeat 2"]
)
def test_a_file_and_its_frame_give_what_the_command_gives(cli, command):
    cli(*command.split(), write_jsonl("in.jsonl", RECORDS[:1] + RECORDS[2:]), "--keep", "level", "-o", "out.csv")
    ended = cli("report", "out.csv", "--by", "level", "--json", "out.json")
    data = json.loads(Path("out.json").read_text())
    for given in ("out.csv", [Path("out.csv")], batch2048.read_results("out.csv")):
        report = batch2048.report(given, by="level")
        assert str(report) + "\n" == ended.out
        for name, listed in {"solvers": data["solvers"], "by_level": data["by"]["level"]}.items():
            rows = json.loads(report[name].to_json(orient="records", double_precision=15))
            listed = [row | {"speed": (row.get("speed") or {}).get("ratio")} for row in listed]
            assert rows == [pytest.approx({field: row[field] for field in report[name]}) for row in listed]


def test_the_tables_hold_numbers(solved):
    report = batch2048.report(solved, by=["level", "depth"])
    names = ["solvers", "tiles", "lengths", "problems", "differences", "slowest", "by_level", "by_depth"]
    assert list(report) == names
    assert report["tiles"].to_dict("list") == {"solver": ["fast"] * 2, "max_tile": [2, 16], "rows": [10, 2]}
    assert report["lengths"].to_dict("list") == {"solver": ["fast"] * 2, "length": [0, 1], "rows": [10, 2]}
    assert report["differences"][["id", "depth", "max_tile", "expected"]].values.tolist() == [["<script>", 5, 16, 32]]
    assert report["tiles"]["rows"].dtype.kind == report["lengths"]["rows"].dtype.kind == "i"
    assert list(report["problems"]["id"]) == ["bad"]
    assert list(report["by_level"]["rows"]) == [11, 1, 1]
    assert list(report["by_depth"]["value"][:2]) == [5, math.inf]
    texts = {name for frame in report.values() for name in frame.select_dtypes(exclude="number")}
    assert texts == {"solver", "version", "value", "id", "board", "status", "moves", "error"}


def test_nothing_changes_a_report_or_its_input(solved):
    before = solved.copy()
    report = batch2048.report(solved)
    solvers = report["solvers"]
    solvers.loc[0, "rows"] = 0
    assert report["solvers"]["rows"][0] == 13
    with pytest.raises(TypeError):
        report["solvers"] = solvers
    pd.testing.assert_frame_equal(solved, before)


def test_frames_that_were_joined_filtered_or_put_together(solved):
    boards = pd.DataFrame({"board": [SAMPLE, [[2]]], "status": "mine", "kind": pd.Categorical(["b", "a"]), 7: [[], 1]})
    joined = batch2048.solve_many(boards, join=True)
    assert batch2048.report(joined, by="kind")["by_kind"][["value", "max_tile"]].values.tolist() == [
        ["a", 2],
        ["b", 16],
    ]
    assert str(batch2048.report(solved[:0])) == "No boards."
    both = batch2048.report([solved, solved.assign(solver="other")])
    assert list(both["solvers"]["ok"]) == [12, 12]
    assert "Separate runs are noisy" in str(both)


def test_the_rows_of_grade(cli):
    report = batch2048.report(batch2048.grade(*PUZZLES, by="length"), by=["length", "player"])
    assert str(report) + "\n" == cli("grade", *PUZZLES, "--by", "length", "--by", "player").out
    assert list(report) == ["verdicts", "by_length", "by_player"]
    assert report["verdicts"].values.tolist() == [["optimal", 56, 0.28], ["longer", 32, 0.16], ["worse", 112, 0.56]]
    assert list(report["by_player"]["accuracy"]) == [0.13, 0.43]


def test_graded_results_are_the_rows_of_grade():
    graded = batch2048.grade([SAMPLE], batch2048.solve_many([SAMPLE]))
    assert str(batch2048.report(graded)).startswith("1 of 1 right")
    assert str(batch2048.report(graded[:0])).startswith("0 of 0 right")


def test_what_holds_no_results_is_refused(solved):
    for given, by, said in [
        (solved, "levle", "no column 'levle'"),
        (batch2048.grade(*PUZZLES), "levle", "no column 'levle'"),
        (solved.drop(columns="status"), (), "no column status"),
        (solved.assign(status="fine"), (), "'fine' can't be the status"),
        (solved.assign(max_tile="many"), (), "the column max_tile"),
        (RECORDS, (), "not dict"),
        (7, (), "not int"),
    ]:
        with pytest.raises(ValueError, match=said):
            batch2048.report(given, by=by)


def test_threads_get_the_same_report(solved):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda _: str(batch2048.report(solved)), range(8)))) == 1


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_a_notebook_gets_the_page_in_a_frame_and_keeps_its_matplotlib(solved, tmp_path):
    solved.to_parquet(tmp_path / "out.parquet")
    script = "import sys, batch2048; print(batch2048.report(sys.argv[1])._repr_html_())\n"
    script += "sys.exit('matplotlib' in sys.modules)"
    shown = subprocess.check_output([sys.executable, "-Xutf8", "-c", script, tmp_path / "out.parquet"], timeout=120)
    [(tag, attributes)] = Tags(shown.decode()).found
    assert (tag, attributes["sandbox"]) == ("iframe", None)
    inside = {tag for tag, _ in Tags(attributes["srcdoc"]).found}
    assert {"svg", "style", "table"} <= inside
    assert "script" not in inside


def test_reached_is_a_count_whenever_there_are_targets():
    counts = [
        batch2048.report(batch2048.solve_many([[[100]]], target=tile))["solvers"]["reached"] for tile in (8, None)
    ]
    assert (counts[0].tolist(), counts[1].isna().tolist()) == ([0], [True])
