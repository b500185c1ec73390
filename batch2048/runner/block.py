"""A block's whole life, from text to rows. It is the same for every input, output and kind of worker."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import UNLIMITED, Array, Boards
from batch2048.board.values.board_format import format_boards
from batch2048.board.values.board_text import one_board
from batch2048.inputs.block import Block
from batch2048.inputs.records import Records
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import Job, Task, Turn
from batch2048.results.lines import lines_of
from batch2048.runner.first_try import Budget, budget_for, first_try, is_slow
from batch2048.runner.leftovers import Leftovers
from batch2048.runner.plan import Pass, Plan
from batch2048.runner.rows import result_rows, with_earlier_rows
from batch2048.runner.saving.pieces import Piece
from batch2048.solvers.built_in.first_moves import after_each_move
from batch2048.solvers.interface import Outcomes

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally
    from batch2048.runner.saving.journal import Journal


@dataclass
class Part:
    """A block's finished rows."""

    rows: Any  # a table, or its bytes in the run's format; spilled, if a worker is to write them
    length: int
    tally: "Tally | None"
    all_is_well: bool
    names: set[str]  # see `Records.names`


@dataclass
class Visit:
    """What a worker made of a block: its part, or else what is left over."""

    known: int  # boards that needed no solving, or were solved earlier
    untried: list[Array]  # rows, for each pass
    pieces: list[Piece] = field(default_factory=list)  # what it solved, if that is needed again
    slow: tuple[Array, Outcomes] | None = None  # rows of the first pass, with their first try
    boards: Boards | None = None
    part: Part | None = None


def part_of(
    block: Block | Spilled[Block],
    records: range,
    plan: Plan,
    journal: "Journal | None",
    count: Callable[[int, int], None],
    shard: int = 0,
) -> Job[Part]:
    """`records` are the numbers under which its outcomes are saved. `count` is told of solved and known boards."""

    def keep(piece: Piece) -> None:
        pieces.append(piece)
        if journal:
            journal.save(shard, piece)

    def keep_rows(which: int, rows: Array, outcomes: Outcomes) -> None:
        if len(rows):
            keep(Piece.of(which, records.start + rows, outcomes))
        open_passes[rows] -= 1
        count((open_passes[rows] == 0).sum(), 0)

    # 1. One visit reads, solves and encodes. Most blocks end here.
    load = yield Turn(records.start)
    pieces = journal.pieces(shard, records) if journal else []
    arguments = plan, block, records.start, pieces
    no_solving = Task(visit, (*arguments, None), subject=f"the records from number {records.start + 1}")
    if plan.solves_on_first_visit():
        budget = budget_for(plan.passes[0], load)
        done = yield Task(visit, (*arguments, budget), smaller=no_solving, is_brief=load.is_slack)
    else:
        done = yield no_solving
    for piece in done.pieces:
        keep(piece)
    left = np.concatenate([*done.untried, done.slow[0]] if done.slow else done.untried)
    open_passes = np.bincount(left, minlength=len(records))
    count((open_passes == 0).sum() - done.known, done.known)
    if done.part:
        return done.part

    # 2. What is left over goes to all workers: in small tasks, and a slow board by its first moves.
    passes = [
        Leftovers(way, done.boards, records.start, plan.comparing, partial(keep_rows, which))
        for which, way in enumerate(plan.passes)
    ]
    jobs = [leftovers.deal(rows) for leftovers, rows in zip(passes, done.untried)]
    if done.slow:
        jobs.append(passes[0].set_aside(*done.slow))
    yield jobs

    # 3. With all the pieces, a second visit only encodes.
    return (yield no_solving).part


