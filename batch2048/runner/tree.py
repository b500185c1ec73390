"""One slow board as subtrees, searched in rounds.

A subtree is all the paths that start with one *prefix* of moves. Searched on its own, it would not know the
best tile of its siblings, and would waste most of its time on smaller ones. So for a solver that deepens,
each *round* is one step of solvers/built_in/fast/plan.py: a question to every subtree, or a beam on the whole board.
The first round is the step that the first try was taking, from the subtree that it had come to.
Another solver has a single round, in which it searches each subtree to the end.

Every task carries the board itself and the tree's salt. So what a worker's table has learned in one subtree
still holds in the next, and in the next round.
"""

import math
import os
from bisect import bisect
from dataclasses import replace

import numpy as np

from batch2048.board.boards import TILE_OF_CODE, Boards
from batch2048.board.rules import MOVES
from batch2048.runner.plan import Pass
from batch2048.solvers.built_in.common.entries import LONGEST_PREFIX
from batch2048.solvers.built_in.fast.plan import is_open, note_no, plan_step, resumes, tighten, wanted
from batch2048.solvers.interface import OK, TIMEOUT, Outcomes, Step, Work

SUBTREES_PER_WORKER = 256
TASKS_PER_WORKER = 8  # in a round. Those that run when an earlier one says "yes" are wasted
SMALLEST_TASK = 25_000  # nodes
TIME_SLICE = 0.015  # or a tenth of the board's time so far. Others wait for a round's last task
UNSPLIT_TIME_SLICE = 0.3  # only other boards wait for this one

_IN_ORDER = str.maketrans(MOVES, "0123")


