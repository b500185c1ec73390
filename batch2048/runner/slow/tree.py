"""One slow board as subtrees, searched in rounds.

A subtree is all the paths that start with one *prefix* of moves. Searched on its own, it would not know the
best tile of its siblings, and would waste most of its time on smaller ones. So for a solver that deepens,
each *round* is one step of solvers/fast/plan.py: a question to every subtree, or a beam on the whole board.
Another solver has a single round, in which it searches each subtree to the end.

Every task carries the board itself and the tree's salt. So what a worker's table has learned in one subtree
still holds in the next, and in the next round.
"""

import math
import os
from dataclasses import replace

import numpy as np

from batch2048.boards import TILE_OF_CODE, Boards
from batch2048.rules import MOVES
from batch2048.runner.slow.first_moves import rank
from batch2048.solvers.entries import LONGEST_PATH
from batch2048.solvers.fast.plan import plan_step, tighten, wanted
from batch2048.solvers.interface import OK, TIMEOUT, Outcomes, Step, Work

LONGEST_PREFIX = 6
SUBTREES_PER_WORKER = 256
TASKS_PER_WORKER = 16  # in a round. Those that run when an earlier one says "yes" are wasted
SMALLEST_TASK = 20_000  # nodes
TIME_SLICE = 0.04  # short, because the other workers wait for a round's last task


class Tree:
    def __init__(self, root: Boards, deepens: bool, any_moves: bool, start: Outcomes) -> None:
        """`start` is the best that is known of the root."""
        self.root, self.deepens = root, deepens
        self.step = Step(int(root.depths[0]), any_moves, salt=2**60 + int.from_bytes(os.urandom(7)))
        self.step.searched, self.step.bound = int(start["searched"][0]), _code(start["bound"][0])
        self.step.nodes = int(start["nodes"][0])
        self._keep(start, bool(start["shortest"][0]) or not start["moves"][0])
        self.asked = self.step  # as it was when the round began
        self.prefix_length, self.open = 0, [0]  # the subtrees that may still hold something better
        self.waiting: list[int] = []
        self.running = self.round = 0
        self.first_yes: tuple[int, Outcomes] | None = None

    def cut(self, workers: int) -> None:
        """With 0, it stays whole. Many prefixes lead nowhere, and the rest differ widely in their cost."""
        count = workers * (SUBTREES_PER_WORKER if self.deepens else len(MOVES))
        while len(MOVES) ** self.prefix_length < count and self.prefix_length < min(self.step.depth, LONGEST_PREFIX):
            self.prefix_length += 1
        self.open = list(range(len(MOVES) ** self.prefix_length))
        self._next_round()

    def is_solved(self) -> bool:
        return wanted(self.step) > self.step.bound if self.deepens else self.step.searched == self.step.depth

    def is_tile_proven(self) -> bool:
        return self.step.tile == self.step.bound

    def take(self, workers: int, seconds: float) -> tuple[list[int], Work]:
        """The first waiting subtrees. A task may give some back."""
        count = self._task_size(workers)
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        self.running += 1
        step = self.asked if self.deepens else Step(self._useful_depth())
        step = replace(step, prefix=np.array(taken), prefix_length=0 if self._is_beam() else self.prefix_length)
        return taken, Work(self.root[np.zeros(len(taken), int)], seconds, TIME_SLICE, step=step)

    def accept(self, taken: list[int], outcomes: Outcomes) -> None:
        self.running -= 1
        self.step.nodes += int(outcomes["nodes"].sum())
        self.waiting += taken[len(outcomes) :]
        for row, subtree in enumerate(taken[: len(outcomes)]):
            self._note(subtree, outcomes.take(slice(row, row + 1)))
        last_of_use = self.first_yes[0] if self.first_yes else len(MOVES) ** self.prefix_length
        self.waiting = sorted(subtree for subtree in self.waiting if subtree < last_of_use)
        if not self.waiting and not self.running:
            self._end_round()
            self._next_round()

    def outcome(self) -> Outcomes:
        step = self.step
        return Outcomes.blank(1).set(
            0,
            status=OK if self.is_solved() else TIMEOUT,
            tile=TILE_OF_CODE[step.tile],
            moves=self.moves,
            shortest=step.shortest,
            bound=TILE_OF_CODE[step.bound],
            nodes=0,
        )

    def _note(self, subtree: int, outcome: Outcomes) -> None:
        tile, moves, closed = int(outcome["tile"][0]), outcome["moves"][0], outcome["status"][0] == OK
        if moves and rank(tile, moves) < rank(int(TILE_OF_CODE[self.step.tile]), self.moves):
            self._keep(outcome, shortest=False)  # until the round ends, an earlier subtree may do as well
        if self._is_beam():
            self.step.bound = min(self.step.bound, _code(outcome["bound"][0]))
        elif self.deepens and moves:  # a later subtree can at best tie, and loses the tie
            if not self.first_yes or subtree < self.first_yes[0]:
                self.first_yes = subtree, outcome
        elif closed:
            self.open.remove(subtree)
        elif not self.deepens or outcome["searched"][0] < self.step.limit:  # out of time
            self.waiting.append(subtree)

    def _end_round(self) -> None:
        step = self.step
        if not self.deepens:
            step.shortest, step.searched = True, step.depth
        elif self.first_yes:
            outcome = self.first_yes[1]
            self._keep(outcome, bool(outcome["shortest"][0]))
            step.searched = int(outcome["searched"][0])
        elif not self._is_beam():
            step.searched = step.limit if self.open else step.depth

    def _next_round(self) -> None:
        step, self.first_yes = self.step, None
        tighten(step)
        if not self.is_solved() and step.searched < LONGEST_PATH:
            plan_step(step, step.nodes)
            self.asked, self.round = replace(step), self.round + 1
            self.waiting = [0] if self._is_beam() else list(self.open)

    def _task_size(self, workers: int) -> int:
        if not self.deepens:
            return 1
        fair_share = min(len(self.open) / TASKS_PER_WORKER, len(self.waiting) / 2) / workers
        # A round costs about as much as all before it.
        worth_sending = len(self.open) * SMALLEST_TASK / max(self.asked.nodes, 1)
        return math.ceil(max(fair_share, worth_sending))

    def _useful_depth(self) -> int:
        """Once the target is made, no longer path can do better."""
        has_target = self.root.targets is not None and TILE_OF_CODE[self.step.tile] == self.root.targets[0]
        return len(self.moves) if has_target else self.step.depth

    def _is_beam(self) -> bool:
        return self.deepens and self.step.limit == 0

    def _keep(self, outcome: Outcomes, shortest: bool) -> None:
        self.step.tile, self.step.shortest, self.moves = _code(outcome["tile"][0]), shortest, outcome["moves"][0]


def _code(tile: int) -> int:
    return int(tile).bit_length()
