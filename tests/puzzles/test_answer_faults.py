"""No answer vanishes, meets another board than its own, or is read as it was not meant."""

import cProfile
import csv
import json
import pstats
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import batch2048
from batch2048.puzzles.grading import ids
from tests.support import write_jsonl

# Their solutions are LU for 8, LUL for 16, and U for 8.
GRIDS = [[2, 2], [0, 4]], [[2, 2], [4, 8]], [[4, 0], [4, 0]]
BOARDS = [{"id": f"p{number}", "board": grid} for number, grid in enumerate(GRIDS, 1)]


@pytest.fixture
def grade(cli):
    def run(answers, *options, boards=BOARDS, name="a.csv"):
        if isinstance(answers, str):
            Path(name).write_text(answers, "utf-8")
        else:
            name = write_jsonl("a.jsonl", answers)
        return cli("grade", write_jsonl("boards.jsonl", boards), name, "-o", "-", *options)

    return run


def verdicts(ended):
    return [row["verdict"] for row in ended.rows if row["verdict"] != "missing"]


awkward = st.lists(st.sampled_from([*"#/`~-=',;|\" \n\t[{a1", "//", "```", "id", "2 2/4 4", "sep="]), max_size=4).map(
    "".join
)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(awkward, awkward | st.just("p1"), awkward | st.just("LU")), min_size=1, max_size=5),
    st.permutations(range(3)),
    st.sampled_from(["a.csv", "a.tsv", "a.jsonl"]),
)
def test_every_record_gives_a_row(cli, records, order, name):
    header = ["note", "id", "moves"]
    records = [record for record in records if "".join(record).strip()]  # an empty row is no record
    with open(name, "w", newline="") as file:
        rows = [[row[index] for index in order] for row in [header, *records]]
        csv.writer(file, delimiter="," if name == "a.csv" else "\t").writerows(rows)
    write_jsonl("a.jsonl", [dict(zip(header, record)) for record in records])
    graded = batch2048.grade(BOARDS, name).query("verdict != 'missing'")
    assert list(graded["id"]) == [record[1] for record in records]


def test_a_reply_that_starts_as_a_remark(grade):
    assert verdicts(grade("reply,id,moves\nfirst,p1,LU\n## So: right,p1,R\n")) == ["optimal", "worse"]


def test_glossed_moves(grade):
    assert verdicts(grade([{"id": "p1", "moves": "Left (L), Up (U)"}])) == ["optimal"]


def test_an_answer_that_holds_another_board(grade):
    held = ["4 0/0 4", GRIDS[1], "2 2 2/0 0 0/0 0 4", "2 2/0 4", GRIDS[0], [2, 2, 0, 4], "4", "see above", None]
    ended = grade([{"id": "p1", "Board": board, "moves": "LU", "max_tile": 8} for board in held])
    assert verdicts(ended) == ["unreadable"] * 3 + ["optimal"] * 6
    assert (ended.rows[0]["error"], ended.rows[0]["tile_correct"]) == (
        "a.jsonl, line 1: the answer holds another board than its id's",
        "",
    )


def test_an_answers_board_is_read_as_the_boards_are(grade):
    answers = [{"id": "p1", "grid": grid, "moves": "LU"} for grid in ("1 1/0 2", "2 2/0 4", "3 1/0 2")]
    ended = grade(answers, "--log2", "--column", "board=grid", boards=[{"id": "p1", "grid": "1 1/0 2"}])
    assert verdicts(ended) == ["optimal", "optimal", "unreadable"]


def test_an_answer_to_another_target_or_depth(grade):
    answers = [{"id": "p2", "moves": "LU", "target": target} for target in (8, 16, 64, "LUL")]
    assert verdicts(grade(answers)) == ["unreadable", "worse", "worse", "worse"]
    assert verdicts(grade(answers, "--target", 8)) == ["longer", "unreadable", "unreadable", "longer"]
    depths = "id,moves,depth\np1,LU,9\np1,LU,5.0\np1,LU,\np1,LU,deep\np1,LU,inf\n"
    assert verdicts(grade(depths)) == ["unreadable", "optimal", "optimal", "optimal", "unreadable"]
    assert "give --depth" in grade(depths).rows[0]["error"]
    assert verdicts(grade(depths, "--depth", 9))[:2] == ["optimal", "unreadable"]
    boards = [{"id": "p1", "board": GRIDS[0], "limit": 4}]
    assert verdicts(grade("id,moves,limit\np1,LU,3\n", "--column", "depth=limit", boards=boards)) == ["unreadable"]


