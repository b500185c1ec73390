"""--update by row: the slow boards' answers in an earlier result file become pieces of this run.

A *question* is a text that holds a board, its depth and its target. The rest of what was asked, and who answered it,
is the same for a whole run, and is checked when the file is read.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import UNLIMITED, Array, Boards
from batch2048.board.rules import MAX_SIZE
from batch2048.board.values.board_format import format_boards
from batch2048.errors import UserError, each_notice_once, notice
from batch2048.inputs.result_files import ResultBlock, boards_of, source_blocks
from batch2048.inputs.sources import FileSource
from batch2048.results.columns import (
    FIRST_MOVES,
    REAL,
    TEXT,
    WITH_TARGET,
    extras_in,
    has_first_moves,
    is_built_in,
    kept_names,
)
from batch2048.runner.plan import Plan
from batch2048.runner.saving.pieces import Origin, Piece
from batch2048.solvers.interface import BLANKS, OK, PER_MOVE, STATUSES, Outcomes

SLOW_SECONDS = 0.01  # a quicker board is simply solved again, so that memory grows only with the slow ones

_COLUMN_OF_FIELD = {
    "tile": "max_tile",
    "bound": "upper_bound",
    **{name: name for name in ("moves", "nodes", "seconds", "peak_mb", "error", "shortest", FIRST_MOVES, *PER_MOVE)},
}


@dataclass(frozen=True)
class EarlierAnswers:
    places: dict[str, int]  # of each question, among the outcomes
    outcomes: Outcomes
    kinds: Array  # see `_kinds_of`

    def pieces(self, questions: Mapping[int, str], first: int) -> list[Piece]:
        """The `questions` are by row, of a block whose records are numbered from `first`."""
        places = {row: self.places[question] for row, question in questions.items() if question in self.places}
        if not places:
            return []
        outcomes = self.outcomes.take(np.array(list(places.values())))
        return [Piece.of(0, first + np.array(list(places)), outcomes, Origin.UNSEALED)]


def questions_among(boards: Boards, kinds: Array) -> dict[int, str]:
    """By row, for the boards of those kinds."""
    rows = np.flatnonzero(np.isin(_kinds_of(boards), kinds))
    return dict(zip(rows.tolist(), _questions_of(boards[rows])))


def _kinds_of(boards: Boards) -> Array:
    """Size and depth in one number. Few quick boards share both with a slow one, so few need to be looked up."""
    return boards.depths * (MAX_SIZE + 1) + boards.sizes


def _questions_of(boards: Boards) -> list[str]:
    """None where a record is no board. A target that is no tile limits no search, and so counts as none."""
    targets = np.zeros(len(boards), np.int64) if boards.targets is None else boards.targets
    numbers = [pa.array(values).cast(TEXT) for values in (boards.depths, targets)]
    return pc.binary_join_element_wise(format_boards(boards), *numbers, ",").to_pylist()


def earlier_answers(file: Path, plan: Plan) -> EarlierAnswers | None:
    """None if the file has none that this run could use."""
    if not file.exists() or not file.stat().st_size:
        return None
    try:
        with each_notice_once(held=True):
            tables = [table for block in source_blocks(FileSource(file)) if (table := _usable_rows(block, plan))]
    except UserError as error:
        notice(f"{error}; so its boards are solved again")
        return None
    if not tables:
        return None
    questions: list[str] = []
    kinds: set[int] = set()
    for boards in map(_boards_in, tables):
        questions += _questions_of(boards)
        kinds.update(_kinds_of(boards).tolist())
    outcomes = _outcomes_in(pa.concat_tables(tables))
    # Where a question has several rows, the last counts: an answer, or else the longest try.
    order = np.lexsort([outcomes["seconds"], outcomes["status"] == OK]).tolist()
    places = {questions[place]: place for place in order if questions[place]}
    return EarlierAnswers(places, outcomes, np.array(list(kinds)))


def _usable_rows(block: ResultBlock, plan: Plan) -> pa.Table | None:
    if not _asks_the_same(block.schema, plan):
        return None
    is_slow = block.table(["seconds"])["seconds"].to_numpy() >= SLOW_SECONDS
    if not is_slow.any():
        return None
    unwanted = set(kept_names(block.schema)) - ({FIRST_MOVES} if plan.first_moves else set())
    table = block.where(is_slow).table(set(block.schema.names) - unwanted)

    solver = plan.passes[0].solver
    conditions = [
        pc.is_in(table["status"], pa.array(["ok", "timeout"])),  # a crash may have come from the machine
        table["depth"].is_valid(),
        pc.equal(table["solver"], solver.name),
    ]
    if solver.in_process:  # it gives the same answers in every release
        conditions.append(is_built_in(table))
    else:
        conditions.append(pc.equal(table["solver_version"], solver.version))
        if plan.memory_limit < math.inf:
            conditions.append(pc.less_equal(table["peak_mb"], plan.memory_limit))
    return table.filter(reduce(pc.and_, conditions))


def _asks_the_same(earlier: pa.Schema, plan: Plan) -> bool:
    """Apart from the target, which each row has for itself."""
    if ("shortest" in earlier.names) != plan.passes[0].any_moves:
        return False
    if set(WITH_TARGET) <= set(earlier.names) and "target" not in extras_in(earlier):
        return False  # there is no telling whether they were kept
    if PER_MOVE[0] in plan.schema.names and PER_MOVE[0] not in earlier.names:
        return False
    return has_first_moves(earlier) or not plan.first_moves


def _boards_in(table: pa.Table) -> Boards:
    """With their depths and targets."""
    boards, _ = boards_of(table)
    boards.depths[:] = np.minimum(table["depth"].cast(REAL).to_numpy(), UNLIMITED)
    if "target" in table.column_names:
        boards = boards.aiming_at(table["target"].fill_null(0).to_numpy())
    return boards


def _outcomes_in(table: pa.Table) -> Outcomes:
    fields: dict[str, Array] = {"status": pc.index_in(table["status"], pa.array(STATUSES)).to_numpy()}
    for name, column in _COLUMN_OF_FIELD.items():
        if column in table.column_names:
            fields[name] = table[column].fill_null(BLANKS[name].item()).to_numpy()
    if FIRST_MOVES in fields:
        fields[FIRST_MOVES] = table[FIRST_MOVES].fill_null("").to_numpy()
    return Outcomes.of(len(table), **fields)
