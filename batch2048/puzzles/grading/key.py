"""The answer key: every board with its solution, found by id."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import UNLIMITED, Array, on_board
from batch2048.errors import UserError, excerpt
from batch2048.inputs.result_files import boards_of
from batch2048.inputs.sheet import per_value
from batch2048.puzzles.playing import tiles_after

NO_BOARD = -1

_FLOAT = re.compile(r"^(\d+)\.0$")
_UNUSED_COLUMNS = ["solver", "solver_version", "upper_bound", "nodes", "seconds", "peak_mb"]


class Key:
    """`table` has the result rows. The arrays have one more, all zeros, so that NO_BOARD is a row like any other."""

    def __init__(self, results: Iterable[pa.Table], has_targets: bool) -> None:
        tables, cells, sizes = [], [], []
        for table in results:
            boards = boards_of(table)[0]
            cells.append(boards.cells[on_board(boards.sizes)])  # end to end, so one large board costs only its own room
            sizes.append(boards.sizes)
            tables.append(table.drop_columns(_UNUSED_COLUMNS))
        if not sum(map(len, tables)):
            raise UserError("there are no boards to grade against")
        self.table = pa.concat_tables(tables).combine_chunks()
        self._cells = np.concatenate(cells)
        self._sizes = np.concatenate(sizes)
        self._starts = np.cumsum(self._sizes**2) - self._sizes**2

        depths = self.table["depth"]
        self.depths = _numbers(pc.if_else(pc.equal(depths, "inf"), str(UNLIMITED), depths))
        self.tiles = _numbers(self.table["max_tile"])
        self.lengths = _numbers(pc.binary_length(self.table["moves"]))
        self.targets = _numbers(self.table["target"]) if has_targets else np.zeros_like(self.tiles)
        self.is_solved = _numbers(pc.equal(self.table["status"], "ok")) > 0

        ids = self.table["id"].to_pylist()
        self._rows = dict(zip(ids, range(len(ids))))
        if len(self._rows) < len(ids):
            repeated = next(name for row, name in enumerate(ids) if self._rows[name] != row)
            advice = "give each its own, or name another column with --column id=NAME"
            raise UserError(f"several boards have the id {excerpt(repeated)}; {advice}")

    def rows_of(self, ids: pa.Array) -> Array:
        """An id that no board has may have gained spaces, or become a float in a column with a gap."""
        texts, text_of_row = per_value(ids)
        rows = np.array([self._rows.get(text, NO_BOARD) for text in texts], np.int64)
        for unknown in np.flatnonzero(rows == NO_BOARD).tolist():
            rows[unknown] = self._rows.get(_FLOAT.sub(r"\1", texts[unknown].strip()), NO_BOARD)
        return rows[text_of_row]

    def cells_of(self, column: str, rows: Array) -> pa.Array:
        """A result column's values, with null for NO_BOARD."""
        return self.table[column].take(pa.array(rows, mask=rows == NO_BOARD)).combine_chunks()

    def tiles_after(self, rows: Array, moves: Array) -> Array:
        """The largest tile on each of those boards after its moves, which are letters."""
        return tiles_after(self._cells, self._starts[rows], self._sizes[rows], moves)


def _numbers(column: pa.ChunkedArray) -> Array:
    return np.append(column.cast(pa.int64()).fill_null(0).to_numpy(), 0)
