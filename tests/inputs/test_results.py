import json
import random
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048 import read_results
from batch2048.results.columns import FORMAT_VERSION
from batch2048.results.lines import lines_of
from batch2048.results.spreadsheet import escape, unescape
from batch2048.results.tables import FileFormat
from tests.support import INF, MEASUREMENTS, SAMPLE, rows_of, write_jsonl

KINDS = ["csv", "tsv", "jsonl", "json", "parquet"]
TEXTS = [
    "007", "7", "NA", "null", "1e5", "1344800117571260417", "보드", 'say "hi"', "two\nlines", "cr\r\nlf",
    "'quoted", "=1+1", "'=1+1", "''-x", "-5", "'-5", "+1e3", "@cell", "\ttab", " padded ", "a;b,c",
    "7", "2 2/4 4", "board", "nul\0", "\n=1", "'\n", "\uff1d1", "'\uff20x",
    "x;=1+1;y", "x;'=1", "1;-2;+3e5", "x;'-2", "a\n- b", 'x;"=1', "a\t@b",
]  # fmt: skip


def round_trip(cli, texts, kind):
    write_jsonl("in.jsonl", [{"id": text, "board": SAMPLE, "=note": text, "status": text} for text in texts])
    assert cli("solve", "in.jsonl", "--keep", "=note", "--keep", "status", "-o", f"first.{kind}").status == 0
    assert cli("solve", f"first.{kind}", "-o", f"second.{kind}").status == 0
    for name in ("first", "second"):
        frame = read_results(f"{name}.{kind}")
        assert [list(frame[column]) for column in ("id", "=note", "input_status")] == [texts] * 3


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_retyped(cli, kind):
    round_trip(cli, TEXTS, kind)
    assert cli("diff", f"first.{kind}", f"second.{kind}").status == 0
    assert cli("report", f"first.{kind}").status == 0
    assert cli("show", f"first.{kind}", "--id", "'=1+1").status == 0


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=1, max_size=4))
@settings(max_examples=25)
def test_any_text_survives_csv(cli, texts):
    round_trip(cli, texts, "csv")


@pytest.mark.parametrize("name", ["note", "a;=b"])
def test_guarded_text_comes_back_whatever_the_first_rows_tell(tmp_path, name):
    notes = ["plain"] * 1500 + ["x;=1", "x;'=1"]
    rows = {"id": "a", "solver": "mine", "solver_version": "3fa2", "status": "ok", "max_tile": 2, "board": "2"}
    table = pa.Table.from_pylist([rows | {name: note} for note in notes])
    with (tmp_path / "a.csv").open("wb") as stream:
        FileFormat("csv").write(stream, table.schema, [table])
    frame = read_results(tmp_path / "a.csv")
    assert (list(frame[name]), set(frame["solver_version"])) == (notes, {"3fa2"})


def test_formulas_stay_text(cli):
    write_jsonl("in.jsonl", [{"id": text, "board": [[2]]} for text in ("=1+1", "'@x", "-5", "-5x", "'plain")])
    assert [row["id"] for row in cli("solve", "in.jsonl").rows] == ["'=1+1", "''@x", "-5", "'-5x", "'plain"]
    assert cli("solve", "-", stdin="id,board\n'=1,2\n").rows[0]["id"] == "''=1"  # a dataset is not unescaped


@given(st.lists(st.text("=-+@'\";,\t\r\n1x", min_size=1), min_size=1, max_size=20))
@settings(max_examples=200)
def test_no_cell_is_a_formula_whatever_it_is_split_at(texts):
    assert unescape(escape(pa.array(texts)), FORMAT_VERSION).to_pylist() == texts
    written = bytes(FileFormat("csv").encode(pa.table({"id": ["a"] * len(texts), "note": texts}))).decode()
    for cell in re.split(r"[;\t\r\n]", written):  # in mid-field, a quote protects nothing
        assert not re.match(r'"*[=+@-]', cell) or re.fullmatch(r'[+-]1+"?', cell)


def test_numbers_between_semicolons_stay_as_they_are():
    assert escape(pa.array(["1;-2;+3.5", "x;=1+1;y"])).to_pylist() == ["1;-2;+3.5", "x;'=1+1;y"]


@pytest.mark.parametrize("kind", KINDS)
def test_whatever_is_written_can_be_read(cli, kind):
    for megabytes in (7.9, 9):
        pd.DataFrame({"id": ["a"], "board": ["2"], "note": ["x" * int(megabytes * 2**20)]}).to_parquet("in.parquet")
        out = f"{megabytes}.{kind}"
        ended = cli("solve", "in.parquet", "--keep", "note", "-o", out)
        if megabytes > 8 and kind != "parquet":
            assert (ended.status, "8 MB" in ended.err, Path(out).exists()) == (2, True, False)
        else:
            assert (ended.status, cli("verify", out).status) == (0, 0)


@pytest.mark.parametrize("start", ["\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"], ids=ord)
def test_other_starts_of_a_formula(cli, start):
    assert cli("solve", write_jsonl("in.jsonl", [{"id": start + "1", "board": [[2]]}])).rows[0]["id"] == f"'{start}1"


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_times_are_plain_decimals(kind):
    text = bytes(FileFormat(kind).encode(pa.table({"seconds": [2.91e-7, 0.000002284, 10.0, 0.0, 1234.5, None]})))
    assert re.findall(rb"\d[\d.e-]*", text) == [b"0.000000291", b"0.000002284", b"10", b"0", b"1234.5"]


def test_json_numbers_stay_as_typed(cli):
    ids = ["1e5", "1.50", "123456789012345678901234567890"]
    assert [
        row["id"] for row in cli("solve", "-", stdin="".join(f'{{"id": {id}, "board": [[2]]}}\n' for id in ids)).rows
    ] == ids


