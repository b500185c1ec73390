"""All that a worker must know of a run, as plain data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from batch2048.board.boards import Array, depth_number
from batch2048.board.rules import DEFAULT_DEPTH
from batch2048.errors import UsageError, UserError, each_notice_once, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.records import RecordReader
from batch2048.options import spelled
from batch2048.results.columns import (
    FIRST_MOVES,
    WITH_ANY_MOVES,
    WITH_TARGET,
    extras_in,
    has_first_moves,
    result_schema,
)
from batch2048.results.tables import FileFormat
from batch2048.runner.options import Options
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.depths import depths_in, is_told_the_depth, refuse_several_depths
from batch2048.solvers.choosing.specs import USERS_TIME_LIMIT, solvers_from
from batch2048.solvers.interface import PER_MOVE, TIMEOUT, Outcomes, Solver

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally

_ROUNDING = 1e-6  # of the seconds in a row


@dataclass(frozen=True)
class Pass:
    """One solver's way through the boards. `compare` has several."""

    solver: Solver
    time_limit: float
    repeat: int = 0
    split: str = "never"
    per_move: bool = False  # whether it asks about the four boards after the first moves
    any_moves: bool = False
    shown: bool = True  # the truth of `compare` has no rows


@dataclass(frozen=True)
class Retry:
    """The input is a result file, and only some of its rows are solved again."""

    statuses: Sequence[str]
    only_own_rows: bool  # in a comparison, a row belongs to its solver
    takes_users_rows: bool  # the default solver must not answer for a user's


@dataclass(frozen=True)
class Plan:
    reader: RecordReader
    passes: Sequence[Pass]
    schema: pa.Schema
    comparing: bool = False
    retry: Retry | None = None
    first_moves: bool = False
    memory_limit: float = math.inf
    typed: bool = False  # see `Run`
    only_depth: int | None = None  # if a solver is not told the depth, the one that every board must have
    file_format: FileFormat | None = None  # with none, rows stay tables
    columns: Sequence[str] | None = None  # if not all are wanted
    tally: "Tally | None" = None  # an empty one, which each block's rows are added to a copy of
    saving: bool = False
    folders: Mapping[str, str | None] = field(default_factory=dict)  # what those above a mirrored result say
    spill_folder: Path | None = None  # where rows wait, if a worker is to write them

    def solvers(self) -> list[Solver]:
        return [way.solver for way in self.passes if way.repeat == 0]

    def shown_solvers(self) -> list[Solver]:
        return [way.solver for way in self.passes if way.shown and way.repeat == 0]

    def solves_on_first_visit(self) -> bool:
        """Otherwise the boards come back, to be dealt out finely."""
        return len(self.passes) == 1 and self.passes[0].solver.pauses

    def for_input(self, origin: str) -> "Plan":
        """Every task carries its plan, so that must not grow with the number of inputs."""
        if not self.reader.earlier:
            return self
        own = {origin: self.reader.earlier[origin]} if origin in self.reader.earlier else {}
        return replace(self, reader=replace(self.reader, earlier=own))

    def still_hold(self, which: int, earlier: Outcomes) -> Array:
        """Which outcomes of an earlier run stand under today's time limit."""
        way = self.passes[which]
        had_its_time = earlier["seconds"] + _ROUNDING >= way.time_limit
        was_in_time = ~(earlier["seconds"] > way.time_limit)
        # A search's proven answer is worth having however long it took, unless the search itself is judged.
        is_judged = way.shown and (self.comparing or not way.solver.splits)
        return np.where(earlier["status"] == TIMEOUT, had_its_time, was_in_time | (not is_judged))


@dataclass(frozen=True)
class _Asked:
    """What a run asks of every board, beyond its largest tile."""

    per_move: bool
    first_moves: bool
    any_moves: bool
    has_target: bool

    def extras(self) -> list[str]:
        return [*(WITH_ANY_MOVES if self.any_moves else ()), *(WITH_TARGET if self.has_target else ())]


def plan_of(dataset: Dataset, options: Options, typed: bool) -> Plan:
    """Raises UserError for options that don't go together."""
    solvers = solvers_from(options.solvers, options.memory_limit)
    if len(solvers) > 1 and not options.comparing:  # a history is one spec
        raise UsageError("solve takes one solver; compare runs several")
    retry = _retry_of(dataset, options, solvers) if options.retry else None
    asked = _asked_by(dataset, options)
    _check(asked, options, solvers)

    added = [FIRST_MOVES] if asked.first_moves else []
    reader = dataset.reader(
        options.depth, options.target, asked.extras() + added, with_results=bool(retry), typed=typed
    )
    if options.comparing or asked.per_move or not all(solver.splits for solver in solvers):
        reader = replace(reader, takes_targets=False)
    if retry and any(map(has_first_moves, dataset.schemas.values())):  # that column goes on as this run's
        reader = _without_first_moves(reader)
    own_columns = result_schema(asked.per_move, options.repeat, asked.extras(), added)
    return Plan(
        reader,
        _passes(asked, options, solvers),
        pa.schema([*own_columns, *reader.kept_types.items()]),
        options.comparing,
        retry,
        asked.first_moves,
        options.memory_limit or math.inf,
        typed,
        only_depth=_only_depth(dataset, reader, solvers),
    )


