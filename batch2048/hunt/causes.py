"""Why a solver fails, where its answers leave one explanation. A wrong name would be worse than none."""

from batch2048.board.rules import Grid
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.catalogue import CATALOGUE
from batch2048.hunt.mistakes.draw import Draw, frozen
from batch2048.hunt.mistakes.kinds import Mistake, WrongDepth
from batch2048.hunt.mistakes.standard import DEEPEST, likely_first, standard_set
from batch2048.hunt.suspect import Suspect
from batch2048.solvers.interface import OK

LONGEST_LADDER = 19  # moves; its board is 20 × 20
PLAIN_BOARDS = 10  # of each small size
CONFIRMING_BOARDS = 10  # on which the mistake must show, if there are so many
LOOKS = 150  # for those


def likely_cause(suspect: Suspect, draw: Draw) -> Mistake | None:
    if not getattr(suspect.solver, "reads_input", True):
        return Mistake("", "it never read its input; does it open a file instead of standard input?")
    fitting = _fitting(suspect, draw) if suspect.smallest.status == OK else []
    return fitting[0] if _agree(fitting) and fitting[0].sentence else None


def _fitting(suspect: Suspect, draw: Draw) -> list[Mistake]:
    """The mistakes that give the solver's very answers."""
    depth = suspect.depth
    smallest = suspect.smallest.board

    def is_cheap(board: Grid) -> bool:
        """For the catalogue, which searches in plain Python."""
        return depth <= 5 or (depth <= DEEPEST and len(board) <= 4)

    def fits(mistake: Mistake, board: Grid) -> bool:
        answer = suspect.answer(board)
        # Where a solver reads no tile at all, it prints whatever its variable started as.
        return answer.status == OK and max(answer.tile, 2) == max(mistake.answer(board, depth), 2)

    # 1. The standard set, plain boards, which no mistake has had a part in choosing, and its answers so far.
    answered = [answer.board for answer in suspect.answers.values() if not answer.over_a_limit]
    plain = [frozen(tiles) for size in (2, 3, 4) for tiles in draw.random(PLAIN_BOARDS, size)]
    unseen = [board for board in standard_set(depth) + plain if len(board) <= 4 and draw.allows(board)]
    fitting = _other_depth(suspect) + (CATALOGUE if is_cheap(smallest) else [])
    boards = [smallest, *unseen, *filter(is_cheap, answered)]
    for board in sorted(boards, key=lambda board: max(len(board), 4)):  # few mistakes are left for the large ones
        fitting = [mistake for mistake in fitting if fits(mistake, board)]

    # 2. Boards on which those that are left differ from the truth, and so perhaps from each other.
    confirmed = 0
    for grid in filter(draw.allows, likely_first(fitting[0], min(depth, DEEPEST))[:LOOKS] if fitting else []):
        answers = {mistake.answer(grid, depth) for mistake in fitting}
        if len(answers) > 1 or (confirmed < CONFIRMING_BOARDS and answers - {truth(grid, depth).tile}):
            confirmed += 1
            fitting = [mistake for mistake in fitting if fits(mistake, grid)]
        if confirmed >= CONFIRMING_BOARDS and _agree(fitting):
            break
    return fitting


def _agree(mistakes: list[Mistake]) -> bool:
    return len({mistake.sentence for mistake in mistakes}) == 1


def _other_depth(suspect: Suspect) -> list[Mistake]:
    """The line 2 2 4 8 ... 2^k merges into one tile in exactly k moves: each merge waits for the one before."""
    line: tuple[int, ...] = (2,)
    for depth in range(LONGEST_LADDER):
        line = *line, sum(line)
        if suspect.answer((line,) + ((0,) * len(line),) * (depth + 1)).tile != sum(line):
            return [WrongDepth("", f"its answers fit depth {depth}; if that is meant, give --depth {depth}", depth)]
    return []
