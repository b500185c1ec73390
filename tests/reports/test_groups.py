import json
import math
import pickle
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import batch2048
from batch2048.reports.document.terminal import as_text
from batch2048.reports.summary import summarize
from batch2048.reports.tally import piles
from batch2048.reports.tally.stored import tally_of
from tests.reports.tables import compared, table
from tests.support import SAMPLE, write_jsonl


def test_report_by(cli):
    records = [{"board": SAMPLE, "level": 10, "expected": 16}, {"board": SAMPLE, "level": 9, "expected": 8}]
    write_jsonl("in.jsonl", [*records, {"board": [[2]], "level": 10}, {"board": [[100]], "level": None}])
    cli("solve", "in.jsonl", "--keep", "level", "-o", "out.csv")
    ended = cli("report", "out.csv", "--by", "level", "--by", "length", "--by", "correct", "--json", "out.json")
    level, length, correct = (
        [line.split()[:8] for line in section.splitlines()[2:]] for section in ended.out.split("\n\n")[1:4]
    )
    assert "level  boards  ok  right  wrong  invalid  largest tile  mean moves  mean time" in ended.out
    assert list(map(" ".join, level)) == ["9 1 1 0 1 0 16 1", "10 2 2 1 0 0 16 0.5", "(empty) 1 0 0 0 1 - -"]
    assert [row[:2] for row in length] == [["0", "1"], ["1", "2"], ["(empty)", "1"]]
    assert [row[:2] for row in correct] == [["false", "1"], ["true", "1"], ["(empty)", "2"]]
    with open("out.json") as file:
        groups = json.load(file)["by"]["level"]
    assert [(group["value"], group["rows"]) for group in groups] == [("9", 1), ("10", 2), (None, 1)]


def test_an_unknown_column_is_refused_with_the_choices(cli):
    ended = cli("report", "-", "--by", "level", stdin=cli("solve", "-", stdin="1\n2\n").out)
    assert ended.status == 2
    assert "no column 'level'; use one of id, size, depth" in ended.err


TYPED = {
    "whole": pa.array([10, 9, 10], pa.int8()),
    "real": pa.array([0.1, math.nan, 0.1], pa.float32()),
    "truth": [True, None, True],
    "day": [date(2024, 1, 2), date(2023, 1, 2), date(2024, 1, 2)],
    "category": pa.array(["b", "a", "b"]).dictionary_encode(),
    "list": [[1, 2], [], [1, 2]],
    "record": [{"a": [1]}, {"a": None}, {"a": [1]}],
    "bytes": [b"\xff", b"a", b"\xff"],
}


def test_typed_columns_and_a_depth_that_is_a_float(cli):
    pq.write_table(pa.table({"board": ["2 2/0 0"] * 3, "depth": ["inf", "10", "9"], **TYPED}), "in.parquet")
    cli("solve", "in.parquet", "--keep-all", "-o", "out.parquet")
    options = [f"--by={name}" for name in [*TYPED, "depth"]]
    for command in ["report", "out.parquet"], ["compare", "in.parquet", "--solver=fast"]:
        by = json.loads(cli(*command, *options, "--json", "-").out)["by"]
        assert [group["value"] for group in by.pop("depth")] == ["9", "10", "inf"]
        assert {name: sorted(group["rows"] for group in by[name]) for name in by} == {name: [1, 2] for name in TYPED}
        assert [group["value"] for group in by["whole"]] == ["9", "10"]
    for results in batch2048.read_results("out.parquet"), batch2048.solve_many("in.parquet", keep_all=True):
        report = batch2048.report(results, by=[*TYPED, "depth"])
        assert list(report["by_depth"]["value"]) == [9, 10, math.inf]
        assert [sorted(report[f"by_{name}"]["rows"]) for name in TYPED] == [[1, 2]] * len(TYPED)