def _only_depth(dataset: Dataset, reader: RecordReader, solvers: Sequence[Solver]) -> int | None:
    if all(map(is_told_the_depth, solvers)):
        return None
    with each_notice_once(held=True):  # the run reads these records again
        depths = depths_in(reader.read(dataset.first_sheet.block).boards) if dataset.first_sheet else []
    refuse_several_depths(solvers, depths)
    return depths[0] if depths else depth_number(DEFAULT_DEPTH if reader.depth is None else reader.depth)


def _without_first_moves(reader: RecordReader) -> RecordReader:
    """An earlier `input_first_moves` then need not give way to it."""
    kept = {}
    types = {}
    for column, name in reader.kept.items():
        if name != FIRST_MOVES:
            new_column = name if name.endswith("input_" + FIRST_MOVES) else column
            kept[new_column] = name
            types[new_column] = reader.kept_types[column]
    return replace(reader, kept=kept, kept_types=types)


def _retry_of(dataset: Dataset, options: Options, solvers: Sequence[Solver]) -> Retry:
    if not dataset.all_are_results:
        raise UserError(f"{spelled('retry')} needs a result file as input")
    name = solvers[0].name
    only_own_rows = len(dataset.earlier_solvers) > 1
    if only_own_rows:
        notice(f"the results have several solvers, and only the rows of {excerpt(name)} are tried again")
    return Retry(options.retry, only_own_rows, takes_users_rows=options.names_solvers)


def _asked_by(dataset: Dataset, options: Options) -> _Asked:
    """A retry also asks all that the earlier run asked."""
    names_target = "target" in dataset.reading.columns
    if options.target is not None and names_target:
        column = spelled("columns", {"target": dataset.reading.columns["target"]})
        raise UserError(f"{spelled('target')} and {column} both say what the target is; give one")
    earlier = list(dataset.schemas.values()) if options.retry else []
    extras = {name for schema in earlier for name in extras_in(schema)}
    return _Asked(
        per_move=options.per_move or any(PER_MOVE[0] in schema.names for schema in earlier),
        first_moves=options.first_moves or any(map(has_first_moves, earlier)),
        any_moves=options.moves == "any" or "shortest" in extras,
        has_target=options.target is not None or names_target or "target" in extras,
    )


def _check(asked: _Asked, options: Options, solvers: Sequence[Solver]) -> None:
    per_move = spelled("per_move", True)
    first_moves = spelled("first_moves", True)
    if asked.has_target and options.comparing:
        raise UserError("compare takes no target: it asks every solver for the largest tile")
    if asked.first_moves and asked.any_moves:
        any_moves = spelled("moves", "any")
        raise UserError(f"{first_moves} is about the shortest solutions, so it makes no sense with {any_moves}")
    if asked.has_target and asked.per_move:
        raise UserError(f"{per_move} gives the largest tile after each move, so it makes no sense with a target")
    if not all(solver.splits for solver in solvers):
        if options.per_move:
            raise UserError(f"{per_move} needs a built-in solver")
        if options.first_moves:
            raise UserError(f"{first_moves} needs a built-in solver")
        if asked.has_target:
            raise UserError("a target needs a built-in solver")
    if options.memory_limit and all(solver.in_process for solver in solvers):
        notice(f"{spelled('memory_limit')} is for your own solvers; built-in ones don't heed it")


def _passes(asked: _Asked, options: Options, solvers: Sequence[Solver]) -> list[Pass]:
    # A board that is split would be timed on several cores, against others on one.
    split = "never" if options.comparing and options.split == "auto" else options.split
    passes = []
    for repeat in range(options.repeat):
        for solver in solvers:
            way = Pass(solver, options.time_limit or solver.time_limit, repeat)
            if solver.splits:
                way = replace(way, split=split, per_move=asked.per_move or asked.first_moves, any_moves=asked.any_moves)
            passes.append(way)
    if options.comparing and FAST.name not in [solver.name for solver in solvers]:
        passes.append(Pass(FAST, max(options.time_limit or 0, USERS_TIME_LIMIT), any_moves=True, shown=False))
    return passes
