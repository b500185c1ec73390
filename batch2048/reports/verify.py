"""Replays saved solutions with the plain rules."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from batch2048.board import rules
from batch2048.inputs.result_files import boards_of
from batch2048.results.columns import WITH_TARGET

UNCHECKED = "unchecked"


def verify(tables: Iterable[pa.Table]) -> Iterator[tuple[str, str | None]]:
    """Each row's id, with what is wrong: None if nothing is, or UNCHECKED if it has no moves."""
    for table in tables:
        boards, faults = boards_of(table)
        for number, row in enumerate(table.to_pylist()):
            if row["moves"] is None:
                yield row["id"], UNCHECKED
            else:
                yield row["id"], faults.get(number) or _fault(boards.as_list(number), row)


def _fault(board: rules.Board, row: dict) -> str | None:
    moves = row["moves"]
    if len(moves) > float(row["depth"] or 0):
        return f"{len(moves)} moves are more than its depth, {row['depth']}"
    try:
        made = rules.largest_tile(rules.replay(board, moves)[-1])
    except ValueError as error:
        return str(error)
    if made != row["max_tile"]:
        return f"its moves make {made}, not {row['max_tile']}"
    target, reached, length = map(row.get, WITH_TARGET)  # as text, they are kept columns and claim nothing
    if isinstance(target, int) and isinstance(reached, bool) and reached != (made >= target):
        return f"its moves make {made} and its target is {target}, but reached is {str(reached).lower()}"
    if isinstance(length, int) and length != len(moves):
        return f"its length is {length}, but that of its moves is {len(moves)}"
    return None
