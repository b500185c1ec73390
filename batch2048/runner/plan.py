"""All that a worker must know of a run, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.records import RecordReader
from batch2048.results.columns import WITH_ANY_MOVES, WITH_TARGET, result_schema
from batch2048.results.tables import FileFormat
from batch2048.runner.options import Options
from batch2048.solvers.built_in.solvers import FAST
from batch2048.solvers.choosing.specs import USERS_TIME_LIMIT, solvers_from
from batch2048.solvers.interface import PER_MOVE, Solver

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally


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
class Plan:
    reader: RecordReader
    passes: Sequence[Pass]
    schema: pa.Schema
    comparing: bool = False
    retry: Sequence[str] = ()
    retries_own_rows: bool = False  # in a comparison, a row belongs to its solver
    first_moves: bool = False
    file_format: FileFormat | None = None  # with none, rows stay tables
    columns: Sequence[str] | None = None  # if not all are wanted
    tally: "Tally | None" = None  # an empty one, which each block's rows are added to a copy of
    saving: bool = False
    mirrors: bool = False  # whether each result file lies as its input does
    spill_folder: Path | None = None  # where rows wait, if a worker is to write them

    def solvers(self) -> list[Solver]:
        return [way.solver for way in self.passes if way.repeat == 0]

    def shown_solvers(self) -> list[Solver]:
        return [way.solver for way in self.passes if way.shown and way.repeat == 0]

    def solves_on_first_visit(self) -> bool:
        """Otherwise the boards come back, to be dealt out finely."""
        return len(self.passes) == 1 and self.passes[0].solver.pauses


def plan_of(dataset: Dataset, options: Options) -> Plan:
    """Raises UserError for options that don't go together."""
    if options.retry and not dataset.all_are_results:
        raise UserError("--retry needs a result file as input")
    if options.target is not None and "target" in dataset.reading.columns:
        raise UserError("--target and --column target= both say what the target is; give one")
    # A retry asks the question of the run that it mends.
    earlier = {field for schema in dataset.schemas.values() for field in schema} if options.retry else set()
    per_move = options.per_move or pa.field(PER_MOVE[0], pa.int64()) in earlier
    any_moves = options.moves == "any" or pa.field("shortest", pa.bool_()) in earlier
    has_target = options.target is not None or "target" in dataset.reading.columns
    has_target |= pa.field("reached", pa.bool_()) in earlier

    if pa.field("first_moves", pa.string()) in earlier and not options.first_moves:  # it may be a kept column
        notice("--retry: the column first_moves is only copied; to fill it in, add --first-moves")

    solvers = solvers_from(options.solvers, options.memory_limit)
    names = [solver.name for solver in solvers]
    if has_target and options.comparing:
        raise UserError("compare takes no target: it asks every solver for the largest tile")
    if options.first_moves and any_moves:
        raise UserError("--first-moves is about the shortest solutions, so it makes no sense with --moves any")
    if has_target and per_move:
        raise UserError("--per-move gives the largest tile after each move, so it makes no sense with a target")
    for option, given in (
        ("--per-move", options.per_move),
        ("--first-moves", options.first_moves),
        ("a target", has_target),
    ):
        if given and not all(solver.splits for solver in solvers):
            raise UserError(f"{option} needs a built-in solver")
    if options.memory_limit and all(solver.in_process for solver in solvers):
        notice("--memory-limit is for your own solvers; built-in ones don't heed it")
    if options.retry and (others := dataset.earlier_solvers - set(names)):
        whose = "only its own rows" if len(dataset.earlier_solvers) > 1 else f"the rows of {excerpt(str(*others))}"
        notice(f"--retry: the solver {names[0]} tries {whose} again; --solver names another")

    # A board that is split would be timed on several cores, against others on one.
    split = "never" if options.comparing and options.split == "auto" else options.split
    passes = [
        Pass(
            solver,
            options.time_limit or solver.time_limit,
            repeat,
            *((split, per_move or options.first_moves, any_moves) if solver.splits else ()),
        )
        for repeat in range(options.repeat)
        for solver in solvers
    ]
    if options.comparing and FAST.name not in names:
        passes.append(Pass(FAST, max(options.time_limit or 0, USERS_TIME_LIMIT), any_moves=True, shown=False))
    extras = [*(WITH_ANY_MOVES if any_moves else ()), *(WITH_TARGET if has_target else ())]
    added = ["first_moves"] if options.first_moves else []
    reader = dataset.reader(options.depth, options.target, extras + added, bool(options.retry))
    if options.comparing or per_move or not all(solver.splits for solver in solvers):
        reader = replace(reader, takes_targets=False)
    if options.retry:  # the earlier run's column goes on as this run's
        reader = replace(reader, kept={column: name for column, name in reader.kept.items() if name not in added})
    schema = result_schema(per_move, options.repeat, extras, [*added, *reader.kept])
    retries_own_rows = len(dataset.earlier_solvers) > 1
    return Plan(reader, passes, schema, options.comparing, options.retry, retries_own_rows, options.first_moves)
