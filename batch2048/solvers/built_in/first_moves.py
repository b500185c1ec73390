"""What each first move leads to. --per-move and --first-moves ask about four boards for each: those after them."""

from dataclasses import replace
from itertools import compress

import numpy as np

from batch2048.board.boards import UNLIMITED, Array, Boards
from batch2048.board.rules import MOVES
from batch2048.solvers.built_in.scalar import after
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import OK, PER_MOVE, Outcomes
from batch2048.solvers.on_the_spot import solve_now

_BITS = 1 << np.arange(len(MOVES))
_MOVES_OF_BITS = np.array(["".join(compress(MOVES, bits & _BITS)) for bits in range(2 ** len(MOVES))], object)


def first_moves(boards: Boards, tiles: Array, lengths: Array) -> Array:
    """For solved boards, every move that starts a shortest solution, as in "LR"."""
    asked = replace(boards, depths=lengths, targets=tiles)
    return merged(asked, solve_now(FAST, after_each_move(asked)))["first_moves"]


def after_each_move(boards: Boards) -> Boards:
    """Four for each board, in the order of MOVES. With no move to play, the board itself."""
    four = boards[np.arange(len(boards)).repeat(len(MOVES))]
    cells = after(four, np.arange(len(four)) % len(MOVES))
    cells[four.depths == 0] = four.cells[four.depths == 0]
    depths = np.where(four.depths == UNLIMITED, UNLIMITED, np.maximum(four.depths - 1, 0))
    return replace(four, cells=cells, depths=depths)


def merged(boards: Boards, found: Outcomes) -> Outcomes:
    """From the outcomes of `after_each_move`, those of the boards that have all four."""
    count = len(found) // len(MOVES)

    def by_move(field: str) -> Array:
        return found[field][: count * len(MOVES)].reshape(count, len(MOVES)).T

    tiles, bounds, moves = map(by_move, ("tile", "bound", "moves"))
    largest = boards.largest_tiles()[:count]
    if boards.targets is not None:  # a first move may pass a target that the board had met already
        targets = boards.targets[:count]
        caps = np.where(targets > 0, np.maximum(targets, largest), bounds)
        tiles, bounds = np.minimum([tiles, bounds], caps)
    best_tile = tiles.max(axis=0)
    lengths = np.fromiter(map(len, moves.flat), np.int64).reshape(moves.shape)
    lengths[tiles < best_tile] = UNLIMITED
    winner = lengths.argmin(axis=0)
    solution = np.array(list(MOVES), object)[winner] + moves[winner, np.arange(count)]
    unmoved = best_tile == largest
    solution[unmoved] = ""
    status = by_move("status").max(axis=0)
    rivals_are_settled = (status == OK) & (by_move("shortest") | (tiles < best_tile)).all(axis=0)
    return Outcomes.of(
        count,
        status=status,
        tile=best_tile,
        moves=solution,
        shortest=unmoved | rivals_are_settled,
        bound=bounds.max(axis=0),
        nodes=by_move("nodes").sum(axis=0),
        seconds=by_move("seconds").sum(axis=0).round(9),
        first_moves=_MOVES_OF_BITS[_BITS @ (lengths == lengths.min(axis=0)) * ~unmoved],
        **dict(zip(PER_MOVE, tiles)),
    )
