"""No record vanishes, drawn boards are read, and every hint is true."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048 import read_results, solve_many
from batch2048.board.values.names import MAX_RECORD
from batch2048.inputs import json_records
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import sources_of

BOARD = "2 2/0 4"
STARTS = ["", "#", "# ", "## Answer:", "//", "```", "~~~", "---", "sep=", "id", "board", '"', "\n", " ", "2 2 2 2"]
CELLS = st.builds(str.__add__, st.sampled_from(STARTS), st.text("a1 ,;|\t#\n\"'", max_size=3))


def written(path, header, rows, separator=","):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    return path


def solved(cli, name, text, *options):
    Path(name).write_text(text, encoding="utf-8")
    return cli("solve", name, "--quiet", *options)


@given(
    st.lists(st.tuples(CELLS, CELLS, st.sampled_from([BOARD, "[[null,2],[2,4]]", ". 2/2 4", "none", "#"])), min_size=1),
    st.permutations(["id", "note", "board"]),
    st.sampled_from(",;\t"),
)
@settings(max_examples=60)
def test_every_record_gives_a_row(tmp_path, records, header, separator):
    rows = [[record[("id", "note", "board").index(name)] for name in header] for record in records]
    found = solve_many(written(tmp_path / "in.csv", header, rows, separator), keep="note", jobs=1)
    assert list(found["note"].fillna("")) == [note for _, note, _ in records]


@given(st.lists(st.tuples(CELLS, st.sampled_from(["p1", "#2", "7"]), CELLS), min_size=1))
def test_every_answer_is_a_record(tmp_path, answers):
    [source] = sources_of(written(tmp_path / "answers.csv", ["reply", "id", "moves"], answers))
    assert sum(map(len, source.blocks(Reading(anchor="id")))) == len(answers)


DRAWN = [
    "2|2\n0|4",
    "2 2\n. 4",
    "2 2\r\n_ 4\r\n",
    "| 2 | 2 |\n| - | 4 |",
    "+---+---+\n| 2 | 2 |\n| _ | 4 |\n+---+---+",
    "+---+---+\r\n| 2 | 2 |\r\n+---+---+\r\n|   | 4 |\r\n+---+---+\r\n",
    "+-----------+\n|  2    2   |\n|  .    4   |\n+-----------+\n",
    "┌───┬───┐\n│ 2 │ 2 │\n├───┼───┤\n│ · │ 4 │\n└───┴───┘\n",
]


@pytest.mark.parametrize("shape", [None, "any"])
def test_drawn_boards(shape):
    texts = [*DRAWN, "2|2/0|4", "2 2|0 4", "2 2|. 4\n", "[[2, 2], [_, 4]]", "[2|2]\n[0|4]"]
    assert list(solve_many(texts, shape=shape)["board"]) == [BOARD] * len(texts)
    assert set(solve_many(["-", ".", "---", "- - - -", "2 2/-2 4", "2 2/.5 4", "2 2/-- 4"], shape=shape)["status"]) == {
        "invalid"
    }


@pytest.mark.parametrize("text", DRAWN)
def test_files_of_drawn_boards(cli, text):
    ended = solved(cli, "in.txt", "Two boards\n" * text.startswith("+") + f"{text}\n\n{text}")
    assert ([row["board"] for row in ended.rows], ended.err) == ([BOARD] * 2, "")


def test_a_direction_is_not_taken_for_a_depth(cli):
    ended = solved(cli, "in.txt", "1\n2 left\n2 2\n0 4\n")
    assert ended.status == 2
    assert "the line 2 left is not a size; a size stands alone" in ended.err
    assert "--" not in ended.err


@pytest.mark.parametrize(("count", "indent"), [(3, None), (3, 2), (12_000, 2)])
def test_records_under_a_key(cli, count, indent):
    steps = [{"board": [[2, 2], [0, 4]], "reward": float("nan")}] * (count - 1) + [{"board": [[100]]}]
    text = json.dumps({"title": "log", "tags": ["a"], "run": {"steps": steps}}, indent=indent)
    assert solved(cli, "in.json", text).err.endswith("use --records run.steps\n")
    assert cli("solve", "-", stdin=text).err.endswith("use --records run.steps\n")
    assert cli("solve", "in.json", "--records", "steps").err.endswith("no list at 'steps'; use --records run.steps\n")
    rows = cli("solve", "in.json", "--records", "run.steps").rows
    assert [row["max_tile"] for row in rows] == ["8"] * (count - 1) + [""]
    line = text.count("\n", 0, text.rindex("{")) + 1
    assert rows[-1]["error"].startswith(f"in.json, line {line}: ")


def test_a_record_may_hold_a_list(cli):
    text = json.dumps({"board": BOARD, "history": [{"board": "2"}] * 9})
    assert [row["board"] for row in solved(cli, "in.json", text).rows] == [BOARD]
    assert "--records is for a .json or .jsonl file" in solved(cli, "in.csv", "board\n2\n", "--records", "a").err


def test_only_an_array_may_be_of_any_size(cli, monkeypatch):
    monkeypatch.setattr(json_records, "_MOST_DECODED_WHOLE", 100)
    records = [{"board": BOARD}] * 20
    assert len(solved(cli, "in.json", json.dumps(records)).rows) == 20
    assert "the limit for that is" in solved(cli, "in.json", json.dumps({"a": records}), "--records", "a").err


def test_the_lines_of_a_long_cell_are_no_records(cli):
    ended = solved(cli, "in.csv", 'board,note\n2,a\n2,"' + f"2,{'b' * 98}\n" * 14_000 + '"\n4,c\n')
    assert [row["max_tile"] for row in ended.rows] == ["2", "", "4"]
    assert ended.rows[1]["error"] == "in.csv, line 3: the record is longer than the limit of 1 MB"
    ended = solved(cli, "in.csv", 'board,note\n2,a\n2,"' + f"2,{'b' * 998}\n" * 9000 + '"\n4,c\n')
    assert ended.status == 2
    assert "in.csv, line 3: the record is longer" in ended.err


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json"])
def test_the_result_of_the_longest_record_can_be_read(cli, kind):
    note = "\x1b" * (MAX_RECORD - len(BOARD) - 1)
    assert solved(cli, "in.csv", f"board,note\n{BOARD},{note}\n", "--keep", "note", "-o", f"out.{kind}").status == 0
    assert cli("solve", f"out.{kind}", "-o", "again.csv").status == 0
    assert read_results(f"out.{kind}")["note"][0] == read_results("again.csv")["note"][0] == note


def test_a_target_column_is_not_ignored_silently(cli):
    assert "--column target=target" in solved(cli, "in.csv", f"board,target\n{BOARD},4\n").err
    for options in ("--column", "target=target"), ("--keep", "target"), ("--target", 8):
        assert cli("solve", "in.csv", "--quiet", "-o", "out.csv", *options).err == ""
    assert cli("solve", "out.csv", "--quiet").err == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ("solve", "s3://bucket/in.csv"),
        ("solve", "in.csv", "-o", "s3://bucket/out/"),
        ("solve", "in.csv", "-o", "s3://bucket/out.csv"),
        ("compare", "in.csv", "--solver", "fast", "--html", "s3://bucket/out.html"),
        ("report", "s3://bucket/out/"),
        ("generate", "--count", 1, "-o", "s3://bucket/tests/"),
    ],
)
def test_only_local_paths(cli, arguments):
    Path("in.csv").write_text("board\n2\n")
    ended = cli(*arguments)
    assert ended.status == 2
    assert "s3:// paths are not supported" in ended.err
    assert list(Path().iterdir()) == [Path("in.csv")]
