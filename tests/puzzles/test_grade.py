import gzip
import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import batch2048
from batch2048.board import rules
from batch2048.pool import in_order
from batch2048.reports.tally import piles
from tests.support import ROOT, as_text, random_board, rows_of

# LU is the first way to 8, and RD another. `still` has nothing to gain.
BOARDS = "id,depth,board,level\nsmall,3,2 2/4 0,easy\nstill,3,2 4/4 2,hard\n"
RECORDS = [{"id": "small", "board": [[2, 2], [4, 0]], "depth": 3}]


@pytest.fixture
def grade(cli):
    Path("boards.csv").write_text(BOARDS)

    def run(answers, *options, name="answers.csv"):
        if not isinstance(answers, str):
            answers, name = "\n".join(map(json.dumps, answers)), "answers.jsonl"
        Path(name).write_text(answers, "utf-8")
        return cli("grade", "boards.csv", name, "-o", "-", *options)

    return run


def cells(ended, *names):
    return [tuple(row[name] for name in names) for row in ended.rows]


@pytest.mark.parametrize("target", [None, 16, "all"])
def test_every_sequence_against_the_rules_and_exhaustive(target):
    boards = [random_board(seed, 2 + seed % 4, 0.8, 3) for seed in range(24)]
    boards = [[row[: 1 + seed % 5] for row in board] if seed % 2 else board for seed, board in enumerate(boards)]
    sequences = ["".join(moves) for length in range(5) for moves in itertools.product(rules.MOVES, repeat=length)]
    options = {"depth": 3, "shape": "any", "target": target}
    best = batch2048.solve_many(boards, solver="exhaustive", **options)
    expected = []
    for board, tile, shortest in zip(boards, best["max_tile"], best["moves"]):
        for moves in sequences:
            if len(moves) > 3:
                expected.append("too_long")
            elif rules.largest_tile(rules.replay(board, moves)[-1]) < tile:
                expected.append("worse")
            else:
                expected.append("longer" if len(moves) > len(shortest) else "optimal")
    answers = ({"id": number, "moves": moves} for number in range(1, 25) for moves in sequences)
    assert list(batch2048.grade(boards, answers, **options)["verdict"]) == expected
    assert set(expected) == {"optimal", "longer", "worse", "too_long"}


def test_a_row_for_each_answer_and_then_for_each_missing_board(grade):
    ended = grade('run,id,moves,max_tile\na,small,"right, down",8\nb,small,ULU,4\nc,nobody,L,\nd,small,LX,8\n')
    assert ended.status == 1
    assert (
        ended.out.splitlines()[0] == "id,moves,max_tile,verdict,tile_correct,made_tile,best_tile,best_moves,error,run"
    )
    assert cells(ended, "id", "run", "moves", "verdict", "tile_correct", "made_tile", "best_moves") == [
        ("small", "a", "right, down", "optimal", "true", "8", "LU"),
        ("small", "b", "ULU", "longer", "false", "8", "LU"),
        ("nobody", "c", "L", "unreadable", "", "", ""),
        ("small", "d", "LX", "unreadable", "true", "", "LU"),
        ("still", "", "", "missing", "", "", ""),
    ]
    assert ended.rows[2]["error"] == "answers.csv, line 4: no board has the id 'nobody'"
    assert ended.rows[3]["error"].startswith("answers.csv, line 5: 'lx' is not a move")
    assert ended.err.startswith("1 of 5 right (20.0%); 2 of 3 stated tiles are correct")


@pytest.mark.parametrize(
    ("answers", "verdict", "tile_correct", "status"),
    [
        ("id,moves\nsmall,LU\nstill,\n", "optimal", "", 0),
        ("id,moves\nsmall,\nstill,\n", "worse", "", 1),
        ("id,moves\nsmall,LUL\nstill,\n", "longer", "", 1),
        ("id,max_tile\nsmall,8.0\nstill,4\n", "", "true", 0),
        ("id,max_tile\nsmall,4\nstill,4\n", "", "false", 1),
        ("id,max_tile\nsmall,\nstill,4\n", "unreadable", "", 1),
        ("id,max_tile\nsmall,eight\nstill,4\n", "unreadable", "false", 1),
        ("id,moves,max_tile\nsmall,,8\nstill,,4\n", "", "true", 0),
        ("id,moves,max_tile\nsmall,[],8\nstill,,4\n", "worse", "true", 1),
        ("id,moves,max_tile\nsmall,LU,eight\nstill,,4\n", "optimal", "false", 1),
        ("id,moves\nsmall,left,up\nstill,\n", "unreadable", "", 1),
        ([{"id": "small", "moves": "", "max_tile": 8}, {"id": "still", "moves": []}], "worse", "true", 1),
        ([{"id": "small", "moves": None, "max_tile": 8}, {"id": "still", "moves": []}], "", "true", 0),
        ([{"id": "small", "moves": ["←", "↑"]}, {"id": "still", "max_tile": 4}], "optimal", "", 0),
        ([{"id": "small"}, {"id": "still", "max_tile": 4}], "unreadable", "", 1),
        ([{"id": "small", "moves": [0, 2]}, {"id": "still", "max_tile": 4}], "unreadable", "", 1),
    ],
)
def test_moves_a_tile_or_both(grade, answers, verdict, tile_correct, status):
    ended = grade(answers)
    assert (*cells(ended, "verdict", "tile_correct")[0], ended.status) == (verdict, tile_correct, status)
    assert len(ended.rows) == 2
    assert bool(ended.rows[0]["error"]) == (verdict == "unreadable" or "eight" in answers)


