"""The vector operations, one by one, against the plain rules."""

from itertools import groupby
from typing import Annotated

import numpy as np
import pytest

from batch2048.board import rules
from batch2048.board.boards import TILE_OF_CODE, Array, Boards, codes_of
from batch2048.compiling import entry_point, writes
from batch2048.solvers.built_in.fast.axis_test import look_ahead
from batch2048.solvers.built_in.fast.marks import by_kind, count_pairs
from batch2048.solvers.built_in.fast.play import PLAY, facing, take_branch
from batch2048.solvers.built_in.scalar import after
from tests.support import needs_shared, random_board, shared_cases


@entry_point
def branch_out(
    plays: Annotated[Array, writes(PLAY)], branch, code, scratch, foreseen: Annotated[Array, writes(np.int64)]
):
    take_branch(plays[0], branch, plays[1], scratch)
    grid, heights, widths = facing(plays[0], branch & 1)
    foreseen[0] = look_ahead(grid, heights, code, scratch)[branch >> 1]
    foreseen[1], foreseen[2], foreseen[3] = by_kind(count_pairs(scratch, heights, widths)[branch >> 1])


def heights_of(tiles):
    """For each block of 16 columns, the rows up to its last tile."""
    blocks = [tiles[:, :16], tiles[:, 16:]]
    return [len(np.trim_zeros(block.any(axis=1), "b")) for block in blocks]


def vector_moves(tiles, horizontal, code=2, side=0):
    """Both moves on one axis of a rectangle of tiles, with junk wherever a grid may hold it."""
    grids = np.random.default_rng(0).integers(1, 5, (5, 2, 32, 2, 16), np.uint8)  # grid, block, row, side, column
    board = np.zeros((32, 32), np.uint8)
    board[: len(tiles), : tiles.shape[1]] = codes_of(tiles)
    for block, height in enumerate(heights_of(board)):
        rows = height + height % 2
        grids[0, block, :rows, side] = board[:rows, 16 * block : 16 * block + 16]
        grids[0, block, :rows, 1 - side] = 0
    plays, foreseen = np.zeros(2, PLAY), np.zeros(4, np.int64)
    plays["grid"], plays["turned"] = [grids[0].ctypes.data, grids[1].ctypes.data], grids[2].ctypes.data
    plays["heights"], plays["widths"] = (np.dot(heights_of(cells), [1, 256]) for cells in (board, board.T))
    plays["axis"] = 1
    branch_out(plays, 2 * side + (not horizontal), code, grids[3].ctypes.data, foreseen)

    child, children = plays[1], np.zeros((2, 32, 32), np.int64)
    heights = divmod(child["heights"], 256)[::-1]
    for block, height in enumerate(heights):
        rows = height + height % 2
        children[:, :rows, 16 * block : 16 * block + 16] = TILE_OF_CODE[grids[1, block, :rows]].swapaxes(0, 1)
    assert heights_of(children[0]) == list(heights)
    assert heights_of(children[0].T) == list(divmod(child["widths"], 256)[::-1])
    length, lines = tiles.T.shape if horizontal else tiles.shape
    assert children[:, :length, :lines].sum() == children.sum()
    changed = [bool(child["moved"] & 1), bool(child["moved"] & 4)]
    if side and not horizontal:  # side 1 hangs upside down
        children, changed = children[::-1], changed[::-1]
    moved = [children[0, :length, :lines], children[1, :length, :lines][::-1]]
    found = {"changed": changed, "twins": child["twins"], "made": child["made"], "foreseen": foreseen.tolist()}
    return [(board.T if horizontal else board).tolist() for board in moved], found


def cropped(tiles):
    """Without the empty rows at the bottom, and the empty columns at the right."""
    return np.array(tiles)[: max(heights_of(np.array(tiles))), : max(heights_of(np.array(tiles).T))]


@pytest.mark.parametrize("size", range(1, 33))
def test_every_size(size):
    for seed in range(40):
        board = np.array(random_board(seed, size, fill=(0.1, 0.5, 0.9, 1)[seed % 4], values=1 + seed % 5))
        tiles = board[: 1 + seed % size] if seed % 3 == 1 else board[:, : 1 + seed % size] if seed % 3 else board
        tiles = cropped(tiles) if tiles.any() else tiles
        for horizontal, moves in ((True, "LR"), (False, "UD")):
            expected = [rules.move(tiles.tolist(), move) for move in moves]
            moved, found = vector_moves(tiles, horizontal, side=seed // 5 % 2)
            assert moved == expected
            changed = [child != tiles.tolist() for child in expected]
            is_wide = tiles.shape[not horizontal] > 16  # then "down" is taken to move
            assert found["changed"] == changed or (is_wide and found["changed"] == [changed[0], True])
            lines = [
                [[tile for tile in line if tile] for line in (child if horizontal else zip(*child))]
                for child in expected
            ]
            assert not found["twins"] or lines[0] == lines[1]
            merged = [
                tile for tile in np.unique(tiles) if max(runs_of(tile, tiles if horizontal else tiles.T), default=0) > 1
            ]
            assert TILE_OF_CODE[max(found["made"], 0)] == 2 * max(merged, default=0)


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
        children, found = vector_moves(tiles, False, code, side=seed // 11 % 2)
        unmerged, *most = found["foreseen"]
        up, down = map(np.array, children)
        runs = runs_of(tile, tiles.T)
        assert unmerged == sum(run % 2 for run in runs)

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
