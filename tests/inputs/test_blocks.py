"""Where an input is cut into blocks changes nothing: no id, no line number and no fault."""

import csv
import io
import json
from itertools import accumulate
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048 import read_results, solve_many
from batch2048.board.values.board_format import format_boards
from batch2048.inputs import block as blocks
from batch2048.inputs import lines, sheet, sources
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.records import RecordReader
from batch2048.inputs.sources import sources_of

SAMPLE = 20
START = {
    "csv": "id,board\n" + ",2 2/4 4\n" * 30,
    "rows.csv": "id,c1,c2\n" + ",2 2,4 4\n" * 30,
    "jsonl": '{"board": [[2]]}\n' * 40,
    "cells.jsonl": '{"c1": 2, "c2": 2, "c3": 0, "c4": 4}\n' * 40,
    "txt": "2\n2 2\n4 4\n" * 30,
    "tsv": "2\t2\t2\n4\t4\t4\n8\t8\t8\n\n" * 50,
}
LINES = {
    "csv": [
        ",2 2/0 4",
        '"a\nb","2 2\r\n0 4"',
        "id,board",
        ",",
        "",
        '"open,2',
        'x"y,4',
        "보드,8",
        "# no",
        '"a"b,2',
        ",3",
        "a,2 2/0 4\n" * 40,
        '"a""","2 2/0 4"\r\n' * 30,
    ],
    "rows.csv": [",2 2,0 4", ",2,4", ",,", ",2 2 2,4", "a,2 2", '"a","2 2",4 4\n' * 20],
    "cells.jsonl": ['{"c1": 2, "c2": 2, "c3": 0, "c4": 4}', '{"c5": 2}', '{"board": "4"}', '{"c4": 2, "C1": 4}', "{"],
    "jsonl": ['{"Board": [[2]]}\n' * 20, '{"id": "보드", "board": "4"}', "", " ", "{", "# no", "[[3]]"],
    "txt": ["1", "2", "2 2", "4 4 4", "", "# no", "done", "2 2 2 4 4", "99", "2\n2 2\n0 4", "2\n2 2\n0 4\n\n" * 9],
    "tsv": ["2\t2\t2", "4\t\t4", "\t\t", "", "8\t8", "# no"],
}


@pytest.fixture
def small_blocks(monkeypatch):
    """A first block holds the sample, so that must be small too. Tables are sampled by their own count of lines."""
    monkeypatch.setattr(blocks, "SAMPLE", SAMPLE)
    monkeypatch.setattr(sources, "SAMPLE", SAMPLE)
    monkeypatch.setattr("batch2048.inputs.delimited.LINES_SAMPLED", SAMPLE)


def read(given, size, reading=None, fewest_blocks=1):
    reading = reading or Reading()
    piece = min(size, 2**16)
    with mock.patch.object(lines, "PIECE_BYTES", piece), mock.patch.object(blocks, "PIECE_BYTES", piece):
        cut = list(sources_of(given)[0].blocks(reading, size))
    assert len(cut) >= fewest_blocks
    rows = []
    for block in cut:
        records = RecordReader(reading, None, None, {}, False, {}).read(block)
        found = zip(records.ids.to_pylist(), block.places.tolist(), format_boards(records.boards).to_pylist())
        rows += [(*cells, records.faults.get(row)) for row, cells in enumerate(found)]
    return rows


@pytest.mark.parametrize("kind", START)
@given(data=st.data(), ending=st.sampled_from(["\n", "\r\n", "\r"]), size=st.integers(20, 60))
@settings(max_examples=25)
def test_small_blocks_give_the_same_records(small_blocks, tmp_path, kind, data, ending, size):
    drawn = data.draw(st.lists(st.sampled_from(LINES[kind]), min_size=20, max_size=60))
    path = tmp_path / f"in.{kind}"
    path.write_bytes((START[kind] + ending.join(drawn)).encode())
    reading = Reading(board_columns="c1:c2" if kind == "rows.csv" else None)
    assert read(path, size, reading, fewest_blocks=2) == read(path, 2**20, reading)