def test_a_broken_record_costs_only_its_row(grade):
    ended = grade('{"id": "small", "mov\n{"moves": "L"}\n{"id": "small", "moves": "LU"}\n', name="answers.jsonl")
    assert [row["verdict"] for row in ended.rows] == ["unreadable", "unreadable", "optimal", "missing"]
    assert ended.rows[1]["error"] == "answers.jsonl, line 2: the answer has no id"


def test_no_answer_at_all(grade):
    for answers in ("", "id,moves\n"):
        assert cells(grade(answers), "id", "verdict") == [("small", "missing"), ("still", "missing")]


def test_a_board_that_is_not_solved(grade):
    Path("boards.csv").write_text(f"id,depth,board\nbad,3,2 3/4 0\nslow,99,{as_text(random_board(0, 20))}\n")
    ended = grade("id,moves,max_tile\nbad,L,4\nslow,L,4\n", "--time-limit", 1e-6)
    assert cells(ended, "verdict", "tile_correct", "best_tile") == [("ungraded", "", "")] * 2
    assert "line 2: '3' is not a power of two" in ended.rows[0]["error"]
    assert ended.status == 1


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.json", "a.jsonl.gz", "a.parquet", "shards/"])
def test_results_of_solve_are_all_optimal_in_any_format(cli, name):
    assert cli("solve", ROOT / "data/sample.csv", "-o", name).status == 0
    ended = cli("grade", ROOT / "data/sample.csv", name, "-o", "graded.parquet")
    assert (ended.status, ended.out.splitlines()[0]) == (0, "12 of 12 right (100%); 12 of 12 stated tiles are correct")
    assert set(pd.read_parquet("graded.parquet")["verdict"]) == {"optimal"}


def test_answers_from_a_pipe_under_other_names(cli):
    Path("boards.csv").write_text("game,board\ng,1 1/2 0\n")
    options = "--column", "id=game", "--log2", "--answer-column", "moves=reply.text", "--answer-column", "max_tile=tile"
    for id_name in ("id", "game"):
        answer = json.dumps({id_name: "g", "reply": {"text": "left up"}, "tile": 8})
        assert cli("grade", "boards.csv", "-", *options, stdin=answer).status == 0
        assert cli("grade", "boards.csv", "-", *options[:3], stdin=f"{id_name};moves\ng;LU\n").status == 0


def test_by_a_column_of_either_file(grade):
    answers = "id,moves,Run\nsmall,LU,a\nsmall,L,b\nsmall,RD,b\n"
    ended = grade(answers, "--by", "level", "--by", "run", "--by", "length", "--by", "verdict", "--json", "s.json")
    groups = json.loads(Path("s.json").read_text())["by"]
    assert {name: [(own["value"], own["right"], own["rows"]) for own in groups[name]] for name in groups} == {
        "level": [("easy", 2, 3), ("hard", 0, 1)],
        "run": [("a", 1, 1), ("b", 1, 2), (None, 0, 1)],
        "length": [("0", 0, 1), ("2", 2, 3)],
        "verdict": [("missing", 0, 1), ("optimal", 2, 2), ("worse", 0, 1)],
    }
    assert list(ended.rows[0])[-3:] == ["Run", "level", "length"]
    assert re.search(r"easy +3 +2 +66\.7%", ended.err)


def test_groups_are_bounded(grade, monkeypatch):
    monkeypatch.setattr(piles, "MOST_GROUPS", 2)
    ended = grade([{"id": "small", "moves": "LU", "try": number} for number in range(5)], "--by", "try")
    assert re.search(r"\(others\) +4 +3 ", ended.err)


def test_users_text_stays_text(grade, cli):
    answer = {"id": "small", "moves": "=1+1", "board": '=a,"b"', "depth": "007", "verdict": "<b>", "error": "mine"}
    row = grade([answer], "--by", "board", "--html", "page.html").rows[0]
    assert (row["moves"], row["board"], row["input_verdict"], row["input_error"]) == (
        "'=1+1",
        '\'=a,"b"',
        "<b>",
        "mine",
    )
    cli("grade", "boards.csv", "answers.jsonl", "-o", "graded.json")
    written = json.loads(Path("graded.json").read_text())[0]
    assert (written["board"], written["depth"]) == (answer["board"], "007")


