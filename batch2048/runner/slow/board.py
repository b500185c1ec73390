"""The job that finishes one slow board, with its subtrees spread over the workers if that pays."""

import time
from collections import Counter
from typing import Any

from batch2048.boards import Boards
from batch2048.errors import notice
from batch2048.rules import MOVES
from batch2048.runner.plan import Pass
from batch2048.runner.pools.pool import MOST_DEATHS, Lost, Task, crashed
from batch2048.runner.slow.first_moves import first_moves, merge, rank
from batch2048.runner.slow.tree import Tree
from batch2048.solvers.interface import Outcomes, Solver, Stop, Work

HINT_AFTER_SECONDS = 3.0
HINT = (
    "a board's largest tile is proven, and only its shortest moves are still open; "
    '--moves any (in Python, moves="any") would end it'
)


def search(stop: Stop, solver: Solver, work: Work) -> Outcomes:
    return solver.solve(work, stop)


class SlowBoard:
    """One tree, or with --per-move one for each first move. Its clock runs while any of its tasks does."""

    def __init__(self, board: Boards, own: Pass, start: Outcomes) -> None:
        """`start` is what its first try found."""
        self.board, self.own, self.start = board, own, start
        roots = first_moves(board) if own.per_move else board
        self.trees = []
        for index in range(len(roots)):
            root, known = roots[index : index + 1], start
            if own.per_move:  # the first try's answer belongs to only one of these
                known = Outcomes.blank(1).set(
                    0, tile=root.largest_tiles()[0], moves="", bound=start["bound"][0], nodes=0
                )
            self.trees.append(Tree(root, own.solver.deepens, own.any_moves, known))
        self.nodes, self.seconds = int(start["nodes"][0]), float(start["seconds"][0])
        self.running, self.clock_read_at = 0, 0.0
        self.deaths: Counter[tuple[Tree, int, int]] = Counter()  # by round and first subtree
        self.apart = self.is_cut = self.timed_out = self.over = False

    def waiting(self) -> int:
        """How many tasks it could hand out now."""
        if self.over or self.timed_out or (self.running and not self.apart):
            return 0
        return sum(len(tree.waiting) for tree in self.trees) if self.is_cut else len(MOVES)

    def next_task(self, workers: int) -> Task:
        if not self.is_cut:  # only now is the number of workers known
            self.is_cut = True
            self.apart = self.own.split == "always" or (self.own.split == "auto" and workers > 1)
            for tree in self.trees:
                tree.cut(workers if self.apart else 0)
        self._read_clock()
        self.running += 1
        tree = min(self.trees, key=lambda tree: (not tree.waiting, tree.step.nodes))
        taken, work = list[int](), Work(self.board[:0])  # if nothing is left to search, an empty task reports that
        if tree.waiting:
            taken, work = tree.take(workers, max(self.own.time_limit - self.seconds, 0))
        return Task(search, (self.own.solver, work), ticket=(tree, taken))

    def accept(self, ticket: Any, result: Outcomes | Lost) -> Outcomes | None:
        """Returns the board's outcome, once. Tasks that are still running then are of no more interest."""
        tree, taken = ticket
        self._read_clock()
        self.running -= 1
        self.timed_out |= self.seconds >= self.own.time_limit
        if self.over:
            return None
        if taken:
            if isinstance(result, Lost):
                self.deaths[key := (tree, tree.round, taken[0])] += result.deaths
                if self.deaths[key] >= MOST_DEATHS:
                    self.over = True
                    return crashed()
                result = Outcomes.blank(0)
            self.nodes += int(result["nodes"].sum())
            tree.accept(taken, result)
        if self.seconds >= HINT_AFTER_SECONDS and self._only_moves_are_open():
            notice(HINT)
        self.over = not self.running and not self.waiting()
        return self._outcome() if self.over else None

    def _only_moves_are_open(self) -> bool:
        unsolved = [tree for tree in self.trees if not tree.is_solved()]
        return self.own.solver.deepens and bool(unsolved) and all(map(Tree.is_tile_proven, unsolved))

    def _read_clock(self) -> None:
        now = time.perf_counter()
        self.seconds += (now - self.clock_read_at) * (self.running > 0)
        self.clock_read_at = now

    def _outcome(self) -> Outcomes:
        parts = [tree.outcome() for tree in self.trees]
        outcome = merge(self.board, parts, per_move=True) if self.own.per_move else parts[0]
        tile, moves = int(self.start["tile"][0]), self.start["moves"][0]
        if rank(tile, moves) < rank(int(outcome["tile"][0]), outcome["moves"][0]):  # on a timeout, or with any moves
            outcome.set(0, tile=tile, moves=moves, shortest=False)
        return outcome.set(0, nodes=self.nodes, seconds=round(self.seconds, 6))
