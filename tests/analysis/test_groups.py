import json
import pickle

import numpy as np

from batch2048.analysis.document.terminal import as_text
from batch2048.analysis.summary import summarize
from batch2048.tally import piles
from batch2048.tally.stored import tally_of
from tests.analysis.tables import compared, table
from tests.support import SAMPLE, write_jsonl


def test_report_by(cli):
    records = [{"board": SAMPLE, "level": 10, "expected": 16}, {"board": SAMPLE, "level": 9, "expected": 8}]
    write_jsonl("in.jsonl", [*records, {"board": [[2]], "level": 10}, {"board": [[3]], "level": None}])
    cli("solve", "in.jsonl", "--keep", "level", "-o", "out.csv")
    ended = cli("report", "out.csv", "--by", "level", "--by", "length", "--by", "correct", "--json", "out.json")
    level, length, correct = (
        [line.split()[:8] for line in section.splitlines()[2:]] for section in ended.out.split("\n\n")[-3:]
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
