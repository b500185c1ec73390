"""The answer key: every board with its solution, found by id."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.boards import Array, on_board
from batch2048.errors import UserError, excerpt, notice
from batch2048.inputs.dataset import Dataset
from batch2048.inputs.result_files import boards_of
from batch2048.puzzles.playing import tiles_after
from batch2048.runner.options import Options
from batch2048.runner.run import Run
from batch2048.tally.rows import BY, optional
from batch2048.values.notation import plain_name

Columns = dict[str, pa.Array]

OF_THE_KEY = ("length", "size", "depth")  # to group by, where neither file has a column of that name

_FLOAT = re.compile(r"^(\d+)\.0$")


class Key:
    """`columns` have a cell for each board. Those that a graded row copies have its names."""

    def __init__(self, dataset: Dataset, options: Options, by: Sequence[str], quiet: bool) -> None:
        """Solves the boards."""
        dataset.keep = [name for name in by if plain_name(name) in map(plain_name, dataset.names)]
        run = Run(dataset, options, quiet=quiet)
        parts = list(run.tables())
        if not any(parts):
            raise UserError("there are no boards to grade against")
        results = pa.concat_tables(parts)
        self._cells = np.concatenate(list(map(_end_to_end, parts)))
        areas = results["size"].fill_null(0).to_numpy() ** 2

        is_solved = pc.equal(results["status"], "ok")
        cause = pc.coalesce(results["error"], results["status"])
        columns = {
            **{name: results[name] for name in ("id", "size", "depth")},
            "best_tile": pc.if_else(is_solved, results["max_tile"], None),
            "best_moves": pc.if_else(is_solved, results["moves"], None),
            "error": pc.if_else(is_solved, None, pc.binary_join_element_wise("the board is not solved", cause, ": ")),
            "length": pc.binary_length(results["moves"]),
            "tile_so_far": results["max_tile"],
            "target": optional(results, "target", pa.int64()),
            "board": results["board"].cast(pa.large_string()).dictionary_encode(),  # so that no answer copies it
            "start": np.cumsum(areas) - areas,  # of its cells
        }
        columns |= {BY + name: columns[plain_name(name)] for name in by if plain_name(name) in OF_THE_KEY}
        columns |= {BY + name: results[kept] for kept, name in run.plan.reader.kept.items() if name in dataset.keep}
        self.columns = {name: values.combine_chunks() for name, values in zip(columns, pa.table(columns))}

        self.ids = results["id"].to_pylist()
        self._rows = dict(zip(self.ids, range(len(results))))
        if len(self._rows) < len(results):
            repeated = next(name for row, name in enumerate(self.ids) if self._rows[name] != row)
            advice = "give each its own, or name another column with --column id=NAME"
            raise UserError(f"several boards have the id {excerpt(repeated)}; {advice}")
        _doubt_expected(results)

    def row_of(self, name: str) -> int | None:
        return self._rows.get(name if name in self._rows else tidy_id(name))

    def boards(self, rows: pa.Array | Array) -> Columns:
        """A row that is null has only nulls."""
        return {name: values.take(rows) for name, values in self.columns.items()}

    def tiles_after(self, boards: Columns, moves: pa.Array) -> Array:
        """The largest tile on each of those boards after its moves, which are letters."""
        starts, sizes = (boards[name].fill_null(0).to_numpy() for name in ("start", "size"))
        return tiles_after(self._cells, starts, sizes, np.array(moves.fill_null("")))


def tidy_id(name: str) -> str:
    """An id may have gained spaces, or become a float in a column with a gap."""
    return _FLOAT.sub(r"\1", name.strip())


def _end_to_end(results: pa.Table) -> Array:
    """The boards' cells, so that one large board costs only its own room."""
    boards = boards_of(results)[0]
    return boards.cells[on_board(boards.sizes)]


def _doubt_expected(results: pa.Table) -> None:
    differing = results.filter(pc.invert(results["correct"]))
    for row in differing[:1].to_pylist():
        example = f"{excerpt(row['id'])} makes {row['max_tile']} at depth {row['depth']}, not {row['expected']}"
        advice = "the search is what counts; if the boards are meant for another depth, give --depth"
        notice(f"`expected` differs from the search on {len(differing):,} of the boards: {example}; {advice}")
