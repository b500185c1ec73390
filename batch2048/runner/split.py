"""The job that spreads one slow board's subtrees over the workers."""

import math
import time
from collections import Counter
from functools import partial

from batch2048.boards import Array
from batch2048.rules import MOVES
from batch2048.runner.jobs import MOST_DEATHS, Chunk, Lane, Load, Lost, Progress, Task, crashed
from batch2048.runner.subtrees import first_moves, merge, rank
from batch2048.runner.tree import Tree
from batch2048.solvers.interface import OK, Outcomes, Work

SUBTREES_PER_WORKER = 24
SUBTREES_PER_TASK = 8


class SplitBoard:
    """One tree, or with --per-move one for each first move. Its clock runs while any of its tasks does."""

    slow = True

    def __init__(self, chunk: Chunk, lane: Lane, row: Array, start: Outcomes, whole: bool, apart: bool) -> None:
        """`start` is what the first try found: on the `whole` board, or else merged from its subtrees.

        Unless `apart`, it has one task at a time.
        """
        self.chunk, self.lane, self.row, self.start, self.apart = chunk, lane, row, start, apart
        self.board = chunk.records.boards[row]
        roots = first_moves(self.board) if lane.per_move else self.board
        self.trees = [
            Tree(roots[index : index + 1], lane.solver.deepens, int(start["bound"][0]), start if whole else None)
            for index in range(len(roots))
        ]
        self.nodes, self.seconds = int(start["nodes"][0]), float(start["seconds"][0])
        self.running, self.clock_read_at = 0, 0.0
        self.deaths: Counter[tuple[Tree, int, int]] = Counter()  # by round and first subtree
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
        if not self.is_cut:  # only now is the number of workers known
            self.is_cut = True
            for tree in self.trees:
                each = SUBTREES_PER_WORKER if tree.in_rounds else 1
                tree.cut(each * max(load.workers, 2) if self.apart else 1)
        self._read_clock()
        self.running += 1
        tree = min(self.trees, key=lambda tree: (not tree.waiting, tree.round_depth))
        if not tree.waiting:  # cutting it solved it; an empty task reports that
            return Task(Work(self.board[:0]), partial(self._accept, tree, []))
        count = min(math.ceil(len(tree.waiting) / load.workers / 2), SUBTREES_PER_TASK if tree.in_rounds else 1)
        taken, work = tree.take(count, max(self.lane.time_limit - self.seconds, 0))
        return Task(work, partial(self._accept, tree, taken))

    def _accept(self, tree: Tree, taken: list[int], result: Outcomes | Lost) -> Progress:
        self._read_clock()
        self.running -= 1
        self.timed_out |= self.seconds >= self.lane.time_limit
        if self.over:
            return Progress()
        if taken:
            if isinstance(result, Lost):
                self.deaths[key := (tree, tree.round_depth, taken[0])] += result.deaths
                if self.deaths[key] >= MOST_DEATHS:
                    self.over = True
                    return crashed(self.row)
                result = Outcomes.blank(0)
            self.nodes += int(result["nodes"].sum())
            self.timed_out |= bool((result["status"] != OK).any())
            tree.accept(taken, result)
        self.over = not self.running and (self.timed_out or all(map(Tree.is_solved, self.trees)))
        return Progress(self.row, self._outcome()) if self.over else Progress()

    def _read_clock(self) -> None:
        now = time.perf_counter()
        self.seconds += (now - self.clock_read_at) * (self.running > 0)
        self.clock_read_at = now

    def _outcome(self) -> Outcomes:
        parts = [tree.outcome() for tree in self.trees]
        outcome = merge(self.board, parts, per_move=True) if self.lane.per_move else parts[0]
        tile, moves = int(self.start["tile"][0]), self.start["moves"][0]
        if rank(tile, moves) < rank(int(outcome["tile"][0]), outcome["moves"][0]):  # only after a timeout
            outcome.set(0, tile=tile, moves=moves)
        return outcome.set(0, nodes=self.nodes, seconds=round(self.seconds, 6))