def test_many_blocks_in_workers_and_a_late_column(cli, monkeypatch):
    monkeypatch.setattr(in_order, "SMALL_JOB_SECONDS", -1)
    Path("boards.csv").write_text(BOARDS)
    answers = [{"id": "small", "moves": ("LU", "L")[number % 2], "try": number} for number in range(100_000)]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [*answers, {"id": "still", "moves": "", "late": "yes"}])))
    assert cli("grade", "boards.csv", "a.jsonl", "-o", "g.csv.gz", "--jobs", 2).out.startswith(
        "50,001 of 100,001 right"
    )
    rows = rows_of(gzip.decompress(Path("g.csv.gz").read_bytes()).decode())
    assert [(row["try"], row["verdict"], row["late"]) for row in rows] == [
        *((str(number), ("optimal", "worse")[number % 2], "") for number in range(100_000)),
        ("", "optimal", "yes"),
    ]


def test_the_depth_of_a_folder_of_tests_holds(cli):
    cli("generate", "--length", 7, "--count", 2, "-o", "tests/")
    answers = cli("generate", "--length", 7, "--count", 2).out.replace("expected_moves", "moves")
    assert cli("grade", "tests", "-", stdin=answers)[::2] == (0, "")
    Path("tests/depth.txt").unlink()
    ended = cli("grade", "tests", "-", stdin=answers)
    assert (ended.status, "with --depth" in ended.err) == (2, True)
    assert cli("grade", "tests", "-", "--depth", 7, stdin=answers)[::2] == (0, "")


@pytest.mark.parametrize(
    ("answers", "options", "words"),
    [
        ("name,moves\nsmall,L\n", "", "no column 'id' among 'name', 'moves'; name it with --answer-column id=NAME"),
        ("small,L\n", "", "--answer-column id=NAME"),
        ("id,reply\nsmall,L\n", "", "--answer-column moves=NAME"),
        ([{"id": "small", "reply": "L"}], "", "--answer-column moves=NAME"),
        ("id,moves\nsmall,L\n", "--answer-column id=game", "no column 'game'"),
        ("id,moves\nsmall,L\n", "--answer-column tile=x", "is not ROLE=NAME"),
        ("id,moves\nsmall,L\n", "--by levle", "neither file has a column 'levle'; there are"),
        ("id,moves\nsmall,L\n", "--column id=depth", "several boards have the id '3'"),
        ("id,moves\nsmall,L\n", "-o answers.csv", "also an input"),
        ("id,moves\nsmall,L\n", "--json boards.csv", "also an input"),
        ("id,moves\nsmall,L\n", "--answer-label :", "is no name"),
    ],
)
def test_what_cannot_be_graded(grade, answers, options, words):
    ended = grade(answers, *options.split())
    assert (ended.status, ended.out) == (2, "")
    assert words in ended.err


def test_bare_numbers_are_no_answers(grade):
    ended = grade("16\n8\n", name="answers.txt")
    assert (ended.status, ended.out) == (2, "")
    assert "no column 'id'" in ended.err


def test_the_api_takes_frames():
    boards = pd.DataFrame(RECORDS).assign(level=3)
    answers = pd.DataFrame({"id": ["small"] * 3, "moves": [["left", "up"], "U", None], "max_tile": [8, None, 4]})
    frame = batch2048.grade(boards, answers.set_index("id"), by="level")
    assert list(frame["verdict"].fillna("")) == ["optimal", "worse", ""]
    assert frame["tile_correct"].tolist() == [True, pd.NA, False]
    assert list(frame["level"]) == ["3"] * 3
    assert batch2048.grade(RECORDS, [{"id": 1, "moves": "L"}])["error"][0] == "answers, item 1: no board has the id '1'"
    for bad in ({"answer_columns": {"tile": "x"}}, {"by": "absent"}, {"depth": -1}):
        with pytest.raises(ValueError):
            batch2048.grade(RECORDS, answers, **bad)


@pytest.mark.parametrize(
    "index", [[2, 0, 1], [5, 6, 9], ["c", "a", "b"], pd.MultiIndex.from_tuples([("x", 2), ("x", 1), ("y", 0)])]
)
def test_verdicts_are_assigned_to_their_own_answers(index):
    boards = [*RECORDS, {"id": "skipped", "board": "2"}, {"id": "too", "board": "4"}]
    answers = pd.DataFrame({"id": "small", "moves": ["LU", "L", "ULU"]}, index)
    graded = batch2048.grade(boards, answers)
    answers["verdict"] = graded["verdict"]
    assert list(answers["verdict"]) == ["optimal", "worse", "longer"]
    assert (len(graded), graded.index.is_unique) == (5, True)


