"""A few boards, such that every caught solver fails on one."""

from batch2048.hunting.smaller import weight
from batch2048.hunting.suspect import Failure, Suspect


def candidates(caught: list[Suspect], smallest: list[Failure]) -> list[Failure]:
    """The lightest first. A board that was shrunk until it is barely over a limit would make a fickle test."""
    found = [suspect.found for suspect in caught if suspect.found]
    shrunk = [failure for failure in smallest if not failure.answer.over_a_limit]
    failures = {str(failure.board): failure for failure in found + shrunk}
    return sorted(failures.values(), key=lambda failure: (weight(failure.board), failure.board))


def failed_by(suspect: Suspect, boards: list[Failure]) -> set[int]:
    """Of a solver that went over a limit, only the board that caught it: each other one could cost the whole limit."""
    if suspect.found and suspect.found.answer.over_a_limit:
        return {number for number, candidate in enumerate(boards) if candidate.board == suspect.found.board}
    failures = enumerate(suspect.failure_on(candidate.board) for candidate in boards)
    return {number for number, failure in failures if failure and not failure.answer.over_a_limit}


def cover(failed: list[set[int]]) -> list[int]:
    """Numbers that meet every set, with none to spare. Of two equally good ones, the lower is taken."""
    chosen = []
    left = failed
    while left:
        best = max(sorted(set().union(*left)), key=lambda number: sum(number in numbers for numbers in left))
        chosen.append(best)
        left = [numbers for numbers in left if best not in numbers]
    for number in sorted(chosen, reverse=True):
        if all(numbers.intersection(chosen) - {number} for numbers in failed):
            chosen.remove(number)
    return sorted(chosen)