def test_an_unused_target_among_the_boards_is_refused(grade):
    boards = [{"id": "p2", "board": GRIDS[1], "target": 8}]
    for options in ((), ("--by", "target")):
        ended = grade("id,moves\np2,\n", *options, boards=boards)
        assert (ended.status, ended.out) == (2, "")
        assert "--column target=target" in ended.err
    assert grade("id,moves\np2,\n", "--column", "target=target", boards=boards).status == 0
    assert grade("id,moves\np2,LUL\n", "--target", "all", boards=boards).status == 0
    for no_task in ("LUL", None):
        assert grade("id,moves\np2,LUL\n", boards=[boards[0] | {"target": no_task}]).status == 0
    with pytest.raises(ValueError, match=r"columns=\{'target': 'target'\}"):
        batch2048.grade(boards, [{"id": "p2", "moves": ""}])


def test_answers_that_are_expected_at_another_depth(grade):
    def ended(expected, *options):
        return grade("id,moves\np2,LUL\n", *options, boards=[{"id": "p2", "board": GRIDS[1], "expected": expected}])

    assert (ended(8).status, "--depth" in ended(8).err) == (2, True)
    assert verdicts(ended(8, "--depth", 2)) == ["too_long"]
    for graded in (ended(8, "--depth", 5), ended(999)):  # no depth makes 999
        assert (graded.status, "the search is what counts" in graded.err) == (0, True)


def test_answers_that_count_from_0(grade):
    answers = [{"doc": number, "said": [moves]} for number, moves in enumerate(["LU", "LUL", "U"])]
    options = "--answer-column", "id=doc", "--answer-column", "moves=said"
    ended = grade(answers, *options, boards=[{"board": grid} for grid in GRIDS])
    assert (ended.status, ended.out) == (2, "")
    assert "these boards have no ids and count from 1, and the answers count from 0" in ended.err

    def numbered(first):
        return [{"id": number, "board": grid} for number, grid in enumerate(GRIDS, first)]

    assert grade(answers, *options, boards=numbered(0)).status == 0


@pytest.mark.parametrize("form", ["{}", "b{}", "task-7/{:03}"])
@pytest.mark.parametrize(
    ("of_boards", "of_answers", "is_refused"),
    [
        ([1, 2, 3], [0, 1, 2], True),
        ([3, 1, 2], [0], True),
        ([1, 2, 3], [0, 1, 2, 3, 4], True),
        ([0, 1, 2], [1, 2, 3], True),
        ([2, 0, 1], [1, 2, 3, 4, 5], True),
        ([1, 2, 3], [0, 1, 2, 3], False),
        ([0, 1, 2], [0, 1, 2, 3, 4], False),
        ([1, 3, 5], [0, 1, 2, 3, 4, 5, 6], False),
        ([0, 1, 2], [1, 2], False),
    ],
)
def test_ids_that_are_shifted_by_one(grade, form, of_boards, of_answers, is_refused):
    boards = [{"id": form.format(number), "board": GRIDS[0]} for number in of_boards]
    ended = grade([{"id": form.format(number), "moves": "LU"} for number in of_answers], boards=boards)
    assert (ended.status == 2, "a neighbour of its board" in ended.err, not ended.out) == (is_refused,) * 3


@pytest.mark.parametrize("column", [{"moves": "expected_moves"}, {"max_tile": "expected"}])
@pytest.mark.parametrize(("first", "shift", "side"), [(0, 1, "before"), (1, -1, "after")])
def test_some_answers_that_are_shifted_by_one(column, first, shift, side):
    boards = batch2048.generate(60, length=(2, 4), seed=3, jobs=1).assign(id=range(first, first + 60))
    answers = boards[1:31][["id", *column.values()]]
    graded = batch2048.grade(boards, answers, answer_columns=column)
    assert batch2048.report(graded)["verdicts"].set_index("verdict")["rows"].to_dict().get("missing") == 30
    with pytest.raises(ValueError, match=f"29 of 30 answers solve the board {side} theirs"):
        batch2048.grade(boards, answers.assign(id=answers["id"] + shift), answer_columns=column)


def test_answers_that_suit_only_the_easier_boards_are_not_shifted():
    boards = [{"id": number, "board": GRIDS[number % 2]} for number in range(60)]
    graded = batch2048.grade(boards, [{"id": number, "moves": "LU"} for number in range(1, 60, 2)])
    assert set(graded["verdict"]) == {"worse", "missing"}


def test_answers_in_another_encoding_than_the_boards(cli):
    Path("a.tsv").write_text("id\tmoves\np1\t←↑\n", "utf-16")
    ended = cli("grade", write_jsonl("boards.jsonl", BOARDS[:1]), "a.tsv", "--answer-encoding", "utf-16")
    assert ended.out.startswith("1 of 1 right")


