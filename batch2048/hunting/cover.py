"""A few boards, such that every caught solver fails on one."""

from batch2048.hunting.smaller import weight
from batch2048.hunting.suspect import Suspect
from batch2048.rules import Grid


def candidates(caught: list[Suspect]) -> list[Grid]:
    """The lightest first. A board that was shrunk until it is barely over a limit would make a fickle test."""
    boards = {suspect.found.board for suspect in caught}
    boards |= {suspect.smallest.board for suspect in caught if not suspect.smallest.over_a_limit}
    return sorted(boards, key=lambda board: (weight(board), board))


def failed_by(boards: list[Grid], suspect: Suspect) -> set[Grid]:
    """Of a solver that went over a limit, only the board that caught it: each other one could cost the whole limit."""
    failed = {suspect.found.board}
    if not suspect.found.over_a_limit:
        failed |= {failure.board for failure in map(suspect.failure_on, boards) if failure and not failure.over_a_limit}
    return failed


def cover(sets: list[set[Grid]], boards: list[Grid]) -> list[Grid]:
    """Boards that meet every set, with none to spare. Of two equally good ones, the earlier is taken."""
    chosen: set[Grid] = set()
    while left := list(filter(chosen.isdisjoint, sets)):
        chosen.add(max(boards, key=lambda board: sum(board in members for members in left)))
    for board in reversed(boards):
        if all(members & (chosen - {board}) for members in sets):
            chosen.discard(board)
    return sorted(chosen, key=boards.index)
