"""A block's whole life, from text to rows. It is the same for every input, output and kind of worker."""

import copy
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import UNLIMITED, Array, Boards
from batch2048.board.values.board_format import format_boards
from batch2048.board.values.board_text import one_board
from batch2048.board.values.column_text import as_texts
from batch2048.errors import UserError, excerpt
from batch2048.inputs.block import Block
from batch2048.inputs.records import Records
from batch2048.options import spelled
from batch2048.pool.spill import Spilled, spill
from batch2048.pool.tasks import Job, Task, Turn
from batch2048.results.columns import is_built_in, with_real_depth
from batch2048.results.lines import lines_of
from batch2048.results.tables import Encoded
from batch2048.runner.earlier import EarlierAnswers, questions_among
from batch2048.runner.first_try import Budget, budget_for, first_try, is_slow
from batch2048.runner.leftovers import Leftovers
from batch2048.runner.mirroring import refuse_other_values
from batch2048.runner.plan import Pass, Plan
from batch2048.runner.progress import Progress
from batch2048.runner.rows import result_rows, with_earlier_rows
from batch2048.runner.saving.pieces import Origin, Piece
from batch2048.solvers.built_in.first_moves import after_each_move
from batch2048.solvers.choosing.depths import depths_in, refuse_several_depths
from batch2048.solvers.interface import Outcomes

if TYPE_CHECKING:
    from batch2048.reports.tally import Tally
    from batch2048.runner.saving.journal import Journal

# Bytes are in the run's format. They are spilled if a worker is to write them.
Rows: TypeAlias = pa.Table | Encoded | Spilled[Encoded]

_OK = pa.scalar("ok")


@dataclass
class Part:
    """A block's finished rows."""

    rows: Rows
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
    ids: pa.Array | None = None
    part: Part | None = None

    def left_over(self) -> Array:
        """A row is there once for each pass that it still needs."""
        return np.concatenate([*self.untried, self.slow[0]] if self.slow else self.untried)


@dataclass(frozen=True)
class Store:
    """Where a block's outcomes are saved, and where those of earlier runs come from."""

    journal: "Journal | None" = None
    shard: int = 0
    earlier: EarlierAnswers | None = None


def part_of(block: Block | Spilled[Block], records: range, plan: Plan, store: Store, progress: Progress) -> Job[Part]:
    """`records` are the numbers under which its outcomes are saved."""
    task = partial(Task, subject=f"the records from number {records.start + 1}")

    def visiting(budget: Budget | None) -> Task:
        return task(visit, (plan, block, records.start, list(pieces), budget))

    def keep(piece: Piece) -> None:
        pieces.append(piece)
        if store.journal:
            store.journal.save(store.shard, piece)

    def keep_rows(which: int, rows: Array, outcomes: Outcomes) -> None:
        if len(rows):
            keep(Piece.of(which, records.start + rows, outcomes))
        open_passes[rows] -= 1
        progress.count((open_passes[rows] == 0).sum(), 0)

    # 1. Earlier runs may have answered some boards.
    load = yield Turn(records.start)
    pieces = store.journal.pieces(store.shard, records) if store.journal else []
    if store.earlier:
        questions = yield task(_questions, (plan, block, store.earlier.kinds))
        pieces += store.earlier.pieces(questions, records.start)

    # 2. One visit reads, solves and encodes. Most blocks end here.
    if plan.solves_on_first_visit():
        budget = budget_for(plan.passes[0], load)
        done = yield replace(visiting(budget), smaller=visiting(None), is_brief=load.is_slack)
    else:
        done = yield visiting(None)
    for piece in done.pieces:
        keep(piece)
    open_passes = np.bincount(done.left_over(), minlength=len(records))
    progress.count((open_passes == 0).sum() - done.known, done.known)
    if done.part:
        return done.part

    # 3. What is left over goes to all workers: in small tasks, and a slow board by its first moves.
    passes = [
        Leftovers(way, done.boards, records.start, plan.comparing, partial(keep_rows, which), done.ids, progress)
        for which, way in enumerate(plan.passes)
    ]
    jobs = [leftovers.deal(rows) for leftovers, rows in zip(passes, done.untried)]
    if done.slow:
        jobs.append(passes[0].set_aside(*done.slow))
    yield jobs

    # 4. With all the pieces, a second visit only encodes.
    return (yield visiting(None)).part


