"""Makes the small boards of the standard set anew. It takes a few minutes, and needs numba.

    python scripts/make_standard_set.py [DEPTH...]

Nearly all of them need every one of their moves, and have only a few solutions. They are bred so that, between them,
those solutions do all that a search might wrongly rule out: standard_set/traits.py has the kinds. Where a mistake of
the catalogue then fails too seldom, boards that fail it take the place of the least useful ones.
"""

import sys
from collections.abc import Iterable
from itertools import islice

from standard_set.breeding import Herd

from batch2048.board.rules import Grid, largest_tile
from batch2048.hunt.fitting import evidence
from batch2048.hunt.mistakes import DEEPEST, JUDGES_MAX_TILE
from batch2048.hunt.mistakes.answers import truth
from batch2048.hunt.mistakes.catalogue import CATALOGUE
from batch2048.hunt.mistakes.draw import images
from batch2048.hunt.mistakes.kinds import Mistake, WrongDepth, mistaken_answer
from batch2048.hunt.mistakes.standard import STORED, small_boards
from batch2048.hunt.smaller import weight

SMALL_BOARDS = 32  # with the eight extremes, 40
FAILURES = 3  # for each mistake
LOOKS = 1000  # for one mistake, which may not be able to fail at this depth
ROUNDS = {1: 10, 2: 20, 3: 60, 4: 100, 5: 300, 6: 100, 7: 80, 8: 80, 9: 80, 10: 200}  # most for the judge's depths

STUCK: list[Grid] = [((2,),), ((1024,),), ((2, 4), (4, 2))]
# With a single move, nothing smaller is lost by merging once in a line. Chance doesn't bring these.
THREE_PAIRS = [((tile, tile, 2 * tile, 2 * tile, tile, tile),) + ((0,) * 6,) * 5 for tile in (2, 16, 256)]


def make(depth: int, rounds: int) -> list[Grid]:
    herd = Herd(depth, SMALL_BOARDS - len(STUCK))
    herd.breed(rounds)
    # Some solvers take 2048 for the end of the game.
    bred = [raised(board) if number % 5 == 0 else board for number, board in enumerate(herd.ranked())]
    spare = [image for board in bred + herd.others() for image in images(board)]
    spare = evidence(spare, depth)[:LOOKS] + THREE_PAIRS

    mistakes = [*CATALOGUE, WrongDepth.of(depth - 1), WrongDepth.of(depth + 1)]
    kept = list(STUCK)
    while True:
        boards = list(dict.fromkeys(kept + bred))[:SMALL_BOARDS]
        quick = sorted(STUCK[:2] + evidence(boards, depth), key=weight)
        short = [mistake for mistake in mistakes if len(failures(mistake, quick, depth, FAILURES)) < FAILURES]
        if not short:
            break
        candidates = failures(short[0], (board for board in spare if board not in boards), depth, 8)
        if candidates:
            kept.append(max(candidates, key=lambda board: sum(fails(mistake, board, depth) for mistake in short)))
        else:
            mistakes.remove(short[0])
    print(f"depth {depth}: {herd.share_covered():.1%} of random boards' traits, {len(kept)} boards for the catalogue")
    return sorted(boards, key=len)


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
