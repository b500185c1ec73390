"""Replays saved solutions with the plain rules."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from batch2048 import rules
from batch2048.boards import Boards
from batch2048.formats.board_text import parse_boards

UNCHECKED = "unchecked"


def verify(tables: Iterable[pa.Table]) -> Iterator[tuple[str, str | None]]:
    """Each row's id, with what is wrong: None if nothing is, or UNCHECKED if it has no moves."""
    for table in tables:
        cells, sizes, faults = parse_boards(table["board"].fill_null("").to_pylist())
        boards = Boards(cells, sizes, np.zeros_like(sizes))
        for number, row in enumerate(table.select(["id", "depth", "max_tile", "moves"]).to_pylist()):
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
    return None if made == row["max_tile"] else f"its moves make {made}, not {row['max_tile']}"