def test_samples_share_the_label_of_their_answer():
    answers = pd.DataFrame({"id": "small", "moves": [["LU", "L"], ["ULU"]]})
    assert list(batch2048.grade(RECORDS, answers, extract=True).index) == [0, 0, 1]


def test_parquet_files_have_types(cli):
    cli("generate", "--length", "2-3", "--depth", 10, "--count", 4, "-o", "set.parquet")
    assert pq.read_table("set.parquet")["depth"].to_pylist() == [10.0] * 4
    own = {"tokens": [7, None], "cost": [0.1, 1e-9], "cut": [True, False], "at": pd.to_datetime(["2026-01-02"] * 2)}
    answers = pa.table({"id": ["b1", "b2"], "moves": ["L", "R"], "code": ["007", "1"], **own})
    pq.write_table(answers, "a.parquet")
    cli("grade", "set.parquet", "a.parquet", "--by", "depth", "--by", "length", "--by", "size", "-o", "graded.parquet")
    graded = pq.read_table("graded.parquet")
    assert graded.select(answers.column_names)[:2].equals(answers)
    assert [(graded[name].type, graded[name][3].as_py()) for name in ("depth", "length", "size")] == [
        (pa.float64(), 10),
        (pa.int64(), 3),
        (pa.int64(), 4),
    ]
    Path("a.csv").write_text("id,moves,depth,length,tokens\nb1,L,10,long,7\n")
    cli("grade", "set.parquet", "a.csv", "-o", "graded.parquet")
    assert pq.read_table("graded.parquet", columns=["depth", "length", "tokens"]).to_pylist()[0] == {
        "depth": 10.0,
        "length": "long",
        "tokens": "7",
    }


def test_only_graded_rows_are_replaced(grade):
    Path("mine.csv").write_text("id,note\n")
    assert "holds no graded rows" in grade("id,moves\nsmall,L\n", "-o", "mine.csv").err
    assert [grade("id,moves\nsmall,L\n", "-o", "graded.csv").status for _ in range(2)] == [1, 1]


def test_move_takes_moves_as_people_write_them():
    for written in ("LU", "left, up", "←↑", ["l", "U"]):
        assert batch2048.move([[2, 2], [4, 0]], written) == [[8, 0], [0, 0]]


def test_the_sample_files_are_made_as_said(cli):
    puzzles, answers = (ROOT / "data/puzzles" / name for name in ("puzzles.jsonl", "answers.jsonl"))
    options = "--length", "2-6", "--distinct", "--unique-first-move", "--seed", 1, "--format", "jsonl"
    assert cli("generate", *options).out == puzzles.read_text()
    assert (
        subprocess.check_output([sys.executable, ROOT / "scripts/players.py", puzzles], text=True)
        == answers.read_text()
    )
    cli("grade", puzzles, answers, "--by", "length", "--by", "player", "--html", "page.html")
    assert "Accuracy by length and player" in Path("page.html").read_text("utf-8")


def test_ids_that_were_padded_or_became_floats():
    boards = [{"id": name, "board": [[2, 2], [0, 0]]} for name in ("7", "8", "8.0", "a")]
    graded = batch2048.grade(boards, [{"id": name, "moves": "L"} for name in ("7.0", "8.0", " a ", "a.0")])
    assert list(graded["verdict"]) == ["optimal"] * 3 + ["unreadable", "missing"]
    assert graded["id"][4] == "8"


def test_an_empty_answer_under_two_spellings_of_its_name(grade):
    ended = grade([{"id": "small", "Moves": "LU"}, {"id": "still", "moves": ""}])
    assert cells(ended, "verdict") == [("optimal",), ("optimal",)]


def test_a_broken_record_is_not_played(grade):
    assert cells(grade("id,moves\nsmall,L,U\n"), "verdict", "made_tile")[0] == ("unreadable", "")


def test_by_a_column_that_only_a_later_shard_has(cli):
    Path("boards.csv").write_text(BOARDS)
    Path("answers").mkdir()
    Path("answers/1.csv").write_text("id,moves\nsmall,LU\n")
    Path("answers/2.csv").write_text("id,moves,model\nsmall,LU,m\n")
    assert cells(cli("grade", "boards.csv", "answers", "--by", "model", "-o", "-"), "model", "verdict") == [
        ("", "optimal"),
        ("m", "optimal"),
        ("", "missing"),
        ("m", "missing"),
    ]
    ended = cli("grade", "boards.csv", "answers", "--by", "modle", "-o", "-")
    assert (ended.status, ended.out, "neither file has a column 'modle'" in ended.err) == (2, "", True)
