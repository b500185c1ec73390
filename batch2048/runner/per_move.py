"""--per-move asks about four boards for each: those after its first moves."""

import numpy as np

from batch2048.boards import UNLIMITED, Array, Boards
from batch2048.rules import MOVES
from batch2048.solvers.interface import OK, PER_MOVE, Outcomes
from batch2048.solvers.scalar import after


def after_each_move(boards: Boards) -> Boards:
    """Four for each board, in the order of MOVES. With no move to play, the board itself."""
    four = boards[np.arange(len(boards)).repeat(len(MOVES))]
    cells = after(four, np.arange(len(four)) % len(MOVES))
    cells[four.depths == 0] = four.cells[four.depths == 0]
    depths = np.where(four.depths == UNLIMITED, UNLIMITED, np.maximum(four.depths - 1, 0))
    return Boards(cells, four.sizes, depths)


def merged(boards: Boards, found: Outcomes) -> Outcomes:
    """From the outcomes of `after_each_move`, those of the boards that have all four."""
    count = len(found) // len(MOVES)

    def by_move(field: str) -> Array:
        return found[field][: count * len(MOVES)].reshape(count, len(MOVES)).T

    tiles, moves = by_move("tile"), by_move("moves")
    best_tile = tiles.max(axis=0)
    lengths = np.fromiter(map(len, moves.flat), np.int64).reshape(moves.shape)
    winner = np.where(tiles == best_tile, lengths, UNLIMITED).argmin(axis=0)
    solution = np.array(list(MOVES), object)[winner] + moves[winner, np.arange(count)]
    unmoved = best_tile == boards.largest_tiles()[:count]
    solution[unmoved] = ""
    status = by_move("status").max(axis=0)
    rivals_are_settled = (status == OK) & (by_move("shortest") | (tiles < best_tile)).all(axis=0)
    return Outcomes.of(
        count,
        status=status,
        tile=best_tile,
        moves=solution,
        shortest=unmoved | rivals_are_settled,
        bound=by_move("bound").max(axis=0),
        nodes=by_move("nodes").sum(axis=0),
        seconds=by_move("seconds").sum(axis=0).round(9),
        **dict(zip(PER_MOVE, tiles)),
    )
