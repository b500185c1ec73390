"""What a hunt says about a solver."""

from functools import reduce
from operator import attrgetter

from batch2048.board.rules import Grid, judge_text, tile_count
from batch2048.errors import printable
from batch2048.hunt.causes import cause_of
from batch2048.hunt.mistakes.answers import Answer, shortest_truth
from batch2048.hunt.mistakes.catalogue import NO_RESTORE
from batch2048.hunt.mistakes.kinds import WrongRule, WrongSearch, play
from batch2048.hunt.suspect import Suspect
from batch2048.reports.document.wording import counted
from batch2048.reports.drawing import MOVE_NAMES, describe_moves, draw_board, draw_solution
from batch2048.solvers.users.verdicts import NOT_COMPILED


def finding(suspect: Suspect, standard: list[Grid]) -> str:
    """What follows its name, once the look is over."""
    if not suspect.found_at:
        return _all_clear(suspect, standard)
    if _does_not_compile(suspect.found):
        return "does not compile."
    board = suspect.found.board
    tiles = counted(tile_count(board), "tile")
    return f"fails on board {suspect.found_at:,} ({size_of(board)}, {tiles}). Shrinking it."


def _all_clear(suspect: Suspect, standard: list[Grid]) -> str:
    slowest = max(suspect.answers.values(), key=attrgetter("seconds"))
    basis = "the whole standard set among them"
    if unproven := len(set(standard) - suspect.answers.keys()):
        basis = f"the standard set among them, except {unproven} whose true answer takes too long at this depth"
    return (
        f"was right on all {len(suspect.answers):,} boards tried, {basis}. "
        f"The slowest took {slowest.seconds:.3f} s, on a board of {size_of(slowest.board)}."
    )


def account(suspect: Suspect, depth: float, with_drawing: bool) -> str:
    """It starts with the board, ready to paste."""
    failure = suspect.smallest
    said_lines = f"{suspect.solver.name}: {failure.error or failure.tile}".splitlines()
    said = "\n  ".join(map(printable, said_lines))
    if _does_not_compile(failure):
        return said

    true = shortest_truth(failure.board, suspect.depth)
    lines = [
        judge_text(failure.board),
        f"true answer at depth {depth}: {true.tile}, {describe_moves(true.moves)}",
        said,
    ]
    mistake, remarks = cause_of(suspect)
    if mistake:
        lines.append(f"likely cause: {mistake.sentence} [{mistake.key}]")
    lines += map(printable, remarks)

    moves_to_draw = true.moves
    if isinstance(mistake, WrongRule):
        where, moves_to_draw = _parting(mistake, failure, true, suspect.depth)
        lines.append(f"they part {where}")
    elif isinstance(mistake, WrongSearch) and mistake.key == NO_RESTORE:
        first, second = (MOVE_NAMES[move] for move in mistake.order[:2])
        lines.append(f"they part at its second try: it plays {second} on what {first} left, and not on the start")
    if with_drawing:
        lines += ["", draw_solution(list(map(list, failure.board)), moves_to_draw)]
    return "\n".join(lines)


def _parting(mistake: WrongRule, failure: Answer, true: Answer, depth: int) -> tuple[str, str]:
    """Where the mistake and the true solution part, and the moves to draw."""
    overshoots = failure.tile > true.tile  # then the true solution may look the very same to it
    if overshoots:
        _, moves = mistake.solution(failure.board, depth)
    else:
        moves = true.moves
    index = mistake.parts_at(failure.board, moves)
    if index is None:
        return f"before the first move: the {true.tile} is there already, and it doesn't count that", moves

    move = moves[index]
    whose = "its" if overshoots else "the true"
    where = f"at move {index + 1} ({MOVE_NAMES[move]}) of {whose} solution {moves}"
    before = reduce(play, moves[:index], failure.board)
    if line := _first_wrong_line(mistake, before, move):
        return f"{where}, in {line}", moves[: index + 1] if overshoots else moves
    return f"{where}, which the solver never tries there", moves


def _first_wrong_line(mistake: WrongRule, before: Grid, move: str) -> str | None:
    """Its name and a drawing."""
    grids = [before, play(before, move), mistake.play(before, move)]
    place = "row {}"
    if move in "UD":
        grids = [tuple(zip(*grid)) for grid in grids]
        place = "column {}, read from the top"
    for number, (line, rightly, wrongly) in enumerate(zip(*grids), 1):
        if rightly != wrongly:
            drawn = draw_board([line, rightly, wrongly]).splitlines()
            return f"{place.format(number)}:\n  before    {drawn[0]}\n  rightly   {drawn[1]}\n  the solver{drawn[2]}"
    return None


def _does_not_compile(failure: Answer) -> bool:
    return str(failure.error).startswith(NOT_COMPILED)


def size_of(board: Grid) -> str:
    return f"{len(board)} × {len(board)}"
