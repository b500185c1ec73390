"""`batch2048.score`: one reply to one board, quickly enough for a training loop. It needs no Arrow and no pandas."""

from dataclasses import dataclass

from batch2048.api.solving import BoardLike, board_of, solution_of
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.inputs.layout.reading import ShapeLike
from batch2048.puzzles.playing import play
from batch2048.puzzles.replies import find_answer


@dataclass(frozen=True)
class Score:
    """The columns of `grade` for one reply. `moves` are letters, such as "LU", or None if it is unreadable."""

    verdict: str
    right: bool
    moves: str | None
    made_tile: int | None
    best_tile: int
    best_moves: str


def score(
    board: BoardLike,
    reply: str,
    depth: float | None = DEFAULT_DEPTH,
    *,
    target: int | str | None = None,
    shape: ShapeLike = None,
) -> Score:
    """Finds the answer in a model's whole reply, and grades it, as `batch2048 grade --extract` does.

    The verdict is `optimal`, `longer`, `worse`, `too_long` or `unreadable`. No reply makes it raise.
    The other arguments are as for `solve`, and a bad one raises ValueError.
    """
    boards = board_of(board, depth, target, shape)
    best = solution_of(boards)
    moves = find_answer(reply).moves if isinstance(reply, str) else None
    made = None
    if moves is None:
        verdict = "unreadable"
    elif len(moves) > boards.depths[0]:
        verdict = "too_long"
    else:
        made = play(boards, [moves]).item()
        verdict = "worse" if made < best.max_tile else "longer" if len(moves) > len(best.moves) else "optimal"
    return Score(verdict, verdict == "optimal", moves, made, best.max_tile, best.moves)
