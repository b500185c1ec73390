"""From records and their outcomes to rows of the result table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.board.rules import MAX_DEPTH
from batch2048.board.values.board_format import format_boards
from batch2048.inputs.records import Records
from batch2048.results.columns import FIRST_MOVES
from batch2048.runner.plan import Plan
from batch2048.runner.saving.pieces import column_of
from batch2048.runner.truth import Expected, Proven
from batch2048.solvers.interface import OK, PER_MOVE, STATUSES, UNKNOWN, Outcomes

_STATUSES = pa.array(STATUSES)
_DEPTHS = pa.array([None, *map(str, range(MAX_DEPTH + 1)), "inf"])


def result_rows(plan: Plan, records: Records, outcomes: list[Outcomes]) -> pa.Table:
    """A row for each board and solver, board by board. There are outcomes for each pass."""
    boards = records.boards
    searches = [found for way, found in zip(plan.passes, outcomes) if way.solver.splits]
    truth = Proven(records.expected, searches) if plan.comparing else Expected(records.expected)
    asked = {
        "id": records.ids,
        "size": pa.array(boards.sizes, mask=boards.sizes == 0),
        "depth": _DEPTHS.take(boards.depths.clip(-1, MAX_DEPTH + 1) + 1),
        "expected": _whole(truth.expected),
        "board": format_boards(boards),
    }
    tables = []
    for solver in plan.shown_solvers():
        repeats = [found for way, found in zip(plan.passes, outcomes) if way.solver.name == solver.name]
        columns = _of_repeats(plan, repeats, truth) if len(repeats) > 1 else _answered(plan, repeats[0], truth)
        columns["solver"] = pa.repeat(solver.name, len(records))
        columns["solver_version"] = pa.repeat(solver.version, len(records))
        if records.targets is not None:
            columns |= _against_targets(repeats[0], records.targets, columns["moves"])
        columns |= asked | records.kept
        tables.append(pa.table([columns[name] for name in plan.schema.names], schema=plan.schema))
    if len(tables) == 1:
        return tables[0]
    by_solver = np.arange(len(tables) * len(records)).reshape(len(tables), -1)
    return pa.concat_tables(tables).take(by_solver.T.ravel())


def with_earlier_rows(plan: Plan, table: pa.Table, earlier: pa.Table, solved_again: Array) -> pa.Table:
    """Kept columns are the same in both."""
    if FIRST_MOVES in plan.reader.kept.values() and FIRST_MOVES in earlier.column_names:
        earlier = earlier.drop_columns(FIRST_MOVES)  # the earlier run only kept it
    for index, field in enumerate(table.schema):
        if field.name not in plan.reader.kept:
            before = earlier[field.name] if field in earlier.schema else pa.nulls(len(table), field.type)
            table = table.set_column(index, field, pc.if_else(pa.array(solved_again), table[field.name], before))
    return table


def _of_repeats(plan: Plan, runs: list[Outcomes], truth: Expected) -> dict[str, pa.Array]:
    """The first run that went wrong stands for all, with their median time."""
    outcomes = runs[0].take(np.arange(len(runs[0])))
    for run in reversed(runs):
        failed = np.flatnonzero((run["status"] != OK) | truth.refutes(run["tile"]))
        outcomes.put(failed, run.take(failed))
    outcomes.fields["seconds"] = np.median([run["seconds"] for run in runs], axis=0).round(9)
    outcomes.fields["peak_mb"] = np.fmax.reduce([run["peak_mb"] for run in runs])
    times = {f"seconds_run_{number}": _real(run["seconds"]) for number, run in enumerate(runs, 1)}
    return _answered(plan, outcomes, truth) | times


def _answered(plan: Plan, outcomes: Outcomes, truth: Expected) -> dict[str, pa.Array]:
    ok = outcomes["status"] == OK
    columns = {
        "status": _STATUSES.take(outcomes["status"]),
        "max_tile": _whole(outcomes["tile"]),
        "moves": column_of(outcomes, "moves"),
        "upper_bound": _whole(outcomes["bound"]),
        "nodes": _whole(outcomes["nodes"]),
        "seconds": _real(outcomes["seconds"]),
        "peak_mb": _real(outcomes["peak_mb"]),
        "error": column_of(outcomes, "error"),
        **truth.judged(outcomes),
    }
    if "shortest" in plan.schema.names:
        columns["shortest"] = pa.array(outcomes["shortest"], mask=outcomes["bound"] == UNKNOWN)
    if PER_MOVE[0] in plan.schema.names:
        columns |= {name: _whole(np.where(ok, outcomes[name], UNKNOWN)) for name in PER_MOVE}
    if plan.first_moves:
        columns[FIRST_MOVES] = pa.array(outcomes["first_moves"], pa.string(), ~ok)
    return columns


def _against_targets(outcomes: Outcomes, targets: Array, moves: pa.Array) -> dict[str, pa.Array]:
    reached = outcomes["tile"] >= targets
    is_tile = targets & (targets - 1) == 0
    is_out_of_reach = ~is_tile | (outcomes["bound"] < targets)
    is_known = (outcomes["tile"] != UNKNOWN) & (targets != UNKNOWN) & (reached | is_out_of_reach)
    return {
        "target": _whole(targets),
        "reached": pa.array(reached, mask=~is_known),
        "length": pc.binary_length(moves).cast(pa.int64()),
    }


def _whole(values: Array) -> pa.Array:
    return pa.array(values, mask=values == UNKNOWN)


def _real(values: Array) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))
