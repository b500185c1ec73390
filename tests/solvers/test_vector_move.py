"""The vector operations, one by one, against the plain rules."""

from itertools import groupby
from typing import Annotated

import numpy as np
import pytest

from batch2048 import rules
from batch2048.boards import TILE_OF_CODE, Array, Boards, codes_of
from batch2048.compiling import entry_point, writes
from batch2048.solvers.fast.axis_test import count_merges, look_ahead
from batch2048.solvers.fast.slide import TRIPLE, slide
from batch2048.solvers.fast.transpose import transpose
from batch2048.solvers.scalar import after
from tests.support import needs_shared, random_board, shared_cases


@entry_point
def play(
    grids: Annotated[Array, writes(np.uint8, 3)],
    height,
    width,
    horizontal,
    code,
    results: Annotated[Array, writes(np.int64)],
):
    """Grid 0 holds the board, and 1 and 2 get its children."""
    at = np.int64(grids.ctypes.data)
    source = at
    if horizontal:
        source = at + 3 * 1024
        transpose(at, height, width, source)
        height, width = width, height
    new_height, flags = slide(source, height, width, at + 1024, at + 2048, at + 4096)
    results[0], results[1] = new_height, flags
    results[2], (results[3], results[4], results[5]) = look_ahead(source, height, width, code, np.int64(-1))
    results[6] = count_merges(source, height, width, code)


def vector_moves(tiles, horizontal, code=2):
    """Both moves on one axis of a rectangle of tiles, with junk wherever a grid may hold it."""
    height, width = tiles.shape
    grids = np.random.default_rng(0).integers(1, 5, (8, 32, 32), np.uint8)
    grids[0, : height + -height % 4] = 0
    grids[0, :height, :width] = codes_of(tiles)
    results = np.zeros(7, np.int64)
    play(grids, height, width, horizontal, code, results)
    new_height, flags, *foreseen = results.tolist()
    length, lines = (width, height) if horizontal else (height, width)
    children = np.zeros((2, length, lines), np.int64)
    children[:, :new_height] = TILE_OF_CODE[grids[1:3, :new_height, :lines]]
    assert not grids[1:3, :new_height, lines : 16 if lines <= 16 else 32].any()
    assert not grids[1:3, new_height : new_height + -new_height % 4, : 16 if lines <= 16 else 32].any()
    moved = [children[0], children[1, ::-1]]
    return [(child.T if horizontal else child).tolist() for child in moved], flags, foreseen


@pytest.mark.parametrize("size", range(1, 33))
def test_every_size(size):
    for seed in range(40):
        board = np.array(random_board(seed, size, fill=(0.1, 0.5, 0.9, 1)[seed % 4], values=1 + seed % 5))
        tiles = board[: 1 + seed % size] if seed % 3 == 1 else board[:, : 1 + seed % size] if seed % 3 else board
        for horizontal, moves in ((True, "LR"), (False, "UD")):
            expected = [rules.move(tiles.tolist(), move) for move in moves]
            moved, flags, _ = vector_moves(tiles, horizontal)
            assert moved == expected
            assert [bool(flags & 1), bool(flags & 2)] == [child != tiles.tolist() for child in expected]
            lines = [
                [[tile for tile in line if tile] for line in (child if horizontal else zip(*child))]
                for child in expected
            ]
            assert flags & TRIPLE or lines[0] == lines[1]


def runs_of(tile, lines):
    """The length of each run of that tile, gaps aside."""
    return [len(list(run)) for line in lines for value, run in groupby(filter(None, line)) if value == tile]


@pytest.mark.parametrize("size", [2, 5, 8, 9, 16, 17, 25, 32])
def test_the_axis_test_misses_no_merge_and_invents_one_only_in_runs(size):
    for seed in range(120):
        board = np.array(
            random_board(seed, size, fill=(0.15, 0.5, 0.9, 1)[seed % 4], values=(1, 2, 4, 9, 30)[seed % 5])
        )
        tiles = board[: 1 + seed % size] if seed % 3 == 1 else board[:, : 1 + seed % size] if seed % 3 else board
        code = 2 + seed // 7 % 2
        tile = 1 << code - 1
        children, _, (spare, *most, merged) = vector_moves(tiles, False, code)
        up, down = map(np.array, children)
        runs = runs_of(tile, tiles.T)
        assert spare == -1 - tile * sum(run % 2 for run in runs)
        assert merged == sum(run // 2 for run in runs)

        in_columns = max(sum(run // 2 for run in runs_of(tile, child.T)) for child in (up, down))
        merges = [in_columns, *(sum(run // 2 for run in runs_of(tile, child)) for child in (up, down))]
        assert all(bound >= real for bound, real in zip(most, merges))
        in_children = runs_of(tile, [*up.T, *up, *down])
        if max([1, *runs]) == 1 and max([2, *runs_of(tile // 2, tiles.T), *in_children]) == 2:
            assert most == merges


def test_every_short_line():
    lines = np.array(np.meshgrid(*[[0, 2, 4]] * 8)).reshape(8, -1)
    for start in range(0, lines.shape[1], 32):
        tiles = lines[:, start : start + 32]
        assert vector_moves(tiles, False)[0] == [rules.move(tiles.tolist(), move) for move in "UD"]


def test_the_scalar_move():
    lists = [random_board(size, size, 0.7, 3) for size in range(1, 33)]
    boards = Boards.from_lists(lists, 1)
    for number, move in enumerate(rules.MOVES):
        moved = Boards(after(boards, np.full(32, number)), boards.sizes, boards.depths)
        assert [moved.as_list(row) for row in range(32)] == [rules.move(board, move) for board in lists]


@needs_shared
def test_kick_start_moves():
    for case in shared_cases("moves.jsonl"):
        moved = vector_moves(np.array(case["board"]), case["direction"] in "LR")[0]
        assert moved[case["direction"] in "RD"] == case["after"]
