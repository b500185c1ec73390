"""Files as people save them. The board is lopsided, so that a transposed reading shows."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048 import solve_many
from tests.support import ROOT, SHARED, as_text, boards, needs_shared

BOARD = [[2, 0, 4], [0, 8, 0], [16, 32, 0]]
TEXT, FLAT, GRID = as_text(BOARD), "2,0,4,0,8,0,16,32,0", "2,0,4\n0,8,0\n16,32,0\n"
CELLS = ",".join(f"c{cell}" for cell in range(9))
JUDGE = "3\n" + GRID.replace(",", " ")
FOUR = "2,0,4,0\n" * 4

SAME = {
    "plain.csv": f"id,board\na,{TEXT}\n",
    "no-final-break.CSV": f"id,board\na,{TEXT}",
    "spaced.csv": f'Board , ID\n"{BOARD}",a\n',
    "spaced-quotes.csv": f'id, board\na, "{BOARD}"\n',
    "excel.csv": f"\ufeffsep=;\r\n;;\r\n;id;board\r\n;a;{BOARD}\r\n;;\r\n",
    "mac.csv": f"id,board\ra,{TEXT}\r",
    "pipes.csv": f"id|board\na|{TEXT}\n",
    "tabs.tsv": f"id\tboard\na\t{BOARD}\n",
    "tabs.txt": f"id\tboard\na\t{TEXT}\n",
    "one-column.csv": f"board\n{BOARD}\n",
    "title.csv": f"Boards, set 3\n\n2048\nid,board\na,{TEXT}\n",
    "title-board.csv": f"Board\nid,board\na,{TEXT}\n",
    "title-numbers.csv": f"Exported 2026/12/25 10:30:00\n2026,12\nid,board\na,{TEXT}\n",
    "header-twice.csv": f"id,board\nid,board\na,{TEXT}\n",
    "short-row.csv": f"id,board,expected\na,{TEXT}\n",
    "bare-cell.csv": f"{TEXT}\n",
    "bare-list.csv": f"{BOARD}\n",
    "bare-id.csv": f"a,{TEXT}\n",
    "wide.csv": f"id,{CELLS},score\na,{FLAT},12\n",
    "wide-unsorted.csv": "c9,c1,c2,c3,c4,c5,c6,c7,c8\n0,2,0,4,0,8,0,16,32\n",
    "wide-columns-first.csv": "x0y0,x0y1,x0y2,x1y0,x1y1,x1y2,x2y0,x2y1,x2y2\n2,0,16,0,8,32,4,0,0\n",
    "wide-decimal-comma.csv": f"{CELLS.replace(',', ';')}\n2,0;;4,0;;8,0;;16,0;32,0;\n",
    "spellings.csv": f"depth,{CELLS}\n5E+00,2e0,0,\uff14,0,8.0,0,1.6E+01,32,0\n",
    "wide-pandas.csv": f",0,1,2,3,4,5,6,7,8\n0,{FLAT}\n",
    "wide-bare.csv": f"My boards\n{FLAT},\n",
    "wide-bare-id.csv": f"a,{FLAT}\n",
    "wide-bare-gaps.csv": "2,,4,,8,,16,32,\n",
    "grid.csv": GRID,
    "grid-pandas.csv": ",0,1,2\n0,2,0,4\n1,0,8,0\n2,16,32,0\n",
    "grid-printed.txt": f"{np.array(BOARD)}\n",
    "grid-lists.txt": "".join(f"{row}\n" for row in BOARD),
    "grid-sized.csv": f"3,,\n{GRID}",
    "grid-spaced-out.csv": GRID.replace("\n", "\n\n"),
    "grid-blank-line.csv": GRID.replace("\n", "\n \n", 1),
    "title-date.csv": f"2026/01/02 10:00\nid,board\na,{TEXT}\n",
    "grid-title.csv": f"A grid,,\n{GRID}\n,,\n",
    "grid-margin.csv": ",2,0,4\n,0,8,0\n,16,32,0\n",
    "grid.txt": GRID.replace(",", "  "),
    "grid.jsonl": "".join(f"{row}\n" for row in BOARD),
    "judge.in": JUDGE,
    "judge-title.txt": f"Sample input 1\n\n{JUDGE}\n\n",
    "judge-one-line.txt": JUDGE.replace("\n", " "),
    "text.jsonl": json.dumps({"Board ": TEXT}),
    "wide.jsonl": json.dumps(dict(zip(CELLS.split(","), np.ravel(BOARD).tolist()))),
    "array.jsonl": json.dumps([{"board": BOARD}], indent=1),
    "lines.json": json.dumps({"board": BOARD}) + "\n",
    "object.json": json.dumps({"board": BOARD}, indent=1),
    "bare.json": json.dumps(BOARD),
    "boards.json": json.dumps([BOARD]),
}


@pytest.mark.parametrize("name", SAME)
def test_each_layout_as_a_file_gzipped_and_piped(cli, name):
    data = SAME[name].encode()
    Path(name).write_bytes(data)
    Path(f"{name}.GZ").write_bytes(gzip.compress(data))
    for source in (name, f"{name}.GZ", "-"):
        ended = cli("solve", source, "--quiet", stdin=data)
        assert [(row["board"], row["error"]) for row in ended.rows] == [(TEXT, "")], ended.err
        assert ended.rows[0]["id"] in ("a", "1")


@pytest.mark.parametrize(
    ("text", "said", "options", "found"),
    [
        (FOUR, "--format grid", ["--format", "grid"], ["/".join(["2 0 4 0"] * 4)]),
        (FOUR, "--board-columns 1:4", ["--board-columns", "1:4"], ["2 0/4 0"] * 4),
        (f"{FOUR}\n{FOUR}", "--format grid", ["--format", "grid"], ["/".join(["2 0 4 0"] * 4)] * 2),
        (f"0,1,2,3\n{FOUR}", "--format grid", ["--format", "grid"], ["/".join(["2 0 4 0"] * 4)]),
        (f"4,,,\n{FOUR}", "--format grid", ["--format", "grid"], ["/".join(["2 0 4 0"] * 4)]),
        ("[2, 0, 4, 0]\n" * 4, "--board-columns 1:4", ["--board-columns", "1:4"], ["2 0/4 0"] * 4),
        (f"{FOUR}\n{FOUR[8:]}\n{FOUR}", "--format grid", ["--board-columns", "1:4"], ["2 0/4 0"] * 11),
        (f"{FOUR[8:]},,,\n", "--format grid", ["--format", "grid"], ["2 0 4 0/" * 3 + "0 0 0 0"]),
        (GRID * 2, "--format grid", ["--format", "grid"], [TEXT] * 2),
        (f"board,{CELLS}\n1,{FLAT}\n", "single numbers", ["--board-columns", "c0:c8"], [TEXT]),
        (f"board,tiles\n1,{TEXT}\n", "single numbers", ["--board-columns", "tiles"], [TEXT]),
        (f"id,r1,r2,r3,note\na,{TEXT.replace('/', ',')},b\n", "--board-columns", ["--board-columns", "r1:r3"], [TEXT]),
        (f"id,grid\na,{TEXT}\n", "no board column", ["--board-columns", "Grid"], [TEXT]),
        ("a,b,c,d\n2,0,4,8\n", "--board-columns", ["--board-columns", "a:d"], ["2 0/4 8"]),
        (f"{FLAT},3\n", "--board-columns", ["--board-columns", "1:9"], [TEXT]),
        (f"7,{FLAT}\n", "--board-columns", ["--board-columns", "2:10"], [TEXT]),
        (f"{TEXT},16\n", "--board-columns", ["--board-columns", "1"], [TEXT]),
        ("a1,a2,a3,a4,b1,b2,b3,b4\n2,2,2,2,4,0,0,8\n", "b1:b4", ["--board-columns", "b1:b4"], ["4 0/0 8"]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(cli, text, said, options, found):
    Path("in.csv").write_text(text)
    refused = cli("solve", "in.csv")
    assert (refused.status, refused.out) == (2, "")
    assert said in refused.err
    assert [row["board"] for row in cli("solve", "in.csv", *options).rows] == found


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_another_encoding(cli, encoding):
    Path("in.csv").write_text(f"id,board\n보드,{TEXT}\n", encoding)
    assert "--encoding" in cli("solve", "in.csv").err
    assert cli("solve", "in.csv", "--encoding", encoding).rows[0]["id"] == "보드"


def test_a_line_that_counts_up_may_be_exponents(cli):
    assert "either a header" in cli("solve", "-", "--log2", stdin="0,1,2,3\n1,1,0,0\n").err


def test_thousands_separators(cli):
    rows = cli("solve", "-", stdin='c1,c2,c3,c4,expected\n"1,024",1 024,0,0,"2,048"\n1.024,0,0,0,\n').rows
    assert [(row["board"], row["correct"]) for row in rows] == [("1024 1024/0 0", "true"), ("", "")]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"2 2/4\n{TEXT}\n", ["", TEXT]),
        (f"-2 x/4 4\n{TEXT}\n", ["", TEXT]),
        ("a,2,,,,,,,,\nb," + FLAT, ["2 0 0/0 0 0/0 0 0", TEXT]),
        (f"a,{TEXT}\n\nb,{TEXT}\n,4\n", [TEXT, TEXT, "4"]),
        (f",4\nb,{TEXT}\n", ["4", TEXT]),
        (GRID.replace("2", "oops", 1), [""]),
        (f"x 2/4 4\n{TEXT}\n", ["", TEXT]),
        ("2 2\n4 4\n\n8 8\n\n2 4\n8 2\n", ["2 2/4 4", "", "2 4/8 2"]),
        ('{"c0": 2, "c1": null, "c2": 4, "c3": 4}\n{"c0": 2}\n', ["2 0/4 4", ""]),
        ('{"id": ["a", "b"], "board": [[2, 2], [4, 4]]}', [""]),
    ],
)
def test_an_odd_record_is_neither_dropped_nor_joined_to_another(cli, text, found):
    assert [row["board"] for row in cli("solve", "-", stdin=text).rows] == found


def test_a_title_without_a_header_is_named(cli):
    assert "as a title" in cli("solve", "-", "--quiet", stdin=f"a,\nb,{TEXT}\n").err


def test_grids_follow_one_another_and_may_have_empty_rows(cli):
    assert [row["board"] for row in cli("solve", "-", stdin=f"{GRID}\n{GRID}").rows] == [TEXT] * 2
    assert [row["board"] for row in cli("solve", "-", stdin="2,,\n,,\n,,4\n").rows] == ["2 0 0/0 0 0/0 0 4"]


WRITERS = {
    "list.csv": lambda lists, path: pd.DataFrame({"board": lists}).to_csv(path),
    "text.tsv": lambda lists, path: pd.DataFrame({"board": map(as_text, lists)}).to_csv(path, sep="\t"),
    "array.csv": lambda lists, path: pd.DataFrame({"board": list(map(np.array, lists))}).to_csv(path, sep=";"),
    "list.parquet": lambda lists, path: pd.DataFrame({"board": lists}).to_parquet(path),
    "records.json": lambda lists, path: pd.DataFrame({"board": lists}).to_json(path, orient="records", indent=1),
    "bare.jsonl": lambda lists, path: path.write_text("".join(f"{board}\n" for board in lists)),
    "judge.txt": lambda lists, path: path.write_text(
        "".join(f"{len(b)}/{as_text(b)}/" for b in lists).replace("/", "\n")
    ),
}


@given(st.lists(boards(max_size=6), min_size=1, max_size=5))
@settings(max_examples=40)
def test_any_boards_in_any_container_read_back(tmp_path, lists):
    for name, write in WRITERS.items():
        write(lists, tmp_path / name)
        assert list(solve_many(tmp_path / name, 0, tiles=True)["board"]) == list(map(as_text, lists)), name


@given(boards(max_size=6).filter(lambda board: len(board) > 1), st.sampled_from(",;\t|"), st.booleans(), st.booleans())
def test_any_board_in_a_column_per_cell_reads_back(tmp_path, board, separator, header, floats):
    frame = pd.DataFrame([np.ravel(board)] * 2, dtype=float if floats else int).add_prefix("cell_")
    frame.to_csv(tmp_path / "wide.csv", sep=separator, header=header, index=False)
    frame.to_parquet(tmp_path / "wide.parquet")
    for name in ("wide.csv", "wide.parquet"):
        assert (
            list(solve_many(tmp_path / name, 0, tiles=True, shape=(2, 2) if len(board) == 2 else None)["board"])
            == [as_text(board)] * 2
        )


def test_a_folder_of_tests(cli):
    Path("tests").mkdir()
    for name, text in {"10.in": JUDGE, "10.out": "64\r\n", "2.IN": "1\n2\n", "3.in": JUDGE * 2, "notes.md": ""}.items():
        Path("tests", name).write_text(text)
    rows = cli("solve", "tests").rows
    assert [(row["id"], row["status"], row["expected"]) for row in rows] == [
        ("2", "ok", ""),
        ("3", "invalid", ""),
        ("10", "ok", "64"),
    ]


def test_several_inputs_number_their_records_by_file(cli):
    Path("a.txt").write_text(JUDGE * 2)
    Path("b.csv").write_text(f"id,board\n,{TEXT}\nown,{TEXT}\n")
    assert [row["id"] for row in cli("solve", "a.txt", "b.csv").rows] == ["a.txt:1", "a.txt:2", "b.csv:1", "own"]


@pytest.mark.parametrize(
    "path", sorted(set((ROOT / "data").iterdir()) - {ROOT / "data/puzzles"}), ids=lambda path: path.name
)
def test_the_shipped_data(path):
    frame = solve_many(path)
    assert (frame["status"] == "ok").all()
    assert frame["correct"].all()
    assert path.name == "games.csv" or (frame["board"][0], frame["max_tile"][0]) == ("2 2 2/4 4 4/8 8 8", 16)


@needs_shared
def test_the_shared_forms(cli):
    forms = SHARED / "cases/forms"
    listed = [line.split("|") for line in (forms / "README.md").read_text().splitlines() if line.startswith("| `")]
    assert len(listed) >= 15
    for _, name, options, *_ in listed:
        file, options = forms / name.strip(" `"), options.strip(" `").split()
        assert [row["board"] for row in cli("solve", file, *options).rows] == ["2 2 4 0/0 8 0 0/16 0 0 128/0 0 0 1024"]
        assert not options or options[-2] in cli("solve", file).err
    bad = cli("solve", forms / "bad-rows.csv")
    assert (bad.status, [row["status"] for row in bad.rows]) == (1, ["ok", *["invalid"] * 7, "ok"])
