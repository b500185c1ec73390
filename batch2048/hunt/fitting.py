"""The known mistakes that give a solver's very answers. A wrong name would be worse than none.

The 1 × 1 board is no evidence either way, since many solutions have a special case for it.
"""

from collections.abc import Iterable
from functools import cache

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes import DEEPEST
from batch2048.hunt.mistakes.answers import Answer, truth
from batch2048.hunt.mistakes.catalogue import CATALOGUE
from batch2048.hunt.mistakes.draw import Draw, frozen, tightest
from batch2048.hunt.mistakes.kinds import Mistake, WrongDepth, goes_astray, mistaken_answer
from batch2048.hunt.mistakes.standard import small_boards
from batch2048.hunt.smaller import weight
from batch2048.hunt.suspect import Suspect
from batch2048.solvers.interface import OK

LONGEST_LADDER = 19  # moves; its board is 20 × 20
PLAIN_BOARDS = 7  # of 3 × 3, and as many of 4 × 4
CONFIRMING_BOARDS = 6  # on which the mistake must show, if there are so many
LOOKS = 50  # for those


def fit_mistakes(suspect: Suspect, draw: Draw) -> None:
    """Sets the suspect's `mistakes` and a `smallest` failure that they explain, unless its time runs out."""
    if suspect.found.status != OK and len(suspect.found.board) > 1:
        return
    if suspect.found.over_a_limit or suspect.found.never_read:
        return
    depth = suspect.depth

    # 1. The standard set, plain boards, which no mistake has had a part in choosing, and its failure.
    standard = [board for board in small_boards(depth) if draw.allows(board)]
    plain = [frozen(tiles) for size in (3, 4) for tiles in draw.random(PLAIN_BOARDS, size)]
    mistakes = _other_depth(suspect) + (CATALOGUE if depth <= DEEPEST else [])
    boards = [*standard, *plain, suspect.found.board]
    mistakes = _fitting(suspect, mistakes, boards)
    if not mistakes:
        return

    # 2. Fresh boards on which those that are left differ from the truth, and so perhaps from each other.
    # A board of the standard set is hard in many ways at once, so two mistakes may fail on the very same ones.
    confirming: list[Grid] = []
    for board in _likely_first(mistakes[0], depth, draw)[:LOOKS]:
        suspect.time_left()
        answers = {mistaken_answer(mistake, board, depth) for mistake in mistakes}
        would_confirm = len(confirming) < CONFIRMING_BOARDS and answers != {truth(board, depth).tile}
        if would_confirm or (len(answers) > 1 and not _agree(mistakes)):
            mistakes = _fitting(suspect, mistakes, [board])
            confirming.append(board)
        if not mistakes or (len(confirming) >= CONFIRMING_BOARDS and _agree(mistakes)):
            break
    if not _agree(mistakes):
        return
    if failures := list(filter(None, map(suspect.failure_on, evidence(boards + confirming, depth)))):
        suspect.mistakes = mistakes
        suspect.smallest = min(failures, key=lambda failure: weight(failure.board))


def refute_mistakes(suspect: Suspect) -> None:
    """Holds its `mistakes` against all that it has answered by now, and its smallest failure first."""
    answered = [answer.board for answer in suspect.answers.values() if not answer.over_a_limit]
    for board in [suspect.smallest.board, *answered]:
        suspect.mistakes = _fitting(suspect, suspect.mistakes, [board])


def explains(mistake: Mistake, answer: Answer, depth: int) -> bool:
    if answer.status != OK:
        return False
    tile = mistaken_answer(mistake, answer.board, depth)
    if tile == 0:  # a solver that reads no tile at all prints whatever its variable started as
        return answer.tile <= 2
    return answer.tile == tile


def _agree(mistakes: list[Mistake]) -> bool:
    """Whether they are variants of one mistake."""
    return len({mistake.sentence for mistake in mistakes}) == 1


def _fitting(suspect: Suspect, mistakes: list[Mistake], boards: Iterable[Grid]) -> list[Mistake]:
    """The quickest boards come first, so that few mistakes are left for the others."""
    for board in sorted(evidence(boards, suspect.depth), key=weight):
        if not mistakes:
            break
        suspect.time_left()
        answer = suspect.answer(board)
        mistakes = [mistake for mistake in mistakes if explains(mistake, answer, suspect.depth)]
    return mistakes


def evidence(boards: Iterable[Grid], depth: int) -> list[Grid]:
    """The catalogue searches in plain Python, which is too slow for large boards at a great depth."""
    return [board for board in dict.fromkeys(boards) if len(board) > 1 and (depth <= 5 or len(board) <= 4)]


def _likely_first(mistake: Mistake, depth: int, draw: Draw) -> list[Grid]:
    allowed = filter(draw.allows, _tight_boards(depth))
    return sorted(allowed, key=lambda board: not goes_astray(mistake, board, depth))


@cache
def _tight_boards(depth: int) -> list[Grid]:
    draw = Draw(0)
    return [board for size in (3, 4) for board in tightest(draw.random(15_000, size), depth, 150)]


def _other_depth(suspect: Suspect) -> list[Mistake]:
    """The line 2 2 4 8 ... 2^k merges into one tile in exactly k moves: each merge waits for the one before."""
    line = [2]
    for depth in range(LONGEST_LADDER):
        line.append(sum(line))
        empty_line = (0,) * len(line)
        ladder = (tuple(line),) + (empty_line,) * (len(line) - 1)
        if suspect.answer(ladder).tile != sum(line):
            return [] if depth == suspect.depth else [WrongDepth.of(depth)]
    return []
