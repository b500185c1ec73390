"""Kept columns on their way in: their types, `keep_all`, and blocks that are cut by bytes."""

import datetime
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from batch2048 import solve_batches, solve_many
from batch2048.board.values.column_text import as_texts
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sources import sources_named, sources_of
from tests.support import write_jsonl

BOARD = "2 2/0 4"
TYPED = pa.table(
    {
        "small": pa.array([1, None], pa.int8()),
        "when": pa.array([datetime.datetime(2020, 1, 2), None], pa.timestamp("ms", "UTC")),
        "price": pa.array([Decimal("1.50"), None]),
        "flag": [True, None],
        "nested": [{"a": [1.5], "b": "x"}, None],
        "group": pa.array(["a", None]).dictionary_encode(),
    }
)


def kept(sources, keep=(), keep_all=True, **reading):
    dataset = Dataset(sources, Reading(**reading), keep, keep_all)
    reader = dataset.reader(None, typed=True)
    schema = pa.schema(reader.kept_types)
    batches = [pa.record_batch(reader.read(block).kept) for block in dataset.blocks()]
    return pa.Table.from_batches(batches, schema)


def test_types_are_known_at_once_and_stay(tmp_path):
    table = TYPED.append_column("board", [[BOARD] * 2]).append_column("ID", [[1, 2]])
    pq.write_table(table, tmp_path / "in.parquet")
    for boards in (
        table,
        tmp_path / "in.parquet",
        table.to_pandas(types_mapper=pd.ArrowDtype),
        dict(zip(table.column_names, table)),
    ):
        assert kept(sources_of(boards)).equals(TYPED)
    assert kept(sources_of(pl.DataFrame(table))).to_pylist() == TYPED.to_pylist()


def test_a_frames_objects_get_a_type_or_become_text():
    frame = pd.DataFrame({"board": BOARD, "late": [None] * 50 + [[1]], "mixed": [1] * 50 + ["a"]})
    frame["rank"] = pd.Categorical(["low"] * 51, ["low", "high"], ordered=True)
    table = kept(sources_of(frame))
    assert table.schema.types[:2] == [pa.list_(pa.int64()), pa.string()]
    assert table.to_pandas()["rank"].equals(frame["rank"])


@pytest.mark.parametrize(
    ("second", "values"), [([2.5], [1.0, 2.5]), ([None], [1, None]), (["a"], ["1", "a"]), ([[2]], ["1", "[2]"])]
)
def test_inputs_that_differ_in_a_type(tmp_path, second, values):
    for name, cells in ("a", pa.array([1], pa.int16())), ("b", second):
        pq.write_table(pa.table({"board": [BOARD], "x": cells}), tmp_path / f"{name}.parquet")
    assert kept(sources_of(tmp_path))["x"].to_pylist() == values
    (tmp_path / "c.csv").write_text(f"board,x\n{BOARD},007\n")
    assert kept(sources_of(tmp_path))["x"].to_pylist()[::2] == ["1", "007"]


def test_all_columns_are_those_without_a_role(cli):
    Path("in.csv").write_text("game,id,depth,r1c1,r1c2,r2c1,r2c2,Note,\ng,i,1,2,2,0,4,n,\n")
    assert kept(sources_of("in.csv"), columns={"id": "game"}).to_pylist() == [{"input_id": "i", "Note": "n"}]


def test_inputs_that_differ_in_their_columns_are_refused(cli):
    Path("a.csv").write_text(f"board,x\n{BOARD},1\n")
    Path("b.csv").write_text(f"board,y,x\n{BOARD},2,3\n")
    with pytest.raises(ValueError, match=r"b.csv has a column 'y', and a.csv has none.*keep=\['y'\]"):
        kept(sources_named(["a.csv", "b.csv"]))
    assert kept(sources_named(["a.csv", "b.csv"]), ["y"]).to_pydict() == {"x": ["1", "3"], "y": [None, "2"]}


def test_a_later_key_is_never_dropped(tmp_path):
    late = [{"board": BOARD, "late": 1}]
    assert (
        kept(sources_of(write_jsonl(tmp_path / "in.jsonl", [{"board": BOARD}] * 2000 + late)))["late"][-1].as_py()
        == "1"
    )
    path = write_jsonl(tmp_path / "in.jsonl", [{"board": BOARD, "note": "x" * 1000}] * 4000 + late)
    with pytest.raises(ValueError, match=r"line 4001: .*the key 'late'.*keep=\['late'\]"):
        kept(sources_of(path))
    assert kept(sources_of(path), ["late"]).column_names == ["note", "late"]


@pytest.mark.parametrize(
    ("names", "prefixed"), [("shortest", True), ("target reached length", True), ("target length", False)]
)
def test_names_that_would_be_read_back_as_results(names, prefixed):
    record = {"board": BOARD} | dict.fromkeys(names.split(), "1")
    assert kept(sources_of([record])).column_names == [f"input_{name}" if prefixed else name for name in names.split()]


