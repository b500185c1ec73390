"""One board's solution, by its id."""

import math
from collections import defaultdict

import pyarrow.compute as pc

from batch2048.board import rules
from batch2048.errors import UserError, excerpt, printable
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.records import Records
from batch2048.inputs.sheet import rows_where, sheet_of
from batch2048.reports.drawing import describe_moves, draw_solution
from batch2048.reports.solutions import true_solution

Rows = list[tuple[Records, int]]


def solution_drawn(dataset: Dataset, wanted: str, nth: int | None, depth: float | None) -> str:
    """The saved solution if there is one, else a fresh one. With no id `wanted`, there must be only one."""
    rows = _rows_of_the_board(dataset, wanted, nth, depth)
    records, row = rows[0]
    if row in records.faults:
        raise UserError(records.faults[row])
    board = records.boards.as_list(row)
    saved = [part.earlier.slice(at, 1).to_pylist()[0] for part, at in rows if part.earlier]
    playable = [result for result in saved if result["moves"] is not None and not result["moves"].strip(rules.MOVES)]
    if playable:
        result = min(playable, key=lambda result: result["status"] != "ok")
        moves = result["moves"]
        tile = rules.largest_tile(rules.replay(board, moves)[-1])
        target = result.get("target")
        remark = "" if result["status"] == "ok" else f" (the best before its {result['status']})"
        if tile != result["max_tile"]:
            remark += f" (the row says {result['max_tile']})"
    elif solution := true_solution(records.boards[row : row + 1], math.inf):
        tile, moves = solution
        target = None if records.targets is None else int(records.targets[row])
        remark = " (solved now: the row has no moves)" if saved else ""
    else:
        raise UserError(f"{records.block.place(row)}: the search gave up")
    if isinstance(target, int) and tile < target:
        remark += f" (the target {target} was missed)"
    return (
        f"{printable(str(records.ids[row]))}: {tile}, {describe_moves(moves)}{remark}\n\n{draw_solution(board, moves)}"
    )


def _rows_of_the_board(dataset: Dataset, given: str, nth: int | None, depth: float | None) -> Rows:
    rows_by_board: dict[object, Rows] = defaultdict(list)  # compare has a row for each solver
    reader = dataset.reader(depth, with_results=depth is None)
    wanted = given
    for block in filter(len, dataset.blocks()):
        ids = reader.ids(sheet_of(block))
        wanted = wanted or str(ids[0])
        found = rows_where(pc.equal(ids, wanted))
        if not given and len(found) < len(ids):
            raise UserError(
                f"{block.origin}: there are several boards; pick one with --id, such as {excerpt(wanted, 80)}"
            )
        if found:
            records = reader.read(block)
            for row in found:
                rows_by_board[str(records.boards.as_list(row)), records.boards.depths[row]].append((records, row))
    boards = list(rows_by_board.values())
    have_it = f"{len(boards) or 'no'} boards have the id {excerpt(wanted, 80)}"
    if len(boards) > 1 and not nth:
        places = "; ".join(records.block.place(row) for (records, row), *_ in boards[:5])
        raise UserError(f"the id is ambiguous: {have_it} ({places}); pick one with --nth")
    try:
        return boards[(nth or 1) - 1]
    except IndexError:
        raise UserError(have_it) from None
