"""Files that once were misread without a word, or cost a row. Each kind has its right value here."""

import bz2
import datetime
import io
import lzma
import uuid
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import batch2048
from batch2048 import read_results, solve_many
from tests.support import SHARED, needs_shared, write_jsonl

A, B = "2 0 0 2/4 0 0 0/8 0 0 0/16 0 0 0", "0 0 0 64/0 0 0 0/0 0 0 0/0 0 0 64"
LINES = f"{A}/{B}/".replace("/", "\n")
COMMAS = LINES.replace(" ", ",")
LISTS = "".join(f"[{line}]\n" for line in COMMAS.split())
SMALL, OTHER = "2 2/0 4", "8 8/0 0"
JUDGE = "2\n2 2\n0 4\n2\n8 8\n0 0\n"
RECORDS = f'{{"board": "{SMALL}"}}\n{{"board": "{OTHER}"}}\n'
TABLE = f"board\n{SMALL}\n{OTHER}\n"


def solved(cli, name, text, *options):
    Path(name).write_text(text)
    return cli("solve", name, "--quiet", *options)


def found(ended, *columns):
    return [tuple(row[name] for name in columns) if len(columns) > 1 else row[columns[0]] for row in ended.rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spaces.txt", LINES),
        ("commas.csv", COMMAS),
        ("header.csv", f"col1,col2,col3,col4\n{COMMAS}"),
        ("pandas.csv", ",0,1,2,3\n" + "".join(f"{n},{line}\n" for n, line in enumerate(COMMAS.split()))),
        ("lists.jsonl", LISTS),
        ("lists.json", "[" + ",".join(LISTS.split()) + "]"),
    ],
    ids=lambda value: value[:12],
)
def test_lines_of_four_numbers_are_refused_until_a_shape_settles_them(cli, name, text):
    refused = solved(cli, name, text)
    assert (refused.status, refused.out) == (2, "")
    assert "--shape 4x4" in refused.err
    assert "--shape 2x2" in refused.err
    assert found(cli("solve", name, "--shape", "2x2"), "size") == ["2"] * 8
    with pytest.raises(ValueError, match=r"shape='4x4'.*shape='2x2'"):
        solve_many(name)
    assert list(solve_many(name, shape="4x4")["board"]) == [A, B]
    grids = cli("solve", name, "--quiet", "--shape", "4x4")
    assert (found(grids, "id", "board", "max_tile"), grids.err) == ([("1", A, "32"), ("2", B, "128")], "")


def test_a_stacked_grid_takes_its_other_columns_from_its_first_line(cli):
    lines = "".join(f"{'ab'[n // 4]},{line},{n // 4}\n" for n, line in enumerate(COMMAS.split()))
    ended = solved(cli, "in.csv", f"id,c1,c2,c3,c4,depth\n{lines}", "--shape", "4x4")
    assert found(ended, "id", "depth", "board") == [("a", "0", A), ("b", "1", B)]


def test_a_stacked_grid_that_is_short_is_invalid_and_a_blank_line_stops_the_damage(cli):
    short = A.replace("/16 0 0 0", "//") + B
    ended = solved(cli, "in.txt", short.replace("/", "\n"), "--shape", "4x4")
    assert found(ended, "board") == ["", B]
    assert "in.txt, line 1: the board is 3 × 4, but the shape is given as 4x4" in ended.out


@pytest.mark.parametrize(
    ("text", "said", "options", "rows"),
    [
        (f"2\n{COMMAS}", "--shape 4x4", ["--shape", "4x4"], [("5", A), ("5", B)]),
        (f"2\n{LINES}", "--shape 4x4", ["--shape", "4x4"], [("5", A), ("5", B)]),
        (f"4\n{LINES * 2}", "--shape 4x4", ["--shape", "4x4"], [("5", A), ("5", B)] * 2),
        ("2\n2 3\n2 2\n0 4\n2 1\n8 8\n0 0\n", "judge-depth", ["--format", "judge-depth"], [("3", SMALL), ("1", OTHER)]),
        ("2 2\n2 2\n0 4\n", "judge-depth", ["--format", "judge-depth"], [("2", SMALL)]),
        ("4 7\n" + A.replace("/", "\n"), "judge-depth", ["--format", "judge-depth"], [("7", A)]),
    ],
    ids=range(6),
)
def test_other_judges_layouts_name_their_option(cli, text, said, options, rows):
    refused = solved(cli, "in.txt", text)
    assert (refused.status, refused.out) == (2, "")
    assert said in refused.err
    assert "--log2" not in refused.err
    assert found(cli("solve", "in.txt", *options), "depth", "board") == rows


