"""Sources that have columns: Parquet, lakes of it, and other libraries' tables."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from batch2048 import grade, read_results, solve_many
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import sources_of

BOARDS = [[[2, 2], [0, 4]], [[8, 8], [0, 0]], [[2, 0], [0, 0]]]
TEXTS = ["2 2/0 4", "8 8/0 0", "2 0/0 0"]
CELLS = dict(zip(["r1c1", "r1c2", "r2c1", "r2c2"], np.reshape(BOARDS, (3, 4)).T))


def listed(frame, *names):
    return frame[list(names)].values.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: pl.DataFrame(CELLS),
        lambda: pl.DataFrame({"board": TEXTS, "odd": pl.Series([b"\xff"] * 3)}),
        lambda: pl.DataFrame({"board": TEXTS}, schema={"board": pl.Categorical}),
        lambda: pl.DataFrame({"board": TEXTS}, schema={"board": pl.Enum(TEXTS)}),
        lambda: pl.DataFrame({"board": BOARDS}),
        lambda: pl.DataFrame({"board": np.array(BOARDS, np.uint16)}),
        lambda: pl.DataFrame({"board": np.array(BOARDS).astype(str).tolist()}),
        lambda: pl.concat([pl.DataFrame({"board": [text]}) for text in ["0", *TEXTS]], rechunk=False)[1:],
        lambda: pl.Series(BOARDS),
        lambda: pa.table({"board": BOARDS}),
        lambda: pa.table({"board": TEXTS}).to_reader(1),
        lambda: duckdb.connect().from_arrow(pa.table({"board": BOARDS})),
        lambda: (
            duckdb.connect()
            .from_arrow(pa.table(CELLS))
            .select("r1c1::hugeint r1c1, r1c2::decimal(9, 1) r1c2, r2c1, r2c2")
        ),
    ],
)
def test_arrow_streams_are_tables(make):
    assert listed(solve_many(make()), "board", "max_tile") == [[text, tile] for text, tile in zip(TEXTS, (8, 16, 2))]


def test_roles_and_kept_columns_of_a_stream():
    games = [{"cells": board, "name": "a name that no view can hold " + text} for board, text in zip(BOARDS, TEXTS)]
    frame = pl.DataFrame(
        {"game": games, "depth": [1, None, 0], "tag": pl.Series(["a", None, "b"], dtype=pl.Categorical)}
    )
    found = solve_many(frame, columns={"board": "game.cells", "id": "game.name"}, keep="tag")
    found["tag"] = found["tag"].astype(object).fillna("")
    assert list(found["id"]) == [game["name"] for game in games]
    assert listed(found, "depth", "max_tile", "tag") == [[1, 4, "a"], [5, 16, ""], [0, 2, "b"]]


def test_answers_may_be_a_stream():
    answers = pl.DataFrame({"id": [1, 2, 3], "moves": [["R", "D"], ["L"], ["U"]], "run": list("abc")})
    graded = grade(pl.DataFrame({"board": BOARDS}), answers)
    assert listed(graded, "verdict", "run") == [["optimal", "a"], ["optimal", "b"], ["longer", "c"]]


def test_a_stream_is_not_collected():
    batch = pa.record_batch({"board": TEXTS * 10_000})
    batches = iter([batch] * 50)
    source = sources_of(pa.RecordBatchReader.from_batches(batch.schema, batches))[0]
    assert len(next(source.blocks(Reading()))) < 100_000
    assert len(list(batches)) > 45


def test_frames_without_a_stream_are_refused():
    with pytest.raises(ValueError, match=r"LazyFrame offers no Arrow stream.*\.collect\(\)"):
        solve_many(pl.LazyFrame(CELLS))
    dask = pytest.importorskip("dask.dataframe")
    with pytest.raises(ValueError, match=r"\.compute\(\)"):
        sources_of(dask.from_pandas(pd.DataFrame(CELLS)))


def test_a_range_index_is_read_from_the_metadata(tmp_path):
    frame = pd.DataFrame({"board": TEXTS}, index=pd.RangeIndex(0, 30, 10, name="id"))
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=2)
    assert list(solve_many(tmp_path / "in.parquet")["id"]) == ["0", "10", "20"]
    assert list(solve_many(pa.table(frame))["id"]) == ["0", "10", "20"]
    assert list(solve_many(pa.table(frame)[1:])["id"]) == ["1", "2"]  # the metadata no longer fits


def test_roles_in_an_index():
    frame = pd.DataFrame({"board": TEXTS, "depth": 1, "expected": [4, 16, 8]}).set_index(["depth", "expected"])
    for boards in frame, frame["board"]:
        assert listed(solve_many(boards), "depth", "correct") == [[1, True], [1, True], [1, False]]


def test_a_missing_value_is_no_id():
    records = [{"id": id, "board": TEXTS[0]} for id in (np.nan, pd.NA, "nan", np.float32("nan"))]
    assert list(solve_many(records)["id"]) == ["1", "2", "nan", "4"]


def test_categories_may_differ_between_row_groups(tmp_path):
    tags = [[f"{group}-{number}" for number in range(100)] for group in range(3)]
    groups = [pa.table(pd.DataFrame({"board": TEXTS[0], "tag": pd.Categorical(some)})) for some in tags]
    with pq.ParquetWriter(tmp_path / "in.parquet", groups[0].schema) as writer:
        for group in groups:
            writer.write_table(group)
    assert len(solve_many(tmp_path / "in.parquet")) == 300
    assert list(solve_many(tmp_path / "in.parquet", keep="tag")["tag"]) == list(np.ravel(tags))


@pytest.mark.parametrize("board", [{"board": TEXTS}, CELLS])
def test_unused_columns_are_not_read(tmp_path, board):
    path = tmp_path / "in.parquet"
    pq.write_table(pa.table({"note": ["x" * 1000] * 3} | board), path)
    data = bytearray(path.read_bytes())
    data[4:40] = b"\xff" * 36  # the first page of `note`
    path.write_bytes(data)
    assert list(solve_many(path)["board"]) == TEXTS
    with pytest.raises(ValueError, match="not a readable Parquet file"):
        solve_many(path, keep="note")


def test_a_lake_gives_the_answers_of_its_frame(tmp_path):
    days = ["2026/1=2", "월 1%", "2026/1=2"]
    frame = pd.DataFrame({"id": list("abc"), "board": TEXTS[0], "day": days, "depth": [0, 1, 10]})
    frame.to_parquet(tmp_path, partition_cols=["day", "depth"])
    for boards in tmp_path, pd.read_parquet(tmp_path):
        found = solve_many(boards, keep="day").sort_values("id")
        assert listed(found, "day", "depth", "max_tile") == [[days[0], 0, 4], [days[1], 1, 4], [days[2], 10, 8]]


def test_partitions(cli):
    files = {
        "depth=1/day=__HIVE_DEFAULT_PARTITION__/a.txt": "2\n2 2\n0 4\n",
        "depth=1/day=x/b.csv": "board,Depth\n2 2/0 4,2\n",
        "depth=1/day=x/c.jsonl": "[[2, 2], [0, 4]]\n",
    }
    for name, text in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text)
    assert [source.relative.as_posix() for source in sources_of("in")] == list(files)
    rows = cli("solve", "in", "--keep", "day").rows
    assert [(row["depth"], row["day"]) for row in rows] == [("1", ""), ("2", "x"), ("1", "x")]

    Path("out/depth=1/day=x").mkdir(parents=True)
    cli("solve", "in/depth=1/day=x/c.jsonl", "in/depth=1/day=x/b.csv", "-o", "out/depth=1/day=x/")
    assert listed(read_results("out"), "depth", "day") == [[2, "x"], [1, "x"]]


def test_a_folder_of_tests_may_be_a_partition(tmp_path):
    (tmp_path / "depth=1").mkdir()
    (tmp_path / "depth=1/a.in").write_text("2\n2 2\n0 4\n")
    assert listed(solve_many(tmp_path / "depth=1"), "id", "depth", "max_tile") == [["a", 1, 4]]
