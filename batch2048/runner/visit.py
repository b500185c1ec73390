"""A block's way from text to rows. It is the same in every process, and for every input and output.

Most blocks need one visit. If boards are left over, the parent deals them out, and then sends the block
again with all its outcomes.
"""

import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import UNLIMITED, Array, Boards
from batch2048.inputs.block import Block
from batch2048.inputs.records import Records
from batch2048.runner.first_try import Budget, first_try, is_slow
from batch2048.runner.plan import Pass, Plan
from batch2048.runner.rows import result_rows, with_earlier_rows
from batch2048.runner.saving.pieces import Piece
from batch2048.runner.saving.stash import Stashed, fetch, stash
from batch2048.solvers.interface import PER_MOVE, UNKNOWN, Outcomes, Stop


@dataclass
class Part:
    """The rows of a block, or of a whole shard."""

    rows: Any  # a table, or its bytes in the run's format; perhaps stashed
    tallies: list[Any]
    all_is_well: bool
    names: set[str]  # see `Records.names`


@dataclass
class Visit:
    known: int  # boards that needed no solving, or were solved earlier
    pieces: list[Piece] = field(default_factory=list)  # what it solved, if that is needed again
    part: Part | None = None
    # If there is no part yet:
    boards: Boards | None = None
    untried: list[Array] = field(default_factory=list)  # rows, for each pass
    slow: tuple[Array, Outcomes] | None = None  # rows of the first pass, with their first try
    pace: float | None = None


def visit(
    stop: Stop,
    plan: Plan,
    block: Block | Stashed,
    first: int,
    pieces: list[Piece],
    budget: Budget | None,
    folder: Path | None,
) -> Visit:
    """Pieces number the block's records from `first`. With no budget, nothing is solved. Rows go to the `folder`."""
    # 1. Read the records, and what is known of them.
    records = plan.reader.read(fetch(block))
    asked_for = _asked_for(plan, records)
    outcomes = [Outcomes.blank(len(records), PER_MOVE[0] in plan.schema.names) for _ in plan.passes]
    is_open = [_solvable(records, own, found) & asked_for for own, found in zip(plan.passes, outcomes)]
    for piece in pieces:
        rows, saved = piece.among(first, records.boards, plan.passes[piece.which].solver)
        rows, saved = rows[wanted := is_open[piece.which][rows]], saved.take(wanted)
        outcomes[piece.which].put(rows, saved)
        is_open[piece.which][rows] = False
    done = Visit(len(records) - int(np.any(is_open, axis=0).sum()), untried=list(map(np.flatnonzero, is_open)))

    # 2. Solve as many as there is time for.
    if budget and len(rows := done.untried[0]):
        found = first_try(stop, plan.passes[0], records.boards if is_open[0].all() else records.boards[rows], budget)
        rows, done.untried[0], done.pace = rows[: len(found)], rows[len(found) :], float(found["seconds"].mean())
        if (slow := is_slow(plan.passes[0], found, budget)).any():
            done.slow, rows, found = (rows[slow], found.take(slow)), rows[~slow], found.take(~slow)
        if len(rows) == len(records):
            outcomes[0] = found
        else:
            outcomes[0].put(rows, found)
        if len(rows) and (plan.saving or done.slow or len(done.untried[0])):
            done.pieces.append(Piece.of(0, first + rows, found))
    if done.slow or any(map(len, done.untried)):
        done.boards = records.boards
        return done

    # 3. Write the rows.
    table = result_rows(plan, records, outcomes)
    if records.earlier is not None:
        table = with_earlier_rows(table, records.earlier, asked_for)
    tallies = [] if plan.tally is None else [copy.deepcopy(plan.tally)]
    for tally in tallies:
        tally.add(table)
    all_is_well = pc.equal(table["status"].combine_chunks(), "ok").false_count == 0
    all_is_well &= table["correct"].combine_chunks().false_count == 0
    table = table if plan.columns is None else table.select(plan.columns)
    written = plan.file_format.encode(table) if plan.file_format else table
    done.part = Part(stash(written, folder) if folder else written, tallies, all_is_well, records.names)
    return done


def _asked_for(plan: Plan, records: Records) -> Array:
    if records.earlier is None:
        return np.ones(len(records), np.bool_)
    asked = pc.is_in(records.earlier["status"], pa.array(plan.retry)).to_numpy()
    if plan.retries_own_rows:
        return asked & pc.equal(records.earlier["solver"], plan.passes[0].solver.name).to_numpy()
    return asked


def _solvable(records: Records, own: Pass, outcomes: Outcomes) -> Array:
    """The other rows are invalid, and `outcomes` gets the reason."""
    boards, solver, causes = records.boards, own.solver, {}
    for row in np.flatnonzero(boards.depths > solver.max_depth).tolist():
        depth = "inf" if boards.depths[row] == UNLIMITED else boards.depths[row]
        causes[row] = f"{solver.name} can never finish depth {depth}: its limit is {solver.max_depth}; use fast"
    if boards.shapes is not None and not solver.takes_rectangles:
        for row in np.flatnonzero(boards.shapes[:, 0] != boards.shapes[:, 1]).tolist():
            causes[row] = f"{solver.name} reads judge format, which can't hold a rectangular board"
    faults = {row: f"{records.block.place(row)}: {cause}" for row, cause in causes.items()} | records.faults
    outcomes.set(np.fromiter(faults, np.int64), error=np.array(list(faults.values()), object))
    solvable = np.ones(len(records), np.bool_) if own.shown else records.expected == UNKNOWN
    solvable[list(faults)] = False
    return solvable
