"""`move` and `solve`: one board, in this process, with neither Arrow nor pandas."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from batch2048.board import rules
from batch2048.board.boards import Boards, depth_number
from batch2048.board.values.board_text import one_board
from batch2048.board.values.notation import ALL_TILES, parse_depth, parse_shape, parse_target
from batch2048.board.values.python_objects import text_of
from batch2048.inputs.layout.reading import ShapeLike
from batch2048.puzzles.written_moves import read_moves
from batch2048.runner.options import Options
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import OK
from batch2048.solvers.on_the_spot import solve_now

_TILES = {rules.MAX_TILE >> shift for shift in range(64)}  # and 0

BoardLike = Iterable[Iterable[int]] | str


@dataclass(frozen=True)
class Solution:
    """The largest reachable tile, and the moves that make it, such as "LUL"."""

    max_tile: int
    moves: str


def move(board: BoardLike, direction: str | Iterable[str], *, shape: ShapeLike = None) -> list[list[int]]:
    """Returns the board after a move, "L", "R", "U" or "D", or after several. The given board is not changed.

    Moves may be written as people do: "LURD", "left, up", arrows, or a list.

    Raises ValueError for anything but a board of up to 32 × 32 zeros and powers of two. It must be
    square, unless `shape` is "any" or its rows and columns, as in "3x4" or (3, 4).
    """
    if not _is_plain(board, shape):
        board = one_board(text_of(board) or "", 0, parse_shape(shape), largest=rules.MAX_ANSWER).as_list(0)
    return rules.replay(list(map(list, board)), read_moves(direction))[-1]  # type: ignore[arg-type]


def solve(
    board: BoardLike,
    depth: float | None = rules.DEFAULT_DEPTH,
    *,
    target: int | str | None = None,
    moves: str = "shortest",
    shape: ShapeLike = None,
) -> Solution:
    """Returns the largest tile reachable in at most `depth` moves (0 to 1000, or `math.inf`).

    Among the shortest solutions, `moves` is the first in the order L < R < U < D; with `moves="any"` it
    is whichever proves the tile soonest. The search goes no higher than `target`, a tile or "all".
    It runs in this process, and Ctrl-C stops it. For a time limit or another solver, use `solve_many`.
    Raises ValueError for a bad board or option.
    """
    any_moves = moves != "shortest" and Options.checked("moves", moves) == "any"
    return solution_of(board_of(board, depth, target, shape), any_moves)


def board_of(board: Any, depth: object, target: object = None, shape: ShapeLike = None) -> Boards:
    """One board, ready to solve. Raises ValueError for a bad board or option."""
    moves = rules.DEFAULT_DEPTH if depth is None else parse_depth(str(depth))
    if _is_plain(board, shape):
        size = len(board)
        codes = np.frombuffer(bytearray(map(int.bit_length, chain(*board))), np.uint8)
        boards = Boards(codes.reshape(1, size, size), np.array([size]), np.array([depth_number(moves)]))
    else:
        boards = one_board(text_of(board) or "", moves, parse_shape(shape))
    if target is None:
        return boards
    tile = parse_target(str(target))
    return boards.aiming_at(boards.tile_sums() if tile == ALL_TILES else np.array([tile]))


def solution_of(board: Boards, any_moves: bool = False) -> Solution:
    outcome = solve_now(FAST, board, any_moves=any_moves)
    if outcome["status"][0] != OK:
        raise RuntimeError(f"the search gave up after {outcome['searched'][0]} moves")
    return Solution(int(outcome["tile"][0]), outcome["moves"][0])


def _is_plain(board: Any, shape: ShapeLike) -> bool:
    """Square lists of tiles need no parser."""
    if shape is not None or type(board) is not list or not 0 < len(board) <= rules.MAX_SIZE:
        return False
    is_square = set(map(type, board)) == {list} and set(map(len, board)) == {len(board)}
    return is_square and set(map(type, chain(*board))) == {int} and _TILES.issuperset(chain(*board))
