"""Where a solver with a known mistake and the truth part."""

from batch2048.analysis.drawing import MOVE_NAMES, draw_board
from batch2048.hunting.suspect import Failure
from batch2048.mistakes.kinds import Mistake, WrongRule, WrongSearch, frozen, play
from batch2048.rules import replay


def parting(mistake: Mistake, failure: Failure, depth: int) -> tuple[list[str], str]:
    """The lines that say so, and the moves to draw."""
    board, tile, moves, answer = failure
    if isinstance(mistake, WrongSearch):
        first, second = (MOVE_NAMES[move] for move in mistake.order[:2])
        return [f"they part at its second try: it plays {second} on what {first} left, and not on the start"], moves
    if not isinstance(mistake, WrongRule):
        return [], moves
    overshoots = answer.tile > tile  # then the true solution may look the very same to it
    if overshoots:
        moves = mistake.solution(frozen(board), depth)[1]
    index = mistake.parts_at(frozen(board), moves)
    if index is None:
        return [f"they part before the first move: the {tile} is there already, and it doesn't count that"], moves

    move = moves[index]
    where = (
        f"they part at move {index + 1} ({MOVE_NAMES[move]}) of {'its' if overshoots else 'the true'} solution {moves}"
    )
    before = frozen(replay(board, moves)[index])
    grids = before, play(before, move), mistake.play(before, move)
    is_vertical = move in "UD"
    for number, lines in enumerate(zip(*(zip(*grid) if is_vertical else grid for grid in grids)), 1):
        if lines[1] != lines[2]:
            place = f"column {number}, read from the top" if is_vertical else f"row {number}"
            drawn = zip(("before    ", "rightly   ", "the solver"), draw_board(lines).splitlines())
            return [f"{where}, in {place}:", *(f"  {title}{line}" for title, line in drawn)], moves[
                : index + 1
            ] if overshoots else moves
    return [f"{where}, which the solver never tries there"], moves
