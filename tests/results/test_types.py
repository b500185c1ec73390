"""Kept columns come back as they went in, and a depth is a number."""

import datetime
import json
from decimal import Decimal

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from batch2048 import read_results, solve_batches, solve_many
from tests.support import INF, as_text, random_board

KEPT = pa.table(
    {
        "count": pa.array([2**53 + 1, None, -3]),
        "small": pa.array([1, 2, 3], pa.uint8()),
        "ratio": pa.array([0.1, INF, None], pa.float32()),
        "reached": [True, None, False],
        "length": [7, 7, 8],
        "when": pa.array([datetime.datetime(2024, 1, 2), None, None], pa.timestamp("ms", "Asia/Seoul")),
        "day": [datetime.date(2024, 1, 2), None, None],
        "price": [Decimal("1.50"), None, Decimal("0.00")],
        "raw": [b"\xff", b"", None],
        "tags": [["a", None], [], None],
        "place": [{"x": 1, "y": [2.5]}, None, {"x": None, "y": []}],
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "note": ["", None, "=1"],
    }
)
ASKED = {"id": [1, 2, 3], "board": ["2 2/4 4", as_text(random_board(1, 20)), "2"], "depth": [8, 11, INF]}
BOARDS = pa.table(ASKED | dict(zip(KEPT.column_names, KEPT.columns)))


@pytest.fixture
def stored(cli):
    """The kept columns, as Parquet gives them back."""
    pq.write_table(BOARDS, "in.parquet")
    return pq.read_table("in.parquet").select(KEPT.column_names)


def test_from_parquet_to_parquet(cli, stored):
    cli("solve", "in.parquet", "--keep-all", "--time-limit", 1e-5, "-o", "first.parquet")
    assert cli("solve", "first.parquet", "--retry", "timeout", "-o", "second.parquet").status == 0
    assert cli("solve", "second.parquet", "-o", "out/", "--output-format", "parquet").status == 0
    for name in ("first.parquet", "second.parquet", "out/second.parquet"):
        results = pq.read_table(name)
        assert results.select(KEPT.column_names) == stored
        assert results.select(["id", "depth"]).to_pydict() == {"id": ["1", "2", "3"], "depth": [8, 11, INF]}
    assert duckdb.sql("SELECT max(depth) FROM 'second.parquet' WHERE id < '3'").fetchall() == [(11,)]
    assert cli("verify", "second.parquet").out.startswith("3 verified")
    assert cli("diff", "second.parquet", "out").status == 0
    assert read_results("out")["count"].tolist() == [2**53 + 1, pd.NA, -3]


@pytest.mark.parametrize("column", ["count", "reached", "tags", "kind"])
def test_a_typed_column_groups_as_its_text_does(cli, stored, column):
    groups = []
    for name in ("out.parquet", "out.jsonl"):
        compared = cli(
            "compare", "in.parquet", "--solver", "fast", "--keep-all", "--by", column, "-o", name, "--json", "-"
        )
        for ended in (compared, cli("report", name, "--by", column, "--json", "-")):
            groups.append([group["value"] for group in json.loads(ended.out)["by"][column]])
    assert groups == groups[:1] * 4
    assert len(groups[0]) > 1


def test_text_formats_get_text(cli, stored):
    cli("solve", "in.parquet", "--keep-all", "-o", "out.jsonl")
    with open("out.jsonl") as lines:
        first = json.loads(next(lines))
    assert [first[name] for name in ("depth", "count", "reached", "tags")] == [8, str(2**53 + 1), "true", '["a",null]']


def test_from_arrow_to_arrow():
    results = solve_batches(BOARDS, keep_all=True).read_all()
    assert results.select(KEPT.column_names) == KEPT
    assert results["depth"].to_pylist() == [8, 11, INF]


def test_from_frame_to_frame():
    frame = pd.DataFrame(
        {
            "board": ["2", "4"],
            "count": [1, 2],
            "some": pd.array([2**31 - 1, None], "Int32"),
            "won": [True, False],
            "maybe": pd.array([None, True], "boolean"),
            "ratio": [0.5, None],
            "when": pd.to_datetime(["2024-01-02", None], utc=True),
            "kind": pd.Categorical(["b", "a"], ["b", "a", "c"], ordered=True),
        }
    )
    results = solve_many(frame, keep_all=True)
    pd.testing.assert_frame_equal(results[frame.columns[1:]], frame.iloc[:, 1:])
    assert results["depth"].dtype == "Int64"