@pytest.mark.parametrize("kind", KINDS)
def test_types(cli, kind):
    records = [{"board": SAMPLE, "expected": 16}, {"board": [[100]]}, {"board": [[2]], "depth": "inf", "expected": 4}]
    cli("solve", write_jsonl("in.jsonl", records), "--per-move", "-o", f"out.{kind}")
    frame = read_results(f"out.{kind}")
    assert {str(frame[name].dtype) for name in ("size", "max_tile", "expected", "nodes", "best_up")} == {"Int64"}
    assert list(frame["depth"]) == [5, 5, INF]
    assert list(frame["correct"]) == [True, pd.NA, False]
    assert list(frame["moves"].fillna("none")) == ["L", "none", ""]


def test_integers_are_written_as_integers(cli):
    write_jsonl("in.jsonl", [{"board": SAMPLE}, {"board": []}])
    cli("solve", "in.jsonl", "-o", "out.csv")
    cli("solve", "in.jsonl", "-o", "out.jsonl")
    assert [row["max_tile"] for row in rows_of(Path("out.csv").read_text())] == ["16", ""]
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert [repr(first[name]) for name in ("max_tile", "depth", "expected")] == ["16", "5", "None"]


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ",", "index": False}])
def test_a_file_saved_again_by_pandas(cli, options):
    cli("solve", write_jsonl("in.jsonl", [{"board": SAMPLE, "expected": 16}, {"board": []}]), "-o", "out.csv")
    pd.read_csv("out.csv").to_csv("again.csv", **options)
    assert (
        read_results("again.csv").drop(columns=MEASUREMENTS).equals(read_results("out.csv").drop(columns=MEASUREMENTS))
    )


def test_a_damaged_result_file_names_its_line(cli):
    Path("out.csv").write_text(cli("solve", "-", stdin="1\n2\n1\n4\n").out.replace(",ok,4,", ",ok,four,"))
    ended = cli("report", "out.csv")
    assert (ended.status, ended.err) == (2, "batch2048: out.csv, line 3: 'four' can't be the max_tile\n")
    assert "not a result file" in cli("report", write_jsonl("in.jsonl", [{"board": SAMPLE}])).err


@pytest.mark.parametrize(
    ("column", "cell"), [("depth", "-1"), ("status", "fine"), ("correct", "yes"), ("seconds", "1s")]
)
def test_a_cell_that_its_column_cannot_hold_is_named(cli, column, cell):
    frame = pd.DataFrame(cli("solve", "-", stdin="1\n2\n1\n4\n").rows)
    frame.loc[1, column] = cell
    frame.to_csv("out.csv", index=False)
    with pytest.raises(ValueError, match=f"line 3: '{cell}' can't be the {column}"):
        read_results("out.csv")


def test_an_ok_row_needs_an_answer(cli):
    assert (
        "no max_tile" in cli("report", "-", stdin=cli("solve", "-", stdin="1\n4\n").out.replace(",ok,4,", ",ok,,")).err
    )


def test_invalid_rows_stay_invalid_when_solved_again(cli):
    again = cli("solve", "-", stdin=cli("solve", "-", stdin="board,depth\n2,abc\n100,1\n").out).rows
    assert [row["status"] for row in again] == ["invalid"] * 2
    assert "'abc'" in again[0]["error"]


def test_depth_overrules_the_column_and_its_answer(cli):
    ended = cli("solve", "-", "--depth", 0, stdin="board,depth,expected\n2 2/4 4,5,8\n2 2/4 4,0,4\n2 2/4 4,,4\n")
    assert [(row["max_tile"], row["expected"]) for row in ended.rows] == [("4", ""), ("4", "4"), ("4", "4")]
    assert ended.status == 0
    assert "set aside" in ended.err


@pytest.mark.parametrize(("kind", "truth"), [("csv", "1"), ("jsonl", "0"), ("parquet", "true")])
@pytest.mark.parametrize("names", [["shortest"], ["target", "reached", "length"]])
def test_kept_columns_with_the_names_of_an_option(cli, kind, truth, names):
    kept = {name: truth if name in ("shortest", "reached") else "007" for name in names}
    options = [word for name in names for word in ("--keep", name)]
    cli("solve", write_jsonl("in.jsonl", [{"board": SAMPLE} | kept]), *options, "-o", f"out.{kind}")
    frame = read_results(f"out.{kind}")
    assert [frame[f"input_{name}"][0] for name in names] == list(kept.values())
    assert not set(names) & set(frame)
    assert "target" not in cli("report", f"out.{kind}").out


@pytest.mark.parametrize("seed", range(20))
def test_lines_hold_each_cell_as_python_spells_it(seed):
    rng = random.Random(seed)
    kinds = [
        (pa.int64(), [0, 9, 10, 999_999_999, None]),
        (pa.int64(), [-3, 2**62, 7, None]),
        (pa.float64(), [0.5, 0.001, 12.25, 100.000000001, None]),
        (pa.string(), ["", "é" * 16, "x" * 33, "long " * 40, None]),
    ]
    count = rng.choice([1, 2, 50])
    columns = []
    for kind, values in rng.choices(kinds, k=rng.randint(1, 8)):
        some = rng.sample(values, rng.randint(1, len(values)))  # one makes the column constant
        columns.append(pa.array(rng.choices(some, k=count + 3), kind)[3:])
    around = rng.choices(["", ",", "→" * 20], k=len(columns) + 1)
    expected = ""
    for row in zip(*(column.to_pylist() for column in columns)):
        expected += around[0] + "".join(f"{cell}{after}" for cell, after in zip(row, around[1:]))
    assert bytes(lines_of(columns, around, "None")).decode() == expected