@pytest.mark.parametrize(
    ("text", "boards"),
    [
        (f"2\n{JUDGE}", [SMALL, OTHER]),
        ("1\n2\n2 2\n0 4\n", [SMALL]),
        ("2\n1\n4\n1\n8\n", ["4", "8"]),
        ("1\n4\n1\n8\n", ["4", "8"]),
        ("1\n2\n2\n2 2\n0 4\n", ["2", SMALL]),
        (f"100\n{JUDGE * 50}", [SMALL, OTHER] * 50),
    ],
    ids=range(6),
)
def test_a_count_of_cases_is_told_from_a_size(cli, text, boards):
    ended = solved(cli, "in.txt", text)
    assert (found(ended, "id", "board"), ended.err) == ([(str(n), board) for n, board in enumerate(boards, 1)], "")


def test_a_count_that_does_not_match_is_named(cli):
    fewer = solved(cli, "in.txt", f"3\n{JUDGE}")
    assert (fewer.status, found(fewer, "max_tile")) == (1, ["8", "16", ""])
    assert "line 1: the count of boards is 3, but the file has 2" in fewer.rows[2]["error"]
    more = solved(cli, "in.txt", f"3\n{JUDGE * 2}")
    assert (more.status, len(more.rows)) == (0, 4)
    assert "the count of boards is 3, but the file has 4" in more.err


def test_a_header_that_is_no_size_gets_no_hint_about_exponents(cli):
    assert "--log2" not in solved(cli, "in.txt", f"{JUDGE}2 3\n2 2\n0 4\n").out


def test_answers_in_ans_files(cli):
    Path("tests").mkdir()
    for name, text in {"1.in": JUDGE[:10], "1.ans": "16\n", "2.in": JUDGE[10:], "2.sol": "16\n"}.items():
        Path("tests", name).write_text(text)
    ended = cli("solve", "tests")
    assert (ended.status, found(ended, "max_tile", "expected")) == (1, [("8", "16"), ("16", "16")])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("comment.jsonl", f"# two puzzles\n{RECORDS}// the end\n"),
        ("fence.jsonl", f"```jsonl\n{RECORDS}```\n"),
        ("fence.json", "```json\n[" + RECORDS.replace("\n", ",\n", 1) + "]\n```\n"),
        ("comment.json", "// two puzzles\n[" + RECORDS.replace("\n", ", // one\n", 1) + "]\n"),
        ("fence.csv", f"```csv\n{TABLE}```\n"),
        ("comment.csv", f"id,board\n,{SMALL}\n# harder: from set 2\n#\n,{OTHER}\n"),
        ("bare.csv", f"# two puzzles\n{SMALL}\n# harder\n{OTHER}\n"),
        ("wide.csv", "```\nr1c1,r1c2,r2c1,r2c2\n2,2,0,4\n# 2 is next\n8,8,0,0\n```\n"),
        ("markdown.txt", f"| id | board |\n|---|---|\n|| {SMALL} |\n|| {OTHER} |\n".replace("||", "| |")),
        ("grids.txt", "```\n2 2\n0 4\n\n# next\n8 8\n0 0\n```\n"),
        ("fence.txt", f"```text\n{JUDGE}```\n"),
        ("rule.txt", JUDGE.replace("2 2", "---\n2 2")),
        ("inside.txt", JUDGE.replace("0 4", "# the last row\n0 4")),
    ],
    ids=lambda value: value[:14],
)
def test_what_is_not_data_costs_no_row(cli, name, text):
    for ended in (solved(cli, name, text), cli("solve", "-", "--quiet", stdin=text)):
        assert (found(ended, "id", "board"), ended.err) == ([("1", SMALL), ("2", OTHER)], "")


def test_an_id_that_starts_like_a_comment_is_still_a_record(cli):
    ids = ["#1", "# two", "//3", "#4", "```"]
    write_jsonl("in.jsonl", [{"id": id, "board": SMALL if n % 2 else "100"} for n, id in enumerate(ids * 2)])
    cli("solve", "in.jsonl", "-o", "out.csv")
    assert list(read_results("out.csv")["id"]) == ids * 2
    ended = solved(cli, "in.csv", f"id,board\n# one,{SMALL}\n#2,\n")
    assert found(ended, "id", "status") == [("# one", "ok"), ("#2", "invalid")]


