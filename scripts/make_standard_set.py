"""Makes the small boards of the standard set anew. It takes a few minutes, and needs numba.

    python scripts/make_standard_set.py [DEPTH...]

Nearly all of them need every one of their moves, and have only a few solutions. They are bred so that, between them,
those solutions do most of what a search might rule out: standard_set/traits.py has the kinds. On the way, a few
boards are pinned so that every mistake of the catalogue fails, and the others are bred on around them.
"""

import sys
from collections.abc import Iterable
from itertools import islice

from standard_set.breeding import Herd, as_grid, need_all

from batch2048.board.boards import codes_of
from batch2048.board.rules import Grid, largest_tile
from batch2048.hunt.fitting import evidence
from batch2048.hunt.mistakes import DEEPEST, JUDGES_MAX_TILE
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.catalogue import CATALOGUE
from batch2048.hunt.mistakes.draw import Draw, images
from batch2048.hunt.mistakes.kinds import Mistake, WrongDepth, goes_astray, mistaken_answer
from batch2048.hunt.mistakes.standard import STORED, small_boards
from batch2048.hunt.smaller import weight

SMALL_BOARDS = 32  # with the eight extremes, 40
FAILURES = 3  # for each mistake
CANDIDATES = 6  # boards that fail a mistake, of which the one that fails most of the next mistakes is taken
NEXT_MISTAKES = 16
LOOKS = 400  # for one mistake, which may not be able to fail at this depth
ROUNDS = {1: 10, 2: 30, 3: 60, 4: 100, 5: 240, 6: 60, 7: 60, 8: 60, 9: 60, 10: 150}  # most for the judge's depths

# Three on which no move changes anything, and one on which all tiles become one.
TINY: list[Grid] = [((2,),), ((1024,),), ((2, 4), (4, 2)), ((8, 4), (2, 2))]
# With a single move, it takes such lines to lose by merging once in a line, or to gain by merging twice.
THREE_PAIRS = ((2, 2, 4, 4, 2, 2),) + ((0,) * 6,) * 5
CHAIN = ((2, 2, 4),) + ((0,) * 3,) * 2


def make(depth: int, rounds: int) -> list[Grid]:
    herd = Herd(depth, SMALL_BOARDS - len(TINY))
    herd.breed(rounds // 3)
    spare = [image for board in herd.grids() + herd.others() for image in images(board)]
    last_resort = images(THREE_PAIRS) + images(CHAIN) if depth == 1 else needing_one_more(depth)
    pinned = for_the_catalogue([evidence(boards, depth) for boards in (herd.grids(), spare, last_resort)], depth)
    herd.pin(pinned)
    herd.breed(rounds - rounds // 3)
    print(f"depth {depth}: {herd.share_covered():.1%} of random boards' traits; {len(pinned)} boards for the catalogue")
    # Some solvers take 2048 for the end of the game.
    bred = [raised(board) if number % 5 == 0 else board for number, board in enumerate(herd.grids())]
    different = list(dict.fromkeys(TINY + bred + spare))  # with one move there are few traits, so members may be equal
    return sorted(different[:SMALL_BOARDS], key=len)


def needing_one_more(depth: int) -> list[Grid]:
    cells = codes_of(Draw([depth, 1]).random(30_000, 4, least_fill=0.2))
    return [as_grid(board) for board in cells[need_all(cells, depth + 1)][:LOOKS]]


def for_the_catalogue(supplies: list[list[Grid]], depth: int) -> list[Grid]:
    """A few boards on which every mistake fails often enough, each from the first supply that has one."""
    mistakes = [WrongDepth.of(depth + 1), *CATALOGUE, WrongDepth.of(depth - 1)]
    chosen: list[Grid] = []
    unfailing = set()

    def is_short(mistake: Mistake) -> bool:
        return len(failures(mistake, TINY + sorted(chosen, key=weight), depth, FAILURES)) < FAILURES

    while short := list(islice(filter(is_short, mistakes), NEXT_MISTAKES)):
        for boards in supplies:
            unused = [board for board in likely_first(short, boards, depth) if board not in chosen]
            if candidates := failures(short[0], unused[:LOOKS], depth, CANDIDATES):
                chosen.append(max(candidates, key=lambda board: sum(fails(each, board, depth) for each in short)))
                break
        else:
            mistakes.remove(short[0])
            unfailing.add(short[0].key)
    if unfailing:
        print(f"depth {depth}: too few boards fail some form of {', '.join(sorted(unfailing))}")
    return chosen


def likely_first(mistakes: list[Mistake], boards: list[Grid], depth: int) -> list[Grid]:
    """The first mistake matters most."""

    def promise(board: Grid) -> tuple[bool, int]:
        astray = [goes_astray(mistake, board, depth) for mistake in mistakes]
        return astray[0], sum(astray)

    return sorted(boards, key=promise, reverse=True)


def raised(board: Grid) -> Grid:
    factor = JUDGES_MAX_TILE // largest_tile(board)
    return tuple(tuple(factor * tile for tile in row) for row in board)


def fails(mistake: Mistake, board: Grid, depth: int) -> bool:
    return mistaken_answer(mistake, board, depth) != truth(board, depth).tile


def failures(mistake: Mistake, boards: Iterable[Grid], depth: int, most: int) -> list[Grid]:
    return list(islice((board for board in boards if fails(mistake, board, depth)), most))


def main(depths: list[int]) -> None:
    lines = []
    for depth in range(1, DEEPEST + 1):
        boards = make(depth, ROUNDS[depth]) if depth in depths or not depths else small_boards(depth)
        for board in boards:
            rows = (" ".join(map(str, row)) for row in board)
            lines.append(f"{depth} {'/'.join(rows)}\n")
    STORED.write_text("".join(lines), newline="\n")


if __name__ == "__main__":
    main([int(depth) for depth in sys.argv[1:]])