def visit(plan: Plan, block: Block | Spilled[Block], first: int, pieces: list[Piece], budget: Budget | None) -> Visit:
    """In a worker. Pieces number the block's records from `first`."""
    # Read the records, and what is known of them.
    records = plan.reader.read(block.load() if isinstance(block, Spilled) else block)
    asked_for = _asked_for(plan, records)
    outcomes = [Outcomes(len(records)) for _ in plan.passes]
    is_open = [_solvable(records, way, found) & asked_for for way, found in zip(plan.passes, outcomes)]
    for piece in pieces:
        rows, saved = piece.among(first, records.boards, plan.passes[piece.which].solver)
        wanted = is_open[piece.which][rows]
        outcomes[piece.which].put(rows[wanted], saved.take(wanted))
        is_open[piece.which][rows] = False
    done = Visit(len(records) - np.any(is_open, axis=0).sum(), list(map(np.flatnonzero, is_open)))

    # Solve as many as there is time for.
    rows = done.untried[0]
    if budget and len(rows):
        found = first_try(plan.passes[0], records.boards if is_open[0].all() else records.boards[rows], budget)
        rows, done.untried[0] = rows[: len(found)], rows[len(found) :]
        slow = is_slow(plan.passes[0], found, budget)
        if slow.any():
            done.slow = rows[slow], found.take(slow)
            rows, found = rows[~slow], found.take(~slow)
        if len(rows) == len(records):
            outcomes[0] = found
        else:
            outcomes[0].put(rows, found)
        if len(rows) and (plan.saving or done.slow or len(done.untried[0])):
            done.pieces.append(Piece.of(0, first + rows, found))
    if done.slow or any(map(len, done.untried)):
        done.boards = records.boards
        return done

    # Encode the rows.
    table = result_rows(plan, records, outcomes)
    if records.earlier is not None:
        table = with_earlier_rows(table, records.earlier, asked_for)
    done.part = tallied(plan, table, records.names)
    table = table if plan.columns is None else table.select(plan.columns)
    encoded = plan.file_format.encode(table) if plan.file_format else table
    done.part.rows = spill(encoded, plan.spill_folder) if plan.spill_folder else encoded
    return done


def tallied(plan: Plan, table: pa.Table, names: set[str]) -> Part:
    """A part that has no rows yet."""
    tally = copy.deepcopy(plan.tally)
    if tally is not None:
        tally.add(table)
    is_well = pc.and_kleene(pc.equal(table["status"], "ok"), table["correct"])
    return Part(None, len(table), tally, pc.all(is_well, min_count=0).as_py(), names)


@cache
def warm_up() -> None:
    """Loads what a visit needs. The parent does so before any worker starts, or all would race to fill a cold cache."""
    board = one_board("2", 0)
    lines_of([format_boards(after_each_move(board))], ["", ""], null="")


def _asked_for(plan: Plan, records: Records) -> Array:
    if records.earlier is None:
        return np.ones(len(records), np.bool_)
    asked = pc.is_in(records.earlier["status"], pa.array(plan.retry)).to_numpy()
    if plan.retries_own_rows:
        return asked & pc.equal(records.earlier["solver"], plan.passes[0].solver.name).to_numpy()
    return asked


def _solvable(records: Records, way: Pass, outcomes: Outcomes) -> Array:
    """The other rows are invalid, and `outcomes` gets the reason."""
    boards, solver, causes = records.boards, way.solver, {}
    for row in np.flatnonzero(boards.depths > solver.max_depth).tolist():
        depth = "inf" if boards.depths[row] == UNLIMITED else boards.depths[row]
        causes[row] = f"{solver.name} can never finish depth {depth}: its limit is {solver.max_depth}; use fast"
    if boards.shapes is not None and not solver.takes_rectangles:
        for row in np.flatnonzero(boards.shapes[:, 0] != boards.shapes[:, 1]).tolist():
            causes[row] = f"{solver.name} reads judge format, which can't hold a rectangular board"
    faults = {row: f"{records.block.place(row)}: {cause}" for row, cause in causes.items()} | records.faults
    for row, fault in faults.items():
        outcomes.set(row, error=fault)
    solvable = np.ones(len(records), np.bool_)
    solvable[list(faults)] = False
    return solvable
