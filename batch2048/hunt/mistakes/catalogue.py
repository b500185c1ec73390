"""The known mistakes. A new one is one more entry of `CATALOGUE`. Then run scripts/make_standard_set.py."""

from collections import Counter
from functools import partial
from itertools import chain, groupby, pairwise, permutations

from batch2048.board.rules import MOVES, Grid, Line, slide, tile_count
from batch2048.hunt.mistakes.kinds import Mistake, Step, WrongRule, WrongSearch, largest
from batch2048.reports.drawing import MOVE_NAMES

NO_RESTORE = "no-restore"


def _tiles(line: Line) -> Line:
    return list(filter(None, line))


def _merging_again(line: Line, both_ways: bool = False) -> Line:
    """Nothing marks a tile as merged, so 2 2 4 gives 8. If a tile goes on while it can merge, so does 4 2 2."""
    slid: Line = []
    for tile in _tiles(line):
        while slid[-1:] == [tile]:
            tile += slid.pop()
            if not both_ways:
                break
        slid.append(tile)
    return slid


def _from_the_far_end(line: Line) -> Line:
    return _tiles(slide(line[::-1]))[::-1]


def _merging_before_sliding(line: Line) -> Line:
    return [tile for _, run in groupby(line) for tile in _tiles(slide(list(run)))]


def _merging_once(line: Line) -> Line:
    tiles = _tiles(line)
    for place, (tile, following) in enumerate(pairwise(tiles)):
        if tile == following:
            tiles[place] += tiles.pop(place + 1)
            break
    return tiles


def _missing(move: str) -> Mistake:
    return WrongRule("missing-move", f"it never plays {MOVE_NAMES[move]}", tries=lambda last: MOVES.replace(move, ""))


def _wrong_searches(order: tuple[str, ...]) -> list[Mistake]:
    """Those that try the directions in that order."""
    trailing = "it drops a board whose largest tile trails that of another board after as many moves"
    seen = "it skips a board that it has seen, even where it now has more moves left"
    shared = "all levels of its search share one saved board, so a deeper level overwrites it"
    unrestored = "it tries the next direction on the board that the last one left, not on a fresh copy"
    return [
        WrongSearch("cuts-trailing", trailing, order, cuts=_trails),
        # A board is marked as seen after the test for the last move, or before it.
        WrongSearch("seen-at-any-depth", seen, order, cuts=lambda step: step.after in step.searched),
        WrongSearch("seen-at-any-depth", seen, order, cuts=_was_met),
        # Moves that change nothing are searched, or skipped.
        WrongSearch("shared-save", shared, order, restores=_last_saved),
        WrongSearch("shared-save", shared, order, restores=_last_saved, cuts=lambda step: step.after == step.before),
        # The board is passed by value, or it is one for all levels.
        WrongSearch(NO_RESTORE, unrestored, order, restores=lambda step, left_behind: step.after),
        WrongSearch(NO_RESTORE, unrestored, order, restores=lambda step, left_behind: left_behind),
    ]


def _trails(step: Step) -> bool:
    return largest(step.after) < step.best_at[step.moves_left]


def _was_met(step: Step) -> bool:
    return step.after in step.searched or step.after in step.leaves


def _last_saved(step: Step, left_behind: Grid) -> Grid:
    """Each level overwrites the one saved board, so only the last level gets its own back."""
    return left_behind if step.moves_left else step.before


def _merges_nothing(before: Grid, after: Grid) -> bool:
    return tile_count(before) == tile_count(after)


def _largest_made(before: Grid, after: Grid) -> int:
    """The largest tile that a move makes is the largest of which there are more than before."""
    return max(Counter(chain(*after)) - Counter(chain(*before)), default=0)


_TWICE = "it merges a tile again in the move that made it"

CATALOGUE: list[Mistake] = [
    WrongRule("no-repeat", "it never plays a direction twice in a row", tries=lambda last: MOVES.replace(last, "")),
    # A loop that always starts at cell 0 is wrong for right and down; one that starts at the last, for left and up.
    *(
        WrongRule("wrong-end", "it pairs tiles from the far end of a line", _from_the_far_end, directions)
        for directions in (MOVES, "RD", "LU", "RU", "LD", "LR", "UD")
    ),
    WrongRule("one-merge", "it merges only once in a line", _merging_once),
    WrongRule("merges-twice", _TWICE, _merging_again),
    WrongRule("merges-twice", _TWICE, partial(_merging_again, both_ways=True)),
    WrongRule("no-gap", "it merges only tiles that touched before the move", _merging_before_sliding),
    *map(_missing, MOVES),
    WrongRule("must-merge", "it skips moves that merge nothing", skips=_merges_nothing),
    WrongRule(
        "ignores-start",
        "it counts only tiles that a merge made, and not those that the board starts with",
        reads=_largest_made,
        reads_start=False,
    ),
    # After one move there is an empty cell, so every path can go on to the last move, and no tile shrinks on the way.
    WrongRule(
        "leaves-only",
        "it skips moves that change nothing and reads the tile only after the last move, so on a stuck board never",
        skips=lambda before, after: before == after,
        reads_start=False,
    ),
    *(mistake for order in permutations(MOVES) for mistake in _wrong_searches(order)),
]