def test_ids_that_share_a_hash(monkeypatch):
    monkeypatch.setattr(ids, "_hashes", lambda names: np.array([len(name or "") for name in names.to_pylist()], int))
    known = ids.Ids(pa.array(["b", "aa", "a", "c", "7"]))
    sought = pa.array(["c", "a", None, "d", "aa", "7.0", "long", " b"])
    assert known.rows_of(sought).tolist() == [3, 2, -1, -1, 1, 4, -1, 0]


@pytest.mark.parametrize(
    "samples", [["LUL", "R"], ["left, up, left", "right"], [["L", "U", "L"], ["R"]], [["LUL", "R"]]]
)
def test_samples_are_never_joined(grade, samples):
    steps = {"id": "p1", "moves": ["left", "up"]}
    assert verdicts(grade([steps, {"id": "p2", "moves": ["LUL"]}])) == ["optimal"] * 2
    for answers in ([steps, {"id": "p2", "moves": samples}], f'id,moves\np1,LU\np2,"{samples}"\n'):
        ended = grade(answers)
        assert (ended.status, ended.out) == (2, "")
        assert "use --extract" in ended.err
    assert verdicts(grade([{"id": "p2", "moves": samples}], "--extract")) == ["optimal", "worse"]


def test_records_under_a_key(grade):
    samples = [{"id": name, "output": {"text": moves}} for name, moves in (("p1", "LU"), ("p2", "LUL"), ("p3", "U"))]
    document = json.dumps({"status": "done", "samples": samples, "set": {"boards": BOARDS}})
    assert "--answer-records samples" in grade(json.dumps({"samples": samples}), name="a.json").err
    ended = grade(document, "--answer-records", "samples", "--answer-column", "moves=output.text", name="a.json")
    assert verdicts(ended) == ["optimal"] * 3
    options = {"records": "set.boards", "answer_records": "samples", "answer_columns": {"moves": "output.text"}}
    assert list(batch2048.grade("a.json", "a.json", **options)["verdict"]) == ["optimal"] * 3


def test_na_states_nothing(grade):
    ended = grade("id,moves,max_tile\np1,LU,NA\np2,LUL,n/a\np3,NA,8\n")
    assert ended.err.startswith(
        "3 of 3 right (100%); 1 of 1 stated tiles are correct; 1 of the right ones gave no moves\n"
    )


@pytest.mark.parametrize("name", ["graded.csv", "graded.jsonl", "graded.parquet"])
def test_graded_rows_get_the_same_verdicts_again(cli, name):
    boards = [{"id": name, "board": GRIDS[0]} for name in ("-A1", "'=b", "skipped")] + [{"id": "still", "board": "2"}]
    answers = [("-A1", "- left\n- up", None), ("'=b", "", 8), ("'=b", None, 8), ("'=b", None, None), ("still", None, 2)]
    write_jsonl("a.jsonl", [dict(zip(("id", "moves", "max_tile"), answer)) for answer in answers])
    cli("grade", write_jsonl("boards.jsonl", boards), "a.jsonl", "-o", name)
    first, second = (batch2048.grade(boards, answers)[["id", "verdict"]] for answers in ("a.jsonl", name))
    assert list(first["verdict"].fillna("")) == ["optimal", "worse", "", "unreadable", "", "missing"]
    assert second.equals(first)


def test_by_a_column_of_the_boards_that_nothing_else_reads(cli):
    pd.DataFrame(BOARDS).assign(level=["x", "y", "z"]).to_parquet("boards.parquet")
    Path("a.csv").write_text("id,moves\np2,L\n")
    assert [row["level"] for row in cli("grade", "boards.parquet", "a.csv", "--by", "level", "-o", "-").rows] == list(
        "yxz"
    )


def test_the_work_grows_as_the_columns_do(grade):
    def calls(count):
        names = [f"note {number}" for number in range(count)]
        with cProfile.Profile() as profile:
            assert len(grade(f"id,moves,{','.join(names)}\np1,LU{',x' * count}\n", "--jobs", 1).rows[0]) == 9 + count
        return pstats.Stats(profile).total_calls

    calls(10)
    assert calls(800) < 5 * calls(200)


def test_a_new_key_in_every_record_is_no_new_column(grade):
    answers = [{"id": "p1", "moves": "LU", "run": "x", f"note {number}": [number]} for number in range(3000)]
    rows = grade(answers, "--by", "note 7").rows
    assert list(rows[0])[9:] == ["run", "note 7", "other_keys"]
    assert [rows[7]["note 7"], rows[7]["other_keys"], rows[2999]["other_keys"]] == ["[7]", "", '{"note 2999":[2999]}']


def test_results_for_rectangles_are_answers_to_their_own_boards():
    boards = [[[2, 2, 4, 0]], [[2], [2], [4], [0]], [[2, 2, 0], [0, 4, 8]]]
    assert set(batch2048.grade(boards, batch2048.solve_many(boards, shape="any"), shape="any")["verdict"]) == {
        "optimal"
    }
