"""What a hunt says about a solver."""

from functools import reduce
from operator import attrgetter

from batch2048.board.boards import Boards
from batch2048.board.rules import Grid, judge_text, tile_count
from batch2048.errors import printable
from batch2048.hunt.mistakes.answers import Answer, truth
from batch2048.hunt.mistakes.kinds import WrongRule, WrongSearch, play
from batch2048.hunt.suspect import Suspect
from batch2048.reports.document.wording import counted
from batch2048.reports.drawing import MOVE_NAMES, describe_moves, draw_board, draw_solution
from batch2048.reports.solutions import true_solution
from batch2048.solvers.users.verdicts import NOT_COMPILED


def finding(suspect: Suspect, standard: list[Grid]) -> str:
    """What follows its name."""
    if not suspect.found_at:
        met = len(suspect.answers.keys() & standard)
        slowest = max(suspect.answers.values(), key=attrgetter("seconds"))
        basis = "the whole standard set among them"
        if met < len(standard):
            basis = f"but did not finish the standard set: {met} of {len(standard)}"
        return (
            f"was right on all {len(suspect.answers):,} boards tried, {basis}. "
            f"The slowest took {slowest.seconds:.3f} s, on a board of {size_of(slowest.board)}."
        )
    if _does_not_compile(suspect.found):
        return "does not compile."
    board = suspect.found.board
    return (
        f"fails on board {suspect.found_at:,} ({size_of(board)}, {counted(tile_count(board), 'tile')}). Shrinking it."
    )


def account(suspect: Suspect, depth: float, alone: bool) -> str:
    """A solver that is hunted alone gets its board first, ready to paste, and the solution move by move."""
    failure = suspect.smallest
    board = failure.board
    said = "\n  ".join(map(printable, f"{suspect.solver.name}: {failure.error or failure.tile}".splitlines()))
    heading = "" if alone else f"== {printable(suspect.solver.name)}\n"
    if _does_not_compile(failure):
        return heading + said

    true = truth(board, suspect.depth)
    tile, moves = true_solution(Boards.from_lists([board], suspect.depth)) or (true.tile, true.moves)
    lines = [judge_text(board), f"true answer at depth {depth}: {tile}, {describe_moves(moves)}", said]
    if cause := suspect.cause:
        lines.append(f"likely cause: {cause.sentence}" + (cause.key and f" [{cause.key}]"))
    if isinstance(cause, WrongSearch):
        first, second, *_ = map(MOVE_NAMES.get, cause.order)
        lines.append(f"they part at its second try: it plays {second} on what {first} left, and not on the start")
    elif isinstance(cause, WrongRule):
        where, moves = _parting(cause, failure, suspect.depth, tile, moves)
        lines.append(f"they part {where}")
    if alone:
        lines += ["", draw_solution(list(map(list, board)), moves)]
    return heading + "\n".join(lines)


def _parting(mistake: WrongRule, failure: Answer, depth: int, tile: int, moves: str) -> tuple[str, str]:
    """Where the mistake and the true solution part, and the moves to draw."""
    overshoots = failure.tile > tile  # then the true solution may look the very same to it
    if overshoots:
        moves = mistake.solution(failure.board, depth)[1]
    index = mistake.parts_at(failure.board, moves)
    if index is None:
        return f"before the first move: the {tile} is there already, and it doesn't count that", moves

    move = moves[index]
    where = f"at move {index + 1} ({MOVE_NAMES[move]}) of {'its' if overshoots else 'the true'} solution {moves}"
    before = reduce(play, moves[:index], failure.board)
    grids = before, play(before, move), mistake.play(before, move)
    is_vertical = move in "UD"
    for number, lines in enumerate(zip(*(zip(*grid) if is_vertical else grid for grid in grids)), 1):
        if lines[1] != lines[2]:
            place = f"column {number}, read from the top" if is_vertical else f"row {number}"
            drawn = "  before    {}\n  rightly   {}\n  the solver{}".format(*draw_board(lines).splitlines())
            return f"{where}, in {place}:\n{drawn}", moves[: index + 1] if overshoots else moves
    return f"{where}, which the solver never tries there", moves


def _does_not_compile(failure: Answer) -> bool:
    return str(failure.error).startswith(NOT_COMPILED)


def size_of(board: Grid) -> str:
    return f"{len(board)} × {len(board)}"
