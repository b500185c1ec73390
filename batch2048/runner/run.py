"""One run: a dataset and solvers in, result tables out, in input order."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import UNLIMITED, Array
from batch2048.errors import UserError, excerpt, notice
from batch2048.formats.dataset import Dataset, Records
from batch2048.formats.results import result_schema
from batch2048.runner.backlog import Backlog
from batch2048.runner.jobs import Chunk, Job, Lane
from batch2048.runner.local import LocalPool
from batch2048.runner.options import Options
from batch2048.runner.pool import Pool
from batch2048.runner.reorder import Reorder
from batch2048.runner.rows import result_rows, with_earlier_rows
from batch2048.runner.scheduler import Scheduler
from batch2048.solvers.built_in import FAST
from batch2048.solvers.interface import UNKNOWN, Outcomes, Solver
from batch2048.solvers.specs import USERS_TIME_LIMIT, prepared, solver_from

if TYPE_CHECKING:
    from batch2048.runner.journal import Journal


class Run:
    def __init__(self, dataset: Dataset, options: Options) -> None:
        self.dataset, self.options = dataset, options
        if options.retry and not dataset.all_are_results:
            raise UserError("--retry needs a result file as input")
        self.per_move = options.per_move or (bool(options.retry) and dataset.has_per_move)
        self.solvers = [solver_from(spec, options.memory_limit) for spec in options.solvers]
        self.names = [solver.name for solver in self.solvers]
        if len(set(self.names)) < len(self.names):
            raise UserError("two solvers have the same name")
        if options.per_move and not all(solver.built_in for solver in self.solvers):
            raise UserError("--per-move needs a built-in solver")
        if options.retry and (others := dataset.earlier_solvers - set(self.names)):
            whose = "only its own rows" if len(dataset.earlier_solvers) > 1 else f"the rows of {excerpt(str(*others))}"
            notice(f"--retry: the solver {self.names[0]} tries {whose} again; --solver names another")
        self.lanes = [self._lane(solver, run) for run in range(options.repeat) for solver in self.solvers]
        if options.comparing and FAST.name not in self.names:  # it supplies the truth, unseen
            self.lanes.append(Lane(FAST, time_limit=max(options.time_limit or 0, USERS_TIME_LIMIT)))
        for solver in self._all_solvers():
            prepared(solver)
        self.schema = result_schema(self.per_move, options.repeat, list(dataset.kept))
        self.finished_boards = self.resumed_boards = 0
        self._journal: Journal | None = None
        self._reorder = Reorder()

    def settings(self) -> dict[str, Any]:
        """What may not change on resuming, apart from the input's bytes."""
        return {
            "command": "compare" if self.options.comparing else "solve",
            "depth": None if self.dataset.depth is None else str(self.dataset.depth),
            "solver": list(self.options.solvers),
            "solver version": [solver.version for solver in self.solvers],
            "option --per-move": self.per_move,
            "option --repeat": self.options.repeat,
            "option --retry": sorted(self.options.retry),
        } | {f"option --{name.replace('_', '-')}": value for name, value in vars(self.dataset.reading).items()}

    def tables(
        self, journal: "Journal | None" = None, tick: Callable[[], None] = lambda: None
    ) -> Generator[pa.Table, None, None]:
        """Close the generator to end the run early."""
        self._journal = journal
        with closing(self._pool()) as pool, closing(self._reorder):
            if any(lane.split == "always" or not lane.solver.built_in for lane in self.lanes) and pool.can_grow():
                pool.grow()
            for _ in Scheduler(pool, self._feed(), self._finish).steps():
                if journal:
                    journal.commit_if_due()
                tick()
                yield from self._reorder.ready()
            tick()
            yield from self._reorder.ready()

    def _all_solvers(self) -> list[Solver]:
        return [lane.solver for lane in self.lanes if lane.run == 0]

    def _lane(self, solver: Solver, run: int) -> Lane:
        options = self.options
        if not solver.built_in:
            return Lane(solver, run, options.time_limit or USERS_TIME_LIMIT)
        # A board that is split would be timed on several cores, against others on one.
        split = "never" if options.comparing and options.split == "auto" else options.split
        return Lane(solver, run, options.time_limit or math.inf, split, self.per_move)

    def _pool(self) -> Pool:
        if self.options.scheduler is None:
            return LocalPool(self.options.jobs, self._all_solvers())
        from batch2048.runner.cluster import ClusterPool

        return ClusterPool(self.options.scheduler)

    def _feed(self) -> Iterator[list[Job]]:
        first = 0
        for records in self.dataset:
            chunk = Chunk(first, records, [Outcomes.blank(len(records), self.per_move) for _ in self.lanes])
            first += len(records)
            jobs: list[Job] = []
            for lane, outcomes in zip(self.lanes, chunk.outcomes):
                to_solve = self._solvable(records, lane.solver, outcomes)
                for rows, saved in self._saved(chunk, lane):
                    outcomes.put(rows, saved)
                    to_solve[rows] = False
                chunk.open_lanes += to_solve
                if to_solve.any():
                    jobs.append(Backlog(chunk, lane, np.flatnonzero(to_solve)))
            self.resumed_boards += int((chunk.open_lanes == 0).sum())
            self._count(chunk, slice(None))
            yield jobs

    def _saved(self, chunk: Chunk, lane: Lane) -> Iterator[tuple[Array, Outcomes]]:
        if self._journal:
            yield from self._journal.saved(lane.solver.name, lane.run, chunk.first, len(chunk.records))

    def _solvable(self, records: Records, solver: Solver, outcomes: Outcomes) -> Array:
        """Which rows to solve. The others are invalid, or copied, and `outcomes` gets the reason."""
        depths = records.boards.depths
        solvable = depths <= solver.max_depth
        for row in np.flatnonzero(~solvable).tolist():
            depth = "inf" if depths[row] == UNLIMITED else depths[row]
            cause = f"{solver.name} can never finish depth {depth}: its limit is {solver.max_depth}; use fast"
            outcomes.set(row, error=f"{records.place(row)}: {cause}")
        faulty = np.fromiter(records.faults, np.int64)
        outcomes.set(faulty, error=np.array(list(records.faults.values()), object))
        solvable[faulty] = False
        if solver.name not in self.names:
            solvable &= records.expected == UNKNOWN
        return solvable & self._asked_for(records)

    def _asked_for(self, records: Records) -> Array:
        if records.earlier is None:
            return np.ones(len(records), np.bool_)
        asked = pc.is_in(records.earlier["status"], pa.array(self.options.retry)).to_numpy()
        if len(self.dataset.earlier_solvers) > 1:  # in a comparison, a row belongs to its solver
            return asked & pc.equal(records.earlier["solver"], self.names[0]).to_numpy()
        return asked

    def _finish(self, chunk: Chunk, lane: Lane, rows: Array, outcomes: Outcomes) -> None:
        if self._journal:
            self._journal.save(lane.solver.name, lane.run, chunk.first + rows, outcomes)
        chunk.outcomes[self.lanes.index(lane)].put(rows, outcomes)
        chunk.open_lanes[rows] -= 1
        self._count(chunk, rows)

    def _count(self, chunk: Chunk, rows: Array | slice) -> None:
        self.finished_boards += int((chunk.open_lanes[rows] == 0).sum())
        if not chunk.open_lanes.any():
            table = result_rows(chunk, self.lanes, self.names, self.schema, self.options.comparing)
            if chunk.records.earlier is not None:
                table = with_earlier_rows(table, chunk.records.earlier, self._asked_for(chunk.records))
            self._reorder.add(chunk.first, len(chunk.records), table)
