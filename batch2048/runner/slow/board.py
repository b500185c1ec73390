"""The job that finishes one slow board, with its subtrees spread over the workers if that pays."""

import math
import time
from collections import Counter
from typing import Any

from batch2048.boards import Boards
from batch2048.rules import MOVES
from batch2048.runner.plan import Pass
from batch2048.runner.pools.pool import MOST_DEATHS, Lost, Task, crashed
from batch2048.runner.slow.first_moves import first_moves, merge, rank
from batch2048.runner.slow.tree import ROUNDS_UP_TO, Tree
from batch2048.solvers.interface import OK, Outcomes, Solver, Stop, Work

SUBTREES_PER_WORKER = 24
SUBTREES_PER_TASK = 8


def search(stop: Stop, solver: Solver, work: Work) -> Outcomes:
    return solver.solve(work, stop)


class SlowBoard:
    """One tree, or with --per-move one for each first move. Its clock runs while any of its tasks does."""

    def __init__(self, board: Boards, own: Pass, start: Outcomes) -> None:
        """`start` is what its first try found."""
        self.board, self.own, self.start = board, own, start
        roots, seed = first_moves(board) if own.per_move else board, None if own.starts_with_subtrees() else start
        self.trees = [
            Tree(roots[index : index + 1], own.solver.deepens, int(start["bound"][0]), seed)
            for index in range(len(roots))
        ]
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
            # Deep searches of small boards live on the table, which subtrees would not share.
            pays = self.board.depths[0] <= ROUNDS_UP_TO and workers > 1
            self.is_cut, self.apart = True, self.own.split == "always" or (self.own.split == "auto" and pays)
            for tree in self.trees:
                each = SUBTREES_PER_WORKER if tree.in_rounds else 1
                tree.cut(each * max(workers, 2) if self.apart else 1)
        self._read_clock()
        self.running += 1
        tree = min(self.trees, key=lambda tree: (not tree.waiting, tree.round_depth))
        taken, work = list[int](), Work(self.board[:0])  # if cutting it solved it, an empty task reports that
        if tree.waiting:
            count = min(math.ceil(len(tree.waiting) / workers / 2), SUBTREES_PER_TASK if tree.in_rounds else 1)
            taken, work = tree.take(count, max(self.own.time_limit - self.seconds, 0))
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
                self.deaths[key := (tree, tree.round_depth, taken[0])] += result.deaths
                if self.deaths[key] >= MOST_DEATHS:
                    self.over = True
                    return crashed()
                result = Outcomes.blank(0)
            self.nodes += int(result["nodes"].sum())
            self.timed_out |= bool((result["status"] != OK).any())
            tree.accept(taken, result)
        self.over = not self.running and (self.timed_out or all(map(Tree.is_solved, self.trees)))
        return self._outcome() if self.over else None

    def _read_clock(self) -> None:
        now = time.perf_counter()
        self.seconds += (now - self.clock_read_at) * (self.running > 0)
        self.clock_read_at = now

    def _outcome(self) -> Outcomes:
        parts = [tree.outcome() for tree in self.trees]
        outcome = merge(self.board, parts, per_move=True) if self.own.per_move else parts[0]
        tile, moves = int(self.start["tile"][0]), self.start["moves"][0]
        if rank(tile, moves) < rank(int(outcome["tile"][0]), outcome["moves"][0]):  # only after a timeout
            outcome.set(0, tile=tile, moves=moves)
        return outcome.set(0, nodes=self.nodes, seconds=round(self.seconds, 6))
