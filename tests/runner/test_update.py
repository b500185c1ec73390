"""--update by row. A row that was taken from the earlier file shows it by its `seconds`."""

import random
from pathlib import Path

import pandas as pd
import pytest

from batch2048 import read_results
from batch2048.runner import earlier
from batch2048.runner.saving.journal import Journal
from tests.support import MEASUREMENTS, SAMPLE, posix_only, random_board, write_jsonl

RECORDS = [{"id": f"b{seed}", "board": random_board(seed, 3 + seed % 3, 0.8, 4), "n": seed} for seed in range(40)]
RECORDS += [{"id": "still", "board": [[2]], "n": 0}, {"id": "endless", "board": SAMPLE, "depth": "inf", "n": 0}]
SLOW = 77.0
UPDATE = ["solve", "in.jsonl", "-o", "out.csv", "--update", "--jobs", 1]


def make_slow(name="out.csv", **cells):
    """As if every board had taken long."""
    frame = pd.read_csv(name, dtype=str, keep_default_na=False)
    frame.assign(seconds=SLOW, **cells).to_csv(name, index=False)


def taken(name="out.csv"):
    frame = read_results(name)
    return set(frame["id"][frame["seconds"] == SLOW])


def same_rows(first, second):
    return read_results(first).drop(columns=MEASUREMENTS).equals(read_results(second).drop(columns=MEASUREMENTS))


@pytest.fixture(autouse=True)
def boards(cli):
    write_jsonl("in.jsonl", RECORDS)


@pytest.mark.parametrize(
    "options",
    [[], ["--moves", "any"], ["--per-move"], ["--first-moves"], ["--target", 32], ["--target", "all"], ["--keep-all"]],
    ids=str,
)
@pytest.mark.parametrize(("output", "result"), [("out.csv", "out.csv"), ("out/", "out/in.csv")])
def test_after_rows_are_added_removed_and_sorted(cli, options, output, result):
    command = ["solve", "in.jsonl", "-o", output, "--update", "-q", "--jobs", 1, *options]
    cli(*command)
    make_slow(result)
    changed = [*RECORDS[5:], {"id": "new", "board": random_board(99, 4), "n": 1}, {"id": "bad", "board": [[100]]}]
    changed[0] = changed[0] | {"depth": 4}
    changed[1] = changed[1] | {"id": "renamed", "n": -1, "expected": 2}
    random.Random(0).shuffle(changed)
    write_jsonl("in.jsonl", changed)
    ended = cli(*command)
    assert (ended.status, "damaged" in ended.err) == (1, False)
    assert taken(result) == {record["id"] for record in changed} - {"new", "bad", "b5"}
    cli("solve", "in.jsonl", "-o", "fresh.csv", *options)
    assert same_rows(result, "fresh.csv")


@pytest.mark.parametrize("kind", ["tsv.gz", "jsonl", "json", "parquet"])
def test_every_format_and_rectangles(cli, monkeypatch, kind):
    monkeypatch.setattr(earlier, "SLOW_SECONDS", 0)
    write_jsonl("in.jsonl", [[[2, 0, 2, 4]], [[2], [0], [2], [4]], [[2, 0], [2, 4]], [[2, 4, 8], [2, 4, 16]]])
    command = ["solve", "in.jsonl", "-o", f"out.{kind}", "--update", "--shape", "any", "--per-move"]
    cli(*command)
    before = read_results(f"out.{kind}")
    cli(*command)
    assert read_results(f"out.{kind}").equals(before)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ([], ["--depth", 6]),
        ([], ["--target", 16]),
        (["--target", 16], []),
        (["--target", 16], ["--target", 32]),
        ([], ["--moves", "any"]),
        (["--moves", "any"], []),
        ([], ["--per-move"]),
        ([], ["--first-moves"]),
        (["--keep", "first_moves"], ["--first-moves"]),
        ([], ["--solver", "backtrack"]),
        pytest.param(["--solver", "mine=cmd:echo 2"], [], marks=posix_only),
        pytest.param(["--solver", "mine=cmd:echo 2"], ["--solver", "mine=cmd:echo 4"], marks=posix_only),
    ],
    ids=str,
)
def test_no_answer_comes_from_another_question_or_solver(cli, before, now):
    write_jsonl("in.jsonl", [record | {"first_moves": "D"} for record in RECORDS[:5]])
    cli(*UPDATE, *before)
    make_slow()
    assert cli(*UPDATE, *now, "--time-limit", 99, "-q") == (0, "", "")
    assert taken() == set()


