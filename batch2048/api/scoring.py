"""`batch2048.score`: one reply to one board, quickly enough for a training loop. It needs no Arrow and no pandas."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from batch2048.api.solving import BoardLike, board_of, solution_of
from batch2048.board.values.notation import ANY_SHAPE, is_like_a_depth, is_no_value, parse_target, plain_name
from batch2048.errors import UserError, excerpt
from batch2048.inputs.layout.reading import ShapeLike
from batch2048.puzzles.grading.options import GradeOptions
from batch2048.puzzles.messages import replies_in
from batch2048.puzzles.replies import find_answer
from batch2048.puzzles.verdicts import shortcomings
from batch2048.solvers.built_in.playing import play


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
    board: BoardLike | Mapping[str, object],
    reply: object,
    depth: float | None = None,
    *,
    target: int | str | None = None,
    shape: ShapeLike = None,
    answer_label: str | Sequence[str] = (),
) -> Score:
    """Finds the answer in a model's whole reply, and grades it, as `batch2048 grade --extract` does.

    `board` is a row with a "board", such as one of `generate`, or a board alone. Without `depth`, the row's own
    holds, and else 5. `reply` is text, a list of chat messages or of content blocks, or an API's response.

    The verdict is `optimal`, `longer`, `worse`, `too_long` or `unreadable`. No reply makes it raise.
    The other arguments are as for `solve` and `grade`, and a bad one raises ValueError.
    """
    labels = GradeOptions.checked("answer_label", answer_label) if answer_label else ()
    row = _cells_of(board)
    if row is None:
        boards = board_of(board, depth, target, shape)
    else:
        boards = board_of(row["board"], _depth_of(row) if depth is None else depth, target, shape or ANY_SHAPE)
    best = solution_of(boards)
    if row and target is None and _has_lower_target(row, best.max_tile):
        advice = 'give target=row["target"] if that is the tile to make, or else target="all"'
        raise UserError(f"the row has a target, which is not used; {advice}")

    moves = _moves_in(reply, labels)
    if moves is None:
        return Score("unreadable", False, None, None, best.max_tile, best.moves)
    made = play(boards, [moves]).item()
    holding = shortcomings(len(moves), made, boards.depths.item(), best.max_tile, len(best.moves))
    verdict = next((name for name, holds in holding.items() if holds), "optimal")
    made_tile = None if verdict == "too_long" else made
    return Score(verdict, verdict == "optimal", moves, made_tile, best.max_tile, best.moves)


def _cells_of(given: object) -> dict[str, object] | None:
    """Of a mapping, or of a row as pandas gives it. None for a board alone."""
    if hasattr(given, "_asdict"):
        given = given._asdict()
    if not hasattr(given, "items"):
        return None
    cells = {plain_name(str(name)): value for name, value in given.items()}
    if "board" in cells:
        return cells
    if isinstance(given, Mapping):
        raise UserError(f"the row has no board among {', '.join(cells)}")
    return None


def _depth_of(row: Mapping[str, object]) -> object:
    if "depth" in row:
        return None if is_no_value(str(row["depth"])) else row["depth"]
    name = next(filter(is_like_a_depth, row), None)
    if name:
        raise UserError(f"the row has no `depth`, but {excerpt(name)} may be meant as one; give depth=")
    return None


def _has_lower_target(row: Mapping[str, object], best_tile: int) -> bool:
    """Logs also call the right answer the target, and that sets no other task."""
    with suppress(KeyError, ValueError):
        return 0 < parse_target(str(row["target"])) < best_tile
    return False


def _moves_in(reply: object, labels: tuple[str, ...]) -> str | None:
    """Samples have no one score."""
    if isinstance(reply, list | tuple) and all(isinstance(item, str) for item in reply):
        return None
    try:
        [text] = replies_in(reply, labels)
    except Exception:  # also whatever an object of the caller's raises
        return None
    return None if text is None else find_answer(text, labels).moves
