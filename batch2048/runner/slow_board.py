"""A board that outlasts its first try goes on in rounds, with its subtrees spread over the workers if that pays."""

import time
from itertools import chain

from batch2048.board.boards import Boards
from batch2048.board.rules import MOVES
from batch2048.errors import notice
from batch2048.options import spelled
from batch2048.pool.tasks import MOST_DEATHS, Job, Task, Turn
from batch2048.runner.plan import Pass
from batch2048.runner.progress import Standing
from batch2048.runner.tree import Tree
from batch2048.solvers.built_in.first_moves import after_each_move, merged
from batch2048.solvers.interface import CRASHED, Outcomes, Solver, Work, task_stop

CRASHED_ROW = Outcomes.of(1, status=CRASHED, error=f"its worker process died {MOST_DEATHS} times on this board")

HINT_AFTER_SECONDS = 3.0
HINT = "a board's largest tile is proven, and only its shortest moves are still open; {} would end it"


def search(solver: Solver, work: Work) -> Outcomes:
    return solver.solve(work, task_stop.get())


class SlowBoard:
    def __init__(self, board: Boards, way: Pass, start: Outcomes, place: int) -> None:
        """`start` is what its first try found."""
        self.board, self.way, self.start, self.place = board, way, start, place
        self.nodes = int(start["nodes"][0])
        self.seconds = float(start["seconds"][0])  # during which any worker was on it
        self.spans: set[tuple[float, float]] = set()  # of that time, in this round; none overlaps another
        self.under_way: list[float] = []  # when each running task began
        self.trees: list[Tree] = []
        self.has_crashed = False

    def standing(self) -> Standing:
        now = time.perf_counter()
        unbilled = now - min(self.under_way, default=now)
        known = [tree.outcome() for tree in self.trees] or [self.start]
        tile = max(int(outcome["tile"][0]) for outcome in known)
        bound = max(int(outcome["bound"][0]) for outcome in known)
        return Standing(self.seconds + unbilled, tile, bound)

    def finish(self) -> Job[Outcomes]:
        load = yield Turn(self.place, slow=True)
        is_split = self.way.split == "always" or (self.way.split == "auto" and load.workers > 1)
        self.trees = self._trees(load.workers if is_split else 0)
        while self._may_go_on() and (unsolved := [tree for tree in self.trees if tree.waiting]):
            tree = min(unsolved, key=lambda tree: tree.step.nodes)
            yield [self._deal(tree)]
            tree.end_round()
            self.spans.clear()
        if self.has_crashed:
            return CRASHED_ROW
        found = Outcomes(len(self.trees))
        for row, tree in enumerate(self.trees):
            found.put(slice(row, row + 1), tree.outcome())
        outcome = merged(self.board, found) if self.way.per_move else found
        return outcome.set(0, nodes=self.nodes, seconds=round(self.seconds, 6))

    def _trees(self, workers: int) -> list[Tree]:
        if not self.way.per_move:
            return [Tree(self.board, self.way, self.start, workers)]
        roots, starts = after_each_move(self.board), self.start["paused"][0]
        rows = [slice(move, move + 1) for move in range(len(MOVES))]
        return [Tree(roots[row], self.way, starts.take(row), workers) for row in rows]

    def _may_go_on(self) -> bool:
        return self.seconds < self.way.time_limit and not self.has_crashed

    def _deal(self, tree: Tree) -> Job[None]:
        while tree.waiting and self._may_go_on():
            yield Turn(self.place, tree.task_count(), slow=True)
            if tree.waiting and self._may_go_on():  # an answer may have come meanwhile
                yield self._ask(tree)

    def _ask(self, tree: Tree) -> Job[None]:
        taken, work = tree.take(self.seconds, self.way.time_limit)
        began = time.perf_counter()
        self.under_way.append(began)
        found = yield Task(search, (self.way.solver, work), last_resort=CRASHED_ROW)
        self.under_way.remove(began)
        if found is CRASHED_ROW:
            self.has_crashed = True
            return
        # The worker's own figure, since the parent may be kept from the reply for any time.
        self._add_time(began, began + found["seconds"].sum())
        self.nodes += int(found["nodes"].sum())
        tree.accept(taken, found)
        is_proven = all(each.is_tile_proven() for each in self.trees)
        if self.seconds >= HINT_AFTER_SECONDS and is_proven and tree.deepens and not tree.is_solved():
            notice(HINT.format(spelled("moves", "any")))
        if len(found) < len(taken):
            yield from self._deal(tree)

    def _add_time(self, began: float, ended: float) -> None:
        """Replies come in any order. Time that several tasks share counts once, and time between tasks not at all."""
        met = {(start, end) for start, end in self.spans if start < ended and began < end}
        times = [began, ended, *chain(*met)]
        self.spans = self.spans - met | {(min(times), max(times))}
        self.seconds += max(times) - min(times) - sum(end - start for start, end in met)
