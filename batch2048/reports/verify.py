"""Replays saved solutions, with code that `fast` has no part in."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.rules import MOVES
from batch2048.errors import excerpt
from batch2048.inputs.result_files import boards_of
from batch2048.inputs.sheet import rows_where
from batch2048.results.columns import WITH_TARGET, extras_in
from batch2048.solvers.built_in.playing import play

COLUMNS = ["id", "size", "depth", "max_tile", "moves", "board", *WITH_TARGET]


@dataclass
class Replayed:
    verified: int = 0
    unchecked: int = 0  # rows with no moves
    failures: list[tuple[str, str]] = field(default_factory=list)  # a row's id, and what is wrong with it


def replayed(table: pa.Table) -> Replayed:
    rows = table.filter(table["moves"].is_valid())
    faults = _faults(rows) if len(rows) else {}
    failures = [(rows["id"][row].as_py(), fault) for row, fault in sorted(faults.items())]
    return Replayed(len(rows) - len(faults), len(table) - len(rows), failures)


def _faults(rows: pa.Table) -> dict[int, str]:
    """The first thing that is wrong with each row."""
    boards, faults = boards_of(rows)
    moves = rows["moves"].to_pylist()
    lengths = pc.utf8_length(rows["moves"]).to_numpy()
    depths = rows["depth"].cast(pa.float64()).fill_null(0).to_numpy()
    for row in rows_where(lengths > depths):
        faults.setdefault(row, f"{lengths[row]} moves are more than its depth, {depths[row]:g}")

    no_moves = pc.utf8_ltrim(rows["moves"], MOVES)
    for row in rows_where(pc.not_equal(no_moves, "")):
        faults.setdefault(row, f"{excerpt(no_moves[row].as_py()[0])} is not a move; use L, R, U or D")
    for row in faults:
        moves[row] = ""

    made = play(boards, moves)
    for row in rows_where(pc.not_equal(rows["max_tile"], made).fill_null(True)):
        faults.setdefault(row, f"its moves make {made[row]}, not {rows['max_tile'][row]}")

    if "target" in extras_in(rows.schema):  # or else they are kept, and claim nothing
        target, reached, length = (rows[name] for name in WITH_TARGET)
        for row in rows_where(pc.not_equal(reached, pc.less_equal(target, made))):
            claim = f"reached is {str(reached[row]).lower()}"
            faults.setdefault(row, f"its moves make {made[row]} and its target is {target[row]}, but {claim}")
        for row in rows_where(pc.not_equal(length, lengths)):
            faults.setdefault(row, f"its length is {length[row]}, but that of its moves is {lengths[row]}")
    return faults
