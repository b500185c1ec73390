"""A solution, drawn move by move."""

from collections.abc import Sequence

from batch2048.board.rules import Board, largest_tile, replay

MOVE_NAMES = {"L": "left", "R": "right", "U": "up", "D": "down"}


def draw_solution(board: Board, moves: str) -> str:
    boards = replay(board, moves)
    width = len(str(largest_tile(boards[-1])))
    titles = ["start", *(f"move {number}: {move} ({MOVE_NAMES[move]})" for number, move in enumerate(moves, 1))]
    return "\n\n".join(f"{title}\n{draw_board(shown, width)}" for title, shown in zip(titles, boards))


def describe_moves(moves: str) -> str:
    return f"by {moves}" if moves else "with no move"


def draw_board(board: Sequence[Sequence[int]], width: int = 0) -> str:
    width = width or len(str(max(map(max, board))))
    return "\n".join("  " + " ".join(str(tile or ".").rjust(width) for tile in row) for row in board)
