"""From a finished chunk to its rows of the result table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import UNLIMITED, Array
from batch2048.formats.board_text import format_boards
from batch2048.runner.jobs import Chunk, Lane
from batch2048.solvers.interface import OK, PER_MOVE, STATUSES, UNKNOWN, Outcomes


def result_rows(
    chunk: Chunk, lanes: Sequence[Lane], shown: Sequence[str], schema: pa.Schema, comparing: bool
) -> pa.Table:
    """A row for each board and `shown` solver, board by board."""
    records, boards = chunk.records, chunk.records.boards
    truth = records.expected.copy()
    for lane, outcomes in zip(lanes, chunk.outcomes):
        if comparing and lane.solver.built_in:
            known = (truth == UNKNOWN) & (outcomes["status"] == OK)
            truth[known] = outcomes["tile"][known]
    depths = _whole(boards.depths).cast(pa.string())
    asked = records.kept | {
        "id": records.ids,
        "size": pa.array(boards.sizes, mask=boards.sizes == 0),
        "depth": pc.if_else(pa.array(boards.depths == UNLIMITED), "inf", depths),
        "expected": _whole(truth),
        "board": format_boards(boards.cells, boards.sizes),
    }
    tables = []
    for name in shown:
        own = [index for index, lane in enumerate(lanes) if lane.solver.name == name]
        columns = asked | _answered([chunk.outcomes[index] for index in own], truth)
        columns["solver"] = pa.repeat(name, len(records))
        columns["solver_version"] = pa.repeat(lanes[own[0]].solver.version, len(records))
        tables.append(pa.table([columns[name] for name in schema.names], schema=schema))
    if len(tables) == 1:
        return tables[0]
    return pa.concat_tables(tables).take(np.arange(len(tables) * len(records)).reshape(len(tables), -1).T.ravel())


def with_earlier_rows(table: pa.Table, earlier: pa.Table, solved_again: Array) -> pa.Table:
    columns = [
        pc.if_else(pa.array(solved_again), column, earlier[name] if name in earlier.column_names else None)
        for name, column in zip(table.column_names, table.columns)
    ]
    return pa.table(columns, schema=table.schema)


def _answered(runs: list[Outcomes], truth: Array) -> dict[str, pa.Array]:
    """Of several runs, the first that went wrong stands for all, with their median time."""
    outcomes, seconds = runs[0], runs[0]["seconds"]
    if len(runs) > 1:
        outcomes = runs[0].take(np.arange(len(truth)))
        for run in reversed(runs):
            failed = np.flatnonzero((run["status"] != OK) | ((truth != UNKNOWN) & (run["tile"] != truth)))
            outcomes.put(failed, run.take(failed))
        seconds = np.median([run["seconds"] for run in runs], axis=0).round(9)
    ok = outcomes["status"] == OK
    columns = {
        "status": pa.array(STATUSES).take(outcomes["status"]),
        "max_tile": _whole(outcomes["tile"]),
        "moves": pa.array(outcomes["moves"], pa.string()),
        "upper_bound": _whole(outcomes["bound"]),
        "correct": pa.array(outcomes["tile"] == truth, mask=~ok | (truth == UNKNOWN)),
        "nodes": _whole(outcomes["nodes"]),
        "seconds": _real(seconds),
        "peak_mb": _real(np.fmax.reduce([run["peak_mb"] for run in runs])),
        "error": pa.array(outcomes["error"], pa.string()),
    }
    columns |= {name: _whole(np.where(ok, outcomes[name], UNKNOWN)) for name in PER_MOVE if name in outcomes.fields}
    return columns | {f"seconds_run_{number}": _real(run["seconds"]) for number, run in enumerate(runs, 1)}


def _whole(values: Array) -> pa.Array:
    return pa.array(values, mask=values == UNKNOWN)


def _real(values: Array) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))
