"""One slow board as many subtrees, searched in rounds.

A subtree that is searched on its own doesn't know the best tile of its siblings, and wastes most of
its time on smaller ones. So for a solver that deepens, the parent does the deepening: each *round*
asks every subtree whether one more move beats the best tile so far.
"""

import numpy as np

from batch2048.boards import UNLIMITED, Array, Boards
from batch2048.rules import MOVES
from batch2048.runner.slow.first_moves import first_moves, rank
from batch2048.solvers.interface import OK, TIMEOUT, Outcomes, Work

ROUNDS_UP_TO = 40  # moves; a deeper search is one round
LONGEST_PREFIX = 5
TIME_SLICE = 0.04  # short, because the other workers wait for a round's last task


class Tree:
    """Between rounds, `tile` and `moves` are exact for the depth `searched`."""

    def __init__(self, root: Boards, deepens: bool, bound: int, start: Outcomes | None) -> None:
        self.depth, self.deepens, self.bound = int(root.depths[0]), deepens, bound
        self.in_rounds = deepens and self.depth <= ROUNDS_UP_TO
        self.tile, self.moves, self.searched = int(root.largest_tiles()[0]), "", 0
        if start is not None and deepens and start["shortest"][0]:
            self.tile, self.moves = int(start["tile"][0]), start["moves"][0]
            self.searched = int(start["searched"][0])
        self.subtrees, self.prefixes = root, [""]
        self.first_moves: Array | None = None
        self.waiting: list[int] = []
        self.running = self.round_depth = self.floor = self.wanted_below = 0

    def cut(self, wanted: int) -> None:
        """Plays moves until there are that many different boards. The first path to each is the best."""
        boards, paths = self.subtrees, self.prefixes
        while len(paths) < wanted and len(paths[0]) < min(self.depth, LONGEST_PREFIX):
            children = first_moves(boards)
            firsts = np.sort(np.unique(children.cells, axis=0, return_index=True)[1])
            parents, last_moves = np.divmod(firsts, len(MOVES))
            # A solver that deepens plays the last move itself, and so learns which moves may follow it.
            self.subtrees, self.prefixes = boards[parents], [paths[parent] for parent in parents]
            boards, paths = (children[firsts], [path + MOVES[move] for path, move in zip(self.prefixes, last_moves)])
            if self.deepens:
                self.first_moves = last_moves
            else:
                self.subtrees, self.prefixes = boards, paths
            for tile, path in zip(boards.largest_tiles().tolist(), paths):
                self._consider(tile, path)
        self.searched = max(self.searched, len(paths[0]))
        self._next_round()

    def is_solved(self) -> bool:
        return self.searched == self.depth

    def take(self, count: int, seconds: float) -> tuple[list[int], Work]:
        """The first waiting subtrees. A task may give some back."""
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        self.running += 1
        played, boards = len(self.prefixes[0]), self.subtrees[np.array(taken)]
        boards.depths[:] = UNLIMITED if self.round_depth == UNLIMITED else self.round_depth - played
        if not self.deepens:
            return taken, Work(boards, seconds, TIME_SLICE)
        moves = None if self.first_moves is None else self.first_moves[taken]
        return taken, Work(boards, seconds, TIME_SLICE, False, self.floor, self.searched - played, moves)

    def accept(self, taken: list[int], outcomes: Outcomes) -> None:
        for subtree, tile, moves in zip(taken, outcomes["tile"].tolist(), outcomes["moves"]):
            if moves:
                self._consider(tile, self.prefixes[subtree] + moves)
                if self.in_rounds:  # a later subtree can at best tie, and loses the tie
                    self.wanted_below = min(self.wanted_below, subtree)
        self.waiting = sorted(other for other in self.waiting + taken[len(outcomes) :] if other < self.wanted_below)
        if (outcomes["status"] == OK).all():  # a round with a timeout never ends
            self.running -= 1
            if not self.waiting and not self.running:
                self.searched = self.round_depth
                self._next_round()

    def outcome(self) -> Outcomes:
        status, bound = (OK, self.tile) if self.is_solved() else (TIMEOUT, self.bound)
        return Outcomes.blank(1).set(
            0, status=status, tile=self.tile, moves=self.moves, shortest=self.is_solved(), bound=bound, nodes=0
        )

    def _consider(self, tile: int, moves: str) -> None:
        if rank(tile, moves) < rank(self.tile, self.moves):
            self.tile, self.moves = tile, moves

    def _next_round(self) -> None:
        if self.deepens:  # each further move at most doubles the best tile
            self.bound = min(self.bound, self.tile << min(self.depth - self.searched, 64))
            if self.tile == self.bound:
                self.searched = self.depth
        if not self.is_solved():
            self.floor, self.round_depth = self.tile, self.searched + 1 if self.in_rounds else self.depth
            self.waiting, self.wanted_below = list(range(len(self.prefixes))), len(self.prefixes)
