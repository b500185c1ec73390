import gzip
import json
import tracemalloc
from pathlib import Path

import pytest

from tests.support import SAMPLE, as_text

TEXT, RECORD = as_text(SAMPLE), json.dumps({"board": SAMPLE})
AROUND = {
    "csv": ("id,board,depth,expected\n", f"a,{TEXT},5,16\n"),
    "jsonl": ("", RECORD + "\n"),
    "txt": ("", "2\n2 2\n4 8\n"),
}


@pytest.mark.parametrize(
    ("kind", "bad", "said"),
    [
        ("csv", "b,2 2/4", "row 2"),
        ("csv", "b,2 2/4 4,-1", "depth '-1'"),
        ("csv", "b,2 2/4 4,1001", "depth '1001'"),
        ("csv", "b,2 2/4 4,5,many", "expected answer 'many'"),
        ("csv", "b,2,2,4,4", "5 columns"),
        ("csv", '"b,2 2/4 4', "quote"),
        ("csv", "b," + "2 " * 2**20, "1 MB"),
        ("jsonl", json.dumps([[2] * 33] * 33), "32 × 32"),
        ("jsonl", "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("jsonl", f"[[{'1' * 5000}]]", "2^32"),
        ("jsonl", "[[true]]", "'true'"),
        ("jsonl", "[[NaN]]", "'NaN' is not a tile"),
        ("jsonl", '{"board": [[2', "truncated"),
        ("jsonl", '{"id": 3}', "missing"),
        ("jsonl", '{"board": [[2]], "depth": true}', "depth 'true'"),
        ("jsonl", '{"board": [[2]], "Board": [[4]]}', "two columns"),
        ("jsonl", "16", "neither"),
        ("jsonl", " " * 2**21 + RECORD, "1 MB"),
        ("txt", "1000000000\n2 2\n2 2", "outside the limits"),
        ("txt", "3\n2 2 2\n4 4 4", "2 rows follow"),
        ("txt", "2\n2 2\n4 4\n8 8", "3 × 2"),
        ("txt", "3\n2 2\n4 4", "2 rows follow"),
        ("txt", "done!", "expected a board's size"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_record_costs_one_row(cli, kind, bad, said):
    head, good = AROUND[kind]
    Path(f"in.{kind}").write_text(f"{head}{good}{bad}\n{good}")
    ended = cli("solve", f"in.{kind}")
    assert (ended.status, [row["status"] for row in ended.rows]) == (1, ["ok", "invalid", "ok"])
    line = (head + good).count("\n") + 1
    assert ended.rows[1]["error"].startswith(f"in.{kind}, line {line}: ")
    assert said in ended.rows[1]["error"]


def test_a_board_that_never_ends_costs_one_row(cli):
    Path("in.txt").write_text("2\n2 2\n0 4\n4\n" + "16 2 0 16\n" * 130_000 + "1\n2\n")
    rows = cli("solve", "in.txt").rows
    assert [row["error"] for row in rows] == ["", "in.txt, line 4: the record is longer than the limit of 1 MB", ""]


def test_two_stray_quotes_swallow_no_rows(cli):
    ended = cli("solve", "-", stdin=f'id,board\n"a,{TEXT}\nb,{TEXT}\n"c",{TEXT}\n')
    assert [(row["id"], row["status"]) for row in ended.rows] == [("1", "invalid"), ("b", "ok"), ("c", "ok")]


def test_a_truncated_last_line(cli):
    rows = cli("solve", "-", stdin="id,board,expected\na,2 2/4 4,8\nb,2 2 4 4").rows
    assert [row["status"] for row in rows] == ["ok", "invalid"]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("in.csv", b"", "empty"),
        ("in.csv", b"id,board\n", "empty"),
        ("in.jsonl", b"\n\n", "empty"),
        ("in.json", b"[]", "empty"),
        ("in.txt", b"", "empty"),
        ("in.csv", b"id,name\n1,x\n", "no board column"),
        ("in.jsonl", b'{"grid": [[2]]}', "no board column"),
        ("in.csv", b"id,board\na,2\n\xff,2\n", "line 3: not utf-8"),
        ("in.csv.gz", gzip.compress(b"board\n" + b"2 2/4 4\n" * 999, mtime=0)[:-20], "truncated"),
        ("in.json", b'[{"board": [[2]]},\n{"board": [[2]]}', "never closes"),
        ("in.json", b'[{"board": [[2]]},\n{"board": [[2}]', "line 2: not JSON"),
        ("in.json", b"[" * 100_000, "nested too deeply"),
        ("in.json", b"[[[2]] [[2]]]", "expected a comma"),
        ("in.json", b"[[[2]]] x", "text follows the array"),
        ("in.csv", b'"a,2 2/0 4\n', "line 1: a quote never closes"),
        ("in.csv", b"a1,a2,a3,a4,b1,b2,b3,b4,c1,c2,c3,c4,d1,d2,d3,d4\n", "--board-columns a1:d4"),
        ("in.parquet", b"id,board\n", "not a readable Parquet file"),
        ("in.xlsx", b"PK", "--format"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_one_line_and_no_output(cli, name, data, said):
    Path(name).write_bytes(data)
    ended = cli("solve", name, "-o", "out.csv")
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert name in ended.err
    assert said in ended.err
    assert list(Path().iterdir()) == [Path(name)]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "txt"])
def test_an_enormous_line_needs_little_memory(cli, kind):
    with gzip.open(f"in.{kind}.gz", "wb", 1) as stream:
        stream.write({"csv": b"board\n", "txt": b"2\n"}.get(kind, b"[["))
        stream.writelines([b"2, " * 2**20] * 40)
    tracemalloc.start()
    ended = cli("solve", f"in.{kind}.gz", "--quiet")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("8 MB" if kind == "json" else "1 MB") in ended.out + ended.err
    assert peak < 100 * 2**20


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.csv"], "No such file"),
        (["in.csv", "absent.csv"], "No such file"),
        (["empty"], "no NAME.in"),
        (["in.csv", "-o", "./in.csv"], "also an input"),
        (["in.csv", "-o", "link.csv"], "also an input"),
        (["in.csv", "-o", "absent/out.csv"], "can't write"),
        (["in.csv", "-o", "empty"], "folder"),
        (["in.csv", "-o", "out.xlsx"], "extension"),
        (["in.csv", "--resume"], "-o"),
        (["in.csv", "--keep", "note"], "no column 'note'"),
        (["in.csv", "--encoding", "klingon"], "unknown encoding"),
        (["in.csv", "--retry", "timeout"], "result file"),
    ],
    ids=str,
)
def test_a_bad_command_is_refused_before_any_work(cli, arguments, said):
    Path("in.csv").write_text(f"board\n{TEXT}\n")
    Path("link.csv").hardlink_to("in.csv")
    Path("empty").mkdir()
    ended = cli("solve", *arguments)
    assert (ended.status, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert said in ended.err
    assert Path("in.csv").read_text() == f"board\n{TEXT}\n"