def test_what_python_writes_beside_the_board_does_no_harm(cli):
    records = [{"id": "a NaN", "board": SMALL, "loss": [np.nan, -np.inf], "expected": np.nan, "depth": np.inf}]
    records += [{"id": "x\udc00😀", "board": SMALL}, {"id": "b", "board": [[np.nan]]}]
    ended = cli("solve", write_jsonl("in.jsonl", records))
    assert found(ended, "id", "depth", "max_tile") == [("a NaN", "inf", "8"), ("x\\udc00😀", "5", "8"), ("b", "5", "")]
    assert list(solve_many(records[1:2])["id"]) == ["x\\udc00😀"]


@pytest.mark.parametrize("first", ['a,"2 2/0 4', '"a"x,2 2/0 4', "a,2 2/0"])
def test_a_broken_first_record_is_a_row(cli, first):
    ended = solved(cli, "in.csv", f'{first}\nb,"{OTHER}"\n')
    assert (ended.status, found(ended, "max_tile")) == (1, ["", "16"])


@pytest.mark.parametrize("name", ["answer", "Expected Output", "solution"])
def test_an_answer_under_another_name_gets_a_notice(cli, name):
    assert f"expected={name}" in solved(cli, "in.csv", f"board,{name}\n{SMALL},4\n").err
    ended = cli("solve", "in.csv", "--quiet", "--column", f"expected={name}")
    assert (ended.status, found(ended, "expected", "correct"), ended.err) == (1, [("4", "false")], "")


def test_columns_by_name_and_by_path(cli):
    records = [
        {"game": {"no": 7}, "id": "unused", "steps": [{"cells": [1, 1, 0, 2]}], "final": {"cells": [3, 3, 0, 0]}}
    ]
    write_jsonl("in.jsonl", records)
    pq.write_table(pa.Table.from_pylist(records), "in.parquet")
    columns = {"id": "game.no", "board": "final.cells"}
    for source in ("in.jsonl", "in.parquet", records):
        assert solve_many(source, log2=True, columns=columns)[["id", "board"]].values.tolist() == [["7", OTHER]]
    assert found(cli("solve", "in.jsonl", "--log2", "--column", "board=steps.-1.cells"), "board") == [SMALL]
    assert (
        "--column id=absent"
        in cli("solve", "in.jsonl", "--column=board=final.cells", "--column=id=absent", "--log2").err
    )


@pytest.mark.parametrize("names", ["cellX{}Y{}", "col-{}-row-{}", "x{}y{}", "tile x={} y={}", "c{}r{}"])
def test_the_column_may_be_named_first(cli, names):
    header = ",".join(names.format(x, y) for y in (0, 1) for x in (0, 1))
    assert found(solved(cli, "in.csv", f"{header}\n2,4,8,16\n"), "board") == ["2 4/8 16"]


def test_a_small_board_in_the_first_columns_is_not_taken_for_a_large_one(cli):
    header = "size," + ",".join(f"c{cell}" for cell in range(9))
    ended = solved(cli, "in.csv", f"{header}\n2,2,2,0,4,,,,,\n3,2,2,0,4,,,,,\n")
    assert found(ended, "board") == ["", "2 2 0/4 0 0/0 0 0"]
    assert "the size is 2" in ended.rows[0]["error"]


@pytest.mark.parametrize("odd", ["id,board", "#", "", ",", '"id","board"', "\ufeffid,board"])
def test_one_line_that_is_no_record_is_found_among_many(cli, odd):
    records = f"a,{SMALL}\n" * 100
    assert found(solved(cli, "in.csv", f"id,board\n{records}{odd}\n{records}"), "board") == [SMALL] * 200


@pytest.mark.parametrize("before", [[], ["first.csv"]])
def test_a_named_key_may_come_late_but_must_come(cli, before):
    Path("first.csv").write_text(f"board,answer\n{SMALL},8\n")
    write_jsonl("late.jsonl", [{"board": SMALL}] * 9000 + [{"board": SMALL, "answer": 8}])
    write_jsonl("never.jsonl", [{"board": SMALL}] * 9000)
    assert cli("solve", *before, "late.jsonl", "--column", "expected=answer").rows[-1]["correct"] == "true"
    assert "never.jsonl: no column matches" in cli("solve", *before, "never.jsonl", "--column", "expected=answer").err


