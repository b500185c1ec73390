"""Why a solver fails, where that is plain."""

from batch2048.boards import Boards
from batch2048.hunting.suspect import Failure, Suspect
from batch2048.hunting.traps import Traps
from batch2048.rules import Board
from batch2048.solvers.external.faults import NEVER_READ
from batch2048.solvers.external.warden.messages import Limits
from batch2048.solvers.interface import CRASHED, OK, Work
from batch2048.solvers.users import UsersSolver

LONGEST_LADDER = 19  # moves; its board is 20 × 20
CONFIRMING_BOARDS = 20


def likely_cause(suspect: Suspect, found: Failure, traps: Traps) -> str | None:
    if _never_reads(suspect, found):
        return "it never read its input; does it open a file instead of standard input?"
    depth = _other_depth(suspect, found, traps)
    return None if depth is None else f"its answers fit depth {depth}; if that is meant, give --depth {depth}"


def _never_reads(suspect: Suspect, found: Failure) -> bool:
    solver = suspect.solver
    referee = suspect.referee
    if found.answer.status != OK or not isinstance(solver, UsersSolver):
        return NEVER_READ in (found.answer.error or "")
    work = Work(Boards.from_lists([found.board], referee.depth))
    return not solver.endings(work, Limits(referee.time_limit, solver.megabytes), referee.stop)[0].has_read


def _other_depth(suspect: Suspect, found: Failure, traps: Traps) -> int | None:
    """The depth for which all its answers so far are right, and some more."""
    if found.answer.status == CRASHED or not _answered(suspect):
        return None
    depth = _depth_climbed(suspect)
    if depth is None or depth == suspect.referee.depth:
        return None

    def fits(board: Board) -> bool:
        answer = suspect.answer(board)
        truth = suspect.referee.truth(board, depth)
        return answer.status == OK and truth is not None and answer.tile == truth[0]

    if found.answer.status != OK and depth < suspect.referee.depth:  # too few moves explain no lack of time or memory
        return None
    return depth if all(map(fits, _answered(suspect) + traps.plain(CONFIRMING_BOARDS))) else None


def _answered(suspect: Suspect) -> list[Board]:
    return [answer.board for answer in suspect.answers.values() if answer.status == OK]


def _depth_climbed(suspect: Suspect) -> int | None:
    """The line 2 2 4 8 ... 2^k merges into one tile in exactly k moves: each merge waits for the one before."""
    line = [2]
    for moves in range(1, LONGEST_LADDER + 1):
        line = [*line, 2**moves]
        answer = suspect.answer([line] + [[0] * len(line)] * moves)
        if answer.status != OK:
            return None
        if answer.tile != sum(line):
            return moves - 1
    return None
