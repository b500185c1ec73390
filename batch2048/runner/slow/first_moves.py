"""Cutting boards at their first move, and merging what the subtrees found."""

import numpy as np

from batch2048.boards import UNLIMITED, Array, Boards
from batch2048.rules import MOVES
from batch2048.solvers.interface import OK, PER_MOVE, Outcomes
from batch2048.solvers.scalar import after

_IN_ORDER = str.maketrans(MOVES, "0123")


def rank(tile: int, moves: str) -> tuple[int, int, str]:
    """The least is the best solution: the largest tile, then the shortest, then the first."""
    return -tile, len(moves), moves.translate(_IN_ORDER)


def first_moves(boards: Boards) -> Boards:
    """Four subtrees for each board, in the order of MOVES. With no move to play, the board itself."""
    four = boards[np.arange(len(boards)).repeat(len(MOVES))]
    cells = after(four, np.arange(len(four)) % len(MOVES))
    cells[four.depths == 0] = four.cells[four.depths == 0]
    depths = np.where(four.depths == UNLIMITED, UNLIMITED, np.maximum(four.depths - 1, 0))
    return Boards(cells, four.sizes, depths, None, four.targets)


def merge(boards: Boards, subtrees: list[Outcomes], per_move: bool) -> Outcomes:
    """`subtrees` has the boards' outcomes after each first move."""

    def stacked(field: str) -> Array:
        return np.stack([outcomes[field] for outcomes in subtrees])

    tiles, moves = stacked("tile"), stacked("moves")
    bounds = stacked("bound")
    if boards.targets is not None:  # a first move may pass the target
        caps = np.where(boards.targets > 0, np.maximum(boards.targets, boards.largest_tiles()), bounds.max(axis=0))
        tiles, bounds = np.minimum(tiles, caps), np.minimum(bounds, caps)
    lengths = np.fromiter(map(len, moves.flat), np.int64).reshape(moves.shape)
    best_tile = tiles.max(axis=0)
    winner = np.where(tiles == best_tile, lengths, UNLIMITED).argmin(axis=0)
    solution = np.array(list(MOVES), object)[winner] + moves[winner, np.arange(len(boards))]
    unmoved, status = best_tile == boards.largest_tiles(), stacked("status").max(axis=0)
    solution[unmoved] = ""
    rivals_are_settled = (status == OK) & (stacked("shortest") | (tiles < best_tile)).all(axis=0)
    return Outcomes.blank(len(boards), per_move).set(
        slice(None),
        status=status,
        tile=best_tile,
        moves=solution,
        shortest=unmoved | rivals_are_settled,
        bound=bounds.max(axis=0),
        nodes=stacked("nodes").sum(axis=0),
        seconds=stacked("seconds").sum(axis=0).round(9),
        **(dict(zip(PER_MOVE, tiles)) if per_move else {}),
    )