def test_hex_boards(cli):
    text = "id,board\na,0000000000000011\nb,0xA000000000000001\nc,12g4\n"
    for options in ([], ["--log2"]):
        assert all("--hex" in error for error in found(solved(cli, "in.csv", text, *options), "error")[:2])
    zeros = "0 0 0 0/0 0 0 0"
    forward = [f"{zeros}/0 0 0 0/0 0 2 2", f"1024 0 0 0/{zeros}/0 0 0 2", ""]
    assert found(cli("solve", "in.csv", "--hex", "forward"), "board") == forward
    assert found(cli("solve", "in.csv", "--hex", "reverse"), "board")[0] == f"2 2 0 0/0 0 0 0/{zeros}"
    bare = solved(cli, "in.txt", "0x11\na000000000000001\n", "--hex", "forward", "--shape", "4x4")
    assert found(bare, "board") == forward[:2]
    assert "--shape 4x4" in solved(cli, "in.txt", "0x1100\na000000000000001\n", "--hex", "forward").err


def test_masked_cells_are_empty():
    board = np.ma.masked_equal([[2, 2], [64, 4]], 64)
    assert batch2048.solve(board).max_tile == 8
    assert batch2048.move(board, "L") == [[4, 0], [4, 0]]
    for dataset in (board[None], board[None].astype(float), [board], [list(board)], pd.DataFrame({"board": [board]})):
        assert list(solve_many(dataset)["board"]) == [SMALL]


def test_parquets_types_as_text(cli, tmp_path):
    id, day = uuid.UUID(int=7), datetime.datetime(2020, 1, 2)
    columns = {
        "id": pa.array([id.bytes], pa.uuid()),
        "board": [SMALL],
        "short": pa.array([0.1], pa.float32()),
        "shorts": pa.array([[0.1]], pa.list_(pa.float32())),
        "times": pa.array([[day]], pa.list_(pa.timestamp("ns"))),
        "group": pa.array(["a"]).dictionary_encode(),
        "pairs": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    [row] = cli("solve", tmp_path / "in.parquet", *(f"--keep={name}" for name in list(columns)[2:])).rows
    assert [row[name] for name in ("id", "short", "shorts", "group", "pairs")] == [
        str(id),
        "0.1",
        "[0.1]",
        "a",
        '[["k",1]]',
    ]
    assert row["times"].replace("T", " ") == '["2020-01-02 00:00:00"]'


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("in.csv", data)
    return packed.getvalue()


@pytest.mark.parametrize(("kind", "pack"), [("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)])
def test_other_compressions_are_named(cli, kind, pack):
    for name in (f"in.csv.{kind}", "in.csv"):
        Path(name).write_bytes(pack(TABLE.encode()))
    for name in (f"in.csv.{kind}", "in.csv", "-"):
        ended = cli("solve", name, stdin=pack(TABLE.encode()))
        assert (ended.status, "--encoding" in ended.err) == (2, False)
        assert kind in ended.err.removeprefix(f"batch2048: {name}")


@needs_shared
@pytest.mark.parametrize(
    ("name", "said", "options", "tiles"),
    [
        ("stacked-grids.txt", "--shape 4x4", "--shape 4x4", "32 128"),
        ("grid-under-header.csv", "--shape 4x4", "--shape 4x4", "32"),
        ("three-rows.txt", "--shape", "--shape 3x4", "16"),
        ("count-then-boards.txt", "", "", "8 16"),
        ("count-then-grids.txt", "--shape", "--shape 4x4", "32 128"),
        ("count-size-depth.txt", "--format judge-depth", "--format judge-depth", "8 16"),
        ("hex.csv", "--hex", "--hex forward", "4"),
        ("exponents-mixed.jsonl", "--log2", "--log2", "4 16"),
        ("nested-board.json", "--column", "--log2 --column board=final.cells", "8"),
        ("answers-folder", "1 not", "", "8"),
        ("answer-column.csv", "--column expected=answer", "", "8"),
        ("first-record-broken.csv", "1 invalid", "", " 8"),
        ("x-then-y.csv", "", "", "16"),
        ("nan-elsewhere.jsonl", "", "", "8"),
        ("comment.jsonl", "", "", "8"),
    ],
)
def test_the_shared_misreads(cli, name, said, options, tiles):
    assert said in cli("solve", SHARED / "cases/misreads" / name).err
    assert found(cli("solve", SHARED / "cases/misreads" / name, *options.split()), "max_tile") == tiles.split(" ")


def test_the_padding_of_a_markdown_table_is_no_part_of_an_id(cli):
    text = f"| id   | board   | note |\n|------|---------|------|\n| a    | {SMALL} | x y  |\n"
    assert found(solved(cli, "in.csv", text, "--keep", "note"), "id", "board", "note") == [("a", SMALL, "x y")]
    assert found(solved(cli, "in.csv", f"id, board\na , {SMALL}\n"), "id") == ["a "]
