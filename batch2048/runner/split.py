"""Solves one slow board as many subtrees.

A subtree that is searched on its own doesn't know the best tile of its siblings, and wastes most of
its time on smaller ones. So for a solver that deepens, the parent does the deepening: each *round*
asks every subtree whether one more move beats the best tile so far.
"""

import time
from functools import partial

import numpy as np

from batch2048.boards import UNLIMITED, Array, Boards
from batch2048.rules import MOVES
from batch2048.runner.jobs import MOST_DEATHS, Chunk, Lane, Load, Lost, Progress, Task, crashed
from batch2048.runner.subtrees import first_moves, merge, rank
from batch2048.solvers.interface import OK, TIMEOUT, Outcomes, Work

ROUNDS_UP_TO = 40  # moves; a deeper search is one round
SUBTREES_PER_WORKER = 16
LONGEST_PREFIX = 5


class Tree:
    """The rounds of one board. Between rounds, `tile` and `moves` are exact for depth `searched`."""

    def __init__(self, root: Boards, deepens: bool, bound: int, start: Outcomes | None) -> None:
        self.depth, self.deepens, self.bound = int(root.depths[0]), deepens, bound
        self.tile, self.moves, self.searched = int(root.largest_tiles()[0]), "", 0
        if start is not None and deepens:
            self.tile, self.moves, self.searched = (
                int(start["tile"][0]),
                start["moves"][0],
                int(start["searched"][0]),
            )
        self.subtrees, self.prefixes = root, [""]
        self.waiting: list[int] = []
        self.running = self.round_depth = self.floor = 0
        self.in_rounds = deepens and self.depth <= ROUNDS_UP_TO

    def cut(self, wanted: int) -> None:
        """Plays moves until there are that many different boards. The first path to each is the best."""
        while len(self.prefixes) < wanted and len(self.prefixes[0]) < min(self.depth, LONGEST_PREFIX):
            children = first_moves(self.subtrees)
            paths = [prefix + move for prefix in self.prefixes for move in MOVES]
            firsts = sorted(np.unique(children.cells, axis=0, return_index=True)[1])
            self.subtrees, self.prefixes = children[np.array(firsts)], [paths[index] for index in firsts]
            for tile, prefix in zip(self.subtrees.largest_tiles().tolist(), self.prefixes):
                self._consider(tile, prefix)
        self.searched = max(self.searched, len(self.prefixes[0]))
        self._next_round()

    def is_solved(self) -> bool:
        return self.searched == self.depth

    def work(self, subtree: int, seconds: float) -> Work:
        played = len(self.prefixes[subtree])
        boards = self.subtrees[subtree : subtree + 1]
        depth = UNLIMITED if self.round_depth == UNLIMITED else self.round_depth - played
        known = {"floor": self.floor, "searched": self.searched - played} if self.deepens else {}
        return Work(Boards(boards.cells, boards.sizes, np.array([depth])), seconds, **known)

    def accept(self, subtree: int, result: Outcomes) -> None:
        if result["moves"][0]:
            self._consider(int(result["tile"][0]), self.prefixes[subtree] + result["moves"][0])
            if self.in_rounds:  # a later subtree can at best tie, and loses the tie
                self.waiting = [other for other in self.waiting if other < subtree]
        if result["status"][0] == OK:
            self.running -= 1
            if not self.waiting and not self.running:
                self.searched = self.round_depth
                self._next_round()

    def outcome(self) -> Outcomes:
        status, bound = (OK, self.tile) if self.is_solved() else (TIMEOUT, self.bound)
        return Outcomes.blank(1).set(
            0, status=status, tile=self.tile, moves=self.moves, bound=bound, nodes=0, seconds=0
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
            self.waiting = list(range(len(self.prefixes)))


class SplitBoard:
    """One tree, or with --per-move one for each first move. Its clock runs while any of its tasks does."""

    def __init__(
        self, chunk: Chunk, lane: Lane, row: Array, start: Outcomes, whole: bool, apart: bool
    ) -> None:
        """`start` is what the first try found: on the `whole` board, or else merged from its subtrees."""
        self.chunk, self.lane, self.row, self.start, self.apart = chunk, lane, row, start, apart
        self.board = chunk.records.boards[row]
        roots = first_moves(self.board) if lane.per_move else self.board
        self.trees = [
            Tree(
                roots[index : index + 1],
                lane.solver.deepens,
                int(start["bound"][0]),
                start if whole else None,
            )
            for index in range(len(roots))
        ]
        self.nodes, self.seconds = int(start["nodes"][0]), float(start["seconds"][0])
        self.running, self.busy_since = 0, 0.0
        self.deaths: dict[tuple[int, int, int], int] = {}
        self.is_cut = self.timed_out = self.over = False

    def position(self) -> int:
        return self.chunk.first + self.row[0]

    def waiting(self) -> int:
        if self.over or self.timed_out or (self.running and not self.apart):
            return 0
        return sum(len(tree.waiting) for tree in self.trees) if self.is_cut else len(MOVES)

    def is_over(self) -> bool:
        return self.over

    def next_task(self, load: Load) -> Task:
        if not self.is_cut:
            self.is_cut = True
            for tree in self.trees:
                each = SUBTREES_PER_WORKER if tree.in_rounds else 1
                tree.cut(each * max(load.workers, 2) if self.apart else 1)
        if not self.running:
            self.busy_since = time.perf_counter()
        self.running += 1
        tree = min(self.trees, key=lambda tree: (not tree.waiting, tree.round_depth))
        if not tree.waiting:  # cutting it solved it; an empty task reports that
            return Task(Work(self.board[:0]), partial(self._accept, None, 0))
        subtree = tree.waiting.pop(0)
        tree.running += 1
        left = self.lane.time_limit - self.seconds - (time.perf_counter() - self.busy_since)
        return Task(tree.work(subtree, max(left, 0)), partial(self._accept, tree, subtree))

    def _accept(self, tree: Tree | None, subtree: int, result: Outcomes | Lost) -> Progress:
        self.running -= 1
        if not self.running:
            self.seconds += time.perf_counter() - self.busy_since
        if self.over:
            return Progress()
        if tree and isinstance(result, Lost):
            key = (id(tree), tree.round_depth, subtree)
            self.deaths[key] = self.deaths.get(key, 0) + result.deaths
            if self.deaths[key] >= MOST_DEATHS:
                self.over = True
                return crashed(self.row)
            tree.running -= 1
            tree.waiting.insert(0, subtree)
        elif tree and isinstance(result, Outcomes):
            self.nodes += int(result["nodes"][0])
            self.timed_out |= result["status"][0] != OK
            tree.accept(subtree, result)
        self.over = not self.running and (self.timed_out or all(map(Tree.is_solved, self.trees)))
        return Progress(self.row, self._outcome()) if self.over else Progress()

    def _outcome(self) -> Outcomes:
        parts = [tree.outcome() for tree in self.trees]
        outcome = merge(self.board, parts, per_move=True) if self.lane.per_move else parts[0]
        first_try = int(self.start["tile"][0]), self.start["moves"][0]
        if rank(*first_try) < rank(int(outcome["tile"][0]), outcome["moves"][0]):
            outcome.set(0, tile=first_try[0], moves=first_try[1])
        return outcome.set(0, nodes=self.nodes, seconds=round(self.seconds, 6))
