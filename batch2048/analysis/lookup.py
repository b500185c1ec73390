"""One board's solution, by its id."""

import math
from dataclasses import dataclass

import pyarrow.compute as pc

from batch2048 import rules
from batch2048.analysis.solutions import true_solution
from batch2048.errors import UserError, excerpt
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.records import Records
from batch2048.inputs.sheet import rows_where, sheet_of
from batch2048.inputs.sources import Source
from batch2048.values.reading import Reading


@dataclass(frozen=True)
class Found:
    id: str
    board: rules.Board
    tile: int
    moves: str
    remark: str = ""


def look_up(sources: list[Source], reading: Reading, given: str | None, nth: int | None, depth: float | None) -> Found:
    """The saved solution if there is one, else a fresh one."""
    rows_by_board: dict[object, list[tuple[Records, int]]] = {}  # compare has a row for each solver
    dataset = Dataset(sources, reading)
    origin = sources[0].origin + (" and the others" if len(sources) > 1 else "")
    reader = dataset.reader(depth, with_results=True)
    wanted = given or ""
    for block in dataset.blocks():
        ids = reader.ids(sheet_of(block))
        if given is None and len(ids):
            wanted = wanted or ids[0].as_py()
            if ids.unique().to_pylist() != [wanted]:
                raise UserError(
                    f"{origin}: there are several boards; pick one with --id, such as {excerpt(wanted, 80)}"
                )
        found = rows_where(pc.equal(ids, wanted))
        if not found:
            continue
        records = reader.read(block)
        for row in found:
            key = str(records.boards.as_list(row)), records.boards.depths[row]
            rows_by_board.setdefault(key, []).append((records, row))
    boards = list(rows_by_board.values())
    if not boards or (nth or 1) > len(boards):
        raise UserError(f"{origin}: {len(boards) or 'no'} boards have the id {excerpt(wanted, 80)}")
    if len(boards) > 1 and nth is None:
        places = "; ".join(records.block.place(row) for (records, row), *_ in boards[:5])
        raise UserError(
            f"the id {excerpt(wanted, 80)} is ambiguous: {len(boards)} boards have it ({places}); pick one with --nth"
        )

    rows = boards[(nth or 1) - 1]
    records, row = rows[0]
    if row in records.faults:
        raise UserError(records.faults[row])
    board = records.boards.as_list(row)
    saved = [part.earlier.slice(at, 1).to_pylist()[0] for part, at in rows if part.earlier and depth is None]
    for result in sorted(saved, key=lambda result: result["status"] != "ok"):
        if result["moves"] is not None and set(result["moves"]) <= set(rules.MOVES):
            tile = rules.largest_tile(rules.replay(board, result["moves"])[-1])
            remark = "" if result["status"] == "ok" else f" (the best before its {result['status']})"
            if tile != result["max_tile"]:
                remark += f" (the row says {result['max_tile']})"
            return Found(wanted, board, tile, result["moves"], remark + _missed(result.get("target"), tile))
    solution = true_solution(records.boards[row : row + 1], math.inf)
    if solution is None:
        raise UserError(f"{records.block.place(row)}: the search gave up")
    remark = " (solved now: the row has no moves)" if saved else ""
    target = None if records.targets is None else int(records.targets[row])
    return Found(wanted, board, *solution, remark + _missed(target, solution[0]))


def _missed(target: object, tile: int) -> str:
    return f" (the target {target} was missed)" if isinstance(target, int) and tile < target else ""