def test_the_chart_of_a_column_shows_its_tiles():
    rows = table(8, level=["easy"] * 4 + ["hard"] * 4, max_tile=[4, 4, 4, 16, 16, 16, 8, 8], seconds=1.0)
    [chart] = [part for part in summarize(tally_of([rows], ["level"])).parts if part.title.endswith(" by level")]
    assert chart.content.to_dict("index") == {"easy": {"4": 75, "8": 0, "16": 25}, "hard": {"4": 0, "8": 50, "16": 50}}


def test_solvers_are_not_mixed():
    rows = compared({"a": [1.0, 3.0], "b": [5.0, 7.0]}, kind="x")
    groups = summarize(tally_of([rows], ["kind"])).data["by"]["kind"]
    assert [(group["solver"], group["seconds"]) for group in groups] == [("a", 4), ("b", 12)]


def test_a_column_named_length_goes_before_that_of_the_moves():
    groups = summarize(tally_of([table(1, moves="L", length="long")], ["length"])).data["by"]["length"]
    assert [group["value"] for group in groups] == ["long"]


def test_a_value_for_every_row_takes_no_more_memory(monkeypatch):
    monkeypatch.setattr(piles, "MOST_GROUPS", 50)
    few, many = (tally_of([table(rows, nodes=np.arange(rows))], ["nodes"]) for rows in (300, 30_000))
    assert len(pickle.dumps(many)) <= len(pickle.dumps(few))
    assert "(others)  29,950" in as_text(summarize(many))


def test_a_column_that_only_some_files_have():
    groups = summarize(tally_of([table(2), table(1, level="easy")], ["level"])).data["by"]["level"]
    assert [(group["value"], group["rows"]) for group in groups] == [("easy", 1), (None, 2)]


@pytest.mark.parametrize("level", [["x", None], [1, None], [True, False]], ids=str)
def test_each_group_has_its_speed(level):
    seconds = {"old": [1.0] * 600, "new": [0.5, 2.0] * 300}
    rows = compared(seconds, level=[value for value in level for _ in seconds])
    document = summarize(tally_of([rows[:500], rows[500:]], ["level"]))
    speeds = {(group["value"], group["solver"]): group["speed"] for group in document.data["by"]["level"]}
    assert [speeds[value, "old"] for value in level] == [None, None]
    found = [[speeds[value, "new"][name] for name in ("against", "boards", "ratio", "verdict")] for value in level]
    assert found == [["old", 300, 2, "faster"], ["old", 300, 0.5, "slower"]]
    assert "2 s 0.5x slower" in " ".join(as_text(document).split())


def test_groups_of_separate_runs_get_a_speed_but_no_verdict():
    tables = table(40, solver="a", seconds=1.0, size=[2, 3]), table(40, solver="b", seconds=[2.0, 4.0], size=[2, 3])
    document = summarize(tally_of(tables, ["size"]))
    assert list(document.frames["by_size"]["speed"].dropna()) == [0.5, 0.25]
    assert "slower" not in as_text(document)


def test_compare_by(cli):
    write_jsonl("in.jsonl", [{"board": SAMPLE, "level": "hard"}, {"board": [[2]], "level": "easy"}])
    command = ["compare", "in.jsonl", "--solver", "fast", "--solver", "backtrack"]
    ended = cli(*command, "--by", "size", "--by", "level", "--json", "-", "-o", "out.csv")
    by = json.loads(ended.out)["by"]
    assert [(group["value"], group["speed"]["boards"]) for group in by["size"][1::2]] == [(1, 1), (3, 1)]
    assert [group["value"] for group in by["level"]] == ["easy", "easy", "hard", "hard"]
    assert list(batch2048.report("out.csv", by="level")["by_level"]["speed"].notna()) == [False, True] * 2
    for name in ("levle", "Size", "best_left"):
        ended = cli(*command, "--by", name)
        assert (ended.status, f"no column '{name}'" in ended.err) == (2, True)


def test_compare_by_in_python():
    frame = batch2048.compare([{"board": SAMPLE, "level": "hard"}], ["fast", "backtrack"], by=["level", "size"])
    assert list(frame.columns[-2:]) == ["board", "level"]
