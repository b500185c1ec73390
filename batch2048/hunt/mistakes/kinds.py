"""Three kinds of mistake: in the rules, in the search, and in the depth. Each can answer as its solver would."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

from batch2048.board import rules
from batch2048.board.rules import MOVES, Grid, Line, largest_tile
from batch2048.hunt.mistakes.answers import truth

Slide = Callable[[Line], Line]  # may leave out the empty cells at the end

largest = lru_cache(2**15)(largest_tile)


@dataclass(eq=False)
class Mistake:
    """Variants of one mistake share their key and sentence."""

    key: str
    sentence: str

    def answer(self, grid: Grid, depth: int) -> int:
        raise NotImplementedError


@dataclass(eq=False)
class WrongRule(Mistake):
    """A complete search of another game. The defaults are the right game."""

    slide: Slide = rules.slide
    directions: str = MOVES  # in which `slide` is used; the others are right
    tries: Callable[[str], str] = lambda last_move: MOVES
    skips: Callable[[Grid, Grid], bool] = lambda before, after: False
    reads: Callable[[Grid, Grid], int] = lambda before, after: largest(after)
    reads_start: bool = True

    def play(self, grid: Grid, move: str) -> Grid:
        return play(grid, move, self.slide if move in self.directions else rules.slide)

    def answer(self, grid: Grid, depth: int) -> int:
        return self.solution(grid, depth)[0]

    def solution(self, grid: Grid, depth: int) -> tuple[int, str]:
        """Breadth first, so a board that comes again with the same moves to try has nothing new below it."""
        best_tile = largest(grid) if self.reads_start else 0
        best_moves = ""
        queue = deque([(grid, "")])
        seen = set()
        while queue:
            before, moves = queue.popleft()
            if len(moves) == depth:
                break
            for move in self.tries(moves[-1:]):
                after = self.play(before, move)
                if self.skips(before, after):
                    continue
                if (tile := self.reads(before, after)) > best_tile:
                    best_tile, best_moves = tile, moves + move
                if (state := (after, self.tries(move))) not in seen:
                    seen.add(state)
                    queue.append((after, moves + move))
        return best_tile, best_moves

    def parts_at(self, grid: Grid, moves: str) -> int | None:
        """The index of the first of these moves that it skips or plays wrongly."""
        for index, move in enumerate(moves):
            after = play(grid, move)
            if (
                move not in self.tries(moves[index - 1 : index])
                or self.skips(grid, after)
                or self.play(grid, move) != after
            ):
                return index
            grid = after
        return None


class Step(NamedTuple):
    """A move of a depth-first search, and what the search has met before it."""

    before: Grid
    after: Grid
    moves_left: int
    searched: set[Grid]  # the boards on which moves were tried
    leaves: set[Grid]  # those after a last move
    best_at: list[int]  # the largest tile, for each number of moves left


@dataclass(eq=False)
class WrongSearch(Mistake):
    """A depth-first search of the right game, whose answers depend on the order in which it tries the moves."""

    order: Sequence[str] = MOVES
    cuts: Callable[[Step], bool] = lambda step: False
    # The board for the next direction. `left_behind` is where the search below this move ended.
    restores: Callable[[Step, Grid], Grid] = lambda step, left_behind: step.before

    def answer(self, grid: Grid, depth: int) -> int:
        searched: set[Grid] = set()
        leaves: set[Grid] = set()
        best_at = [0] * (depth + 1)

        @cache  # what the search has met only grows, so a second visit would cut more and find nothing
        def search(grid: Grid, moves_left: int) -> Grid:
            best_at[moves_left] = max(best_at[moves_left], largest(grid))
            if not moves_left:
                leaves.add(grid)
                return grid
            searched.add(grid)
            for move in self.order:
                step = Step(grid, play(grid, move), moves_left - 1, searched, leaves, best_at)
                if not self.cuts(step):
                    grid = self.restores(step, search(step.after, step.moves_left))
            return grid

        search(grid, depth)
        return max(best_at)


@dataclass(eq=False)
class WrongDepth(Mistake):
    depth: int

    @classmethod
    def of(cls, depth: int) -> Self:
        return cls(f"depth-{depth}", f"its answers fit depth {depth}; if that is meant, give --depth {depth}", depth)

    def answer(self, grid: Grid, depth: int) -> int:
        return truth(grid, self.depth).tile


@lru_cache(2**15)
def mistaken_answer(mistake: Mistake, grid: Grid, depth: int) -> int:
    """The solvers of a class meet the same boards."""
    return mistake.answer(grid, depth)


@lru_cache(2**15)
def goes_astray(mistake: Mistake, grid: Grid, depth: int) -> bool:
    """A wrong rule is likely to fail where it skips a move of the true solution, or plays it wrongly."""
    return isinstance(mistake, WrongRule) and mistake.parts_at(grid, truth(grid, depth).moves) is not None


@lru_cache(2**15)
def play(grid: Grid, move: str, slide: Slide = rules.slide) -> Grid:
    """As `rules.move`, with any way to slide a line."""
    way = 1 if move in "LU" else -1
    if move in "LR":
        return tuple(_slid(row, way, slide) for row in grid)
    return tuple(zip(*(_slid(column, way, slide) for column in zip(*grid))))


@lru_cache(2**15)
def _slid(line: tuple[int, ...], way: int, slide: Slide) -> tuple[int, ...]:
    slid = slide(list(line[::way]))
    return tuple(slid + [0] * (len(line) - len(slid)))[::way]
