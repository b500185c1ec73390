"""A program that is not told the depth plays its own, and no row may claim another.

A *ladder* of k moves is the line 2 2 4 ... 2^k. Each merge waits for the one before, so its largest tile doubles with
the k-th move and no sooner.
"""

import random
from collections.abc import Collection, Iterable, Sequence

from batch2048.board.boards import UNLIMITED, Boards
from batch2048.board.rules import Board
from batch2048.errors import UserError
from batch2048.options import spelled
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.interface import OK, Solver
from batch2048.solvers.on_the_spot import solve_now

_LONGEST_LADDER = 19  # its board is a judge's largest
_PATIENCE = 2.0  # seconds for a board. A slower program is not refused
_CANDIDATES = 300
_WITNESSES = 5


def is_told_the_depth(solver: Solver) -> bool:
    return getattr(solver, "is_told_the_depth", True)


def depths_in(boards: Boards) -> list[int]:
    """Each once. A record that is no board has none."""
    is_board = (boards.sizes > 0) & (boards.depths >= 0)
    return sorted(set(boards.depths[is_board].tolist()))


def refuse_several_depths(solvers: Iterable[Solver], depths: Collection[int]) -> None:
    for solver in solvers:
        if len(depths) > 1 and not is_told_the_depth(solver):
            first, second, *_ = ("inf" if depth == UNLIMITED else depth for depth in sorted(depths))
            raise UserError(
                f"solver {solver.name} is not told the depth, but the boards have several, such as {first} and "
                f"{second}; give {spelled('depth')} the one that it plays, or run it as a cmd: with {{depth}} in it"
            )


def refuse_another_depth(solver: Solver, depth: int, time_limit: float) -> None:
    """Only where all that it is asked points to one other depth. A solver that is merely wrong gets its rows."""
    if is_told_the_depth(solver):
        return
    seconds = min(time_limit, _PATIENCE)
    try:
        played = _depth_on_ladders(solver, depth, seconds)
        if played is not None and all(_plays(solver, played, board, seconds) for board in _witnesses(played, depth)):
            asked = "inf" if depth == UNLIMITED else depth
            raise UserError(
                f"solver {solver.name} is not told the depth, and its answers are those of depth {played}, "
                f"not {asked}; give {spelled('depth', played)}, or change the program"
            )
    finally:
        solver.release()


def _depth_on_ladders(solver: Solver, depth: int, seconds: float) -> int | None:
    """None if it is the given one, or is not clear. To make no move at all is a fault, and not a depth."""

    def climbs(moves: int) -> bool | None:
        tile = _answer(solver, _ladder(moves), depth, seconds)
        return {2 ** (moves + 1): True, 2**moves: False}.get(tile or 0)

    start = min(max(depth, 1), _LONGEST_LADDER)
    match climbs(start):
        case True:
            ladders = range(start + 1, _LONGEST_LADDER + 1)
        case False:
            ladders = range(1, start + 1)
        case _:
            return None
    for moves in ladders:
        is_climbed = climbs(moves)
        if not is_climbed:
            return None if is_climbed is None or moves - 1 in (0, depth) else moves - 1
    return None


def _ladder(moves: int, size: int = 0) -> Board:
    size = max(size, moves + 1)
    line = [2] + [2**step for step in range(1, moves + 1)]
    return [line + [0] * (size - len(line))] + [[0] * size for _ in range(size - 1)]


def _witnesses(played: int, depth: int) -> list[Board]:
    """Boards that tell its depth from the next one toward the given, and from a limit on the size of a board."""
    rng = random.Random(0)
    tiles = 0, 2, 2, 4, 8, 16, 32
    candidates = [[rng.choices(tiles, k=4) for _ in range(4)] for _ in range(_CANDIDATES)]
    neighbour = played + 1 if depth > played else played - 1
    answers = zip(candidates, _true_tiles(candidates, played), _true_tiles(candidates, neighbour))
    telling = [board for board, own, other in answers if own != other]
    return [*telling[:_WITNESSES], _ladder(played, size=played + 2)]


def _plays(solver: Solver, depth: int, board: Board, seconds: float) -> bool:
    return [_answer(solver, board, depth, seconds)] == _true_tiles([board], depth)


def _true_tiles(boards: Sequence[Board], depth: int) -> list[int]:
    tiles: list[int] = solve_now(FAST, Boards.from_lists(boards, depth), any_moves=True)["tile"].tolist()
    return tiles


def _answer(solver: Solver, board: Board, depth: int, seconds: float) -> int | None:
    outcome = solve_now(solver, Boards.from_lists([board], depth), seconds)
    return int(outcome["tile"][0]) if outcome["status"][0] == OK else None