@given(st.lists(st.sampled_from([{"Board": [[2]]}, {"c1": 2}, {"board": "3"}, [[2, 2], [4]], {}, [[4]]]), min_size=20))
@settings(max_examples=10)
def test_small_blocks_of_python_objects_give_the_same_records(small_blocks, items):
    items = [{"board": [[2]]}] * 40 + items
    assert read(items, 30, fewest_blocks=5) == read(items, 2**20)


@pytest.mark.parametrize("place", [0, 1500])
def test_a_bad_record_does_not_decide_the_layout(tmp_path, place):
    rows = [("2 2", "0 4")] * 3000
    rows[place] = ("2", "4")
    cells = [{"c1": 2, "c2": 2, "c3": 0, "c4": 4}] * 3000
    cells[place] = {"c5": 2, "board": "x"}
    pd.DataFrame(rows, columns=["a", "b"]).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "cells.jsonl").write_text("\n".join(map(json.dumps, cells)))
    for source, columns in ((tmp_path / "rows.csv", "a:b"), (tmp_path / "cells.jsonl", None), (cells, None)):
        found = read(source, 2**13, Reading(board_columns=columns), fewest_blocks=2)
        assert [row[2] for row in found] == ["2 2/0 4"] * place + [None] + ["2 2/0 4"] * (2999 - place)


def test_one_large_board_pads_only_a_limited_block(tmp_path):
    large = "/".join(["2 " * 32] * 32)
    (tmp_path / "in.csv").write_text("board\n" + "2 2/0 4\n" * 250_000 + f"{large}\n" + "2 2/0 4\n" * 250_000)
    cut = sources_of(tmp_path / "in.csv")[0].blocks(Reading(), 2**24)
    reader = RecordReader(Reading(), None, None, {}, False, {})
    assert max(reader.read(block).boards.cells.nbytes for block in cut) < 100 * 2**20


def test_finding_a_column_does_not_look_at_the_others(tmp_path, monkeypatch):
    results = solve_many([[[2]]]).join(pd.DataFrame([range(300)]).add_prefix("note"))
    results.to_csv(tmp_path / "out.csv", index=False)
    asked = []
    monkeypatch.setattr(sheet, "plain_name", lambda name: asked.append(name) or name)
    assert read_results(tmp_path / "out.csv").shape == results.shape
    assert len(asked) < 20 * 300


@given(st.lists(st.text('a"\n\r, 보', min_size=1), min_size=1, max_size=60), st.integers(40, 100))
def test_quoted_line_breaks_count_as_the_csv_module_counts_them(small_blocks, tmp_path, ids, size):
    csv.writer(text := io.StringIO(newline="")).writerows([["id", "board"], *([id, "2 2/0 4"] for id in ids)])
    (tmp_path / "in.csv").write_bytes(text.getvalue().encode())
    reader = csv.reader(io.StringIO(text.getvalue(), newline=""))
    lines = [reader.line_num + 1 for _ in reader]
    assert [row[:2] for row in read(tmp_path / "in.csv", size)] == list(zip(ids, lines))


def test_a_large_grid_in_a_later_file_is_read_whole(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text((",".join(["1048576"] * 32) + "\n") * 32)
    assert [row["size"] for row in cli("solve", "a.csv", "b.csv", "--depth", 0).rows] == ["32", "32"]


@pytest.mark.parametrize(("format", "depth"), [("judge", ""), ("judge-depth", " 3")])
@pytest.mark.parametrize("sides", [[1], [3], [3, 12, 4], [2, 1, 3]])
def test_runs_of_boards_in_judge_format(tmp_path, format, depth, sides):
    boards = ["/".join([" ".join(["2"] * side)] * side) for side in sides * 60]
    texts = [f"{board.count('/') + 1}{depth}/{board}//".replace("/", "\r\n") for board in boards]
    (tmp_path / "in.txt").write_bytes("".join(texts).encode())
    lines = list(accumulate((text.count("\n") for text in texts), initial=1))[:-1]
    for size in 64, 500:
        assert [row[1:3] for row in read(tmp_path / "in.txt", size, Reading(format))] == list(zip(lines, boards))
