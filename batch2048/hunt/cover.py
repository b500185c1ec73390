"""A few boards, such that every caught solver fails on one."""

from collections.abc import Collection

from batch2048.board.rules import Grid
from batch2048.hunt.side_by_side import side_by_side
from batch2048.hunt.smaller import weight
from batch2048.hunt.suspect import Suspect


def hunted_tests(caught: list[Suspect], jobs: int) -> dict[Grid, list[str]]:
    """Each board with the solvers that are known to fail on it."""
    failed = {suspect: {suspect.found.board} for suspect in caught}
    # A board that was shrunk until it is barely over a limit would make a fickle test.
    shrunk = {suspect.smallest.board for suspect in caught if not suspect.smallest.over_a_limit}
    boards = sorted(shrunk.union(*failed.values()), key=lambda board: (weight(board), board))

    def try_all(suspect: Suspect) -> None:
        if not suspect.found.over_a_limit:  # or each board could cost the whole limit
            failures = filter(None, map(suspect.failure_on, boards))
            failed[suspect] |= {failure.board for failure in failures if not failure.over_a_limit}

    side_by_side(try_all, caught, jobs)
    return {
        board: [suspect.solver.name for suspect in caught if board in failed[suspect]]
        for board in cover(failed.values(), boards)
    }


def cover(sets: Collection[set[Grid]], boards: list[Grid]) -> list[Grid]:
    """Boards that meet every set, with none to spare. Of two equally good ones, the earlier is taken."""
    chosen: set[Grid] = set()
    while unmet := [members for members in sets if chosen.isdisjoint(members)]:
        chosen.add(max(boards, key=lambda board: sum(board in members for members in unmet)))
    for board in reversed(boards):
        if all(members & (chosen - {board}) for members in sets):
            chosen.discard(board)
    return sorted(chosen, key=boards.index)
