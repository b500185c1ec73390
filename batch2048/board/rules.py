"""The game in plain Python: the definition that everything else is tested against.

tile    a power of two; 0 is an empty cell
line    a row or a column, read from the side that the tiles move toward
board   a square list of rows
move    L, R, U or D. No tile ever spawns
depth   the most moves that may be played
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain

Line = list[int]
Board = list[list[int]]
Grid = tuple[tuple[int, ...], ...]  # a board that can be a key

MOVES = "LRUD"  # also the order that breaks ties between solutions

MAX_SIZE = 32
MAX_TILE = 2**32
MAX_ANSWER = MAX_TILE * MAX_SIZE**2
MAX_DEPTH = 1000
DEFAULT_DEPTH = 5


def slide(line: Line) -> Line:
    """Push the tiles to the start. Equal neighbours merge from there, each tile at most once."""
    waiting = [tile for tile in line if tile]
    slid = []
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
        slid.append(tile)
    return slid + [0] * (len(line) - len(slid))


def transpose(board: Board) -> Board:
    return [list(column) for column in zip(*board)]


def move(board: Board, direction: str) -> Board:
    match direction:
        case "L":
            return [slide(row) for row in board]
        case "R":
            return [slide(row[::-1])[::-1] for row in board]
        case "U":
            return transpose(move(transpose(board), "L"))
        case "D":
            return transpose(move(transpose(board), "R"))
    raise ValueError(f"{direction!r} is not a move; use L, R, U or D")


def replay(board: Board, moves: str) -> list[Board]:
    """The board before the first move and after each one."""
    boards = [board]
    for direction in moves:
        boards.append(move(boards[-1], direction))
    return boards


def largest_tile(board: Board | Grid) -> int:
    return max(map(max, board))


def tile_count(board: Board | Grid) -> int:
    return sum(tile > 0 for row in board for tile in row)


def judge_text(board: Sequence[Sequence[object]]) -> str:
    return _judge_template(len(board), len(board[0])) % tuple(chain(*board))


@cache
def _judge_template(rows: int, columns: int) -> str:
    line = " ".join(["%s"] * columns) + "\n"
    return f"{rows}\n" + line * rows