def visit(plan: Plan, block: Block | Spilled[Block], first: int, pieces: list[Piece], budget: Budget | None) -> Visit:
    """In a worker. Pieces number the block's records from `first`."""
    # Read the records, and what is known of them.
    records = _read(plan, block)
    if plan.only_depth is not None:
        refuse_several_depths(plan.solvers(), {plan.only_depth, *depths_in(records.boards)})
    asked_for = _asked_for(plan, records)
    outcomes = [Outcomes(len(records)) for _ in plan.passes]
    is_open = [_solvable(records, way, found) & asked_for for way, found in zip(plan.passes, outcomes)]
    for piece in pieces:
        rows, saved = piece.among(first, records.boards, plan.passes[piece.which].solver)
        wanted = is_open[piece.which][rows]
        if piece.origin is not Origin.THIS_RUN:
            wanted &= plan.still_hold(piece.which, saved)
        outcomes[piece.which].put(rows[wanted], saved.take(wanted))
        is_open[piece.which][rows[wanted]] = False
    done = Visit(len(records) - np.any(is_open, axis=0).sum(), list(map(np.flatnonzero, is_open)))

    # Solve as many as there is time for.
    open_rows = done.untried[0]
    if budget and len(open_rows):
        found = first_try(plan.passes[0], records.boards if is_open[0].all() else records.boards[open_rows], budget)
        rows = open_rows[: len(found)]
        done.untried[0] = open_rows[len(found) :]
        slow = is_slow(plan.passes[0], found, budget)
        if slow.any():
            done.slow = rows[slow], found.take(slow)
            rows = rows[~slow]
            found = found.take(~slow)
        if len(rows) == len(records):
            outcomes[0] = found
        else:
            outcomes[0].put(rows, found)
        if len(rows) and (plan.saving or len(done.left_over())):
            done.pieces.append(Piece.of(0, first + rows, found))
    if len(done.left_over()):
        done.boards = records.boards
        done.ids = records.ids
        return done

    # Encode the rows.
    table = result_rows(plan, records, outcomes)
    if records.earlier is not None:
        table = with_earlier_rows(plan, table, records.earlier, asked_for)
    refuse_other_values(table, plan.folders, records.block.origin)
    done.part = tallied(plan, table, _encoded(plan, table), records.names)
    return done


def tallied(plan: Plan, table: pa.Table, rows: Rows, names: set[str]) -> Part:
    tally = copy.deepcopy(plan.tally)
    if tally is not None:
        tally.add(_for_tally(table, plan.reader.kept, tally.by))
    is_well = pc.and_kleene(pc.equal(table["status"], _OK), table["correct"])
    return Part(rows, len(table), tally, pc.all(is_well, min_count=0).as_py(), names)


@cache
def warm_up() -> None:
    """Loads what a visit needs. The parent does so before any worker starts, or all would race to fill a cold cache."""
    board = one_board("2", 0)
    lines_of([format_boards(after_each_move(board))], ["", ""], null="")


def _read(plan: Plan, block: Block | Spilled[Block]) -> Records:
    return plan.reader.read(block.load() if isinstance(block, Spilled) else block)


def _questions(plan: Plan, block: Block | Spilled[Block], kinds: Array) -> dict[int, str]:
    return questions_among(_read(plan, block).boards, kinds)


def _encoded(plan: Plan, table: pa.Table) -> Rows:
    if plan.columns is not None:
        table = table.select(plan.columns)
    if plan.file_format is None:
        return with_real_depth(table) if plan.typed else table
    encoded = plan.file_format.encode(table)
    return spill(encoded, plan.spill_folder) if plan.spill_folder else encoded


def _for_tally(table: pa.Table, kept: Collection[str], by: Collection[str]) -> pa.Table:
    """Of the kept columns it gets those that it groups by, as text."""
    own = table.select([name for name in table.column_names if name not in kept])
    for name in kept:
        if name in by:
            own = own.append_column(name, as_texts(table[name].combine_chunks()))
    return own


def _asked_for(plan: Plan, records: Records) -> Array:
    """A retry solves only some rows."""
    retry, earlier = plan.retry, records.earlier
    if retry is None or earlier is None:
        return np.ones(len(records), np.bool_)
    asked = pc.is_in(earlier["status"], pa.array(retry.statuses))
    if not retry.takes_users_rows:
        is_users = pc.invert(is_built_in(earlier))
        if names := earlier["solver"].filter(pc.and_(asked, is_users)).to_pylist():
            cause = f"{records.block.origin}: some rows to try again are by your solver {excerpt(names[0])}"
            own = spelled("solver", f"{names[0]}=SPEC")
            raise UserError(f"{cause}; name it with {own}, or let {spelled('solver', 'fast')} answer in its place")
    if retry.only_own_rows:
        asked = pc.and_(asked, pc.equal(earlier["solver"], plan.passes[0].solver.name))
    return asked.to_numpy()


def _solvable(records: Records, way: Pass, outcomes: Outcomes) -> Array:
    """The other rows are invalid, and `outcomes` gets the reason."""
    boards = records.boards
    solver = way.solver
    causes = {}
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