class Tree:
    def __init__(self, root: Boards, way: Pass, start: Outcomes, workers: int) -> None:
        """`start` is what the root's first try found. With no `workers`, it is not split: one task runs at a time."""
        self.root, self.deepens, self.workers = root, way.solver.deepens, workers
        self.moves: str = start["moves"][0]
        paused: Step | None = start["paused"][0]
        known = paused or Step(
            int(root.depths[0]),
            way.any_moves,
            tile=_code(start["tile"][0]),
            shortest=bool(start["shortest"][0]) or not self.moves,
            searched=int(start["searched"][0]),
            bound=_code(start["bound"][0]),
        )
        self.step = replace(known, salt=2**60 + int.from_bytes(os.urandom(7)), nodes=int(start["nodes"][0]))

        # Many prefixes lead nowhere, and the rest differ widely in their cost.
        count = max(workers, 1) * SUBTREES_PER_WORKER if self.deepens else max(workers * len(MOVES), 1)
        self.prefix_length = min(math.ceil(math.log(count, len(MOVES))), self.step.depth, LONGEST_PREFIX)
        self.open = set(range(len(MOVES) ** self.prefix_length))  # the subtrees that may still hold something better
        self.waiting: list[int] = []  # those that this round has yet to ask. Only a finished tree has none for long
        self.first_yes: tuple[int, Outcomes] | None = None
        self._begin_round(is_planned=paused is not None)

    def is_solved(self) -> bool:
        return wanted(self.step) > self.step.bound if self.deepens else self.step.searched == self.step.depth

    def is_tile_proven(self) -> bool:
        return self.step.tile == self.step.bound

    def task_count(self) -> int:
        """About how many could be taken now."""
        return math.ceil(len(self.waiting) / self._task_size())

    def take(self, spent: float, time_limit: float) -> tuple[list[int], Work]:
        """The first waiting subtrees. A task may give some back."""
        count = self._task_size()
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        step = self.asked if self.deepens else Step(self._useful_depth())
        step = replace(step, prefix=np.array(taken), prefix_length=0 if self._is_beam() else self.prefix_length)
        time_slice = max(TIME_SLICE, spent / 10) if self.workers else UNSPLIT_TIME_SLICE
        time_left = time_limit - spent
        return taken, Work(self.root[np.zeros(len(taken), int)], time_left, min(time_slice, time_left), step=step)

    def accept(self, taken: list[int], found: Outcomes) -> None:
        self.step.nodes += int(found["nodes"].sum())
        asked = np.array(taken[: len(found)])
        has_moves = found["moves"].astype(bool)
        for row in np.flatnonzero(has_moves):
            self._note_path(asked[row], found.take(slice(row, row + 1)))
        if self._is_beam():
            return
        is_closed = found["status"] == OK
        is_answered = is_closed
        if self.deepens:
            is_closed = is_closed & ~has_moves
            is_no = (found["searched"] >= self.asked.limit) | (found["bound"] < TILE_OF_CODE[self.asked.target])
            is_answered = has_moves | is_no
        self.open -= set(asked[is_closed].tolist())
        # After a "yes", a later subtree can at best tie, and loses the tie.
        waiting = sorted([*asked[~is_answered].tolist(), *taken[len(found) :], *self.waiting])
        self.waiting = waiting[: bisect(waiting, self.first_yes[0])] if self.first_yes else waiting

    def end_round(self) -> None:
        """Once no task of it is running."""
        step = self.step
        if self.waiting:  # time has run out
            return
        if not self.deepens:
            step.shortest, step.searched = True, step.depth
        elif self.first_yes:
            outcome = self.first_yes[1]
            self._keep(outcome, bool(outcome["shortest"][0]))
            step.searched, step.first_within = int(outcome["searched"][0]), step.limit
        elif not self.open:
            step.searched = step.depth
        elif not self._is_beam():
            note_no(step)
        self._begin_round(is_planned=False)

    def outcome(self) -> Outcomes:
        return Outcomes.of(
            1,
            status=OK if self.is_solved() else TIMEOUT,
            tile=TILE_OF_CODE[self.step.tile],
            moves=self.moves,
            shortest=self.step.shortest,
            bound=TILE_OF_CODE[self.step.bound],
            nodes=0,
        )

    def _note_path(self, subtree: int, outcome: Outcomes) -> None:
        if _rank(_code(outcome["tile"][0]), outcome["moves"][0]) < _rank(self.step.tile, self.moves):
            self._keep(outcome, shortest=False)  # until the round ends, an earlier subtree may do as well
        if self.deepens and not self._is_beam() and (not self.first_yes or subtree < self.first_yes[0]):
            self.first_yes = subtree, outcome

    def _begin_round(self, is_planned: bool) -> None:
        self.first_yes = None
        tighten(self.step)
        if not self.deepens:
            self.waiting = [] if self.is_solved() else sorted(self.open)
        elif is_open(self.step):
            if not is_planned:
                plan_step(self.step, self.step.nodes)
            self.asked = replace(self.step)  # as it is now, for all of the round
            first = self._first_subtree()
            self.waiting = [0] if self._is_beam() else sorted(subtree for subtree in self.open if subtree >= first)

    def _first_subtree(self) -> int:
        """Those before it have answered this question, or one that implies its "no"."""
        prefix = self.step.passed
        if resumes(self.step):
            digits = self.moves[:LONGEST_PREFIX].translate(_IN_ORDER).ljust(LONGEST_PREFIX, "0")
            prefix = max(prefix, int(digits, len(MOVES)))
        return prefix >> 2 * (LONGEST_PREFIX - self.prefix_length)

    def _task_size(self) -> int:
        if not self.deepens:
            return 1
        if not self.workers:
            return len(self.waiting)
        fair_share = min(len(self.open) / TASKS_PER_WORKER, len(self.waiting) / 2) / self.workers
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
        self.step.tile, self.moves = _code(outcome["tile"][0]), outcome["moves"][0]
        self.step.shortest, self.step.first_within = shortest, 0


def _rank(code: int, moves: str) -> tuple[int, int, str]:
    """The least is the best solution: the largest tile, then the shortest, then the first."""
    return -code, len(moves), moves.translate(_IN_ORDER)


def _code(tile: int) -> int:
    return int(tile).bit_length()