@posix_only
@pytest.mark.parametrize(
    ("status", "limits", "is_taken"),
    [
        ("ok", ["--time-limit", 99], True),
        ("ok", ["--time-limit", 50], False),
        ("ok", ["--time-limit", 99, "--memory-limit", 2000], True),
        ("ok", ["--time-limit", 99, "--memory-limit", 500], False),
        ("timeout", ["--time-limit", SLOW], True),
        ("timeout", ["--time-limit", 78], False),
        ("crashed", ["--time-limit", 99], False),
    ],
    ids=str,
)
def test_a_users_answers_are_held_against_the_limits(cli, status, limits, is_taken):
    write_jsonl("in.jsonl", RECORDS[:2])
    cli(*UPDATE, "--solver", "mine=cmd:echo 2")
    make_slow(status=status, peak_mb=1000)
    cli(*UPDATE, "--solver", "mine=cmd:echo 2", *limits)
    assert len(taken()) == (2 if is_taken else 0)


@pytest.mark.parametrize("options", [[], ["--per-move"], ["--split", "always"]], ids=str)
def test_a_timeout_is_tried_again_only_under_a_longer_limit(cli, options):
    write_jsonl("in.jsonl", [{"board": random_board(1, 20), "depth": 30}])
    rows = []
    for limit in (0.02, 0.02, 0.015):
        cli(*UPDATE, *options, "--time-limit", limit)
        rows.append(Path("out.csv").read_text())
    assert len(set(rows)) == 1
    longer = 2 * read_results("out.csv")["seconds"][0]
    cli(*UPDATE, *options, "--time-limit", longer)
    assert read_results("out.csv")["seconds"][0] >= longer


def test_a_block_with_no_earlier_board(cli):
    cli(*UPDATE)
    make_slow()
    write_jsonl("in.jsonl", [random_board(1, 9), [[100]]])
    assert (cli(*UPDATE).status, len(read_results("out.csv")), taken()) == (1, 2, set())


def test_an_edited_answer_is_not_taken(cli):
    cli(*UPDATE)
    make_slow(max_tile=4096, upper_bound=4096)
    cli(*UPDATE)
    cli("solve", "in.jsonl", "-o", "fresh.csv")
    assert same_rows("out.csv", "fresh.csv")


def test_a_damaged_result_is_made_again(cli):
    cli(*UPDATE)
    make_slow(max_tile="many")
    ended = cli(*UPDATE)
    assert (ended.status, "solved again" in ended.err, taken()) == (0, True, set())


def test_quick_boards_take_no_memory(cli, monkeypatch):
    found = []
    monkeypatch.setattr(earlier, "EarlierAnswers", lambda places, *_: found.append(len(places)))
    cli(*UPDATE)
    frame = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    frame.assign(seconds=[SLOW] * 3 + [0.009] * (len(frame) - 3)).to_csv("out.csv", index=False)
    cli(*UPDATE)
    assert found == [3]


@pytest.mark.parametrize("first", [["--update"], []], ids=["an update", "a plain run"])
def test_it_goes_on_after_a_kill(cli, monkeypatch, first):
    saved = []
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: 1 / 0)
        assert cli("solve", "in.jsonl", "-o", "out.csv", *first).status == 2
    monkeypatch.setattr(Journal, "save", lambda *piece: saved.append(piece))
    assert (cli(*UPDATE).status, saved, Path("out.csv.partial").exists()) == (0, [], False)
    assert len(read_results("out.csv")) == len(RECORDS)