class Lazy(Mapping):
    """As a batch of Hugging Face's `datasets`."""

    def __init__(self, columns):
        self.columns = columns

    def __getitem__(self, name):
        return self.columns[name]()

    def __iter__(self):
        return iter(self.columns)

    def __len__(self):
        return len(self.columns)


def test_a_dict_of_columns_is_a_dataset():
    boards = np.array([[[2, 2], [0, 4]], [[8, 8], [0, 0]]])
    for column in boards, boards.tolist(), pa.array(boards.tolist()), [BOARD, "8 8/0 0"]:
        batch = Lazy({"id": lambda: [2**60, None], "board": lambda column=column: column, "image": pytest.fail})
        assert solve_many(batch)[["id", "max_tile"]].values.tolist() == [[str(2**60), 8], ["2", 16]]
    assert solve_many({"board": []}).empty
    assert len(solve_many({"board": [[2] * 16] * 16, "note": range(16)})) == 16


@pytest.mark.parametrize(
    "record",
    [
        {"board": BOARD},
        {"board": [[2] * 4] * 4},
        {"board": [2, 2, 0, 4]},
        {"board": [[2] * 4] * 4, "note": "four"},
        {"id": [1], "board": ["2", "4"]},
    ],
)
def test_one_record_is_no_dict_of_columns(record):
    with pytest.raises(ValueError, match="put it in a list"):
        solve_many(record)


def test_arrows_odd_types():
    boards = np.array([[[2, 4, 8], [0, 16, 32]]] * 2)
    storage = pa.array([None, *boards.transpose(0, 2, 1).reshape(2, 6).tolist(), None], pa.list_(pa.int64(), 6))
    tensors = pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int64(), [3, 2], permutation=[1, 0]), storage)
    assert list(solve_many(pa.table({"board": tensors[1:]}), shape="2x3")["board"].fillna("")) == [
        "2 4 8/0 16 32"
    ] * 2 + [""]
    numbers = dict(zip(["r1c1", "r1c2", "r2c1", "r2c2", "depth", "expected"], [2, 2, 0, 4, 0, 4]))
    for scale in 3, 9:
        table = pa.table(
            {name: pa.array([Decimal(value)], pa.decimal128(38, scale)) for name, value in numbers.items()}
        )
        assert solve_many(table)[["board", "correct"]].values.tolist() == [[BOARD, True]]
    for texts in np.array([BOARD]), [{np.str_("board"): np.str_(BOARD)}]:
        assert list(solve_many(texts)["board"]) == [BOARD]


@pytest.mark.parametrize("name", ["id", "board", "note"])
def test_a_string_that_is_no_utf8_is_refused(cli, name):
    columns = {"id": ["a"], "board": [BOARD], "note": ["b"], name: pa.array([b"\xff"]).view(pa.string())}
    pq.write_table(pa.table(columns), "in.parquet")
    ended = cli("solve", "in.parquet", "--keep", "note")
    assert (ended.status, f"the column '{name}' holds text that is not UTF-8" in ended.err) == (2, True)


def test_a_stream_is_read_once_and_asked_nothing_else():
    class Stream:
        __len__ = __iter__ = pytest.fail
        tables = iter([pa.table({"board": [BOARD]})])

        def __arrow_c_stream__(self, requested_schema=None):
            return next(self.tables).__arrow_c_stream__(requested_schema)

    assert list(solve_many(Stream())["max_tile"]) == [8]


def test_a_relation_outlives_the_next_query_on_its_connection():
    connection = duckdb.connect()
    connection.execute(f"create table boards as select '{BOARD}' board from range(1_200_000)")
    blocks = Dataset(sources_of(connection.table("boards")), Reading()).blocks()
    connection.execute("create table results as select 1")
    assert sum(map(len, blocks)) == 1_200_000


def test_results_stream_from_a_relation():
    assert solve_batches(duckdb.connect().sql(f"select '{BOARD}' board")).read_all()["max_tile"].to_pylist() == [8]


@pytest.mark.parametrize("short", [0, 5000])
def test_long_cells_make_short_blocks(tmp_path, short):
    table = pa.table({"board": [BOARD] * (short + 400), "note": ["x"] * short + ["x" * 100_000] * 400})
    pq.write_table(table, tmp_path / "in.parquet")
    for boards in table, tmp_path / "in.parquet", table.to_pandas(), pl.DataFrame(table):
        blocks = list(sources_of(boards)[0].blocks(Reading(keep=["note"])))
        assert sum(map(len, blocks)) == len(table)
        assert max(block.batch.get_total_buffer_size() for block in blocks) < 20 * 2**20


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_floats_are_spelled_as_numpy_spells_them(kind):
    rng = np.random.default_rng(1)
    sizes = rng.normal(size=3000) * 10.0 ** rng.integers(-8, 20, 3000)
    with np.errstate(over="ignore"):
        numbers = np.concatenate([sizes, sizes.round(), [0, -0.0, 1e-4, np.nan, np.inf]]).astype(kind)
    assert as_texts(pa.array([*numbers, None], pa.from_numpy_dtype(kind))).to_pylist() == [*numbers.astype(str), None]
