"""Every grid of a file is solved as it was written, or the file is refused with a way out that works."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from batch2048.inputs.layout.grouping import find_grouping
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from tests.inputs.test_blocks import read
from tests.support import as_text


@st.composite
def sparse_boards(draw):
    side = draw(st.integers(2, 5))
    row = st.just([0] * side) | st.lists(st.sampled_from([0, 0, 2, 4, 64]), min_size=side, max_size=side)
    board = st.lists(row, min_size=side, max_size=side).filter(np.any)
    return draw(st.lists(board, min_size=1, max_size=5))


def written(boards, separator, empty, title, between):
    texts = ["".join(separator.join(str(tile or empty) for tile in row) + "\n" for row in board) for board in boards]
    return title + between.join(texts)


@given(
    sparse_boards(),
    st.sampled_from([(" ", "0"), (" ", "."), (" ", "-"), (",", "0"), (",", "_"), (",", ""), (";", ""), ("\t", "")]),
    st.sampled_from(["", "Practice positions\n", "Level 7\n\n"]),
    st.sampled_from(["\n", "\n\n", "Points: 4 (+4)\n", "chose left\n\n", "\n# next\n", ""]),
    st.booleans(),
)
@settings(max_examples=150, phases=[Phase.generate])
def test_a_grid_starts_at_its_first_row(tmp_path, boards, cells, title, between, by_shape):
    side = len(boards[0])
    path = tmp_path / "in.txt"
    path.write_text(written(boards, *cells, title, between))
    options = {"shape": (side, side)} if by_shape else {"format": "grid"}
    try:
        found = [row[2] for row in read(path, 2**20, Reading.of(options))]
    except ValueError as error:
        assert "write a 0 in each empty row" in str(error)
        assert (cells[1], between) == ("", "")
    else:
        assert found == list(map(as_text, boards))


def test_a_spreadsheet_saves_blank_lines_as_it_saves_empty_rows():
    rng = random.Random(1)
    outcomes = Counter()
    for _ in range(3000):
        side, gap, density = rng.choice([3, 4, 5]), rng.choice([0, 1, 1, 2]), rng.choice([0.5, 0.9, 1])
        drawn = ("".join(rng.choices("x,", [density, 1 - density], k=side)) for _ in range(rng.choice([1, 2, 5, 120])))
        grids = [grid for grid in drawn if "x" in grid] or ["x" * side]
        marks = "," * rng.choice([0, 0, gap]) + ("," * gap).join(grids) + "," * rng.choice([0, 0, gap])
        try:
            rule = find_grouping(marks[:400], side, len(marks) <= 400)
        except Refusal:
            outcomes["refused", density] += 1
            continue
        spans, odd, _ = rule.grids_in(marks[rule.top :], is_last=True)
        found = [marks[rule.top :][start:end] for start, end in spans]
        # It changes no answer whether an empty row is a grid's first or its last.
        assert ([grid.strip(",") for grid in found], odd) == ([grid.strip(",") for grid in grids], None), marks
        assert set(map(len, found)) == {side}, marks
        outcomes["read"] += 1
    assert outcomes["read"] > 2700
    assert outcomes["refused", 1] < 30


@pytest.mark.parametrize("size", [50, 2**20])
def test_sparse_grids_from_a_spreadsheet(tmp_path, size):
    boards = [np.diag([0, 2, 4]), np.diag([8, 0, 0]), np.diag([2, 0, 2])] * 50
    (tmp_path / "in.csv").write_text(written(boards, ",", "", "Boards,,\n,,\n", ",,\n"))
    found = read(tmp_path / "in.csv", size, Reading("grid"))
    assert [row[1:3] for row in found] == [(3 + 4 * number, as_text(board)) for number, board in enumerate(boards)]


def test_grids_that_break_their_spacing_later_are_refused(cli):
    grid = "2,,\n,,\n,,4\n"
    ended = cli("solve", "-", "--format", "grid", stdin=f"{grid},,\n" * 150 + grid * 2)
    assert ended.status == 2
    assert "line 604: the grids are not spaced as the first ones are" in ended.err


@pytest.mark.parametrize("show", [str, repr, lambda board: f"state: {board}", lambda board: str(board.astype(float))])
def test_a_log_of_printed_arrays(cli, show):
    boards = np.array([np.diag([0, 2, 0, 2]), np.diag([4, 4, 8, 0])], np.int16)
    Path("log.txt").write_text("".join(f"{show(board)}\nchose left, score 12\n" for board in boards))
    ended = cli("solve", "log.txt", "--quiet")
    assert ([row["board"] for row in ended.rows], ended.err) == (list(map(as_text, boards)), "")


def test_a_printed_array_in_a_tables_cell_is_no_grid(cli):
    rows = cli("solve", "-", stdin='id,prompt,board\na,"For example:\n[[2 2]\n [0 4]]",8 8/0 0\n').rows
    assert [row["board"] for row in rows] == ["8 8/0 0"]


def test_captions_between_frames(cli):
    frame = "Points: {0}\n---------\n| {0} |   |\n|   | 4 |\n---------\n\n"
    rows = cli("solve", "-", stdin=frame.format(2) + frame.format(8)).rows
    assert [row["board"] for row in rows] == ["2 0/0 4", "8 0/0 4"]


def test_a_row_with_a_slip_is_no_caption(cli):
    rows = cli(
        "solve", "-", "--shape", "3x3", stdin="x x 2\n2 2 2\n4 4 4\nNA NA 2\n2 2 2\n4 4 4\n" + "8 8 8\n" * 3
    ).rows
    assert [row["board"] for row in rows] == ["", "", "8 8 8/8 8 8/8 8 8"]


def test_empty_rows_do_not_part_rectangles(cli):
    rows = cli("solve", "-", "--shape", "any", stdin="2,,\n,,\n,,2\n\n4,4,\n,,8\n").rows
    assert [row["board"] for row in rows] == ["2 0 0/0 0 0/0 0 2", "4 4 0/0 0 8"]
    assert "--shape 3x4" in cli("solve", "-", "--shape", "any", stdin="2,,\n,,\n,,2\n").err


def test_a_first_row_that_looks_like_a_size_and_its_tiles(cli):
    assert [row["size"] for row in cli("solve", "-", stdin="2 0 0 0 4\n" + "0 0 8 0 0\n" * 4).rows] == ["5"]
    both = "2 0 0 0 4\n" * 5
    assert "(--format grid) or a size and a board each (--format judge)" in cli("solve", "-", stdin=both).err
    assert [row["size"] for row in cli("solve", "-", "--format", "grid", stdin=both).rows] == ["5"]
    assert [row["size"] for row in cli("solve", "-", "--format", "judge", stdin=both).rows] == ["2"] * 5


def test_a_score_under_the_size(cli):
    text = "3\n12\n4 4 8\n0 0 16\n0 0 0\n"
    assert "--format grid" in cli("solve", "-", stdin=text).err
    assert [row["max_tile"] for row in cli("solve", "-", "--format", "grid", stdin=text).rows] == ["32"]
