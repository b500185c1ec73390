"""Where an input is cut into blocks changes nothing: no id, no line number and no fault."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batch2048.inputs.records import RecordReader
from batch2048.inputs.sources import FileSource
from batch2048.values.board_format import format_boards
from batch2048.values.reading import Reading

START = {
    "csv": "id,board\n" + ",2 2/4 4\n" * 30,
    "jsonl": '{"board": [[2]]}\n' * 20,
    "txt": "2\n2 2\n4 4\n" * 30,
    "tsv": "2\t2\t2\n4\t4\t4\n8\t8\t8\n\n" * 15,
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
    ],
    "jsonl": ['{"board": [[2]]}', '{"id": "보드", "board": "4"}', "", " ", "{", "# no", "[[3]]"],
    "txt": ["1", "2", "2 2", "4 4 4", "", "# no", "done", "2 2 2 4 4", "99", "2\n2 2\n0 4"],
    "tsv": ["2\t2\t2", "4\t\t4", "\t\t", "", "8\t8", "# no"],
}


def read(path, size):
    rows = []
    for block in FileSource(path).blocks(Reading(), size):
        records = RecordReader(Reading()).read(block)
        found = zip(records.ids.to_pylist(), block.places.tolist(), format_boards(records.boards).to_pylist())
        rows += [(*own, records.faults.get(row)) for row, own in enumerate(found)]
    return rows


@pytest.mark.parametrize("kind", START)
@given(data=st.data(), ending=st.sampled_from(["\n", "\r\n", "\r"]), size=st.integers(200, 260))
@settings(max_examples=60)
def test_small_blocks_give_the_same_records(tmp_path, kind, data, ending, size):
    lines = data.draw(st.lists(st.sampled_from(LINES[kind]), min_size=40, max_size=120))
    path = tmp_path / f"in.{kind}"
    path.write_bytes((START[kind] + ending.join(lines)).encode())
    assert read(path, size) == read(path, 2**20)


@given(st.lists(st.text('a"\n\r, 보', min_size=1), min_size=1, max_size=60), st.integers(40, 100))
def test_quoted_line_breaks_count_as_the_csv_module_counts_them(tmp_path, ids, size):
    csv.writer(text := io.StringIO(newline="")).writerows([["id", "board"], *([id, "2 2/0 4"] for id in ids)])
    (tmp_path / "in.csv").write_bytes(text.getvalue().encode())
    reader = csv.reader(io.StringIO(text.getvalue(), newline=""))
    lines = [reader.line_num + 1 for _ in reader]
    assert [row[:2] for row in read(tmp_path / "in.csv", size)] == list(zip(ids, lines))


def test_a_large_grid_in_a_later_file_is_read_whole(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text((",".join(["1048576"] * 32) + "\n") * 32)
    assert [row["size"] for row in cli("solve", "a.csv", "b.csv", "--depth", 0).rows] == ["32", "32"]
